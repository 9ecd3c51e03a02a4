"""What is repeated with no pushback: guidance is found, and everything else that repeats is not."""

import pytest
from msgspec.structs import replace

from sminerd.cluster.embed import BUILTIN
from sminerd.cluster.gate import worth_grouping
from sminerd.cluster.group import group
from tests.support.statements import grouped, titles, typed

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
    assert grouped([typed(text, chance=0.35) for _ in range(4)]) == [[0, 1, 2, 3]]


def test_the_same_means_for_different_tasks_is_a_routine():
    assert grouped([typed(f"{task} in a separate worktree", chance=0.15) for task in TASKS]) == [[0, 1, 2, 3]]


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
    assert grouped([typed(text, chance=0.1) for _ in range(5)]) == []


def test_a_request_repeated_in_one_session_is_no_routine():
    assert grouped([typed("and update the changelog", chance=0.3, session="only") for _ in range(5)]) == []


def test_a_pasted_prompt_with_a_varying_part_is_one_group():
    statements = [typed(f"Handle ticket {n}: {task}. {PROCEDURE}", chance=0.4) for n, task in enumerate(TASKS)]
    assert grouped(statements) == [[0, 1, 2, 3]]
    assert "Reproduce it with a failing test" in titles(statements)[0]


def test_a_long_prompt_repeated_to_the_letter_is_canned():
    assert grouped([typed(PROCEDURE, chance=0.9) for _ in range(5)]) == []


@pytest.mark.parametrize(("minutes", "groups"), [(20, 0), (24 * 60, 1)])
def test_a_numbered_run_of_unattended_sessions_is_a_scripts(minutes, groups):
    prompts = [typed(f"Handle ticket {n}. {PROCEDURE}", chance=0.6, after_tool=False) for n in range(10)]
    assert len(grouped([replace(said, time=60.0 * minutes * n) for n, said in enumerate(prompts)])) == groups


def test_a_prompt_that_speaks_of_the_user_is_an_apps():
    texts = [f"The user requested a pull request for branch topic-{n}. {PROCEDURE}" for n in "abcd"]
    assert grouped([typed(text, chance=0.9) for text in texts]) == []


def test_the_gate_passes_a_quiet_request_and_stops_small_talk():
    passes = [typed(text, chance=0.02) for text in ("ship it and update the changelog", f"Thanks. {GUIDANCE}")]
    stopped = [typed(text, chance=0.02) for text in ("yes", "commit and push", "why is the page blank?")]
    assert all(worth_grouping(said.message.text, said.judgement) for said in passes)
    assert not any(worth_grouping(said.message.text, said.judgement) for said in stopped)


def crowd():
    """Enough one-off requests for a few others to share a phrase by chance."""
    return [typed(f"rename widget{n} to gadget{n}", chance=0.01) for n in range(120)]


@pytest.mark.parametrize(
    "texts",
    [
        ["refresh the page cache", "remove the page cache", "log the page cache"],
        ["you are on a branch already", "50 commits on a branch?", "I'll look on a branch"],
    ],
)
def test_a_few_messages_that_share_only_a_noun_are_no_routine(texts):
    assert grouped([typed(text, chance=0.6) for text in texts] + crowd()) == []


@pytest.mark.parametrize(("chances", "groups"), [([0.9, 0.03, 0.03], []), ([0.4, 0.3, 0.03], [[0, 1, 2]])])
def test_one_sure_message_does_not_carry_two_loose_ones(chances, groups):
    texts = ["refresh the page cache", "refresh the page cache overnight", "please refresh the page cache"]
    assert (
        grouped([typed(text, chance=chance) for text, chance in zip(texts, chances, strict=True)] + crowd()) == groups
    )


def test_three_plain_instructions_are_a_routine_in_a_crowded_history_too():
    assert grouped([typed("does it need tests?", chance=0.3) for _ in range(3)] + crowd()) == [[0, 1, 2]]


def test_a_practice_recurs_whatever_it_is_asked_for():
    texts = [
        "add a quick test for the invoice rounding",
        "can you write tests that exercise the retry path?",
        "add a test so the pager can't regress",
        "are there tests for the importer?",
    ]
    strays = ["I'll rerun it on the next test run", "fix the flaky tests", "add a note in the test"]
    assert grouped([typed(text, chance=0.6) for text in texts + strays]) == [[0, 1, 2, 3]]


def test_a_kind_of_test_that_recurs_is_its_own_routine():
    subjects = ["the importer", "the pager", "invoices"]
    texts = [f"add a {kind} test for {subject}" for kind in ("snapshot", "fuzz") for subject in subjects]
    assert grouped([typed(text, chance=0.4) for text in texts]) == [[0, 1, 2], [3, 4, 5]]


def test_a_routine_with_words_left_out_joins_the_full_one():
    full = ["create a topic branch"] * 2 + [f"{task} on a topic branch" for task in TASKS]
    assert grouped([typed(text, chance=0.4) for text in [*full, *["create a branch"] * 3]]) == [list(range(9))]


SMELLY = [
    "isn't this logic duplicated in the exporter?",
    "there's already a helper for that",
    "please avoid code duplication",
    "that function looks copied from billing",
    "can we reuse the code in the importer?",
]


def test_objections_to_a_smell_are_one_rule_in_any_grammar():
    statements = [typed(text, chance=0.25) for text in SMELLY]
    assert titles(statements) == ["Avoid code duplication"]
    assert grouped(statements) == [[0, 1, 2, 3, 4]]
    assert all(worth_grouping(said.message.text, said.judgement) for said in statements)


def test_duplicate_data_is_no_smell():
    texts = [f"the {table} table has duplicate rows" for table in ("orders", "users", "items", "carts", "taxes")]
    assert grouped([typed(text, chance=0.25) for text in [*texts, "remove the duplicate rows"]]) == []
