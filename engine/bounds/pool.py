"""Room in flat arrays that grow as moves need it."""

import copy
from collections import defaultdict
from typing import Any

import numpy as np
from numpy.typing import NDArray


class Pool:
    """Hands out ranges of a flat array. A freed range serves the next request of its size."""

    def __init__(self) -> None:
        self.end = 0
        self._free: dict[int, list[int]] = defaultdict(list)

    def take(self, size: int) -> int:
        if free := self._free[size]:
            return free.pop()
        self.end += size
        return self.end - size

    def give_back(self, start: int, size: int) -> None:
        self._free[size].append(start)

    def copy(self) -> "Pool":
        twin = copy.copy(self)
        twin._free = defaultdict(list, {size: free[:] for size, free in self._free.items()})
        return twin


def resized(array: NDArray[Any], size: int) -> NDArray[Any]:
    """The first `size` items of `array`, extended with zeros. Spare room keeps growth amortised."""
    store = array if array.base is None else array.base
    if size > len(store):
        store = np.zeros(size + len(array) // 4, array.dtype)
        store[: len(array)] = array
    return store[:size]
