"""A stumble from the transcript to the adopted line."""

import sqlite3
from contextlib import closing

from sminerd.model.settings import DAY
from tests.remedy.world import write

NO_PYTHON = "zsh:1: command not found: python"


def runs_python(history, days=(3, 2, 1)):
    for day in days:
        history.session(days_ago=day).fails("python a.py", NO_PYTHON).bash("python3 a.py")


def misreads(history):
    for day in (3, 2, 1):
        session = history.session(days_ago=day)
        session.calls("Read", file_path=f"{session.cwd}/.lint.yml").result("File does not exist.", error=True)
        session.read(".lint.yaml", "rules")


def test_a_line_about_the_machine_is_the_users_and_one_about_the_project_is_shared(sminer, history, home, repo):
    write(repo, {"CLAUDE.md": "# Shop\n", ".lint.yaml": ""})
    runs_python(history)
    misreads(history)
    findings = sminer.findings()
    assert [(one["kind"], one["count"], one["sessions"], one["score"], one["ready"]) for one in findings] == [
        ("stumble", 3, 3, 6, True)
    ] * 2

    sminer.run("finding", "accept", *(one["id"] for one in findings), "--apply")
    assert "- Run `python3` instead of `python`" in (home / ".claude/CLAUDE.md").read_text()
    assert (repo / "CLAUDE.md").read_text().endswith("`.lint.yml`: the file that you want is `.lint.yaml`.\n")


def test_a_line_that_is_written_in_other_words_is_not_offered_again(sminer, history, repo):
    write(repo, {"CLAUDE.md": "- Always use python3, never python.\n"})
    runs_python(history)
    report = sminer.json("report")
    assert report["findings"] == []
    assert f"Covered by {repo}/CLAUDE.md:1" in report["ignored"][0]["ignored"]


def test_a_line_about_the_virtual_environment_covers_its_programs(sminer, history, repo):
    write(repo, {"CLAUDE.md": "- Use the venv for everything.\n"})
    for day in (3, 2, 1):
        history.session(days_ago=day).fails("python a.py", NO_PYTHON).bash(".venv/bin/python a.py")
    assert "Covered by" in sminer.json("report")["ignored"][0]["ignored"]


def test_a_long_paragraph_that_happens_to_hold_its_words_is_not_that_line(sminer, history, repo):
    write(repo, {"CLAUDE.md": f"The image has python3. {'It is built each night. ' * 15}Never log python objects.\n"})
    runs_python(history)
    assert [one["ready"] for one in sminer.findings()] == [True]


def test_a_cause_that_has_gone_needs_no_line(sminer, history, repo):
    write(repo, {".lint.yml": ""})
    runs_python(history)
    misreads(history)
    history.session().bash("python b.py").replies("Done.")
    assert sorted(one["ignored"] for one in sminer.json("report")["ignored"]) == [
        "The cause has gone: `python b.py` has worked since.",
        "`.lint.yml` exists now.",
    ]


def test_a_line_that_points_at_a_file_that_has_gone_is_a_draft(sminer, history):
    misreads(history)
    assert [one["ready"] for one in sminer.findings()] == [False]


def test_a_line_of_the_users_that_names_the_wrong_path_is_cited_and_not_contradicted(sminer, history, repo):
    write(repo, {"CLAUDE.md": "- See `.lint.yml` for the linters.\n", ".lint.yaml": ""})
    misreads(history)
    [finding] = sminer.findings()
    assert (finding["ready"], [one["line"] for one in finding["remedy"]["may_conflict"]]) == (False, [1])


def test_an_exception_to_the_repositorys_own_order_goes_in_its_file(sminer, history, repo):
    write(repo, {"CLAUDE.md": "- Always prefix commands with `via`.\n"})
    for _ in range(3):
        history.session().fails("via bun ci", "unrecognized subcommand 'bun'").bash("bun ci")
    [finding] = sminer.findings()
    assert (finding["ready"], finding["remedy"]["target"]) == (True, f"{repo}/CLAUDE.md")


def test_the_trend_shows_it_stop(sminer, history):
    runs_python(history, days=range(20, 12, -1))
    [finding] = sminer.findings()
    sminer.run("finding", "accept", finding["id"], "--apply")
    with closing(sqlite3.connect(sminer.data.database)) as db, db:
        db.execute("UPDATE findings SET decided_at = decided_at - ?", (12 * DAY,))
    for day in range(10, 0, -1):
        history.session(days_ago=day).bash("python3 a.py")
    assert "Worked: not once" in sminer.run("finding", "trend", finding["id"]).stdout
