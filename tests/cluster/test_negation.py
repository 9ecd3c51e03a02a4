"""Which words of a sentence are ruled out, and which clause is its condition."""

import pytest

from sminerd.language.conditions import after_condition, condition_of
from sminerd.language.negation import is_forbidden, is_ruled_out, rules_out_something
from sminerd.language.terms import stem
from sminerd.language.tokens import tokens


@pytest.mark.parametrize(
    "text",
    [
        "npm is not allowed",
        "npm isn’t allowed here, use bun",
        "npm should never be used",
        "Use bun, not npm",
        "bun instead of npm",
        "Prefer bun over npm",
        "never use npm instead of bun",
        "dont use npm use bun",
        "I don't want you to use npm",
        "this repo doesn't use npm",
        "why did you run npm?",
        "we have no npm here",
        "install it without npm",
        "don't use yarn and don't use npm",
        "Benutze npm nicht",
        "n'utilise pas npm",
        "别用npm，用bun",
        "禁止使用npm",
        "npmは使わないで",
        "npmではなくbunで",
        "npm 말고 bun 써",
        "npm 쓰지 마",
    ],
)
def test_npm_is_ruled_out_and_bun_is_not(text):
    assert is_ruled_out(text, text.index("npm"))
    assert "bun" not in text or not is_ruled_out(text, text.index("bun"))


@pytest.mark.parametrize(
    "text",
    [
        "no use npm",
        "No, npm",
        "don't forget npm",
        "why not npm?",
        "why didn't you use npm?",
        "you didn't run npm",
        "why did you not run npm?",
        "it does not work with npm",
        "pass --no-audit to npm",
        "never publish without npm",
        "not yarn but npm",
        "别忘了npm",
    ],
)
def test_npm_is_not_ruled_out(text):
    assert not is_ruled_out(text, text.index("npm"))


@pytest.mark.parametrize(
    ("text", "expected"),
    [("never commit", True), ("don't ever run a commit", True), ("no emoji in a commit", False), ("commit", False)],
)
def test_only_the_thing_itself_is_forbidden(text, expected):
    assert is_forbidden(text, text.index("commit")) is expected


def test_a_bare_no_rules_out_nothing():
    assert not rules_out_something("no, not that")
    assert rules_out_something("no mocks")


@pytest.mark.parametrize(
    ("sentence", "condition"),
    [
        ("Before you push, run the tests", "Before you push"),
        ("Run the tests (when the parser changes).", "when the parser changes"),
        ("Check if the tests pass", ""),
        ("Update the docs if needed", ""),
        ("Run the tests", ""),
    ],
)
def test_conditions(sentence, condition):
    assert condition_of(sentence) == condition


def test_only_an_opening_condition_is_passed_over():
    assert after_condition("Before you push, lint") == "lint"
    assert after_condition("Lint before you push") == "Lint before you push"


@pytest.mark.parametrize(("a", "b"), [("file", "fill"), ("stripe", "strip")])
def test_different_words_have_different_stems(a, b):
    assert stem(a) != stem(b)


@pytest.mark.parametrize(("a", "b"), [("mocking", "mocks"), ("committed", "commit"), ("тесты", "тестами")])
def test_forms_of_a_word_have_one_stem(a, b):
    assert stem(a) == stem(b)


def test_korean_gives_pairs_of_syllables():
    assert tokens("커밋은 pnpm으로") == ["커밋", "밋은", "pnpm", "으로"]
