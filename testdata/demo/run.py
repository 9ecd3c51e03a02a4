"""Runs sminer on the made-up history of story.py, in a scratch HOME that is removed afterwards.

run.py [OPTIONS]   `sminerctl report`, with these options
run.py COMMAND...  any other command, such as `review` or `finding trend`
"""

import os
import signal
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2]))

from sminerctl.adopt import apply_fixes
from sminerctl.client import Client
from sminerd.paths import DataDir
from testdata.demo import story

# All that is kept of the environment: how to find programs, and how to draw.
KEPT = ("PATH", "LANG", "LC_ALL", "LC_CTYPE", "TERM", "COLORTERM", "NO_COLOR", "COLUMNS", "EDITOR", "VISUAL")
# The others would watch the story for ever, or reach out of the scratch HOME to a service manager or an API.
COMMANDS = ("report", "review", "finding", "signal")


def adopt_earlier(client: Client) -> None:
    """Apply one fix, and move the day of its adoption back into the story. The verdict on it is sminer's own."""
    ids = [one.id for one in client.findings().findings if story.ADOPTED_RULE in one.title][:1]
    apply_fixes(client, ids, lambda _: None)
    with closing(sqlite3.connect(DataDir().database)) as db, db:
        then = time.time() - story.ADOPTED_DAYS_AGO * 86400
        db.execute("UPDATE findings SET decided_at = ? WHERE id = ?", (then, *ids))


def main(arguments: list[str]) -> int:
    if not arguments or arguments[0].startswith("-"):
        arguments = ["report", *arguments]
    if arguments[0] not in COMMANDS:
        print(f"The demo has no `{arguments[0]}`. Try {', '.join(COMMANDS)}.", file=sys.stderr)
        return 2
    if sys.stdout.isatty() and arguments[0] == "report":
        print("This history is made up. `make demo ARGS=review` lets you try its fixes.\n", file=sys.stderr)
    with tempfile.TemporaryDirectory(prefix="sminer-demo-") as scratch:
        home = Path(scratch).resolve()
        kept = {name: os.environ[name] for name in KEPT if name in os.environ}
        os.environ.clear()
        os.environ.update(kept, HOME=str(home))
        story.write(home)
        with Client() as client:  # which keeps one temporary daemon up, and sees it off
            adopt_earlier(client)
            return subprocess.run([sys.executable, "-m", "sminerctl", *arguments], check=False).returncode


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
