import errno
import os
import signal
import stat
from pathlib import Path

import pytest

from sminerctl.apply import apply
from sminerd.adopt.plan import plan
from sminerd.adopt.undo import revert
from sminerd.model.errors import PreconditionError
from sminerd.model.remedies import AddLine, FileChange, Proposal, RegisterHook, RemedyKind, WriteFile
from tests.remedy.world import snapshot

FILES = {"CLAUDE.md": "- One\n", ".claude/settings.json": '{"model": "x"}\n'}


def proposals(repo):
    edits = (
        RegisterHook(str(repo / ".claude/settings.json"), "Stop", {"hooks": []}),
        WriteFile(str(repo / ".claude/hooks/sminer/a.json"), "{}\n"),
        WriteFile(str(repo / ".claude/hooks/sminer/guard.py"), "pass\n", needed_by="*.json"),
        AddLine(str(repo / "CLAUDE.md"), "- Two"),
    )
    return {"a": Proposal(RemedyKind.HOOK, "A rule", edits=edits)}


def killed_at(step, changes, backups):
    """Apply in a child that gets SIGKILL just before its nth change to the disk. False if it got to the end."""
    if child := os.fork():
        return os.waitpid(child, 0)[1] == signal.SIGKILL
    steps = iter(range(step))

    def fragile(function):
        def call(*arguments, **options):
            if next(steps, None) is None:
                os.kill(os.getpid(), signal.SIGKILL)
            return function(*arguments, **options)

        return call

    try:
        os.fsync = lambda descriptor: None
        for name in ("fsync", "replace", "unlink", "mkdir", "rmdir"):
            setattr(os, name, fragile(getattr(os, name)))
        apply(changes, backups)
    finally:
        os._exit(0)


def assert_harmless(repo):
    if "Stop" in (repo / ".claude/settings.json").read_text():
        assert {"a.json", "guard.py"} <= {path.name for path in (repo / ".claude/hooks/sminer").iterdir()}


def test_a_kill_at_any_step_is_mended_by_the_same_command(world):
    repo = world.repo(FILES)
    original = snapshot(repo)
    receipt = world.accept(proposals(repo)["a"])
    adopted = snapshot(repo)
    world.undo(receipt)

    for step in range(100):
        first = plan(proposals(repo))
        was_killed = killed_at(step, first.changes, world.backups)
        assert_harmless(repo)
        second = plan(proposals(repo), first.receipts)
        apply(second.changes, world.backups)
        assert snapshot(repo) == adopted

        was_killed |= killed_at(step, revert([second.receipts["a"]]).changes, world.backups)
        assert_harmless(repo)
        world.undo(second.receipts["a"])
        assert snapshot(repo) == original
        if not was_killed:
            break
    assert 15 < step < 99


def test_the_mode_is_kept_and_the_backup_is_private(world):
    path = world.repo(FILES) / "CLAUDE.md"
    path.chmod(0o664)
    apply([FileChange(str(path), b"- One\n", b"- Two\n")], world.backups)
    assert stat.S_IMODE(path.stat().st_mode) == 0o664
    (backup,) = world.backups.iterdir()
    assert (backup.read_bytes(), stat.S_IMODE(backup.stat().st_mode)) == (b"- One\n", 0o600)


def test_a_file_that_changed_after_the_rendering_refuses_the_batch(world):
    repo = world.repo(FILES)
    planned = plan(proposals(repo))
    (repo / ".claude/settings.json").write_text("{}")
    meanwhile = snapshot(repo)
    with pytest.raises(PreconditionError, match="changed after"):
        apply(planned.changes, world.backups)
    assert snapshot(repo) == meanwhile


def test_a_failure_on_the_last_file_takes_back_the_others(world, monkeypatch):
    repo = world.repo(FILES)
    original = snapshot(repo)
    replace = os.replace

    def full_disk(source, target):
        if Path(target).name == "settings.json":
            raise OSError(errno.ENOSPC, "No space left on device", str(target))
        replace(source, target)

    monkeypatch.setattr(os, "replace", full_disk)
    with pytest.raises(PreconditionError, match="No space left"):
        apply(plan(proposals(repo)).changes, world.backups)
    assert snapshot(repo) == original
