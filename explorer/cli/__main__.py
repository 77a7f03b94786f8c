"""Where the `bucketscope` process starts."""

import gc
import sys


def start() -> int:
    """Modules last as long as the process. Scanning them for cycles would double their cost."""
    gc.disable()
    from explorer.cli.main import main

    gc.freeze()
    gc.enable()
    return main()


if __name__ == "__main__":
    sys.exit(start())
