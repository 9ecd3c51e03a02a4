"""A procedure as a SKILL.md."""

import json
import re
import unicodedata

from sminerd.instructions.defuse import defuse_for_skill, short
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


def usage(name: str, procedure: Procedure) -> str:
    return " ".join([f"/{name}", *_hints(procedure)])


def skill_file(name: str, summary: str, condition: str, procedure: Procedure) -> str:
    """Front matter values are JSON strings, which YAML reads as they stand."""
    description = (
        f"{finished(short(summary, MAX_DESCRIPTION // 2))} Use it {condition or 'when the user asks for this'}."
    )
    fields = {"description": short(defuse_for_skill(description), MAX_DESCRIPTION)}
    if procedure.examples:
        fields["argument-hint"] = " ".join(_hints(procedure))
    front = [f"{key}: {json.dumps(re.sub('-{3,}', '-', value), ensure_ascii=False)}" for key, value in fields.items()]
    lines = [finished(defuse_for_skill(step)) for step in procedure.steps]
    body = "\n".join(f"{n}. {line}" if procedure.numbered else f"- {line}" for n, line in enumerate(lines, 1))
    slots = list(dict.fromkeys(SLOT.findall(body)))
    for n, slot in enumerate(slots):
        body = body.replace(slot, "$ARGUMENTS" if len(slots) == 1 else f"$ARGUMENTS[{n}]")
    return "\n".join(["---", f"name: {name}", *front, "---", "", body, ""])


def _name_words(step: str) -> list[str]:
    ascii_text = unicodedata.normalize("NFKD", step.lower()).encode("ascii", "ignore").decode()
    words = (word.strip(".,:;!?()`") for word in ascii_text.split())
    return [
        word
        for word in words
        if len(word) <= 24 and re.fullmatch(r"[a-z]+(?:-[a-z0-9]+)*", word) and content_words(word)
    ]


def _hints(procedure: Procedure) -> list[str]:
    kinds = ((kind for kind, pattern in _HINTS.items() if re.match(pattern, value)) for value in procedure.examples)
    return [f"[{next(found, 'subject')}]" for found in kinds]
