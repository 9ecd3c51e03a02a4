"""Plays `systemctl`, `journalctl` or `launchctl`, and really runs the daemon that the installed file describes.

Usage: manager_standin.py STATE_FOLDER PROGRAM [ARGUMENT]...
"""

import json
import os
import plistlib
import re
import shlex
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

STATE = Path(sys.argv[1])
PID, JOURNAL, LOADED, BOOTED_OUT = (STATE / name for name in ("pid", "journal", "loaded", "booted-out"))


def is_running():
    if not PID.exists():
        return False
    state = subprocess.run(["ps", "-o", "stat=", "-p", PID.read_text()], capture_output=True, text=True).stdout
    return state.strip()[:1] not in ("", "Z")


def spawn(command, environment):
    """A manager hands on none of the shell's variables."""
    with JOURNAL.open("ab") as journal:
        process = subprocess.Popen(
            command,
            env={"HOME": os.environ["HOME"], "PATH": os.environ["PATH"]} | environment,
            stdin=subprocess.DEVNULL,
            stdout=journal,
            stderr=journal,
            start_new_session=True,
        )
    PID.write_text(str(process.pid))
    return process


def end():
    if is_running():
        os.kill(int(PID.read_text()), signal.SIGTERM)
    while is_running():
        time.sleep(0.02)
    PID.unlink(missing_ok=True)


def start_unit():
    """As for Type=notify, this returns once the daemon has said that it is ready."""
    unit = LOADED.read_text().replace("%%", "%")
    command = shlex.split(re.search(r"(?m)^ExecStart=(.*)", unit)[1].replace("$$", "$"))
    environment = dict(shlex.split(line)[0].split("=", 1) for line in re.findall(r"(?m)^Environment=(.*)", unit))
    os.chdir(STATE)  # a relative name always fits in a socket address
    Path("notify").unlink(missing_ok=True)
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as readiness:
        readiness.bind("notify")
        readiness.settimeout(0.05)
        process = spawn(command, environment | {"NOTIFY_SOCKET": "notify"})
        while process.poll() is None:
            try:
                if readiness.recv(100) == b"READY=1":
                    return 0
            except TimeoutError:
                continue
    PID.unlink()
    return "Job for sminerd.service failed because the control process exited with error code."


def systemctl(scope, verb, *_):
    assert scope == "--user"
    if verb == "daemon-reload":
        unit = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config", "systemd/user/sminerd.service")
        LOADED.write_text(unit.read_text() if unit.exists() else "")
    if verb in ("stop", "restart"):
        end()
    if verb in ("start", "restart") and not is_running():
        return start_unit()
    return 3 if verb == "is-active" and not is_running() else 0


def journalctl(*options):
    if (STATE / "volatile").exists():
        print("No journal files were found.", file=sys.stderr)
        print("" if "--quiet" in options else "-- No entries --\n", end="")
    else:
        print(JOURNAL.read_text() if JOURNAL.exists() else "", end="")


def launchctl(verb, target, path=""):
    if verb == "print" and target.count("/") == 2:
        print(f"\tstate = {'running' if is_running() else 'not running'}")
        return 0 if LOADED.exists() else 113
    if verb == "bootout":
        end()
        LOADED.rename(BOOTED_OUT)
    if verb == "bootstrap":
        if LOADED.exists() or BOOTED_OUT.exists():  # the first one after a bootout fails
            BOOTED_OUT.unlink(missing_ok=True)
            return "Bootstrap failed: 5: Input/output error"
        agent = plistlib.loads(Path(path).read_bytes())
        LOADED.touch()
        spawn(agent["ProgramArguments"], agent["EnvironmentVariables"])
    return 0


if __name__ == "__main__":
    with (STATE / "calls").open("a") as calls:
        print(json.dumps(sys.argv[2:]), file=calls)
    if (STATE / "absent").exists():
        sys.exit("Failed to connect to bus: No medium found")
    sys.exit({"systemctl": systemctl, "journalctl": journalctl, "launchctl": launchctl}[sys.argv[2]](*sys.argv[3:]))
