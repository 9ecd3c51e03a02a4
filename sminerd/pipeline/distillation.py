"""A child's jobs for `distill`: say which tasks wait, and check the answers to some. They only read the database."""

from collections.abc import Callable, Iterator, Sequence
from hashlib import blake2b
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from sminerd import skips
from sminerd.cluster.machine_text import machine_written
from sminerd.distill.merge import MergeWork
from sminerd.distill.read import ReadWork, is_bare, wording
from sminerd.distill.shapes import UnusableError
from sminerd.distill.work import MAX_TRIES, Terms, Work
from sminerd.distill.write import WriteWork
from sminerd.ingest.redact import Redactor
from sminerd.instructions.disk import Disk
from sminerd.model.distilled import Checked, HandedOut
from sminerd.model.findings import Status
from sminerd.model.requests import NextTasks
from sminerd.model.settings import Settings
from sminerd.model.signals import Statement
from sminerd.model.skips import Stage
from sminerd.model.tasks import Step, Task, Tasks
from sminerd.pipeline.cases import make_case
from sminerd.pipeline.jobs import AnswersJob, CheckedAnswer, PlannedTask, TaskPlan, TasksJob
from sminerd.pipeline.results import MAX_ONCE, Results, Scope
from sminerd.pipeline.setups import setup_of
from sminerd.store import evidence, first_seen, meta, places, rules, signals, tasks, verdicts
from sminerd.store.database import Connection, snapshot
from sminerd.store.turns import StoredHistory

_RESERVED = 3_600  # seconds for which a task that was handed out keeps its subjects, so that none is bought twice
_FAULTS_NAMED = 5
_SAID_ONCE = 3 * MAX_ONCE  # rules below min-count that are written for; many turn out to need nothing


class _Steps:
    """The work of each step, for one request."""

    def __init__(self, db: Connection, settings: Settings, request: NextTasks) -> None:
        self._db = db
        self._request = request
        self._scope = Scope.of(request, settings)
        self._redact = Redactor(settings.redact.patterns).clean_whole
        self.settled: dict[int, int | None] = {}
        self._partly_withheld: set[str] = set()  # the findings that have evidence from an agent that isn't to be shown
        if request.agents is not None:
            self._partly_withheld = evidence.findings_beyond(db, request.agents)
            places.show_only(db, request.agents)

    def work(self, step: Step) -> Work:
        terms = Terms(self._request.max_characters, self._redact, tasks.refusals(self._db, step))
        return {Step.READ: self._reading, Step.MERGE: self._merging, Step.WRITE: self._writing}[step](terms)

    def allowed(self) -> list[Step]:
        return [Step.READ, Step.MERGE] if self._request.messages_only else list(Step)

    def _reading(self, terms: Terms) -> Work:
        unread = evidence.messages_in(self._db, self._scope.since, self._scope.roots)
        unread -= verdicts.read_by_model(self._db)
        said = signals.statements(self._db) if unread else []
        answered, by_machine = verdicts.answered(self._db), machine_written(said)
        twins = {wording(one): one.id for one in said if one.id in answered}
        to_send: list[Statement] = []
        for one in (one for one in said if one.id in unread):
            if one.id in by_machine or is_bare(one):
                self.settled[one.id] = None
            elif wording(one) in twins:
                self.settled[one.id] = twins[wording(one)]
            elif one.kind or one.judgement.is_candidate or not self._request.candidates_only:
                to_send.append(one)
        if not answered:  # until a model has read something, looking at the tasks changes nothing
            self.settled = {}
        return ReadWork(terms, to_send, rules.load(self._db), messages_only=self._request.messages_only)

    def _merging(self, terms: Terms) -> Work:
        return MergeWork(terms, rules.load(self._db))

    def _writing(self, terms: Terms) -> Work:
        """Findings of actions need no model, and those that the user has decided on or worded are theirs."""
        results = Results(self._db, self._scope)
        cases = {
            name: make_case(finding, [occurrence.evidence for occurrence in found], {})
            for name, found in results.occurrences.items()
            if (finding := results.findings[name]).status is Status.OPEN
            and not (finding.key or finding.frozen or finding.choice.rule)
        }
        for name in self._partly_withheld.intersection(cases):  # its title may be the words of a withheld message
            latest = cases[name].evidence[-1]
            cases[name] = replace(cases[name], title=latest.sentence or latest.excerpt, rule="", condition="")
        recurring = [view for view in results.ranked() if view.sessions > 1 or results.findings[view.id].standing]
        shown = sorted(recurring, key=lambda view: (-view.score, view.id)) + results.said_as_rules()[:_SAID_ONCE]
        setup = setup_of(self._db, Disk(first_seen.load(self._db)))
        return WriteWork(terms, cases, [view.id for view in shown if view.id in cases], StoredHistory(self._db), setup)


def plan_tasks(job: TasksJob) -> TaskPlan:
    """The tasks of the first step that has any."""
    with snapshot(Path(job.database)) as db:
        steps = _Steps(db, job.settings, job.request)
        reserved = [task for task in tasks.handed_out(db).values() if abs(job.now - task.time) < _RESERVED]
        planned: list[PlannedTask] = []
        given_up = messages = 0
        for step in steps.allowed():
            work = steps.work(step)
            unanswered = work.waiting
            waiting = [subject for subject in unanswered if work.tries(subject) < MAX_TRIES]
            given_up += len(unanswered) - len(waiting)
            messages += len(waiting) if step is Step.READ else 0
            prompt_for = (lambda _: "") if job.count_only else work.prompt
            if planned := _plan(work, waiting, [task for task in reserved if task.step is step], prompt_for):
                break
        totals = Tasks(len(planned), (), sum(len(one.task.prompt) for one in planned), given_up, messages)
        return TaskPlan(tuple(planned[: job.request.limit]), totals, steps.settled, meta.get(db, meta.DECISIONS, 0))


def _plan(
    work: Work, waiting: Sequence[str], reserved: Sequence[HandedOut], prompt_for: Callable[[Sequence[str]], str]
) -> list[PlannedTask]:
    return skips.without_what_fails(
        Stage.PLAN, lambda some: list(_tasks(work, some, reserved, prompt_for)), waiting, str
    )


def _tasks(
    work: Work, waiting: Sequence[str], reserved: Sequence[HandedOut], prompt_for: Callable[[Sequence[str]], str]
) -> Iterator[PlannedTask]:
    left = dict.fromkeys(waiting)
    for task in reserved:
        held = set(task.subjects).intersection(waiting)
        if held and held <= left.keys() and len(prompt := prompt_for(task.subjects)) <= work.terms.max_characters:
            left = {subject: None for subject in left if subject not in held}
            yield PlannedTask(Task(task.id, work.step, prompt, work.schema), task.subjects)
    is_one_at_a_time = work.step is Step.MERGE and len(left) < len(waiting)
    for subjects in work.batches(list(left)) if left and not is_one_at_a_time else ():
        seed = " ".join(f"{subject}:{work.tries(subject)}" for subject in subjects)
        name = f"{work.step}-{blake2b(seed.encode(), digest_size=4).hexdigest()}"
        yield PlannedTask(Task(name, work.step, prompt_for(subjects), work.schema), tuple(subjects))


def check_answers(job: AnswersJob) -> list[CheckedAnswer]:
    with snapshot(Path(job.database)) as db:
        steps = _Steps(db, job.settings, NextTasks(window="all"))
        waiting = tasks.handed_out(db)
        works: dict[Step, Work] = {}
        results = []
        for answer in job.answers:
            if task := waiting.pop(answer.id, None):
                works[task.step] = works.get(task.step) or steps.work(task.step)
                results.append(_checked(works[task.step], task, answer.answer))
            else:
                results.append(CheckedAnswer(None, reason="No such task waits: it may have been answered already."))
        return results


def _checked(work: Work, task: HandedOut, answer: Any) -> CheckedAnswer:
    try:
        checked = work.check(task.subjects, answer)
    except Exception as error:
        fault = str(error)
        if not isinstance(error, UnusableError):  # the next tasks are smaller, and so come down to the item at fault
            fault = f"sminer failed to check it ({skips.note(Stage.CHECK, task.id, error)})"
        return CheckedAnswer(task, Checked(faults=dict.fromkeys(task.subjects, fault)), f"Nothing was kept: {fault}.")
    by_fault: dict[str, list[str]] = {}
    for subject, fault in checked.faults.items():
        by_fault.setdefault(fault, []).append(work.name_of(subject, task.subjects))
    reasons = (f"{', '.join(names[:_FAULTS_NAMED])}: {fault}." for fault, names in by_fault.items())
    return CheckedAnswer(task, checked, " ".join(reasons))
