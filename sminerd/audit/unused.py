"""What costs context and gives nothing back: a skill or command that is never used, and long files that always load."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from sminerd.audit.subject import Observation, Session, Subject, counted
from sminerd.instructions.defuse import code
from sminerd.model.actions import ActionKind
from sminerd.model.audit import Note, NoteKind
from sminerd.model.setup import Loading, UserCommand
from sminerd.model.turns import TurnKind
from sminerd.remedy.track_record import day

MIN_SESSIONS = 10  # since it was written; in fewer, a release or a migration may just not have come up
MIN_TOKENS = 2_500  # about what the 200 lines hold that an agent still follows well
_CHARACTERS_PER_TOKEN = 4


def check(subject: Subject) -> Iterator[Observation]:
    yield from _always_loaded(subject)
    commands = list(subject.setup.commands(subject.repo).values())
    if len(subject.sessions) < MIN_SESSIONS:
        return
    for turns in subject.sessions:
        if not commands:
            break
        names, targets = _uses(turns)
        commands = [
            one for one in commands if one.name.rpartition(":")[2] not in names and _own_path(one) not in targets
        ]
    for command in commands:
        yield from _unused(subject, command)


def _uses(turns: Session) -> tuple[set[str], str]:
    """The names that were invoked, and all that was read or run: a skill may be used by its files alone."""
    actions = [action for turn in turns if (action := turn.action)]
    names = {turn.scene.command for turn in turns} | {turn.name for turn in turns if turn.kind is TurnKind.COMMAND}
    names |= {action.target for action in actions if action.kind is ActionKind.OTHER}
    typed = (turn.text for turn in turns if turn.kind is TurnKind.MESSAGE)
    names |= {word[1:] for text in typed for word in text.split() if word[0] in "/$"}
    targets = (action.target for action in actions if action.kind in (ActionKind.READ, ActionKind.SHELL))
    return {name.lstrip("/").rpartition(":")[2] for name in names}, "\n".join(set(targets))


def _own_path(command: UserCommand) -> str:
    own = command.path.parent if command.path.name == "SKILL.md" else command.path
    return str(Path(*own.parts[-2:]))


def _unused(subject: Subject, command: UserCommand) -> Iterator[Observation]:
    rows = [row for row in subject.disk.text(command.path).split("\n") if row.strip("- \r")]
    written = subject.disk.written(command.path, rows[0]) if rows else 0
    agents = subject.setup.agents.keys() - {miss.agent for miss in command.misses}
    since = [start.time for start in subject.starts if start.time > written and start.scene.agent in agents]
    if len(since) >= MIN_SESSIONS:
        message = f"{code('/' + command.name)} wasn't used in {counted(len(since), 'session')} since {day(min(since))}."
        yield Observation(Note(NoteKind.UNUSED, str(command.path), None, message, 0, len(since), repo=subject.repo))


def _always_loaded(subject: Subject) -> Iterator[Observation]:
    """For the agent that is used most: another may load other files."""
    used = Counter(start.scene.agent for start in subject.starts)
    agent = max(subject.setup.agents, key=used.__getitem__)
    loaded = (one.path for one in subject.documents if one.loading is Loading.ALWAYS and one.reaches(agent))
    sizes = {path: _tokens(subject.disk.text(path)) for path in loaded}
    if (total := sum(sizes.values())) >= MIN_TOKENS:
        largest = sorted(sizes, key=lambda path: -sizes[path])
        files = "files that always load cost" if len(sizes) > 1 else "file always loads, and costs"
        message = f"The {files} about {round(total, -2):,} tokens in each session."
        parts = tuple(f"{subject.name(path)}: about {round(sizes[path], -1):,}" for path in largest[:3] if largest[1:])
        count = len(subject.sessions)
        yield Observation(
            Note(NoteKind.UNUSED, str(largest[0]), None, message, total, count, None, subject.repo, parts)
        )


def _tokens(text: str) -> int:
    """Outside ASCII, as in Chinese or Japanese, a character is nearer to a token of its own."""
    wide = sum(character > "\u2e7f" for character in text)
    return (len(text) - wide) // _CHARACTERS_PER_TOKEN + wide
