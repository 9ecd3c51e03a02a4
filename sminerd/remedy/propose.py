"""One proposal for each finding.

In order: nothing, if the user has the rule covered; a step in the command that it follows; a hook that has proven
itself; a skill; a line.
"""

from collections.abc import Callable, Sequence
from pathlib import Path

from msgspec.structs import replace

from sminerd.agents.setup import Setup
from sminerd.guards import install
from sminerd.guards.prove import Proof, prove
from sminerd.instructions.defuse import plain
from sminerd.language.compare import similarity
from sminerd.language.conditions import condition_of
from sminerd.model.cases import Case, History
from sminerd.model.lists import most
from sminerd.model.remedies import Audience, Proposal, Proposals, RemedyKind, WriteFile
from sminerd.model.signals import SignalKind
from sminerd.remedy import track_record
from sminerd.remedy.audience import audience_for, audience_of, scope_notes
from sminerd.remedy.keyed import keyed_rule
from sminerd.remedy.lines import line_proposal, shown, with_rivals
from sminerd.remedy.procedures import Procedure, procedure
from sminerd.remedy.skills import argument_hint, skill_file, skill_name, why_not_in
from sminerd.remedy.stumbles import survey_stumble
from sminerd.remedy.survey import ExistingRule, Survey, Surveyor
from sminerd.remedy.wording import Rule, lower_first, spoken_rule

Prover = Callable[[Sequence[Case], History], dict[str, Proof]]


def propose(cases: Sequence[Case], history: History, setup: Setup, prover: Prover = prove) -> Proposals:
    surveyor = Surveyor(history, setup)
    surveys = [
        survey_stumble(case, surveyor, history)
        if case.kind is SignalKind.STUMBLE
        else surveyor.survey(case, _rule(case))
        for case in cases
    ]
    proofs = prover([survey.case for survey in surveys if _may_be_hook(survey)], history)
    router = _Router(surveyor)
    # By id, so that which of two like skills gets the plain name doesn't depend on their rank.
    surveys.sort(key=lambda survey: survey.case.id)
    by_finding = {survey.case.id: router.route(survey, proofs.get(survey.case.id, Proof())) for survey in surveys}
    return Proposals(by_finding, surveyor.disk.consulted)


def _rule(case: Case) -> Rule:
    if case.rule or not case.key:
        return spoken_rule(case)
    return keyed_rule(case)


def _is_settled(survey: Survey) -> bool:
    is_insisted = survey.case.chosen in (RemedyKind.HOOK, RemedyKind.SKILL)
    return survey.cover is not None and not survey.cover.not_followed and not is_insisted


def _may_be_hook(survey: Survey) -> bool:
    case = survey.case
    if case.chosen is not None:
        return case.chosen is RemedyKind.HOOK
    is_new_step = survey.command is not None and survey.cover is None
    return not (case.target or is_new_step or _is_settled(survey) or case.suggested is RemedyKind.NONE)


def _runnable(survey: Survey, proof: Proof) -> Proof:
    """No guard, if the rule was mostly said to agents that can't run it: a line reaches those."""
    unable = survey.setup.cannot_run(proof.guard) if proof.guard else {}
    is_mostly = most(one.scene.agent in unable for one in survey.case.evidence) and not survey.case.chosen
    if is_mostly or len(unable) == len(survey.setup.agents):
        return Proof(note=f"No hook: {'; '.join(unable.values())}.")
    return proof


class _Router:
    def __init__(self, surveyor: Surveyor) -> None:
        self._surveyor = surveyor
        self._skills: set[Path] = set()

    def route(self, survey: Survey, proof: Proof) -> Proposal:
        case, rule = survey.case, survey.rule
        bare = Proposal(
            RemedyKind.NONE, rule.text or plain(case.title), rule.condition, quote=rule.quote, ready=rule.ready
        )
        if survey.cover and _is_settled(survey):
            return self._covered(survey, survey.cover, bare)
        if (case.chosen or case.suggested) is RemedyKind.NONE:
            return replace(bare, notes=("You chose no fix." if case.chosen else "The classifier advises no fix.",))
        proof = _runnable(survey, proof)
        if not rule.text and not proof.guard:
            return replace(bare, ignored=rule.note or "It has no words to make a rule of.")
        proposal = self._hook(survey, proof, bare) or self._skill(survey, bare) or line_proposal(survey, bare)
        is_skill = proposal.kind is RemedyKind.SKILL and case.chosen is not RemedyKind.HOOK
        notes = [*track_record.notes(survey), "" if is_skill else proof.note, *proposal.notes]
        if case.chosen is RemedyKind.HOOK and not proof.guard and not proof.note:
            notes.append(
                "Neither your words nor the agent's actions name a command, path or moment for a hook to check."
            )
        if case.chosen is RemedyKind.SKILL and proposal.kind is not RemedyKind.SKILL:
            notes.append("No skill can be had: there are no steps in your words to make one from.")
        if not survey.setup.exists(proposal.repo):
            cure = (
                "`--scope me` puts the skill among your own"
                if is_skill
                else "`accept --target` can put a line in a file of your own"
            )
            notes.append(f"The repository no longer exists. {cure}.")
        is_not_followed = survey.cover is not None and survey.cover.not_followed
        return replace(proposal, notes=tuple(filter(None, notes)), not_followed=is_not_followed)

    def _covered(self, survey: Survey, cover: ExistingRule, bare: Proposal) -> Proposal:
        worked = not cover.since and self._surveyor.has_stopped(survey, cover.written)
        why = track_record.why_ignored(cover, worked=worked)
        return replace(bare, ignored=why, worked=worked, target=str(cover.match.document.path) if cover.match else "")

    def _hook(self, survey: Survey, proof: Proof, bare: Proposal) -> Proposal | None:
        if proof.guard is None:
            return None
        repo = survey.repo
        unable = survey.setup.cannot_run(proof.guard)
        made = install.installation(
            survey.case.id,
            proof.guard,
            survey.setup.apart_from(unable),
            repo,
            survey.case.scope,
            started_outside=proof.started_outside,
        )
        proposal = replace(
            bare,
            kind=RemedyKind.HOOK,
            rule=plain(survey.case.rule or proof.rule) or bare.rule,
            condition=lower_first(condition_of(proof.rule)) if proof.rule and not survey.case.rule else bare.condition,
            target=shown(made.target),
            edits=made.edits,
            notes=(
                *made.notes,
                *(f"It doesn't run in {survey.setup.agents[name]}: {why}." for name, why in unable.items()),
            ),
            scope=made.scope,
            ready=True,
            guard=proof.guard,
            backtest=proof.backtest,
            repo=repo,
        )
        return with_rivals(proposal, survey)

    def _skill(self, survey: Survey, bare: Proposal) -> Proposal | None:
        case = survey.case
        is_chosen = case.chosen is RemedyKind.SKILL
        if not is_chosen and (case.target or RemedyKind.CLAUDE_MD is (case.chosen or case.suggested)):
            return None
        if survey.command or (not is_chosen and (survey.cover or survey.rule.subject)):
            return None
        is_asked_for = is_chosen or case.suggested is RemedyKind.SKILL
        steps = procedure(case, insist=is_asked_for)
        if steps is None and is_asked_for and not case.key:
            steps = Procedure((survey.rule.text,), numbered=False)
        if steps is None:
            return None
        summary = plain(case.rule) or steps.summary
        if not is_chosen and (existing := self._existing_skill(survey, steps)):
            return replace(bare, rule=summary, ignored=existing)
        words = " ".join([summary, *steps.steps])
        repo = "" if audience_for(case, words) is Audience.ME else survey.repo
        obstacle = why_not_in(repo, survey.setup)
        repo = "" if obstacle else repo
        paths = self._free_skill_paths(survey, repo, skill_name(steps, case.id))
        path = paths[0]
        audience = audience_of(survey.setup.disk, path, repo)
        name = path.parent.name
        condition = lower_first(plain(case.condition))
        typed = survey.setup.skill_usage(name, argument_hint(steps))
        is_ready = steps.ready or bool(case.rule)
        notes = (
            f"You keep spelling this out. With the skill, you type {typed}.",
            "Your prompt was stored cut short or redacted, so complete the skill." if steps.is_partial else "",
            obstacle,
            *scope_notes(case, words, audience, repo),
        )
        return replace(
            bare,
            kind=RemedyKind.SKILL,
            rule=summary,
            condition=condition or f"on /{name}",
            target=shown(path),
            edits=tuple(WriteFile(str(one), skill_file(name, summary, condition, steps)) for one in paths),
            notes=notes if is_ready or is_chosen else (),  # a draft is shown without its skill
            repo=repo,
            scope=audience,
            ready=is_ready,
        )

    def _existing_skill(self, survey: Survey, steps: Procedure) -> str:
        for command in self._surveyor.commands(survey).values():
            is_like = similarity(" ".join(steps.steps), self._surveyor.disk.text(command.path)[:4000]) >= 0.6
            if is_like and command.missed_by.isdisjoint(survey.said_to):
                typed = survey.setup.apart_from(command.missed_by).skill_usage(command.name, "").replace("`", "")
                return f"Covered by {command.path}: type {typed} instead."
        return ""

    def _free_skill_paths(self, survey: Survey, repo: str, name: str) -> tuple[Path, ...]:
        taken = self._surveyor.commands(survey)
        names = [name, *(f"{name}-{n}" for n in range(2, len(taken) + len(self._skills) + 3))]
        choices = (survey.setup.skill_paths(repo, free) for free in names if free not in taken)
        paths = next(paths for paths in choices if self._skills.isdisjoint(paths))
        self._skills.update(paths)
        return paths
