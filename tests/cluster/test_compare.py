"""Comparing two rules with no history."""

from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sminerd.cluster.embed import BUILTIN
from sminerd.cluster.group import same_rule
from sminerd.evaluate.messages import measure
from sminerd.judge.labelled import parse_pairs
from sminerd.language.compare import Relation, relation, similarity

PAIRS = parse_pairs((Path(__file__).parents[2] / "testdata/labels/pairs.jsonl").read_bytes(), "pairs.jsonl")


def test_floors_on_the_labelled_pairs():
    score = measure((same_rule(pair.a, pair.b, BUILTIN) for pair in PAIRS), (pair.same for pair in PAIRS))
    assert len(PAIRS) >= 100
    assert score.precision >= 0.92
    assert score.recall >= 0.8


def test_the_order_of_a_pair_does_not_matter():
    assert [relation(pair.a, pair.b) for pair in PAIRS] == [relation(pair.b, pair.a) for pair in PAIRS]


def test_a_threshold_replaces_the_embedders_own():
    a, b = "Use conventional commit messages", "commit messages must follow the conventional format"
    assert same_rule(a, b, BUILTIN)
    assert not same_rule(a, b, BUILTIN, threshold=0.95)


@pytest.mark.parametrize(
    ("a", "b", "expected"),
    [
        ("Never force push", "Do not use git push --force", Relation.SAME),
        ("Add tests", "Write tests", Relation.SAME),
        ("Don't forget to bump the version", "Bump the version", Relation.SAME),
        ("Never deploy without asking", "Ask before you deploy", Relation.SAME),
        ("Update @packages/web/README.md", "update the readme", Relation.SAME),
        ("Write comments in English", "Don't write comments in French, use English", Relation.SAME),
        ("Add tests", "Run the tests", Relation.NEAR),
        ("Never edit Cargo.lock", "Never edit Gemfile.lock", Relation.NEAR),
        ("Always sign release tags with gpg", "Always sign release tags with ssh", Relation.NEAR),
        ("Use tabs, not spaces", "Use spaces instead of tabs", Relation.OPPOSITE),
        ("Always add docstrings", "Stop adding docstrings", Relation.OPPOSITE),
        ("Benutze yarn", "Benutze yarn nicht", Relation.OPPOSITE),
        ("Lint before you build", "Build before you lint", Relation.OPPOSITE),
        ("Use tabs", "Sign your commits", Relation.UNRELATED),
        ("", "", Relation.UNRELATED),
    ],
)
def test_relations(a, b, expected):
    assert relation(a, b) is expected


@given(st.text(), st.text())
def test_any_two_texts_have_a_similarity(a, b):
    assert 0 <= similarity(a, b) <= 1
    assert similarity(a, b) == pytest.approx(similarity(b, a))


def test_sharing_everyday_words_says_less_than_sharing_others():
    assert similarity("update the mypy file", "update the ruff file") < 0.5
    assert similarity("update the mypy stubs", "delete the mypy stubs") > 0.75


def test_what_is_ruled_out_says_more_than_what_is_wanted():
    assert similarity("use dayjs, not moment", "no moment") > 0.8 > similarity("use dayjs, not moment", "use dayjs")
