"""What a call may have done to the working tree."""

from sminerd.model.turns import TEXT_LIMIT, Scene, Turn
from sminerd.paths import is_within
from sminerd.shell.scanner import only_looks, scan


def may_change_files(call: Turn) -> bool:
    """True unless the call is known only to look."""
    if not call.action.is_shell:
        return not call.action.only_looks
    return len(call.text) >= TEXT_LIMIT or any(
        (command.argv and not only_looks(command)) or command.writes for command in scan(call.text)
    )


def relative(path: str, scene: Scene) -> str:
    """A path as it is in every worktree of its repository."""
    for folder in (scene.cwd, scene.repo):
        if folder and is_within(path, folder):
            return path[len(folder) + 1 :] or "."
    return path
