"""The rule for a stumble: whose file takes it, whether it is written already, and whether its cause has gone."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from msgspec.structs import replace

from sminerd.cluster.stumbles import cause_key
from sminerd.detect.stumbles.cause import Advice, Holds, lessons_of
from sminerd.detect.stumbles.causes import advice_for
from sminerd.ingest.redact import MARK
from sminerd.instructions.defuse import code
from sminerd.instructions.lines import read_lines
from sminerd.language.compare import Relation
from sminerd.language.sentences import sentences
from sminerd.model.cases import Case, History
from sminerd.model.remedies import Audience, RemedyKind
from sminerd.model.setup import Loading
from sminerd.model.turns import WENT_WRONG, TurnKind
from sminerd.remedy.survey import ExistingRule, Survey, Surveyor
from sminerd.remedy.wording import Rule, spoken_rule
from sminerd.remedy.written import Match

_LONGEST_ADVICE = 300  # characters
_MAY_HIDE_A_FAILURE = re.compile(r"[|;\n]")  # the exit code is then another command's


def survey_stumble(case: Case, surveyor: Surveyor, history: History) -> Survey:
    advice = advice_for(cause_key(case.key), case.evidence) if case.evidence else None
    if advice is None:
        return surveyor.survey(case, spoken_rule(case))
    if not case.rule and advice.holds is Holds.MACHINE and _is_an_exception(surveyor.survey(case, Rule("")), advice):
        advice = replace(advice, holds=Holds.PROJECT)
    # The call fails anyway, so a guard would add nothing to a line.
    scope = case.scope or (None if advice.holds is Holds.PROJECT else Audience.ME)
    case = replace(case, chosen=case.chosen or RemedyKind.CLAUDE_MD, scope=scope)
    survey = surveyor.survey(case, spoken_rule(case) if case.rule else Rule(""))
    if advice.holds is not Holds.PROJECT:  # another agent has its own shell, skills and sandbox
        survey = replace(survey, setup=survey.setup.apart_from(set(survey.setup.agents) - set(survey.said_to)))
    if not case.rule:
        survey = _with_advice(survey, advice, history)
    return replace(survey, repo="") if advice.holds is Holds.MACHINE and scope is Audience.ME else survey


def _is_an_exception(survey: Survey, advice: Advice) -> bool:
    """Whether it comes of a general order in the repository's own file, and so befalls everyone who works there."""
    lines = _lines_like(advice.exception_to, survey, Relation.OPPOSITE)
    return bool(survey.repo) and any(line.document.repo for line in lines)


def _with_advice(survey: Survey, advice: Advice, history: History) -> Survey:
    case, setup, repo = survey.case, survey.setup, Path(survey.repo)
    is_on_disk = bool(survey.repo) and setup.exists(survey.repo)
    if is_on_disk and advice.absent and setup.disk.exists(repo / advice.absent):
        return replace(survey, rule=Rule("", note=f"{code(advice.absent)} exists now."))
    if worked := _has_worked_since(case, advice, history):
        return replace(survey, rule=Rule("", note=f"The cause has gone: {code(worked)} has worked since."))
    has_a_file = advice.holds is Holds.MACHINE or setup.exists(survey.repo)
    is_ready = advice.ready and has_a_file and MARK not in advice.rule
    rule = Rule(advice.rule, quote=case.evidence[-1].excerpt, note=_what_worked(case), ready=is_ready)
    if is_on_disk and advice.present and not setup.disk.exists(repo / advice.present):
        rule = replace(rule, ready=False, note=f"What worked was {code(advice.present, 200)}, which isn't there now.")
    said = [*_lines_like([re.escape(advice.rule)], survey), *_lines_like(advice.written_if, survey)]
    if match := _covering(said, survey):
        written = setup.disk.written(match.document.path, match.line.source)
        cover = ExistingRule(match.place, written, tuple(one for one in case.evidence if one.time > written), match)
        return replace(survey, rule=replace(rule, ready=False), matches=(match,), cover=cover)
    if misleading := tuple(_lines_like(advice.misled_if, survey, Relation.OPPOSITE)):
        note = f"{misleading[0].place} may be what leads the agent there. Mend that line, rather than add one."
        return replace(survey, rule=replace(rule, ready=False, note=f"{rule.note} {note}"), matches=misleading)
    return replace(survey, rule=rule)


def _what_worked(case: Case) -> str:
    cure = lessons_of(case.evidence).cure
    mended = [one for one in case.evidence if one.next_action and cure in ("", one.context)]
    if not mended:
        return "The history doesn't show what works instead."
    calls = ((one.next_action.command or str(one.next_action)).replace(f"{one.scene.repo}/", "") for one in mended)
    sessions = len({one.scene.session for one in mended})
    return f"In {sessions} of these sessions a later call worked, such as {code(min(calls, key=len), 120)}."


def _has_worked_since(case: Case, advice: Advice, history: History) -> str:
    """A call with the same mistake that went well after the last failure; empty if there is none."""
    if not advice.gone_if:
        return ""
    same, last = re.compile(advice.gone_if), case.evidence[-1]
    for turns in history.streams(frozenset(case.repos), last.time):
        later = [turn for turn in turns if turn.time > last.time and turn.scene.session != last.scene.session]
        failed = {turn.ref for turn in later if turn.kind in WENT_WRONG}
        for turn in later[:-1]:  # the last may still await its result
            is_like_it = turn.kind is TurnKind.CALL and turn.name == last.action.tool and same.search(turn.text)
            if is_like_it and turn.ref not in failed and not _MAY_HIDE_A_FAILURE.search(turn.text):
                return turn.text
    return ""


def _lines_like(patterns: Sequence[str], survey: Survey, relation: Relation = Relation.SAME) -> Iterator[Match]:
    """The lines that always load, and match every pattern."""
    compiled = [re.compile(pattern, re.IGNORECASE) for pattern in patterns]

    def fits(text: str) -> bool:
        return bool(compiled) and all(pattern.search(text) for pattern in compiled)

    for document in (one for repo in dict.fromkeys(("", *survey.repos)) for one in survey.setup.documents(repo)):
        for line in read_lines(survey.setup.disk, document.path) if document.loading is Loading.ALWAYS else ():
            if fits(line.text) and (passage := next(filter(fits, _passages(line.text)), "")):
                yield Match(document, line, passage, relation, 1.0)


def _passages(line: str) -> list[str]:
    """A short line whole, or else its sentences: a long paragraph holds most words somewhere."""
    return [one for one in (line, *sentences(line)) if len(one) <= _LONGEST_ADVICE]


def _covering(matches: Sequence[Match], survey: Survey) -> Match | None:
    """A line that holds wherever the stumble has come up, and for each agent that made it."""
    matches = [one for one in matches if all(one.document.reaches(agent, one.line.number) for agent in survey.said_to)]
    places = {match.document.repo for match in matches}
    return matches[0] if "" in places or (places and places >= set(survey.repos)) else None
