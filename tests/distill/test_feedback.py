"""The round trip inside Claude Code."""

import json

MILD = ["hm, the squirrel way would be nicer", "so squirrel style again I guess", "ich mag es eher wie squirrel"]


def entry(session, quote, **fields):
    rule = {"durable_rule": "Write queries with squirrel.", "applicability_condition": "when writing SQL"}
    return {"quote": quote, "confidence": 0.9, "session_id": session.id} | rule | fields


def take_in(sminer, entries):
    return sminer.json("feedback", "import", stdin=json.dumps(entries))


def test_an_import_makes_findings_of_what_the_judge_passed_over_and_retires_the_rest(history, sminer):
    mild = [history.session().edit("db.go").says(words) for words in MILD]
    flagged = history.correct(3)
    sminer.start()
    export = sminer.json("feedback", "export", "--limit", "8")
    assert (export["pending"], sorted(export["sessions"][0])) == (6, ["cwd", "session_id", "ts", "user_turns"])
    assert export["sessions"][0]["session_id"] in {session.id for session in flagged}

    done = take_in(sminer, [entry(session, words.upper()) for session, words in zip(mild, MILD, strict=True)])
    assert (done["imported"], done["reviewed"]) == (3, 9)
    [finding] = sminer.findings()
    assert ("squirrel" in finding["rule"], finding["condition"], finding["count"]) == (True, "when writing SQL", 3)
    assert sminer.json("feedback", "export") == {"pending": 0, "sessions": []}
    mild[0].says("one more thing")
    assert [session["user_turns"] for session in sminer.json("feedback", "export")["sessions"]] == [["one more thing"]]


def test_a_quote_that_is_not_in_its_session_is_rejected_by_name(history, sminer):
    one, other = (history.session().says(words) for words in MILD[:2])
    done = sminer.run("feedback", "import", stdin=json.dumps([entry(one, MILD[1]), entry(other, MILD[1])]))
    assert f'Rejected "{MILD[1]}" (session {one.id})' in done.stderr
    assert [signal["session"] for signal in sminer.signals()] == [other.id]


def test_a_malformed_file_changes_nothing(history, sminer):
    session = history.session().says(MILD[0])
    before = sminer.json("feedback", "export")
    for text in ("[{", json.dumps([entry(session, MILD[0]), {"quote": "x"}])):
        assert "Nothing was imported" in sminer.error("feedback", "import", stdin=text, expect=2)["message"]
    assert (sminer.json("feedback", "export"), sminer.signals()) == (before, [])


def test_the_skill_is_installed_once(home, sminer):
    assert [sminer.json("feedback", "install-skill")["changed"] for _ in range(2)] == [True, False]
    text = (home / ".claude/skills/sminer-feedback/SKILL.md").read_text()
    assert text.startswith("---\nname: sminer-feedback\ndescription: ")
    assert "!`" not in text
