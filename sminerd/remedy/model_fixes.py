"""Proposals from the fixes that a language model wrote. The user's own choices beat the model's."""

import re
from collections.abc import Sequence
from functools import cache, partial
from pathlib import Path

from msgspec.structs import replace

from sminerd import skips
from sminerd.agents.setup import Setup
from sminerd.guards.prove import prove
from sminerd.instructions.defuse import defuse_body, defuse_for_skill, defuse_item, plain
from sminerd.instructions.lines import InstructionLine
from sminerd.instructions.markdown import BULLET
from sminerd.language.rules import orders_what_is_hard_to_undo
from sminerd.model.cases import Case, History
from sminerd.model.distilled import FixForm, ModelFix, Needless
from sminerd.model.remedies import AddLine, Audience, Operation, Proposal, RemedyKind, ReplaceLine, WriteFile
from sminerd.model.setup import WHY_NOT_LOADED, Loading
from sminerd.model.skips import Stage
from sminerd.remedy.audience import audience_of, scope_notes
from sminerd.remedy.propose import Prover, propose
from sminerd.remedy.skills import why_not_in, with_front_matter
from sminerd.remedy.survey import agents_told, setup_for_case
from sminerd.remedy.targets import Targets
from sminerd.remedy.track_record import day

_KINDS = {FixForm.STEP: RemedyKind.SKILL, FixForm.SKILL: RemedyKind.SKILL, FixForm.GUARD: RemedyKind.HOOK}
_WHY_NONE = {
    Needless.TASK: "A task, and no rule.",
    Needless.OUTDATED: "Out of date.",
    Needless.DUPLICATE: "Another finding covers it.",
    Needless.UNCLEAR: "No clear rule.",
}
LOADS_WHEN_NEEDED = (Loading.ALWAYS, Loading.ON_PATHS, Loading.IF_APPROVED)
_SURE_OF_WORDING = 0.65  # below this, a reviewer wanted about half of a model's fixes changed
_FAILED = "sminer failed to work out a fix for this. `sminerctl status` says more."
_DOUBTFUL = "You may not want it in the model's words. Read the fix closely in `review`."
_OVERTAKEN = "Your instruction files have changed since this was written. `sminerctl distill` writes it again."


def is_overtaken(fix: ModelFix, targets: Targets) -> bool:
    """Whether the files no longer are as the fix needs them: its line is gone, or a new one is on its subject."""
    path = Path(fix.path)
    if fix.old and not targets.find_line(path, fix.old):
        return True
    if fix.form is FixForm.NOTHING:
        return bool(fix.path) and not targets.disk.is_file(path)
    if path not in targets.destinations and ((document := targets.document(path)) is None or document.left_alone):
        return True
    if fix.skill and any(command.name == fix.skill.name for command in targets.commands.values()):
        return True
    return not targets.similar(fix.rule) <= set(fix.similar)


def propose_all(cases: Sequence[Case], history: History, setup: Setup, prover: Prover = prove) -> dict[str, Proposal]:
    """By finding. One that sminer fails on gets no fix, and a note that says so."""
    work = partial(_propose_all, history=history, setup=setup, prover=prover)
    made = skips.without_what_fails(Stage.PROPOSE, work, cases, lambda case: case.id)
    return {case.id: Proposal(RemedyKind.NONE, plain(case.title), notes=(_FAILED,)) for case in cases} | made


def _propose_all(cases: Sequence[Case], history: History, setup: Setup, prover: Prover) -> dict[str, Proposal]:
    """Those with no fix from a model, or one that doesn't suit the user's choice, go the local way."""
    targets = cache(partial(Targets, setup))
    written: dict[str, Proposal] = {}
    drafts: dict[str, str] = {}  # by finding, why the model's wording is only a draft
    local = []
    for case in cases:
        fix = case.fix
        if fix is None:
            local.append(case)
            continue
        worded = replace(case, rule=case.rule or fix.rule, drafted=fix.guard)
        if is_overtaken(fix, targets(fix.repo)):
            drafts[case.id] = _OVERTAKEN
            local.append(worded)
        elif not (_suits(fix, case) and _reaches_all_told(fix, case, targets(fix.repo), setup)):
            if fix.confidence < _SURE_OF_WORDING or orders_what_is_hard_to_undo(fix.rule):
                drafts[case.id] = _DOUBTFUL
            local.append(worded)
        else:
            written[case.id] = _proposal(case, fix, targets(fix.repo))
            local += [replace(worded, suggested=RemedyKind.HOOK)] if fix.guard and not case.chosen else []
    proposals = propose(local, history, setup, prover).by_finding
    for case in cases:
        if case.id in drafts and not case.rule:
            proposal = proposals[case.id]
            proposals[case.id] = replace(proposal, ready=False, notes=(drafts[case.id], *proposal.notes))
        elif case.id in written:
            proposals[case.id] = _guard_or(written[case.id], proposals.get(case.id))
    return proposals


def _suits(fix: ModelFix, case: Case) -> bool:
    """Whether the fix can be had with what the user chose."""
    is_line = fix.form in (FixForm.LINE, FixForm.GUARD)
    if case.target or case.replace or case.chosen is RemedyKind.HOOK:
        return False
    if case.chosen not in (None, RemedyKind.CLAUDE_MD if is_line else _KINDS.get(fix.form, RemedyKind.CLAUDE_MD)):
        return False
    if fix.form is FixForm.NOTHING:
        return not (case.rule or case.chosen or case.scope)
    if fix.form is FixForm.SKILL:
        return not case.rule
    return is_line or not case.scope


def _reaches_all_told(fix: ModelFix, case: Case, targets: Targets, setup: Setup) -> bool:
    """Whether every agent that the rule was said to gets the file that the model cites or changes."""
    told, path = agents_told(case, setup_for_case(case, setup)), Path(fix.path)
    if fix.form is FixForm.NOTHING and fix.needless is not Needless.WRITTEN:
        return True
    if not set(told) <= targets.setup.agents.keys():
        return False
    if fix.form is FixForm.SKILL or (path in targets.destinations and not fix.old and fix.form is not FixForm.NOTHING):
        return True
    document, line = targets.document(path), targets.find_line(path, fix.old or fix.after)
    misses = (miss for miss in (document.misses if document else ()) if miss.agent in told)
    return not any(miss.first_line <= (line.number if line else 1) for miss in misses)


def _guard_or(line: Proposal, guard: Proposal | None) -> Proposal:
    """A model's guard stands only if it has passed the backtest. Else its line does."""
    if guard is None:
        return line
    if guard.kind is RemedyKind.HOOK:
        return replace(guard, notes=(line.notes[0], *guard.notes))
    return replace(line, notes=(*line.notes, *(note for note in guard.notes if note.startswith("No hook"))))


def _proposal(case: Case, fix: ModelFix, targets: Targets) -> Proposal:
    bare = Proposal(RemedyKind.NONE, plain(case.rule or fix.rule), notes=(plain(fix.reason) or "A model wrote this.",))
    if fix.form is FixForm.NOTHING:
        return _nothing(case, fix, targets, bare)
    make = {FixForm.SKILL: _skill, FixForm.EDIT: _edit}.get(fix.form, _addition)
    proposal = make(case, fix, targets, bare)
    if fix.confidence < _SURE_OF_WORDING and not case.rule:
        proposal = replace(proposal, ready=False, notes=(*proposal.notes, _DOUBTFUL))
    assert proposal.scope
    return replace(proposal, notes=(*proposal.notes, *scope_notes(case, fix.text, proposal.scope, proposal.repo)))


def _nothing(case: Case, fix: ModelFix, targets: Targets, bare: Proposal) -> Proposal:
    if fix.needless is not Needless.WRITTEN:
        why = _WHY_NONE[fix.needless or Needless.UNCLEAR]
        return replace(bare, notes=(), ignored=f"{why} {plain(fix.reason)}".strip())
    path = Path(fix.path)
    line = targets.find_line(path, fix.old)
    place = f"{path}:{line.number}" if line else fix.path
    if (document := targets.document(path)) and document.loading not in (*LOADS_WHEN_NEEDED, Loading.ON_DEMAND):
        said = f"{place} says this, but {WHY_NOT_LOADED[document.loading]}. `sminerctl audit` has the fix for that."
        return replace(bare, notes=(said,), target=fix.path)
    dated = line or next(iter(targets.lines(path)), None)
    written = targets.disk.written(path, dated.source if dated else "")
    since = sum(evidence.time > written for evidence in case.evidence)
    if since < 2:
        return replace(bare, notes=(), target=fix.path, ignored=f"Covered by {place}. {plain(fix.reason)}".strip())
    said = f"Instructed but not followed: it came up {since} times after {place} was written on {day(written)}."
    return replace(bare, notes=(said, *bare.notes), target=fix.path, not_followed=True)


def _addition(case: Case, fix: ModelFix, targets: Targets, bare: Proposal) -> Proposal:
    path, is_step = Path(fix.path), fix.form is FixForm.STEP
    item = defuse_item(case.rule or fix.text, for_skill=is_step)
    document, destination = targets.document(path), targets.destinations.get(path)
    heading, after = plain(fix.heading), fix.after
    current = destination or document
    assert current
    if case.scope not in (None, current.audience):
        folders = {evidence.scene.cwd for evidence in case.evidence}
        destination, heading, after = targets.setup.destination(fix.repo, case.scope, folders), "", ""
    others = tuple(str(other) for other in targets.destinations if other != (destination or current).path)
    bare = replace(bare, kind=_KINDS[fix.form] if is_step else RemedyKind.CLAUDE_MD, other_targets=others)
    if destination is None:
        edits = (AddLine(fix.path, item, heading, after=after),)
        return replace(bare, target=fix.path, edits=edits, repo=current.repo, scope=current.audience)
    return replace(
        bare,
        target=str(destination.path),
        edits=destination.edits(item, heading, after),
        notes=(*bare.notes, *destination.notes),
        repo=destination.repo,
        scope=destination.audience,
    )


def _edit(case: Case, fix: ModelFix, targets: Targets, bare: Proposal) -> Proposal:
    path = Path(fix.path)
    document, line = targets.document(path), targets.find_line(path, fix.old)
    assert document
    assert line
    new = [line.marker + defuse_for_skill(case.rule)] if case.rule else rows_in_place_of(line, fix.text)
    old_words, new_words = (set(re.findall(r"\w+", text.lower())) for text in (line.text, " ".join(new)))
    if 2 * len(old_words & new_words) < len(old_words):
        action = Operation.SUPERSEDE
    else:
        action = Operation.SPLIT if len(new) > line.last - line.number + 1 else Operation.EDIT
    return replace(
        bare,
        kind=RemedyKind.SKILL if path in targets.commands else RemedyKind.CLAUDE_MD,
        action=action,
        target=fix.path,
        edits=(ReplaceLine(fix.path, line.source, tuple(new)),),
        repo=document.repo,
        scope=document.audience,
    )


def rows_in_place_of(line: InstructionLine, text: str) -> list[str]:
    """A model's Markdown for an existing line. A list item stays one: with no bullet it would join the item above."""
    first, *others = defuse_body(text).split("\n")
    bullet = BULLET.match(first)
    if line.marker and not (bullet and others):  # several items keep the model's own bullets
        within = (row if row[:1] in ("", " ") else " " * len(line.marker) + row for row in others)
        return [line.marker + first[bullet.end() if bullet else 0 :].lstrip(), *within]
    indent = line.source[: len(line.source) - len(line.source.lstrip())]
    return [row if first.startswith(indent) else indent + row for row in (first, *others)]


def _skill(case: Case, fix: ModelFix, targets: Targets, bare: Proposal) -> Proposal:
    """Only the user can set it off, so its description costs no tokens, and nothing in it happens unasked."""
    skill, beside = fix.skill, targets.destinations.get(Path(fix.path)) or targets.document(Path(fix.path))
    assert skill
    assert beside
    repo = fix.repo if (case.scope or beside.audience) is Audience.TEAM else ""
    obstacle = why_not_in(repo, targets.setup)
    repo = "" if obstacle else repo
    paths = targets.setup.skill_paths(repo, skill.name)
    text = with_front_matter(defuse_body(fix.text), skill.name, skill.description, plain(skill.arguments), manual=True)
    usage = targets.setup.skill_usage(skill.name, plain(skill.arguments))
    notes = (f"With the skill, you type {usage}.", obstacle, *targets.setup.skill_notes(text))
    return replace(
        bare,
        kind=RemedyKind.SKILL,
        condition=f"on /{skill.name}",
        target=str(paths[0]),
        edits=tuple(WriteFile(str(path), text) for path in paths),
        notes=(*bare.notes, *filter(None, notes)),
        repo=repo,
        scope=audience_of(targets.disk, paths[0], repo),
    )
