"""Corrections of one rule come together, and those of different rules stay apart."""

import pytest

from tests.support.statements import corrected, grouped, titles, typed

ONE_RULE = [
    ["No, don't use testify. We use table-driven tests"] * 3,
    [
        "No, don't use testify. We use table-driven tests",
        "stop, no testify here. table-driven tests with the stdlib",
        "I told you, we use table-driven tests, not testify/assert",
    ],
    ["don't use lodash", "No lodash, write it with plain array methods", "I said never use lodash in this project"],
    ["no, use yarn", "No, use yarn not npm", "we use yarn here, stop running npm install"],
    ["no dont use print use the logger", "nope, logger not print", "why did you use print again? use the logger"],
    ["Don't push to main", "no! never push directly to main", "stop pushing to master, open a PR"],
    [f"No, don't use testify in {name}_test.go" for name in ("cart", "auth", "queue")],
    [f"No, use yarn, not npm. Then fix {name}.ts" for name in ("cart", "auth", "queue")],
    ["No, fixtures live in conftest", "no, the fixtures belong in conftest", "nope. conftest, for all fixtures"],
    ["don't commit", "no, don't commit yet", "Wait, do not commit"],
    ["No, never edit go.sum by hand", "don't hand-edit go.sum, run go mod tidy", "stop touching go.sum"],
    ["why all the debug banners?", "too many debug banners", "stop adding debug banners"],
    ["不对，用 uv，别用 pip"] * 3,
    ["不对，注释用英文写", "注释必须用英文", "不要写中文注释，用英文"],
    ["違う、npmではなくpnpmを使って", "npmは使わないで、pnpmを使ってください", "だから、pnpmを使って"],
    ["así no, aquí usamos pnpm", "no uses npm, usa pnpm", "te dije que usamos pnpm, no npm"],
    ["Nein, benutze pytest statt unittest", "kein unittest, wir benutzen pytest", "nimm pytest, nicht unittest"],
    ["non, n'utilise pas jQuery", "pas de jQuery ici", "je t'ai dit, jamais de jQuery"],
    ["não, use o ruff em vez do flake8", "não use flake8, usamos ruff", "já disse, ruff, não flake8"],
    ["нет, не трогай миграции", "я же говорил, не меняй миграции", "никогда не редактируй миграцию"],
    ["不对，不要提交日志文件", "我说过不要提交日志文件", "别提交日志文件，先清理"],
    ["아니, 테스트를 삭제하지 마", "테스트는 절대 삭제하지 마세요", "테스트 삭제하지 말라고 했잖아"],
    ["違う、テストを削除しないで", "テストは削除しないでください", "だから、テストを勝手に削除しないで"],
]


@pytest.mark.parametrize("texts", ONE_RULE, ids=lambda texts: texts[1])
def test_three_corrections_in_three_sessions_are_one_group(texts):
    assert grouped([corrected(text) for text in texts]) == [[0, 1, 2]]


def test_many_rules_in_one_history_each_keep_their_group():
    rules = [ONE_RULE[at] for at in (1, 2, 4, 5, 8, 10, 11, 12, 13, 16, 17, 18, 19)]
    statements = [corrected(text) for texts in rules for text in texts]
    assert grouped(statements) == [[at, at + 1, at + 2] for at in range(0, len(statements), 3)]


@pytest.mark.parametrize("chance", [0.1, 0.9])
@pytest.mark.parametrize("times", [2, 3, 6])
@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("No, use yarn, not npm", "No, use npm, not yarn"),
        ("No, use yarn, not npm", "No, use bun, not npm"),
        ("No, always squash the commits", "No, never squash the commits"),
        ("Never hand-edit Cargo.lock", "Never hand-edit Gemfile.lock"),
        ("No, always run cargo build with --locked", "No, always run cargo build with --release"),
        ("No, run the formatter before the linter", "No, run the formatter after the linter"),
        ("不对，用 uv，别用 pip", "不对，用 pip，别用 uv"),
        ("No, don't use jest. Use vitest for unit tests", "No, don't use vitest. Use jest for unit tests"),
        ("Don't edit Cargo.lock by hand. Regenerate it", "Don't edit Gemfile.lock by hand. Regenerate it"),
    ],
)
def test_opposites_and_different_objects_stay_apart(first, second, times, chance):
    statements = [corrected(text, chance=chance) for text in [first] * times + [second] * times]
    assert grouped(statements) == [list(range(times)), list(range(times, 2 * times))]


def test_one_correction_for_each_of_three_files_is_not_a_recurring_rule():
    texts = [f"Never hand-edit {name}" for name in ("Cargo.lock", "Gemfile.lock", "openapi.json")]
    assert grouped([corrected(text, chance=0.9) for text in texts]) == [[0], [1], [2]]


def test_a_vague_correction_does_not_bridge_two_objects():
    texts = ["Never hand-edit Cargo.lock", "Never hand-edit Gemfile.lock"] * 3 + ["never hand-edit that"] * 4
    for places in grouped([corrected(text, chance=0.9) for text in texts]):
        assert not {texts[0], texts[1]} <= {texts[place] for place in places}


@pytest.mark.parametrize(
    "text",
    [
        "no",
        "no, that's wrong",
        "stop, revert that",
        "no, try again",
        "no, it's still not working",
        "No, the login page is still broken",
        "that's not what I asked for",
        "no, don't do that",
        "no, sigue sin funcionar",
    ],
)
def test_pushback_with_no_rule_in_it_is_no_group(text):
    assert grouped([corrected(text) for _ in range(4)]) == []


def test_a_correction_said_once_is_a_group_only_if_it_is_lasting():
    statements = [corrected("No, make the button teal"), corrected("Never use inline styles", chance=0.9)]
    assert grouped(statements) == [[1]]


def test_a_rule_repeated_within_one_session_is_returned():
    assert grouped([corrected("No, use yarn, not npm", session="only") for _ in range(3)]) == [[0, 1, 2]]


def test_a_label_overrides_the_judge_both_ways():
    denied = [corrected("No, use yarn, not npm", chance=0.9, lasting=False) for _ in range(3)]
    granted = [typed("amounts are whole cents", chance=0.01, lasting=True) for _ in range(2)]
    assert grouped(denied + granted) == [[3, 4]]


def test_two_settled_wordings_of_one_correction_are_one_group():
    texts = ["No, don't print, use the logger"] * 3 + ["No, use the logger instead of print"] * 3
    assert grouped([corrected(text, chance=0.8) for text in texts]) == [list(range(6))]


def swapped(text, action="npm install left-pad", next_action="pnpm add left-pad"):
    return corrected(text, action=f"Bash {action}", next_action=f"Bash {next_action}")


def test_the_same_swap_of_commands_joins_any_words():
    statements = [swapped("wrong package manager"), swapped("así no"), swapped("不对", "cd web && npm install")]
    assert grouped(statements) == [[0, 1, 2]]
    assert titles(statements) == ["Use `pnpm add` instead of `npm install`"]


def test_a_swap_joins_those_who_said_it_in_words():
    statements = [swapped("nope"), swapped("no, use pnpm, not npm"), corrected("Use pnpm instead of npm")]
    assert grouped(statements) == [[0, 1, 2]]
    assert "pnpm" in titles(statements)[0]


def test_opposite_swaps_stay_apart():
    back = [swapped("nope", "pnpm add x", "npm install x") for _ in range(2)]
    assert grouped([swapped("nope"), swapped("nope"), *back]) == [[0, 1], [2, 3]]


@pytest.mark.parametrize("next_action", ["git diff", "cat README.md", "git commit -m wip", "go build ./..."])
def test_whatever_claude_happened_to_run_next_joins_nothing(next_action):
    texts = ["no, the header should be blue", "don't rename that field", "wrong port"]
    assert grouped([swapped(text, "go test ./...", next_action) for text in texts]) == []


@pytest.mark.parametrize("joint", [". ", ". Also, ", ", and "])
def test_a_message_that_states_two_rules_is_in_both_groups(joint):
    money, time = "never use floats for money", "always store timestamps in UTC"
    texts = [money, money, f"No, {money}{joint}{time}", time, time]
    assert grouped([corrected(text) for text in texts]) == [[0, 1, 2], [2, 3, 4]]
    assert grouped([corrected(texts[2]) for _ in range(3)]) == [[0, 1, 2], [0, 1, 2]]


@pytest.mark.parametrize(
    "text",
    [
        "Never use floats for money. Always use integer cents",
        "Don't edit go.sum by hand. Run go mod tidy",
        "Don't use testify. We write table-driven tests",
        "Always store timestamps in UTC. Never store local time",
    ],
)
def test_a_ban_and_what_to_do_instead_are_one_rule(text):
    assert titles([corrected(text) for _ in range(3)]) == [text]


def test_what_else_the_same_messages_say_is_no_second_group():
    statements = [corrected("Never mock the queue. Then rename the pager module") for _ in range(3)]
    assert titles(statements) == ["Never mock the queue"]


def test_the_title_is_the_quote_most_like_the_others():
    texts = ["no, don't mock the billing queue", "no, don't mock the queue", "don't mock that queue", "no queue mocks!"]
    assert titles([corrected(text) for text in texts]) == ["Don't mock the queue"]
