"""`sminerctl audit` with a real daemon: its fixes, the report, and what it keeps."""

import json
import sqlite3
from contextlib import closing

import pytest

from sminerd.model.errors import NotFoundError, PreconditionError
from sminerd.model.findings import Choice
from tests.support.answerer import Answerer

STALE = "- The linters are in `.lint.yml`.\n"
KEY = "sk-ant-" + "a1B2" * 8


@pytest.fixture
def stale(project, history):
    project.commit({"CLAUDE.md": STALE, ".lint.yaml": ""})
    history.session()


def test_a_fix_is_accepted_and_undone_like_any_other(sminer, stale, client, repo):
    (note,) = sminer.json("audit", "--repo", repo)["notes"]
    assert {"kind": "stale", "file": str(repo / "CLAUDE.md"), "line": 1, "count": 1}.items() <= note.items()
    assert (client.report().findings, client.findings().findings) == ((), ())
    sminer.run("finding", "accept", note["finding"], "--apply")
    assert (repo / "CLAUDE.md").read_text() == STALE.replace("yml", "yaml")
    assert (client.audit().notes, [one.id for one in client.report().accepted]) == ((), [note["finding"]])
    assert "The file is <code>.lint.yaml" in sminer.run("report", "--format", "html").stdout
    sminer.run("finding", "undo", note["finding"])
    assert (repo / "CLAUDE.md").read_text() == STALE
    assert [one.finding for one in client.audit().notes] == [note["finding"]]


def test_a_dismissal_lasts_when_the_line_moves(stale, client, history, repo):
    name = client.audit().notes[0].finding
    client.dismiss([name])
    (repo / "CLAUDE.md").write_text(f"# Shop\n\n{STALE}")
    history.correct(3)
    assert client.audit().notes == ()
    client.reopen([name])
    assert [(note.finding, note.line) for note in client.audit().notes] == [(name, 3)]
    assert client.finding(name).ready


def test_a_fix_goes_with_its_note(stale, client, repo):
    name = client.audit().notes[0].finding
    (repo / ".lint.yml").touch()
    assert client.audit().notes == ()
    with pytest.raises(NotFoundError):
        client.finding(name)


def test_a_fix_can_be_reworded_but_not_moved(stale, client, repo):
    name = client.audit().notes[0].finding
    with pytest.raises(PreconditionError, match="no other file"):
        client.revise([name], Choice(target=str(repo / "other.md")))
    (change,) = client.preview([name], Choice("See `.lint.yaml`.")).plan.changes
    assert change.after == b"- See `.lint.yaml`.\n"


def test_review_offers_a_reminder_and_the_team_can_have_it(sminer, client, project, history, repo):
    project.commit({"CLAUDE.md": "- Run `make test` before committing\n"})
    for _ in range(3):
        history.session().edit("app.py").bash("git commit -m x")
    shown = sminer.run("review", stdin="s\n").stdout
    assert "3 of 3 commits" in " ".join(shown.split())
    name = client.audit().notes[0].finding
    sminer.run("finding", "accept", name, "--scope", "team", "--apply")
    assert json.loads((repo / f".claude/hooks/sminer/{name}.json").read_text())["needs"] == ["make test"]
    assert client.audit().notes == ()


@pytest.mark.parametrize("form", ["markdown", "html"])
def test_an_empty_report_points_to_the_audit(sminer, project, history, form):
    project.commit({"CLAUDE.md": STALE, ".lint.yaml": ""})
    for _ in range(3):
        command = "<script>alert(1)</script>"
        history.session().attaches("hook_non_blocking_error", hookName="Stop", command=command, durationMs=9_000)
    page = sminer.run("report", "--format", form).stdout
    assert "has 2 notes on what you have already written" in page
    assert ".lint.yaml" in page
    assert "<script>alert" not in page
    assert ('class="waited" width="100.0%"' in page) == (form == "html")


def test_the_result_is_kept_until_its_inputs_change(sminer, stale, history):
    sminer.start()
    with sminer.client() as client:
        client.ingest()
        assert b"doesn't exist" not in sminer.stored_bytes()  # nothing is audited unasked
        assert client.audit().sessions == 1
        with closing(sqlite3.connect(sminer.data.database)) as db, db:
            db.execute("UPDATE audits SET audit = json_set(audit, '$.files', 99)")
        assert (client.audit().files, client.report().audit.files) == (99, 99)
        history.session()
        assert (client.audit().sessions, client.audit().files) == (2, 1)


def test_secrets_exclusions_and_forget_cover_what_is_stored(sminer, client, project, history, repo):
    project.commit({"CLAUDE.md": f"{STALE}- Lint `.lint.yml` with {KEY}\n", ".lint.yaml": ""})
    history.session().attaches("hook_non_blocking_error", hookName="Stop", command=f"ping {KEY}", stderr=KEY)
    assert [bool(note.finding) for note in client.report().audit.notes] == [True, False]
    assert KEY.encode() not in sminer.stored_bytes()
    sminer.configure(f'exclude_repos = ["{repo}"]')
    assert (client.report().audit.notes, client.audit(str(repo)).notes) == ((), ())
    client.forget(str(repo))
    sminer.configure("")
    assert client.audit(str(repo)).notes == ()
    assert b".lint.y" not in sminer.stored_bytes()


def test_a_rule_that_had_to_be_said_again(client, project, history):
    project.commit({"CLAUDE.md": "# Shop\n\n- Never mock the database in tests.\n"})
    history.correct(3, "No, never mock the database in tests.")
    (note,) = client.audit().notes
    assert (note.kind, note.line, note.count, note.sessions) == ("repeated", 3, 3, 3)


def test_a_conflict_counts_while_both_lines_exist(sminer, client, project, history, repo):
    project.commit({"CLAUDE.md": "- Indent with tabs.\n- Indent with four spaces.\n- Keep it short.\n"})
    history.correct(3)
    file = str(repo / "CLAUDE.md")
    sound = {"file": file, "line": 1, "old": "- Indent with tabs.", "other_file": file, "other_line": 2}
    sound |= {"reason": "They disagree.", "text": ""}
    Answerer(conflicts=[sound, sound | {"line": 3, "old": "- No such line."}]).run(client)
    (note,) = client.audit().notes
    assert (note.kind, note.line) == ("conflict", 1)
    assert client.finding(note.finding).remedy.lines == ("-- Indent with tabs.",)
    (repo / "CLAUDE.md").write_text("- Indent with tabs.\n")
    assert client.audit().notes == ()
