"""How kernels are compiled and cached.

With NUMBA_DISABLE_JIT=1 they run as plain Python, so that a debugger can step through them.
"""

import zlib
from collections.abc import Callable
from functools import cache, wraps
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np

F = TypeVar("F", bound=Callable[..., Any])

# Unsigned indices spare numba's check for negative ones, which would keep loops from vectorising.
index = cast(Callable[[Any], int], numba.uint64)
# For sums of a record's field and a signed number, which would otherwise be floats.
signed = cast(Callable[[Any], int], np.int64)


@cache
def _digest(path: Path) -> int:
    """A checksum of a file and the bounds' kernels, for each kernel's name in the cache.

    numba recompiles a kernel when its own file changes, but not when a kernel that it calls does.
    """
    shared = Path(__file__).parent / "bounds" / "kernels"
    paths = (Path(__file__), path, *sorted(shared.glob("*.py")))
    return zlib.crc32(b"".join(path.read_bytes() for path in paths))


def _compiler(*fastmath_flags: str, **options: Any) -> Callable[[F], F]:
    def compile_lazily(function: F) -> F:
        if numba.config.DISABLE_JIT and options.get("cache"):
            # Kernels rely on the NaN of ∞ − ∞, about which only plain numpy warns.
            return np.errstate(invalid="ignore")(function)
        function.__qualname__ += f"_{_digest(Path(function.__code__.co_filename)):08x}"
        # Kernels allocate nothing, so they need no reference counts (`_nrt`). Of fast-math they
        # get only what is safe with infinities.
        flags = {"error_model": "numpy", "fastmath": {"contract", *fastmath_flags}, "_nrt": False}
        return cast(F, numba.njit(no_cfunc_wrapper=True, **flags, **options)(function))

    return compile_lazily


kernel = _compiler(cache=True, nogil=True)
# For what only other kernels call.
_INLINED = {"forceinline": True, "no_cpython_wrapper": True}
helper = _compiler(**_INLINED)
# The same, but not inlined, which spares its callers compile time.
large_helper = _compiler(no_cpython_wrapper=True)
# For long sums, which vectorise only if their terms may be regrouped.
summing_helper = _compiler("reassoc", **_INLINED)


def steady_kernel(function: F) -> F:
    """Compile a kernel for the types of its first call, and skip the type check on later calls.

    numba takes 5 µs a call to work out the types of our tuples of arrays, a fifth of a small run.
    Use it only for a kernel that Python calls at every round, always with the same types.
    """
    if numba.config.DISABLE_JIT:
        return kernel(function)
    dispatcher: Any = kernel(function)
    compiled = None

    @wraps(function)
    def call(*arguments: Any) -> Any:
        nonlocal compiled
        compiled = compiled or dispatcher.compile(tuple(map(numba.typeof, arguments)))
        return compiled(*arguments)

    return cast(F, call)
