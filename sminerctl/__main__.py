"""Where `sminerctl` starts. Nothing is imported before Ctrl-C is taken care of."""

import gc
import sys
from typing import NoReturn


def start() -> NoReturn:
    gc.set_threshold(50_000)  # collecting is a tenth of a quick command's time, and finds nothing
    try:
        from sminerctl.main import main

        code = main()
    except KeyboardInterrupt:
        code = 130
    gc.freeze()
    sys.exit(code)


if __name__ == "__main__":
    start()
