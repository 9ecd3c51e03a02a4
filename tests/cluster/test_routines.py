"""What is repeated with no pushback: guidance is found, and everything else that repeats is not."""

import pytest
from msgspec.structs import replace

from sminerd.cluster.embed import BUILTIN
from sminerd.cluster.gate import worth_grouping
from sminerd.cluster.group import group
from tests.support.statements import corrected, grouped, titles, typed

TASKS = ["Add a CSV export", "Speed up the search page", "Rename the billing module", "Support dark mode"]
GUIDANCE = "Before pushing, always run the type checker and the linter, then write a one-line summary"
PROCEDURE = (
    "Reproduce it with a failing test. Keep the patch minimal and leave the public interface alone. "
    "Describe the root cause in the pull request. Label it with the affected component and request a review from ops. "
    "Finally paste the benchmark numbers in a comment."
)


def test_one_sentence_in_longer_opening_prompts_is_found_and_quoted():
    statements = [typed(f"{task}. {GUIDANCE}.", after_tool=False) for task in TASKS]
    (found,) = group(statements, BUILTIN)
    assert len(found.members) == 4
    assert all(member.sentence == f"{GUIDANCE}." for member in found.members)
    assert found.title == GUIDANCE


def test_paraphrased_questions_are_a_routine():
    texts = [
        "do the docs need updating?",
        "looks good. update the documentation if needed",
        "commit that, and check whether the docs need an update",
        "do we need to update our docs?",
    ]
    statements = [typed(text, chance=0.2) for text in texts]
    assert grouped(statements) == [[0, 1, 2, 3]]
    assert "docs" in titles(statements)[0] or "documentation" in titles(statements)[0]


@pytest.mark.parametrize("text", ["does it need tests?", "check the docs", "use a branch", "run the linter first"])
def test_a_short_routine_is_found_when_the_judge_leans_to_it(text):
    assert grouped([typed(text, chance=0.5) for _ in range(4)]) == [[0, 1, 2, 3]]


@pytest.mark.parametrize(
    "guidance",
    [
        "Siempre ejecuta las pruebas antes del commit",
        "Bitte immer die Tests vor dem Commit ausführen",
        "Lance toujours les tests avant le commit",
        "Sempre rode os testes antes do commit",
        "Всегда запускай тесты перед коммитом",
        "提交前记得运行测试",
        "コミットの前に必ずテストを実行して",
    ],
)
def test_routines_in_other_languages(guidance):
    assert grouped([typed(f"{task}. {guidance}", chance=0.2) for task in TASKS[:3]]) == [[0, 1, 2]]


@pytest.mark.parametrize("chance", [0.05, 0.6])
@pytest.mark.parametrize("text", ["commit", "yes", "continue", "go ahead", "commit and push", "keep going", "继续"])
def test_bare_next_steps_are_never_a_group(text, chance):
    assert grouped([typed(text, chance=chance) for _ in range(12)]) == []


@pytest.mark.parametrize(
    "text",
    [
        "the checkout page crashes when the cart is empty",
        "build fails with exit code 2",
        "tests are failing again",
        "fix the failing tests",
        "explain how the scheduler works",
        "add a retry button to the upload dialog",
        "what should we do next?",
        "here is the log:\n```\nwarning: always run the formatter before pushing\n```",
    ],
)
def test_bug_reports_tasks_and_pastes_are_no_routine(text):
    assert grouped([typed(text, chance=0.08) for _ in range(5)]) == []


def test_a_request_repeated_in_one_session_is_no_routine():
    assert grouped([typed("and update the changelog", chance=0.3, session="only") for _ in range(5)]) == []


def test_a_pasted_prompt_with_a_varying_part_is_one_group():
    statements = [typed(f"Handle ticket {n}: {task}. {PROCEDURE}", chance=0.4) for n, task in enumerate(TASKS)]
    assert grouped(statements) == [[0, 1, 2, 3]]
    assert "Reproduce it with a failing test" in titles(statements)[0]


@pytest.mark.parametrize(("minutes", "groups"), [(20, 0), (24 * 60, 1)])
def test_a_numbered_run_of_unattended_sessions_is_a_scripts(minutes, groups):
    prompts = [typed(f"Handle ticket {n}. {PROCEDURE}", chance=0.6, after_tool=False) for n in range(10)]
    assert len(grouped([replace(said, time=60.0 * minutes * n) for n, said in enumerate(prompts)])) == groups


def test_the_gate_passes_what_may_last_and_stops_small_talk():
    passes = [typed("update the changelog", chance=0.07), typed(f"Thanks. {GUIDANCE}", chance=0.01)]
    stopped = [typed(text, chance=0.03) for text in ("yes", "commit and push", "why is the page blank?")]
    assert all(worth_grouping(said.message.text, said.judgement) for said in passes)
    assert not any(worth_grouping(said.message.text, said.judgement) for said in stopped)


def test_requests_that_share_one_word_are_no_routine():
    texts = ["clear the cache", "cache the avatars please, we should", "check the cache"]
    assert grouped([typed(text, chance=0.6) for text in texts]) == []


@pytest.mark.parametrize(("chances", "groups"), [([0.9, 0.07, 0.07], []), ([0.15, 0.15, 0.07], [[0, 1, 2]])])
def test_one_sure_message_does_not_carry_two_tasks(chances, groups):
    texts = ["refresh the page cache", "refresh the page cache overnight", "please refresh the page cache"]
    assert grouped([typed(text, chance=chance) for text, chance in zip(texts, chances, strict=True)]) == groups


def test_quiet_requests_must_be_closer_than_corrections():
    texts = ["regenerate the protobuf stubs and mocks", "regenerate the protobuf schema docstrings"]
    assert grouped([corrected(text) for text in texts]) == [[0, 1]]
    assert grouped([typed(text, chance=0.4) for text in texts]) == []


def test_a_short_run_of_steps_is_no_pasted_prompt():
    habit = "Run the type checker. Update the changelog. Regenerate the manual."
    statements = [typed(text, chance=0.4) for text in [habit] * 3 + ["update the changelog"] * 2]
    assert grouped(statements) == [[0, 1, 2, 3, 4]]
