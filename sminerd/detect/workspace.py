"""What a call may have done to the working tree."""

from sminerd import shell
from sminerd.model.turns import EDIT_TOOLS, SHELL_TOOLS, TEXT_LIMIT, Scene, Turn
from sminerd.paths import is_within

_LOOKING_TOOLS = frozenset(
    """AskUserQuestion EnterPlanMode ExitPlanMode Glob Grep LS Read TaskCreate TaskGet TaskList TaskUpdate TodoRead
    TodoWrite ToolSearch WebFetch WebSearch""".split()  # noqa: SIM905
)
_LOOKING_COMMANDS = frozenset(
    "cat cd date diff echo env file grep head jq ls printf pwd rg sleep sort stat tail tree true wc which".split()  # noqa: SIM905
) | {f"git {subcommand}" for subcommand in ("blame", "branch", "diff", "log", "rev-parse", "show", "status")}


def may_change_files(call: Turn) -> bool:
    """True unless the call is known only to look."""
    if call.name in EDIT_TOOLS:
        return True
    if call.name not in SHELL_TOOLS:
        return call.name not in _LOOKING_TOOLS
    return len(call.text) >= TEXT_LIMIT or any(
        (command.argv and shell.name_of(command) not in _LOOKING_COMMANDS) or set(command.writes) - {"/dev/null"}
        for command in shell.scan(call.text)
    )


def relative(path: str, scene: Scene) -> str:
    """A path as it is in every worktree of its repository."""
    for folder in (scene.cwd, scene.repo):
        if folder and is_within(path, folder):
            return path[len(folder) + 1 :] or "."
    return path
