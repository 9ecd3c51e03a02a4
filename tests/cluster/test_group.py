"""What holds of any grouping."""

import random
from itertools import product

from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from sminerd.cluster import embed, link
from sminerd.cluster.embed import BUILTIN
from sminerd.cluster.group import group
from tests.support.statements import corrected, typed

PIECES = [
    "use yarn",
    "not npm",
    "never",
    "update the docs",
    "add tests",
    "go.sum",
    "别用",
    ". ",
    ", and ",
    "?",
    "\n",
    "no",
]
texts = st.lists(st.sampled_from(PIECES) | st.text(max_size=4), max_size=6).map(" ".join)
histories = st.lists(
    st.builds(
        lambda make, text, session, chance: make(text, session=session, chance=chance),
        st.sampled_from([typed, corrected]),
        texts,
        st.sampled_from("abcde"),
        st.sampled_from([0.01, 0.3, 0.9]),
    ),
    max_size=25,
)


@given(histories)
def test_a_statement_is_in_a_group_once_and_is_quoted_verbatim(statements):
    by_id = {said.id: said for said in statements}
    groups = group(statements, BUILTIN)
    members = [member for found in groups for member in found.members]
    assert all(len({member.id for member in found.members}) == len(found.members) for found in groups)
    assert all(member.sentence in by_id[member.id].message.text for member in members)
    assert all(found.title and "\n" not in found.title for found in groups)


@given(histories, st.randoms(use_true_random=False))
def test_neither_order_nor_ids_matter(statements, shuffler):
    renumbered = [replace(said, id=-said.id) for said in shuffler.sample(statements, len(statements))]

    def outline(found):
        return [(one.title, [(abs(member.id), member.sentence) for member in one.members]) for one in found]

    assert outline(group(renumbered, BUILTIN)) == outline(group(statements, BUILTIN))


def nonsense(number):
    return "".join(random.Random(number).choices("bdfgklmprtvz", k=7))


def test_a_year_of_repeating_a_few_rules_gives_a_few_groups():
    rules = ["use yarn, not npm", "don't mock the queue", "never force push to trunk", "stop adding docstrings"]
    wordings = list(product(["no, ", "I told you, ", "again: ", "wait. "], rules, ["", " here", " please", "!"]))
    statements = [
        corrected(f"{opening}{rule}{ending}. It came up in {nonsense(number)}")
        for number, (opening, rule, ending) in enumerate(wordings * 15)
    ]
    assert [len(found.members) for found in group(statements, BUILTIN)] == [240] * 4


def test_comparisons_grow_in_step_with_the_history(monkeypatch):
    calls = []
    dot = embed.dot
    monkeypatch.setattr(embed, "dot", lambda a, b: calls.append(1) or dot(a, b))

    def comparisons(size):
        calls.clear()
        group([corrected(f"don't mock {nonsense(n)} in the {nonsense(-n - 9999)} tests") for n in range(size)], BUILTIN)
        return len(calls)

    assert 0 < comparisons(800) < 5 * comparisons(200)


def test_a_passage_is_compared_with_a_few_of_the_latest_that_share_a_term():
    space = embed.WordSpace([{"queue": 1.0, nonsense(n): 0.0} for n in range(100)])
    assert [other for other, place in space.neighbours() if place == 99] == list(range(59, 67))


def test_the_veto_looks_at_a_few_wordings_of_a_large_group(monkeypatch):
    calls = []
    monkeypatch.setattr(link, "conflict", lambda a, b: bool(calls.append(1)))
    texts = [f"don't mock the billing queue {nonsense(n)}" for n in range(60)]
    assert len(group([corrected(text) for text in texts], BUILTIN)) == 1
    assert len(calls) <= 5 * len(texts)


def test_one_wording_in_a_few_that_conflicts_keeps_groups_apart():
    texts = ["never hand-edit the lock file Cargo.lock", "never hand-edit the lock file", "don't hand-edit lock files"]
    texts += ["never hand-edit the lock file of the project", "never hand-edit the big lock file Gemfile.lock"]
    found = group([corrected(text, chance=0.9) for text in texts], BUILTIN)
    assert [len(one.members) for one in found] == [4, 1]
