"""The agent invokes a skill that doesn't exist, or that goes by a longer name.

Skill commit        (unknown)
git commit -m …
"""

import re

from sminerd.detect.stumbles.cause import Advice, Cause, Holds, Lessons, Slip
from sminerd.detect.stumbles.failed_call import FailedCall, commands_of
from sminerd.instructions.defuse import code
from sminerd.model.turns import Fault
from sminerd.shell import names


def spot(failed: FailedCall) -> Slip | None:
    skill = failed.call.text.lstrip("/")
    if failed.fault != Fault.NO_SUCH_SKILL or not skill:
        return None
    for call in failed.later:
        if call.name == failed.call.name and call.text.endswith(f":{skill}"):
            return Slip(skill, failed.errors[0], call, f"its full name is {code(call.text)}")
        for name in map(names.name_of, commands_of(call)):
            if name.split()[-1:] == [skill]:
                return Slip(skill, failed.errors[0], call, f"when that job comes up, use {code(name)} directly")
    return Slip(skill, failed.errors[0])


def advise(skill: str, lessons: Lessons) -> Advice:
    return Advice(
        f"The agent keeps invoking a skill {code(skill)}, which doesn't exist",
        f"There is no skill named {code(skill)}: " + (lessons.cure or "don't invoke it"),
        ready=bool(lessons.cure),
        holds=Holds.CHECKOUT,  # a teammate, or another repository, may have such a skill
        written_if=(re.escape(skill), r"\bskill\b", r"\b(?:no|not|never|don.t)\b"),
        misled_if=(rf"(?<![\w/])/{re.escape(skill)}(?![\w/:-])|\b{re.escape(skill)}`? skill",),
        gone_if=rf"^/?{re.escape(skill)}$",
    )


CAUSE = Cause("skill", spot, advise)
