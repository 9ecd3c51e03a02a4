"""Whose files a fix goes into, and whom it then reaches."""

import re
from pathlib import Path

from sminerd.instructions.disk import Disk
from sminerd.model.cases import Case
from sminerd.model.remedies import Audience

# `~/notes`, `/Users/sam/bin`, `C:\Users\sam`. Such a path says who the user is, and is wrong on a teammate's machine.
_HOME_PATH = re.compile(r"(?<![\w.:/-])(?:~|\$HOME|/(?:home|Users)/[\w.-]+|/root|/Volumes|/mnt/\w)/|\b[A-Za-z]:\\\w")
# How the user wants to be spoken to, and what they have on their own machine. "Ask me first" suits any teammate.
_HABIT = re.compile(
    r"\b(?:call|address) me\b|\bI(?: personally)? (?:prefer|like|hate|use)\b|\bI(?:'m| am) (?:on|using|a|an)\b"
    r"|\bmy (?:own )?(?:name|machine|laptop|mac(?:book)?|computer|shell|terminal|editor"
    r"|dotfiles|account|e-?mail|fork)\b"
    r"|\b(?:answer|reply|respond|speak|talk|explain)(?: (?:to|with|things))?(?: me| only| always)?"
    r" in (?-i:[A-Z][a-z]+\b)"
    r"|\b(?:talk|speak|write) to me\b|\b(?:your )?(?:answers|replies) (?:short|brief|concise)",
    re.IGNORECASE,
)


def audience_for(case: Case, text: str) -> Audience | None:
    """The user's choice, else ME for something personal. None leaves it to where the repository keeps its rules."""
    return case.scope or (Audience.ME if _why_personal(text) else None)


def audience_of(disk: Disk, path: Path, repo: str) -> Audience:
    """Who gets the file of a command or a skill. `repo` is where it is, or "" for the user's own folder."""
    return Audience.TEAM if repo and not disk.is_ignored(path) else Audience.ME


def scope_notes(case: Case, text: str, audience: Audience, repo: str) -> list[str]:
    """What "only for you" or "shared with your team" leaves unsaid. `repo` is where the file is, or "" for home."""
    reason = _why_personal(text)
    if audience is Audience.TEAM:
        return [f"It {reason}, and this file is shared. `--scope me` keeps it to you."] if reason else []
    notes = [f"It {reason}, so it stays out of shared files."] if reason and not case.scope else []
    covers = f"It reaches your sessions {'in this checkout only' if repo else 'in all your projects'}."
    if len(case.repos) == 1 and case.repos[0]:
        return [*notes, covers if case.scope is Audience.TEAM else f"{covers} `--scope team` shares it."]
    if case.scope is Audience.TEAM:
        notes.append("It isn't about one repository, so no shared file fits. `--target` can name one.")
    return [*notes, covers]


def _why_personal(text: str) -> str:
    if _HOME_PATH.search(text):
        return "names a path on your machine"
    return "looks like a personal habit" if _HABIT.search(text) else ""
