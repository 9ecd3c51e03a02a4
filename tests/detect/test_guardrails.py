"""Which blocks are one finding, and how guardrail activity counts them."""

import pytest


def rows(sminer):
    rails = sminer.json("report")["guardrails"]
    return {rail["hook"]: (rail["count"], rail["saves"], rail["resent"]) for rail in rails}


def test_each_rule_of_one_script_is_a_finding_and_the_first_keeps_its_id(history, sminer):
    def blocked(reason):
        for number in range(3):
            history.session().calls("Bash", command="make").blocked(reason.format(number), "rules.sh")

    blocked("Never touch vendor/{}.go by hand.")
    [first] = sminer.findings()
    blocked("Never deploy on a Friday.")
    found = {one["id"]: (one["count"], "Friday" in one["title"]) for one in sminer.findings()}
    assert found.pop(first["id"]) == (3, False)
    assert list(found.values()) == [(3, True)]
    assert rows(sminer) == {"PreToolUse:Bash rules.sh": (6, 6, 0)}


def test_a_script_that_words_each_block_afresh_is_one_finding(history, sminer):
    for reason in ("Unused import", "Line too long", "Missing docstring"):
        history.session().calls("Bash", command="git commit").blocked(reason, "lint.sh")
    assert [one["count"] for one in sminer.findings()] == [3]


def test_a_call_that_goes_through_the_second_time_is_no_save_and_no_friction(history, sminer):
    session = history.session().calls("Bash", command="make").blocked("State your plan.", "gate.sh")
    session.read("Makefile", "all:").replies("My plan is to build.").bash("make")
    session.calls("Write", file_path="/a.js", content="eval(x)").blocked("Careful.", "gate.sh", "Write")
    session.calls("Write", file_path="/a.js", content="eval(x)").result("ok")
    assert rows(sminer) == {"PreToolUse:Bash|Write gate.sh": (2, 0, 2)}
    assert sminer.signals() == []


@pytest.mark.parametrize(
    "then",
    [
        lambda s: s.calls("Write", file_path="/a.js", content="parse(x)").result("ok"),
        lambda s: s.bash("make tests").calls("Write", file_path="/a.js", content="eval(x)").result("ok"),
        lambda s: s.calls("Write", file_path="/a.js", content="eval(x)").blocked("Careful.", "gate.sh", "Write"),
    ],
    ids=["with other content", "after doing what the hook asked", "and blocked again"],
)
def test_any_other_second_try_leaves_the_block_standing(history, stages, then):
    session = history.session().calls("Write", file_path="/a.js", content="eval(x)")
    then(session.blocked("Careful.", "gate.sh", "Write"))
    assert not any(block.resent for block in stages.blocks())
    assert len(stages.signals()) == len(stages.blocks())


def test_a_hook_with_no_name_has_one_row(history, sminer):
    session = history.session()
    for command in ("git merge a", "gh pr close 1", "rm a"):
        session.calls("Bash", command=command).result("Hook PreToolUse:Bash denied this tool", error=True)
    for reason in ("The docs are stale", "The tests are missing"):
        session.says(f"Stop hook feedback:\n{reason}", isMeta=True).replies("On it.")
    assert rows(sminer) == {"PreToolUse:Bash (unnamed)": (3, 3, 0), "Stop (unnamed)": (2, 2, 0)}
