"""Sentences, steps, and the instructions made of them."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sminerd.language.phrasing import as_instruction, request_verb
from sminerd.language.sentences import sentences, steps
from tests.support.statements import corrected, titles


@pytest.mark.parametrize(
    ("said", "instruction"),
    [
        ("No, don't use testify. We use table-driven tests", "Don't use testify. Use table-driven tests"),
        ("No. I told you to use yarn!", "Use yarn"),
        ("I already told you not to touch the lockfile", "Don't touch the lockfile"),
        ("Third time now: run the formatter first", "Run the formatter first"),
        ("ok, can you please also bump the version?", "Bump the version"),
        ("could you not reformat untouched lines, thanks", "Don't reformat untouched lines"),
        ("why did you skip the linter?", "Don't skip the linter"),
        ("you forgot to sign the commit again", "Sign the commit"),
        ("from now on, we never deploy on Fridays", "Never deploy on Fridays"),
        ("do we need to update the wiki?", "Check whether you need to update the wiki"),
        ("does it need tests?", "Check whether it needs tests"),
        ("is the changelog up to date?", "Check whether the changelog is up to date"),
        ("did you run the benchmarks?", "Run the benchmarks"),
        ("no emojis in commit messages", "No emojis in commit messages"),
        ("stop adding docstrings", "Stop adding docstrings"),
        ("wait for CI before merging", "Wait for CI before merging"),
        ("no, pnpm not npm", "pnpm not npm"),
        ("now.sh is our deploy target", "now.sh is our deploy target"),
        ("update @docs/api.md and use @types/node", "Update docs/api.md and use @types/node"),
        ("así no, aquí usamos pnpm", "Aquí usamos pnpm"),
        ("不对，用 uv，别用 pip", "用 uv，别用 pip"),
        ("no", "no"),
    ],
)
def test_as_instruction(said, instruction):
    assert as_instruction(said) == instruction


@pytest.mark.parametrize("text", ["the build is slow", "build fails on arm", "why is it blank?", "thanks"])
def test_a_report_is_no_request(text):
    assert not request_verb(text)


def test_sentences_keep_names_and_abbreviations_whole():
    text = "Pin v1.2 in go.mod, e.g. with go get. Done?\n- first item\n2. 第二。第三"
    assert sentences(text) == ["Pin v1.2 in go.mod, e.g. with go get.", "Done?", "first item", "第二。", "第三"]


def test_steps_part_at_a_new_verb_only():
    assert steps("lint the api and web, then update the docs") == ["lint the api and web", "update the docs"]
    assert steps("Before pushing, run the tests") == ["Before pushing, run the tests"]
    assert steps('list it under "Build and run"') == ['list it under "Build and run"']


@given(st.lists(st.sampled_from([*"ab .,;?\n-。", "and ", "run ", "no", "can you "])).map("".join) | st.text())
def test_parts_are_verbatim_and_an_instruction_is_one_line(text):
    assert all(step in text for sentence in sentences(text) for step in steps(sentence))
    assert "\n" not in as_instruction(text)


def test_a_title_is_the_clearest_quote():
    texts = ["ugh, npm again?? it's yarn in this one", "I told you: use yarn, not npm", "no npm here, this is yarn"]
    assert titles([corrected(text) for text in texts]) == ["Use yarn, not npm"]


def test_a_title_has_both_halves_of_a_rule():
    statements = [corrected("No, don't use testify. We use table-driven tests") for _ in range(3)]
    assert titles(statements) == ["Don't use testify. Use table-driven tests"]
