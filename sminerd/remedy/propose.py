"""One proposal for each finding.

In order: nothing, if the user has the rule covered; a step in the command that it follows; a hook that has proven
itself; a skill; a line.
"""

from collections.abc import Sequence
from pathlib import Path, PureWindowsPath

from msgspec.structs import replace

from sminerd.agents.setup import Setup
from sminerd.guards import install
from sminerd.guards.prove import Proof, prove
from sminerd.instructions.defuse import defuse_for_skill, plain
from sminerd.instructions.markdown import MAX_LINES
from sminerd.language.compare import similarity
from sminerd.language.grammar import condition_of
from sminerd.model.cases import Case, History
from sminerd.model.remedies import Operation, Proposal, Proposals, RegisterHook, RemedyKind, WriteFile
from sminerd.remedy import lines, track_record
from sminerd.remedy.keyed import keyed_rule
from sminerd.remedy.lines import Place, Revision
from sminerd.remedy.procedures import Procedure, procedure
from sminerd.remedy.skills import skill_file, skill_name, usage
from sminerd.remedy.survey import ExistingRule, Survey, Surveyor
from sminerd.remedy.wording import Rule, lower_first, spoken_rule

STEP_HEADING = "Also, every time"


def propose(cases: Sequence[Case], history: History, setup: Setup) -> Proposals:
    surveyor = Surveyor(history, setup)
    surveys = [surveyor.survey(case, _rule(case)) for case in cases]
    proofs = prove([survey.case for survey in surveys if _may_be_hook(survey)], history)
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


class _Router:
    def __init__(self, surveyor: Surveyor) -> None:
        self._surveyor = surveyor
        self._setup = surveyor.setup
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
        if not rule.text and not proof.guard:
            return replace(bare, ignored=rule.note or "It has no words to make a rule of.")
        proposal = self._hook(survey, proof, bare) or self._skill(survey, bare) or self._line(survey, bare)
        is_skill = proposal.kind is RemedyKind.SKILL and case.chosen is not RemedyKind.HOOK
        notes = [*track_record.notes(survey), "" if is_skill else proof.note, *proposal.notes]
        if case.chosen is RemedyKind.HOOK and not proof.guard and not proof.note:
            notes.append("Neither your words nor Claude's actions name a command, path or moment for a hook to check.")
        if case.chosen is RemedyKind.SKILL and proposal.kind is not RemedyKind.SKILL:
            notes.append("No skill can be had: there are no steps in your words to make one from.")
        if not self._setup.exists(proposal.repo):
            notes.append("The repository no longer exists. `accept --target` can put a line in your own CLAUDE.md.")
        is_not_followed = survey.cover is not None and survey.cover.not_followed
        return replace(proposal, notes=tuple(filter(None, notes)), not_followed=is_not_followed)

    def _covered(self, survey: Survey, cover: ExistingRule, bare: Proposal) -> Proposal:
        worked = not cover.since and self._surveyor.has_stopped(survey, cover.written)
        why = track_record.why_ignored(cover, worked=worked)
        return replace(bare, ignored=why, worked=worked, target=str(cover.match.document.path) if cover.match else "")

    def _hook(self, survey: Survey, proof: Proof, bare: Proposal) -> Proposal | None:
        if proof.guard is None:
            return None
        repo = self._place(survey).repo if survey.case.target else survey.repo
        edits = install.edits(survey.case.id, proof.guard, self._setup, repo)
        place = Place(self._setup.instruction_file(repo), repo)
        revision = lines.new_rule(survey.rule.sentence, survey.matches, place)
        if revision.action is Operation.SUPERSEDE:  # or Claude would be told to do what the hook stops
            bare, edits = replace(bare, action=revision.action, notes=revision.notes), (*edits, *revision.edits)
        return replace(
            bare,
            kind=RemedyKind.HOOK,
            rule=plain(survey.case.rule or proof.rule) or bare.rule,
            condition=lower_first(condition_of(proof.rule)) if proof.rule and not survey.case.rule else bare.condition,
            target=_shown(Path(next(edit.path for edit in edits if isinstance(edit, RegisterHook)))),
            edits=edits,
            ready=True,
            guard=proof.guard,
            backtest=proof.backtest,
            repo=repo,
        )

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
        path = self._free_skill_path(survey, skill_name(steps, case.id))
        name = path.parent.name
        condition = lower_first(plain(case.condition))
        return replace(
            bare,
            kind=RemedyKind.SKILL,
            rule=summary,
            condition=condition or f"on /{name}",
            target=_shown(path),
            edits=(WriteFile(str(path), skill_file(name, summary, condition, steps)),),
            notes=(
                f"You keep spelling this out. With the skill, you type `{usage(name, steps)}`.",
                "Your prompt was stored cut short or redacted, so complete the skill." if steps.is_partial else "",
            ),
            repo=survey.repo,
        )

    def _existing_skill(self, survey: Survey, steps: Procedure) -> str:
        for command in self._surveyor.commands(survey.repos).values():
            if similarity(" ".join(steps.steps), self._surveyor.disk.text(command.path)[:4000]) >= 0.6:
                return f"Covered by {command.path}: type /{command.name} instead."
        return ""

    def _free_skill_path(self, survey: Survey, name: str) -> Path:
        taken = self._surveyor.commands(survey.repos)
        names = [name, *(f"{name}-{n}" for n in range(2, len(taken) + len(self._skills) + 3))]
        paths = (self._setup.skill_path(survey.repo, free) for free in names if free not in taken)
        path = next(path for path in paths if path not in self._skills)
        self._skills.add(path)
        return path

    def _line(self, survey: Survey, bare: Proposal) -> Proposal:
        place = self._place(survey)
        is_step = bool(place.heading)
        rule = survey.rule
        sentence = defuse_for_skill(rule.sentence) if is_step else rule.sentence
        revision = self._revision(survey, sentence, place)
        if revision is None:
            note = "The line is as plain and stressed as a line can be. Try other words, with `accept --rule`."
            return replace(bare, notes=(note,))
        target = Path(revision.edits[0].path)
        notes = [rule.note, *revision.notes]
        if is_step and survey.command:
            notes.insert(0, f"It mostly comes up after /{survey.command.name}, so it belongs in that file.")
        if (length := self._surveyor.disk.text(target).count("\n")) >= MAX_LINES:
            notes.append(f"{target} has {length} lines. Past {MAX_LINES}, Claude follows a file less well.")
        scopes = (scope for scope in ("", *survey.repos) if self._setup.exists(scope))
        others = dict.fromkeys(self._setup.instruction_file(scope) for scope in scopes)
        return replace(
            bare,
            kind=RemedyKind.SKILL if is_step else RemedyKind.CLAUDE_MD,
            rule=rule.text,
            condition=rule.condition,
            action=revision.action,
            target=_shown(target),
            edits=revision.edits,
            notes=tuple(notes),
            other_targets=tuple(str(path) for path in others if path != target),
            repo=place.repo,
        )

    def _revision(self, survey: Survey, sentence: str, place: Place) -> Revision | None:
        cover = survey.cover
        if cover is None or cover.match is None:
            return lines.new_rule(sentence, survey.matches, place)
        document = cover.match.document
        if (document.path == place.path and place.exclusive) or (cover.was_loaded and not place.exclusive):
            return lines.sharpened(sentence, cover.match, place, is_reworded=bool(survey.case.rule))
        if document.path != place.path:
            return lines.moved(sentence, cover.match, place)
        # The right file, yet not loaded, as when it is untracked and the sessions ran in worktrees.
        if not place.repo:
            return None
        sentence = f"In the {defuse_for_skill(Path(place.repo).name)} repository: {lower_first(sentence)}"
        return lines.moved(sentence, cover.match, Place(self._setup.instruction_file(""), ""))

    def _place(self, survey: Survey) -> Place:
        if survey.case.target:
            path = Path(survey.case.target)
            holders = (repo for repo in survey.repos if repo and path.is_relative_to(repo))
            return Place(path, max(holders, key=len, default=""), exclusive=True)
        if survey.command and survey.case.chosen is not RemedyKind.CLAUDE_MD:
            return Place(survey.command.path, survey.command.repo, exclusive=True, heading=STEP_HEADING)
        return Place(self._setup.instruction_file(survey.repo), survey.repo)


def _shown(path: Path) -> str:
    return str(path if path.is_absolute() else PureWindowsPath(path))
