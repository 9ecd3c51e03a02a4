"""A line as a remedy. It is only ever added: shared words can't tell that two rules conflict, so the user decides."""

import os
from collections.abc import Sequence
from pathlib import Path, PureWindowsPath

from msgspec.structs import replace

from sminerd.agents.setup import Setup
from sminerd.instructions.defuse import defuse_for_skill, short
from sminerd.instructions.managed import why_left_alone
from sminerd.language.compare import Relation
from sminerd.language.tokens import tokens
from sminerd.model.lists import listed
from sminerd.model.remedies import AddLine, Audience, CitedLine, Edit, Operation, Proposal, RemedyKind, ReplaceLine
from sminerd.model.setup import Destination, Loading
from sminerd.remedy.audience import audience_for, audience_of, scope_notes
from sminerd.remedy.survey import Survey
from sminerd.remedy.written import Match

STEP_HEADING = "Also, every time"


def line_proposal(survey: Survey, bare: Proposal) -> Proposal:
    """The rule as a line of an instruction file, or as a step of the command that it keeps following."""
    case, rule = survey.case, survey.rule
    setup, unread = _for_those_that_lack_it(survey)
    destination = _destination(survey, setup)
    is_step = survey.command is not None and survey.command.path == destination.path
    is_skill = is_step or destination.path.name == "SKILL.md"
    sentence = defuse_for_skill(rule.sentence) if is_skill else rule.sentence
    reach = scope_notes(case, sentence, destination.audience, destination.repo) if bare.ready else []
    edits = destination.edits(f"- {sentence}", STEP_HEADING if is_step else "")
    if destination.is_newly_loaded and any(_is_in(one, destination) for one in survey.matches if _is_same(one)):
        edits = destination.preparations  # the rule is there, and only has to load
    others = (setup.destination(repo) for repo in ("", *survey.repos) if setup.exists(repo))
    proposal = replace(
        bare,
        kind=RemedyKind.SKILL if is_step else RemedyKind.CLAUDE_MD,
        target=shown(destination.path),
        edits=edits,
        notes=(rule.note, unread, *destination.notes, *reach),
        other_targets=tuple(dict.fromkeys(str(one.path) for one in others if one.path != destination.path)),
        repo=destination.repo,
        scope=destination.audience,
    )
    unheeded = _unheeded(survey, destination)
    if unheeded and list(tokens(unheeded.clause)) == list(tokens(sentence)):
        note = "The line has these very words. Try others, with `accept --rule` or `sminerctl distill`."
        return replace(bare, notes=(note,), ready=False, target=str(unheeded.document.path))
    if unheeded and not case.rule:
        note = f"{_cite(unheeded)} seems to say this already, so a second line needs better words."
        proposal = replace(proposal, ready=False, notes=(note, rule.note, unread, *destination.notes))
    return _with_rivals(proposal, survey, [*survey.rivals, *filter(None, [unheeded])], sentence, destination)


def with_rivals(guard: Proposal, survey: Survey) -> Proposal:
    """A guard's proposal, with the lines that may tell the agent to do what the guard stops."""
    if not survey.rivals:
        return guard
    document = survey.rivals[0].document
    destination = Destination(document.path, survey.repo, document.audience)
    return _with_rivals(guard, survey, survey.rivals, survey.rule.sentence, destination)


def shown(path: Path) -> str:
    """A path from a Windows machine is shown as it is written there."""
    return str(path if path.is_absolute() else PureWindowsPath(path))


def _for_those_that_lack_it(survey: Survey) -> tuple[Setup, str]:
    """Where some agents get the rule already, the line is for the others. A note then says where it stands."""
    agents = survey.setup.agents
    informed = [name for name in agents if all(survey.is_written_for(name, repo) for repo in survey.repos)]
    lacking = [name for name in survey.said_to if name not in informed]
    if survey.cover or not lacking:
        return survey.setup, ""
    missed = (
        f"{_cite(match)} says this, but {miss.why}."
        for match in survey.statements
        for miss in match.document.misses
        if miss.agent in lacking and miss.first_line <= match.line.number
    )
    return survey.setup.apart_from(informed), next(missed, "")


def _destination(survey: Survey, setup: Setup) -> Destination:
    case, command = survey.case, survey.command
    if case.target:
        holders = (repo for repo in survey.repos if repo and Path(case.target).is_relative_to(repo))
        return setup.named_destination(max(holders, key=len, default=""), Path(case.target))
    audience = audience_for(case, survey.rule.sentence)
    usual = setup.destination(survey.repo, audience, {one.scene.cwd for one in case.evidence})
    if command is None or case.chosen is RemedyKind.CLAUDE_MD:
        return usual
    whose = audience_of(setup.disk, command.path, command.repo)
    obstacle = why_left_alone(setup.disk, command.path, command.repo)
    if not obstacle and (lacking := [survey.setup.agents[one] for one in survey.said_to if one in command.missed_by]):
        obstacle = f"it doesn't reach {listed(lacking)}"
    if not obstacle and audience not in (None, whose):
        obstacle = "it is shared" if whose is Audience.TEAM else "only you have it"
    after = f"It mostly comes up after /{command.name}"
    if obstacle:
        return replace(usual, notes=(f"{after}, but {command.path} is left alone: {obstacle}.", *usual.notes))
    return Destination(command.path, command.repo, whose, (f"{after}, so it belongs in that file.",))


def _unheeded(survey: Survey, destination: Destination) -> Match | None:
    """The line that states the rule where the agent reads it, and that wasn't followed."""
    cover = survey.cover
    if cover is None or cover.match is None:
        return None
    is_elsewhere = survey.case.target or survey.case.scope or survey.command
    was_read = cover.was_loaded and cover.match.document.loading is Loading.ALWAYS and not is_elsewhere
    return cover.match if was_read or _is_in(cover.match, destination) else None


def _with_rivals(
    proposal: Proposal, survey: Survey, rivals: Sequence[Match], sentence: str, destination: Destination
) -> Proposal:
    """Names the lines that may conflict, and replaces the first if the user has chosen that."""
    cited = tuple(CitedLine(str(one.document.path), one.line.number, one.line.text) for one in rivals)
    note = ""
    if rivals and survey.case.replace:
        if obstacle := _why_kept(rivals[0], destination):
            note = f"{_cite(rivals[0])} is left for you to change: {obstacle}."
        else:
            note = f"It replaces {_cite(rivals[0])}, as you chose."
            edits = _replacing(rivals[0], sentence, destination, proposal.edits)
            proposal = replace(proposal, action=Operation.SUPERSEDE, edits=edits)
    return replace(proposal, may_conflict=cited, notes=(note, *proposal.notes))


def _replacing(rival: Match, sentence: str, destination: Destination, edits: Sequence[Edit]) -> tuple[Edit, ...]:
    """The rule takes the place of one sentence of the line. If it belongs elsewhere, that sentence only goes."""
    line = rival.line
    is_in_place = _is_in(rival, destination) and not (rival.is_negated or destination.only_in)
    kept = [sentence if one == rival.clause else one for one in rival.sentences if is_in_place or one != rival.clause]
    swap = ReplaceLine(str(rival.document.path), line.source, (line.marker + " ".join(kept),) if kept else ())
    added = [edit for edit in edits if isinstance(edit, AddLine) and sentence in edit.line]
    # The copies for other agents, which are in other files, stay.
    needless = [edit for edit in added if is_in_place and edit.path == str(destination.path)]
    return (*(edit for edit in edits if edit not in needless), swap)


def _why_kept(rival: Match, destination: Destination) -> str:
    document, line = rival.document, rival.line
    if not document.may_change(line.number, line.last):
        return document.left_alone or "a tool manages that block"
    if not document.repo and (destination.repo or destination.only_in):
        return "it holds in your other repositories too"
    return "" if line.is_whole and rival.clause in rival.sentences else "it is part of a table, a list or a sentence"


def _is_same(match: Match) -> bool:
    return match.relation is Relation.SAME


def _is_in(match: Match, destination: Destination) -> bool:
    return os.path.realpath(match.document.path) == os.path.realpath(destination.path)


def _cite(match: Match) -> str:
    return f'{match.place} ("{short(match.clause, 60)}")'
