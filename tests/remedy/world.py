"""A user's machine in miniature: real git repositories, a Claude folder, and what they keep saying."""

import os
import subprocess
from pathlib import Path

from sminerctl.apply import apply
from sminerd.adopt.plan import plan
from sminerd.adopt.undo import revert
from sminerd.agents.registry import DEFAULT, action_from_text
from sminerd.instructions.disk import Disk
from sminerd.model.cases import Case, Evidence
from sminerd.model.signals import SignalKind
from sminerd.model.turns import Scene, Turn, TurnKind
from sminerd.remedy.propose import propose

DAY = 86400
START = 1_750_000_000  # 2025-06-15


def git(repo, *arguments, day=0, stdin=None):
    date = f"{START + day * DAY} +0000"
    subprocess.run(
        ["git", "-C", repo, "-c", "user.name=Dev", "-c", "user.email=dev@example.com", *arguments],
        env=os.environ | {"GIT_AUTHOR_DATE": date, "GIT_COMMITTER_DATE": date},
        input=stdin,
        check=True,
        capture_output=True,
    )


def write(folder, files):
    for name, content in files.items():
        path = Path(folder, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())


def snapshot(folder):
    """Every file, link and folder, with its mode."""
    paths = (path for path in Path(folder).rglob("*") if ".git" not in path.parts)
    return {path.relative_to(folder).as_posix(): (path.lstat().st_mode, _content(path)) for path in paths}


def _content(path):
    return path.readlink() if path.is_symlink() else path.is_file() and path.read_bytes()


class World:
    """It is also the History that proposing reads."""

    def __init__(self, folder, home):
        self.folder = folder
        self.claude = home / ".claude"
        self.backups = folder / "backups"
        self.loaded = {}
        self.turns = []

    def repo(self, files=None, name="shop", day=0):
        path = self.folder / name
        path.mkdir()
        git(path, "init", "-q")
        if files:
            self.commit(path, files, day)
        return path

    def commit(self, repo, files, day):
        write(repo, files)
        git(repo, "add", "-A")
        git(repo, "commit", "-qm", "Change", day=day)

    def says(self, *messages, repos, command="", action="", **fields):
        """One message a day from day 10, each in a session of its own. A single message is said three times."""
        messages = messages * 3 if len(messages) == 1 else messages
        scenes = self._scenes(repos, len(messages), command)
        evidence = tuple(
            Evidence(n, SignalKind.CORRECTION, scene, START + (10 + n) * DAY, text, text, action_from_text(action))
            for n, (text, scene) in enumerate(zip(messages, scenes, strict=True))
        )
        return Case(**{"id": "f1", "kind": SignalKind.CORRECTION, "title": messages[0], "evidence": evidence} | fields)

    def happens(self, kind, key, repo, excerpt="", action="", next_action=""):
        evidence = tuple(
            Evidence(n, kind, scene, START + (10 + n) * DAY, excerpt, "", *map(action_from_text, (action, next_action)))
            for n, scene in enumerate(self._scenes([repo], 3, ""))
        )
        return Case("f1", kind, key, evidence, key)

    def works(self, repo, days):
        scene = Scene("later", str(repo), repo=str(repo))
        self.turns += [Turn(100 + day, TurnKind.MESSAGE, scene, "", START + day * DAY, "go on") for day in days]

    def proposal(self, case):
        return propose([case], self, DEFAULT.setup(Disk())).by_finding[case.id]

    def accept(self, proposal):
        planned = plan({"f1": proposal})
        apply(planned.changes, self.backups)
        return planned.receipts["f1"]

    def undo(self, *receipts):
        planned = revert(receipts)
        apply(planned.changes, self.backups)
        return planned

    def streams(self, repos=None, since=0):
        if self.turns:
            yield self.turns

    streams_through = streams

    def message_times(self, repos):
        return sorted(turn.time for turn in self.turns if turn.kind is TurnKind.MESSAGE and turn.scene.repo in repos)

    def objections(self):
        return frozenset()

    def instructions(self, session):
        return frozenset(map(str, self.loaded.get(session, ())))

    def _scenes(self, repos, count, command):
        places = [str(repos[n % len(repos)]) for n in range(count)]
        return [Scene(f"s{n}", place, command=command, repo=place) for n, place in enumerate(places)]
