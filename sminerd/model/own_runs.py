"""sminer's own runs inside an agent. They quote the person's rules and talk about friction, and are never evidence."""

from sminerd.model.signals import FEEDBACK_SKILL

_PLUGIN = "sminer:"  # the plugin's skills are `sminer:review` and the like


def is_own_run(command: str) -> bool:
    """`command` is the slash command or skill in force, without the slash."""
    return command == FEEDBACK_SKILL or command.startswith(_PLUGIN)
