"""A new skill: its name, its folder and its SKILL.md."""

import json
import re
import unicodedata

from sminerd.agents.setup import Setup
from sminerd.instructions.defuse import defuse_for_skill, short
from sminerd.instructions.managed import why_left_alone
from sminerd.language.sentences import sentences
from sminerd.language.terms import content_words
from sminerd.remedy.procedures import SLOT, Procedure
from sminerd.remedy.wording import finished

MAX_NAME = 56  # of 64, which leaves room for a number
MAX_DESCRIPTION = 1000
_HINTS = {"url": r"https?://", "number": r"#?\d+(?:\.\d+)?$", "version": r"v?\d+\.\d", "path": r"@|\S*[/\\.]\w"}


def skill_name(procedure: Procedure, finding_id: str) -> str:
    """What its first step does, and to what."""
    steps = [_name_words(step) for step in sentences(procedure.summary.replace(", ", ". "))]
    opening = next((words for words in steps if len(words) > 1), [word for words in steps for word in words])
    chosen = list(dict.fromkeys(opening))[:3]
    return (
        "-".join(chosen)[:MAX_NAME].rstrip("-")
        or f"procedure-{re.sub('[^a-z0-9]', '', finding_id.lower())[:12] or 'new'}"
    )


def argument_hint(procedure: Procedure) -> str:
    """Such as `[number] [path]`."""
    kinds = ((kind for kind, pattern in _HINTS.items() if re.match(pattern, value)) for value in procedure.examples)
    return " ".join(f"[{next(found, 'subject')}]" for found in kinds)


def why_not_in(repo: str, setup: Setup) -> str:
    """A note, if the repository's folder of skills may not take a new one; the user's own folder then does."""
    folders = [path.parents[1] for path in setup.skill_paths(repo, "any") if repo]
    obstacles = ((folder, why_left_alone(setup.disk, folder / "SKILL.md", repo)) for folder in folders)
    return next((f"{folder} is left alone: {why}." for folder, why in obstacles if why), "")


def skill_file(name: str, summary: str, condition: str, procedure: Procedure) -> str:
    description = (
        f"{finished(short(summary, MAX_DESCRIPTION // 2))} Use it {condition or 'when the user asks for this'}."
    )
    lines = [finished(defuse_for_skill(step)) for step in procedure.steps]
    body = "\n".join(f"{n}. {line}" if procedure.numbered else f"- {line}" for n, line in enumerate(lines, 1))
    slots = list(dict.fromkeys(SLOT.findall(body)))
    for n, slot in enumerate(slots):
        body = body.replace(slot, "$ARGUMENTS" if len(slots) == 1 else f"$ARGUMENTS[{n}]")
    return with_front_matter(body, name, description, argument_hint(procedure))


def with_front_matter(body: str, name: str, description: str, hint: str, *, manual: bool = False) -> str:
    """With `manual`, only the user can set the skill off. Values are JSON strings, which YAML reads as they stand."""
    fields = {"description": short(defuse_for_skill(description), MAX_DESCRIPTION), "argument-hint": hint}
    front = [
        f"{key}: {json.dumps(re.sub('-{3,}', '-', text), ensure_ascii=False)}" for key, text in fields.items() if text
    ]
    front += ["disable-model-invocation: true"] if manual else []
    return "\n".join(["---", f"name: {name}", *front, "---", "", body, ""])


def _name_words(step: str) -> list[str]:
    ascii_text = unicodedata.normalize("NFKD", step.lower()).encode("ascii", "ignore").decode()
    words = (word.strip(".,:;!?()`") for word in ascii_text.split())
    return [
        word
        for word in words
        if len(word) <= 24 and re.fullmatch(r"[a-z]+(?:-[a-z0-9]+)*", word) and content_words(word)
    ]
