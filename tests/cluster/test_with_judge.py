"""Whole small histories, with the packaged judge's verdicts."""

import pytest
from msgspec.structs import replace

from sminerd.agents.registry import action_from_text
from sminerd.judge.model import Judge
from sminerd.model.signals import SignalKind
from tests.support.statements import grouped, typed

JUDGE = Judge.load()
TASKS = ["Fix the off-by-one in the pager", "Add a health endpoint", "Rename the config loader"]


def judged(text, after_tool=True):
    said = typed(text, after_tool=after_tool)
    judgement = JUDGE.judge(replace(said.message, action=action_from_text("Edit src/app.py" if after_tool else "")))
    return replace(said, judgement=judgement, kind=SignalKind.CORRECTION if judgement.is_pushback else None)


@pytest.mark.parametrize(
    "texts",
    [
        ["No, don't use testify. We use table-driven tests"] * 3,
        ["不对，用 uv，别用 pip"] * 3,
        ["아니, 테스트를 삭제하지 마", "테스트는 삭제하지 마세요", "테스트 삭제하지 말라고 했잖아"],
        ["así no, aquí usamos pnpm"] * 3,
        ["no, use yarn", "I told you we use yarn, not npm", "don't use npm, this repo uses yarn"],
        ["don't commit without asking", "no commits without my approval", "never commit unless I ask"],
        ["no emojis", "stop using emojis in the docs", "remove the emojis, I never want them"],
        ["mets à jour le changelog", "n'oublie pas de mettre à jour le changelog", "mets toujours le changelog à jour"],
        ["does it need tests?"] * 3,
        ["does it need tests?", "can you add tests for that?", "add a test please", "do we have tests for this?"],
        ["check whether the docs need updating", "do the docs need an update?", "update the docs if needed"],
        ["run the linter before you commit", "please run the linter first", "did you run the linter?"],
    ],
    ids=lambda texts: texts[1],
)
def test_a_rule_is_one_group(texts):
    assert grouped([judged(text) for text in texts]) == [list(range(len(texts)))]


@pytest.mark.parametrize(
    "guidance",
    [
        "Before committing, always run the formatter and the unit tests.",
        "Make sure the changelog is updated.",
        "Remember to keep the functions small.",
        "Prefer the standard library over new dependencies.",
        "Never touch the generated client.",
        "Work on a feature branch.",
        "After each change, run make check.",
        "Use structured logging instead of print.",
    ],
)
def test_guidance_in_opening_prompts_is_one_group(guidance):
    assert grouped([judged(f"{task}. {guidance}", after_tool=False) for task in TASKS]) == [[0, 1, 2]]


@pytest.mark.parametrize("after_tool", [True, False])
@pytest.mark.parametrize(
    "text",
    [
        "commit",
        "commit and push",
        "yes please",
        "continue",
        "looks good, thanks",
        "go ahead with the next step",
        "create a PR",
        "run the tests",
        "fix the failing tests",
        "fix the lint errors",
        "start the dev server",
        "the login page returns a 500 error",
        "it still doesn't work",
        "the export button is broken again",
        "Add a dark mode toggle to the settings page",
        "Please implement the password reset flow and write the email template",
        "Summarise what this repository does",
        "what's the status?",
    ],
)
def test_what_merely_repeats_is_no_group(text, after_tool):
    assert grouped([judged(text, after_tool) for _ in range(5)]) == []
