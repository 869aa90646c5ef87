"""The ``qbiokernel`` process: its standard output, and Ctrl-C from the first import on."""

import atexit
import gc
import sys


def run() -> None:
    """Run the command that the process's arguments name."""
    # Full collections of the imported modules' objects, during the imports and at the exit,
    # would take a third of a short run.
    gc.set_threshold(2000, 10, 100)
    atexit.register(gc.freeze)
    try:
        # UTF-8 whatever the code page, and buffered: an unbuffered write can stop short unseen.
        with open(1, "w", encoding="utf-8", closefd=False) as sys.stdout:
            from qbiokernel.cli.app import main

            main()
    except KeyboardInterrupt:
        sys.exit(130)
    except OSError:  # closing repeats a failed write, which `main` has reported
        sys.exit(1)


if __name__ == "__main__":
    run()
