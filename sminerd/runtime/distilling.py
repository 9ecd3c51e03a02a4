"""Hands out `distill`'s tasks and takes their answers, whoever gives them. The work is done in a child."""

import time
from collections.abc import Callable

from msgspec.structs import asdict, replace

from sminerd.model.distilled import HandedOut
from sminerd.model.requests import AnswerTasks, NextTasks, Query
from sminerd.model.settings import DAY
from sminerd.model.tasks import Answered, RejectedAnswer, Tasks
from sminerd.pipeline import answers
from sminerd.pipeline.jobs import AnswersJob, CheckedAnswer, TaskPlan, TasksJob
from sminerd.pipeline.results import Scope
from sminerd.runtime.analysing import DEADLINE
from sminerd.runtime.child import Child
from sminerd.runtime.shared import Runtime
from sminerd.store import meta, tasks

_ANSWERABLE = 30 * DAY  # for how long a task's id is remembered


class Distiller:
    def __init__(self, runtime: Runtime, refresh: Callable[[Scope], None]) -> None:
        """`refresh` waits until the findings take in all that is stored."""
        self._runtime = runtime
        self._refresh = refresh

    def next(self, request: NextTasks) -> Tasks:
        if request.try_again:
            with self._runtime.db.write() as db:
                tasks.clear_refusals(db)
        with Child("plan_tasks") as child:
            plan = self._plan(child, request)
        if plan.tasks:
            now = time.time()
            with self._runtime.db.write(durable=True) as db:
                tasks.close_older(db, now - _ANSWERABLE)
                tasks.hand_out(db, [HandedOut(one.task.id, one.task.step, one.subjects, now) for one in plan.tasks])
        return replace(plan.totals, tasks=tuple(one.task for one in plan.tasks))

    def answer(self, request: AnswerTasks) -> Answered:
        query = {name: value for name, value in asdict(request).items() if name in Query.__struct_fields__}
        with Child("check_answers") as child:
            checked = self._take(child, request)
            pending = self._plan(child, NextTasks(limit=1, **query), count_only=True).totals.pending
        rejected = tuple(
            RejectedAnswer(given.id[:100], one.reason)
            for given, one in zip(request.answers, checked, strict=True)
            if one.reason
        )
        return Answered(len(checked) - len(rejected), rejected, pending)

    def _plan(self, child: Child, request: NextTasks, *, count_only: bool = False) -> TaskPlan:
        """A plan that was made while a repository was being forgotten is made again."""
        while True:
            self._refresh(Scope.of(request, self._runtime.settings))
            job = TasksJob(str(self._runtime.db.path), self._runtime.settings, request, time.time(), count_only)
            plan = child.call("plan_tasks", job, TaskPlan, DEADLINE)
            if plan.settled:
                with self._runtime.db.write() as db:
                    answers.settle(db, plan.settled)
            elif plan.decisions == self._decisions():
                return plan

    def _take(self, child: Child, request: AnswerTasks) -> list[CheckedAnswer]:
        while True:
            decisions = self._decisions()
            job = AnswersJob(str(self._runtime.db.path), self._runtime.settings, request.answers)
            checked = child.call("check_answers", job, list[CheckedAnswer], DEADLINE)
            with self._runtime.db.write(durable=True) as db:
                if meta.get(db, meta.DECISIONS, 0) == decisions:
                    answers.store(db, checked)
                    return checked

    def _decisions(self) -> int:
        with self._runtime.db.peek() as db:
            return int(meta.get(db, meta.DECISIONS, 0))
