"""Methods that hand out tasks for a language model, and take their answers."""

from functools import partial

from sminerd.model.requests import AnswerTasks, NextTasks
from sminerd.model.tasks import Answered, Tasks
from sminerd.rpc.call import Call
from sminerd.runtime.distilling import Distiller


def _distiller(call: Call) -> Distiller:
    return Distiller(call.runtime, partial(call.daemon.refresh, report=call.report))


def next_tasks(call: Call, request: NextTasks) -> Tasks:
    return _distiller(call).next(request)


def answer_tasks(call: Call, request: AnswerTasks) -> Answered:
    answered = _distiller(call).answer(request)
    call.daemon.verdicts_came()
    return answered
