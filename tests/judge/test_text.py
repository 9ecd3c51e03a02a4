import pytest
from hypothesis import given
from hypothesis import strategies as st

from sminerd.language.cues import has_cue
from sminerd.language.own_words import own_words
from sminerd.language.tokens import tokens


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Don't edit go.sum.", "dont edit go.sum"),
        ("don’t pass --no-verify or -f", "dont pass --no-verify or -f"),
        ("`package-lock.json`, .env and src/a_b.py", "package-lock.json .env and src/a_b.py"),
        ("wait...no - C++ or C#", "wait no c++ or c#"),
        ("¿Así no?", "así no"),
        ("Größe", "grösse"),
        ("n'utilise pas l'API", "n utilise pas l api"),
        ("Не надо", "не надо"),
        ("别用pip安装依赖", "别用 pip 安装 装依 依赖"),
        ("テストを書く ＯＫ", "テスト を書 書く ok"),
    ],
)
def test_tokens(text, expected):
    assert tokens(text) == expected.split()


@pytest.mark.parametrize(
    "pasted",
    [
        "```py\nnever = True\n```",
        "> Reviewer: never do this",
        "2025-03-01 10:00:01 retrying",
        "ERROR connection refused",
        'Traceback (most recent call last):\n  File "a.py", line 1\nValueError: wrong',
        "    at render (app.js:10:3)",
        "src/a.ts:4:2 - unused variable",
        "if (a[0] == b) {",
        "<p>do not</p>",
        "| name | value |",
        "<build_output>\nwrong target\n</build_output>",
        "[Image #1]",
    ],
)
def test_own_words_leave_out_what_was_pasted(pasted):
    assert own_words(f"look:\n{pasted}\nwhy?").split() == ["look:", "why?"]


@pytest.mark.parametrize(
    "text",
    [
        "no, use `items[0]` (not `first(items)`)",
        "- keep it short\n- add a test",
        "<div> is wrong here, use a button",
        "errors go to stderr; never to stdout",
        "不对，用 uv",
    ],
)
def test_own_words_keep_prose(text):
    assert own_words(text) == text


def test_a_code_block_that_was_cut_short_is_still_left_out():
    assert own_words("see this\n```\nnever finished") == "see this"


@given(st.text())
def test_any_text_can_be_read(text):
    assert len(own_words(text)) <= len(text)
    assert all(tokens(text))


@pytest.mark.parametrize(
    "text",
    [
        "No, the other one",
        "nope",
        "Stop.",
        "wait what",
        "please DON’T",
        "dont push",
        "never on Fridays",
        "a map instead",
        "revert it",
        "undo",
        "wrong file",
        "I said tabs",
        "i told you",
        "why did you do that",
        "that's not it",
        "you forgot one",
        "we use uv",
        "we always squash",
        "use uv, not pip",
        "actually I prefer tabs",
        "no problem, but never again",
    ],
)
def test_cues(text):
    assert has_cue(text)


@pytest.mark.parametrize(
    "text",
    [
        "No problem",
        "don't worry about it",
        "now add a footer",
        "there is no footer",
        "no-op when empty",
        "it should be blue",
        "always, always",
        "add a footer. " * 30 + "never mind the header",
    ],
)
def test_not_cues(text):
    assert not has_cue(text)
