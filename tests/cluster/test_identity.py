from sminerd.cluster.identity import identify
from sminerd.model.findings import Finding, Status
from sminerd.model.signals import Group, Member


def members(*turns):
    return tuple(Member(turn, "") for turn in turns)


def regroup(groups, retracted=(), **before):
    """`before` has, by id, a finding's status and members."""
    findings = {name: Finding(name, status=Status(status), seen=True) for name, (status, _) in before.items()}
    previous = {name: members(*turns) for name, (_, turns) in before.items()}
    grouping = identify([Group("Title", members(*turns)) for turns in groups], {}, findings, previous, retracted)
    return {cluster.id: sorted(cluster.members) for cluster in grouping.clusters}, grouping.merged


def test_new_ids_come_from_the_content():
    assert regroup([[1, 2], [3, 4]]) == regroup([[4, 3], [2, 1]])


def test_a_growing_finding_keeps_its_id():
    assert regroup([[0, 1, 2, 3]], a=("open", [1, 2])) == ({"a": [0, 1, 2, 3]}, {})


def test_after_a_merge_the_old_id_resolves_to_the_larger():
    assert regroup([[1, 2, 3, 4, 5]], a=("open", [1, 2]), b=("open", [3, 4, 5])) == ({"b": [1, 2, 3, 4, 5]}, {"a": "b"})


def test_after_a_split_the_larger_part_keeps_the_id():
    clusters, merged = regroup([[1, 2], [3, 4, 5]], a=("open", [1, 2, 3, 4, 5]))
    assert (clusters.pop("a"), list(clusters.values()), merged) == ([3, 4, 5], [[1, 2]], {})


def test_no_part_of_a_dismissed_finding_returns_under_a_new_id():
    assert regroup([[1, 2, 7], [3, 4, 8]], a=("dismissed", [1, 2, 3, 4, 5])) == ({"a": [1, 2, 3, 4, 5, 7, 8]}, {})


def test_a_merge_changes_no_decision_and_buries_no_larger_finding():
    before = {"a": ("dismissed", [1, 2, 3]), "b": ("open", [0, 4, 5, 6]), "c": ("accepted", [7, 8, 9])}
    assert regroup([range(10)], **before) == ({"a": [1, 2, 3], "b": [0, 4, 5, 6], "c": [7, 8, 9]}, {})


def test_a_finding_that_turns_out_to_be_a_dismissed_rule_joins_it():
    assert regroup([range(6)], a=("dismissed", [0, 1, 2]), b=("open", [3, 4, 5])) == ({"a": [*range(6)]}, {"b": "a"})


def test_only_a_label_takes_evidence_from_a_decided_finding():
    assert regroup([], retracted={2}, a=("accepted", [1, 2, 3]))[0] == {"a": [1, 3]}


def test_of_two_rules_that_are_always_said_together_a_dismissal_covers_one():
    def saying(sentence, *turns):
        return tuple(Member(turn, sentence) for turn in turns)

    findings = {"docs": Finding("docs", status=Status.DISMISSED), "lint": Finding("lint")}
    previous = {"docs": saying("update the docs", 1, 2, 3), "lint": saying("run the linter", 1, 2, 3)}
    groups = [Group("A", saying("and run the linter", 1, 2, 3, 4)), Group("B", saying("update the docs", 1, 2, 3, 5))]
    grouping = identify(groups, {}, findings, previous, ())
    assert {one.id: sorted(one.members) for one in grouping.clusters} == {"docs": [1, 2, 3, 5], "lint": [1, 2, 3, 4]}
