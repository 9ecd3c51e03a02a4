"""A rule that makes a skill or an agent the default, for a user who keeps asking for it by name."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping

from sminerd.instructions.defuse import code, short
from sminerd.language.claims import claim
from sminerd.model.cases import Case
from sminerd.model.setup import UserCommand
from sminerd.remedy.wording import Rule

MAX_REQUEST = 150  # characters; in a longer text, words that spell a skill's name are there by chance
_SLASHED = re.compile(r"(?<![^\s(`])/([a-z][\w:-]*\w)(?![\w/:-]|\.\w)")
_CALLED = re.compile(r"(?<![\w/-])([a-z]\w*(?:[:-]\w+)+)`? (?:skill|command)\b")
_BARE_AGENT = re.compile(r"(?:Ask|Consult|Use) the ([\w:-]+) agent(?: for (?:its|their) \w+)?")
_USE_WHEN = re.compile(
    r"\b[Uu]se (?:this skill |this agent |this |it )?(?:proactively )?"
    r"((?:when|whenever|before|after|for) [^.;]{5,120})(?:[.;]|$)"
)


def skill_by_default(case: Case, rule: Rule, commands: Mapping[str, UserCommand], *, can_look: bool) -> Rule | None:
    """Where the repository is gone and its skills can't be looked up, a name that is written like one must do."""
    said = [evidence.sentence.lower() for evidence in case.evidence if evidence.sentence]
    names = Counter(name for sentence in said for name in sorted(set(_names(sentence, commands, can_look))))
    if not names or case.rule:
        return None
    name, count = names.most_common(1)[0]
    if count <= len(said) / 2 or set(claim(name.replace("-", " ")).terms) <= claim(rule.text).rejected:
        return None
    command = commands.get(name)
    purpose = _USE_WHEN.search(command.description) if command else None
    note = f"You keep asking for {code(name)}, which you have already."
    if command and command.manual:
        note += f" Claude can't invoke it while {command.path} sets `disable-model-invocation`."
    condition = rule.condition or (short(purpose[1], 120) if purpose else "whenever it fits the task")
    return Rule(f"Use the {code(name)} skill without being asked", condition, rule.quote, note, name, f"Use {name}")


def agent_by_default(case: Case, rule: Rule, describe: Callable[[str], str]) -> Rule | None:
    """A bare "ask the security agent" doesn't say when. The agent's own description may."""
    bare = None if case.rule or rule.condition else _BARE_AGENT.fullmatch(rule.text)
    if bare is None:
        return None
    name = bare[1]
    purpose = _USE_WHEN.search(describe(name))
    condition = short(purpose[1], 120) if purpose else "when a task is in its field"
    text = f"Consult the {code(name)} agent"
    return Rule(f"{text} without being asked", condition, rule.quote, subject=name, gist=text)


def _names(sentence: str, commands: Mapping[str, UserCommand], can_look: bool) -> Iterator[str]:
    for name in (*_SLASHED.findall(sentence), *_CALLED.findall(sentence)):
        if name in commands or ":" in name or (not can_look and "-" in name):  # a plugin's skills have a colon
            yield name
    if len(sentence) > MAX_REQUEST:
        return
    spaced = f" {' '.join(re.findall(r'[^-_ .,:;!?`/]+', sentence))} "
    for name in commands:
        words = re.sub("[-_]", " ", name)
        if f" {words} " in spaced and (" " in words or f" {words} skill " in spaced or f" {words} command " in spaced):
            yield name
