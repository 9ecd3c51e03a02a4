"""The `sminerd` command."""

import argparse
import gc
import json
import logging
import os
import signal
import socket
import sqlite3
import sys
import threading
import time
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, NoReturn

from sminerd import __version__
from sminerd.model.errors import SminerError
from sminerd.paths import DataDir
from sminerd.rpc.server import Server
from sminerd.runtime import memory
from sminerd.runtime.daemon import Daemon
from sminerd.runtime.lock import DataLock
from sminerd.runtime.shared import Ending, LiveSettings, Runtime, load_judge
from sminerd.store import recovery
from sminerd.store.database import is_out_of_space

log = logging.getLogger("sminerd")

_LOG_BYTES = 1 << 20


def _arguments() -> argparse.Namespace:
    # argparse, since click would add a tenth to the idle daemon's memory.
    parser = argparse.ArgumentParser(
        prog="sminerd",
        description="Follow coding agents' transcripts and find the friction that recurs. Runs in the foreground.",
        epilog="Example: sminerd --root ~/.claude/projects --offline",
    )
    parser.add_argument("--root", action="append", metavar="DIR", help="a folder of transcripts; may be repeated")
    parser.add_argument("--offline", action="store_true", help="let nothing leave this machine")
    parser.add_argument("--version", action="version", version=f"sminerd {__version__}")
    parser.add_argument("--temporary", action="store_true", help=argparse.SUPPRESS)  # as sminerctl starts it
    # For launchd, which keeps no log and would restart a daemon with a bad setting for ever.
    parser.add_argument("--launchd", action="store_true", help=argparse.SUPPRESS)
    return parser.parse_args()


def main() -> NoReturn:
    arguments = _arguments()
    flags = {key: value for key, value in (("roots", arguments.root), ("offline", arguments.offline)) if value}
    os.umask(0o077)
    memory.share_one_heap()
    gc.freeze()  # the modules are here to stay, and a backfill makes many small records but next to no cycles
    gc.set_threshold(20_000)
    data, code = DataDir(), 0
    try:
        _start_logging(data, to_file=arguments.temporary or arguments.launchd)
        _serve(data, flags, temporary=arguments.temporary)
    except (SminerError, OSError, sqlite3.Error) as cause:
        error = _why_it_cannot_run(cause, data)
        if arguments.temporary:  # the client that started this daemon reads its stdout
            print(json.dumps(error.as_json()), flush=True)
        else:
            log.error("%s %s", error.message, error.hint)
        code = 0 if arguments.launchd and error.exit_code != 1 else error.exit_code
    logging.shutdown()
    os._exit(code)  # a last client is waiting for this, and a look-up that blocks must not hold it up


def _why_it_cannot_run(cause: Exception, data: DataDir) -> SminerError:
    if isinstance(cause, SminerError):
        return cause
    if is_out_of_space(cause):
        return SminerError(f"The disk that holds {data.root} is full, or can't be written to.", "Free some space.")
    return SminerError(f"sminerd can't run: {cause}.", f"Check that {data.root} is a folder of yours.")


def _start_logging(data: DataDir, *, to_file: bool) -> None:
    """Under systemd it logs to both the journal and its file: a journal that isn't kept on disk is closed to users."""
    handlers: list[logging.Handler] = [] if to_file else [logging.StreamHandler()]
    if to_file or "NOTIFY_SOCKET" in os.environ:
        from logging.handlers import RotatingFileHandler

        data.create()
        handlers.append(RotatingFileHandler(data.log, "a", _LOG_BYTES, 1, encoding="utf-8", errors="backslashreplace"))
    if to_file:
        with data.log.open("ab") as file:
            os.dup2(file.fileno(), sys.stderr.fileno())  # which children inherit
    logging.raiseExceptions = False  # a full disk must not turn each line into a traceback
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(levelname)s %(message)s", handlers=handlers)


def _serve(data: DataDir, flags: Mapping[str, Any], *, temporary: bool) -> None:
    settings = LiveSettings(flags, data)
    load_judge(settings.current.judge.weights)
    stopping = threading.Event()
    lock, ending = DataLock(data, take_over=not temporary), None
    while ending is not Ending.STOP and not stopping.is_set():
        if not lock.is_held():
            lock.release()
            lock = DataLock(data, take_over=not temporary)
        db = recovery.open_or_rebuild(data, time.time(), suspect=ending is Ending.REBUILD)
        ending = _run(Runtime(data, db, settings, temporary=temporary), lock, stopping)


def _run(runtime: Runtime, lock: DataLock, stopping: threading.Event) -> Ending:
    def stop(*_: object) -> None:
        stopping.set()
        threading.Thread(target=runtime.end).start()  # a handler that took the event's lock could deadlock

    for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        if number is not signal.SIGHUP or signal.getsignal(number) is not signal.SIG_IGN:  # as under nohup
            signal.signal(number, stop)
    daemon = Daemon(runtime)
    server = Server(daemon)
    daemon.start()
    server.start()
    try:
        _say_ready(runtime.temporary)
        if not runtime.temporary:
            log.info("sminerd %s is following %s", __version__, ", ".join(runtime.settings.roots))
            daemon.follow()
        daemon.supervise(lock.is_held)
    finally:
        runtime.end()
        server.stop(unlink=lock.is_held())
        daemon.stop()
    return runtime.ending


def _say_ready(temporary: bool) -> None:
    """Tell whoever started the daemon that its socket answers. The backfill comes after."""
    if temporary:
        os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # which ends the client's pipe
    elif address := os.environ.pop("NOTIFY_SOCKET", ""):
        with suppress(OSError), socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
            systemd.sendto(b"READY=1", "\0" + address[1:] if address.startswith("@") else address)


if __name__ == "__main__":
    main()
