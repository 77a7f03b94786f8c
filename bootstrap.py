"""Set Bucketscope up in `.venv` and run it. Needs nothing but Python.

python bootstrap.py serve [ARGUMENTS]   open the app (any other command works the same way)
python bootstrap.py test [ARGUMENTS]    lint, check types, and run the tests
"""

import hashlib
import os
import shutil
import subprocess
import sys
import venv
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
BROWSERS = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")


def python(*arguments: str, cwd: Path | None = ROOT) -> None:
    subprocess.run([PYTHON, *arguments], cwd=cwd, check=True)


def pip(target: str) -> None:
    # The newest numba has no wheel for some machines, where an older one does.
    python("-m", "pip", "install", "--quiet", "--prefer-binary", "--editable", target)


def uv(target: str) -> None:
    """Several times as fast as pip, but it does not read pip's settings, such as a mirror."""
    python("-m", "pip", "install", "--quiet", "uv>=0.14")
    os.environ.setdefault("UV_HTTP_TIMEOUT", "180")
    options = ("--quiet", "--system-certs", "--only-binary=numba,llvmlite")
    python("-m", "uv", "pip", "install", *options, "--editable", target)


def install(target: str, installer: Callable[[str], None] = pip) -> None:
    """Install `target`, unless that was done here since `pyproject.toml` last changed."""
    recipe = f"{ROOT} {target}".encode() + (ROOT / "pyproject.toml").read_bytes()
    stamp = ENVIRONMENT / f"installed-{hashlib.sha256(recipe).hexdigest()[:16]}"
    if not stamp.exists():
        print(f"Installing into {ENVIRONMENT}. This takes a minute, once.", file=sys.stderr)
        venv.create(ENVIRONMENT, with_pip=True, symlinks=os.name != "nt")
        installer(target)
        stamp.touch()


def has_browser() -> bool:
    return any(map(shutil.which, BROWSERS))


def install_debian_browser() -> None:
    """Debian's Chromium, if there is no other and this user may install it."""
    if not has_browser() and _is_root_on_debian():
        subprocess.run(["apt-get", "update", "-qq"], check=True)
        packages = ["--no-install-recommends", "chromium-headless-shell", "fonts-liberation"]
        subprocess.run(["apt-get", "install", "-y", "-qq", *packages], check=True)


def _is_root_on_debian() -> bool:
    # Ubuntu has apt-get too, but its chromium package is only a pointer to a snap.
    release = Path("/etc/os-release")
    return release.exists() and "ID=debian" in release.read_text().split() and os.geteuid() == 0


def test(arguments: list[str]) -> None:
    # The tests start many Pythons, and each would compile all that it imports again.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    with ThreadPoolExecutor(2) as background:
        browser = background.submit(install_debian_browser)
        install(".[test]", uv)
        kernels = background.submit(python, "-m", "tests.compile_kernels")
        python("-m", "ruff", "check", ".")
        python("-m", "ruff", "format", "--check", ".")
        python("-m", "mypy")
        browser.result()
        kernels.result()
    if not has_browser():
        python("-m", "playwright", "install", "--with-deps", "chromium")
    # Two processes start with the browser's tests, which often wait. The third fills the gaps.
    python("-m", "pytest", "--numprocesses=3", "--dist=worksteal", *arguments)


def main(arguments: list[str]) -> None:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("Bucketscope needs Python 3.11 or later.")
    if not arguments:
        sys.exit(__doc__)
    if arguments[0] == "test":
        test(arguments[1:])
    else:
        install(".")
        # -P keeps the user's folder, with any engine.py, off the import path. Workers inherit it.
        python("-P", "-m", "explorer.cli", *arguments, cwd=None)


if __name__ == "__main__":
    try:
        main(sys.argv[1:])
    except subprocess.CalledProcessError as error:
        sys.exit(error.returncode)
    except KeyboardInterrupt:
        sys.exit(130)
