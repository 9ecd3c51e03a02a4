"""From transcripts to findings, through the real commands."""

import json
import os
import shutil
import time

from tests.support.product import git_repository


def test_three_corrections_are_a_ranked_finding(history, repo, sminer, tmp_path):
    history.correct(3)
    history.correct(2, "No, never use pip here. We always use uv.")
    history.correct(1, "No, never use pip here. We always use uv.", cwd=git_repository(tmp_path / "blog"))
    wider, narrower = sminer.json("report")["findings"]
    assert (wider["score"], len(wider["repos"])) == (3 * 3 * 2, 2)
    assert (narrower["score"], narrower["count"], narrower["sessions"], narrower["repos"]) == (9, 3, 3, [str(repo)])
    assert (narrower["kind"], narrower["status"]) == ("correction", "open")
    assert narrower["remedy"]["target"] == str(repo / "CLAUDE.md")
    assert {signal["finding"] for signal in sminer.signals()} == {wider["id"], narrower["id"]}


def test_a_finding_below_min_count_is_hidden_and_keeps_its_id(history, sminer):
    history.correct(2)
    report = sminer.json("report")
    [hidden] = sminer.findings("--min-count", "2")
    assert (report["findings"], [one["id"] for one in report["nearly"]]) == ([], [hidden["id"]])
    assert hidden["remedy"]["kind"] == "claude_md"
    history.correct(1)
    assert [one["id"] for one in sminer.findings()] == [hidden["id"]]


def test_a_finding_confined_to_one_session_is_ignored(history, sminer):
    session = history.session()
    for _ in range(3):
        session.calls("Bash", command="npm i").blocked("Use pnpm.", "no-npm.sh")
    report = sminer.json("report")
    assert (report["findings"], report["ignored"][0]["ignored"]) == ([], "Confined to a single session.")
    assert [(rail["hook"], rail["count"]) for rail in report["guardrails"]] == [("PreToolUse:Bash no-npm.sh", 3)]


def test_a_third_correction_shows_in_watch(history, sminer):
    history.correct(2)
    sminer.start()
    watch = sminer.watch()
    [session] = history.correct(1)
    assert watch.next("signal")["session"] == session.id
    assert watch.next("finding")["count"] == 3


def test_watch_needs_no_service(history, sminer):
    watch = sminer.watch()
    history.correct(3)
    assert watch.next("finding")["sessions"] == 3
    watch.process.terminate()
    watch.process.wait()
    assert not sminer.status().running


def test_a_dismissal_survives_a_restart_a_recluster_and_the_transcripts_deletion(history, sminer):
    history.correct(3)
    sminer.start()
    [finding] = sminer.findings()
    sminer.run("finding", "dismiss", finding["id"][:4], "--reason", "on purpose")
    sminer.stop()
    shutil.rmtree(history.root)
    history.correct(3)
    sminer.start()
    sminer.run("analyze")
    [dismissed] = sminer.findings("--status", "all")
    assert [dismissed[key] for key in ("id", "status", "reason", "count")] == [
        finding["id"],
        "dismissed",
        "on purpose",
        6,
    ]
    assert sminer.json("report")["findings"] == []
    assert sminer.json("finding", "reopen", finding["id"])["findings"][0]["status"] == "open"


def test_widening_the_window_reads_older_files(history, sminer):
    for session in history.correct(3, days_ago=200):
        os.utime(session.path, (time.time() - 200 * 86_400,) * 2)
    sminer.start()
    assert "3 sessions older than the window" in sminer.run("report").stdout
    assert sminer.status().turns == 0
    assert len(sminer.findings("--since", "all")) == 1
    assert sminer.findings() == []


def test_an_empty_report_names_the_path(home, sminer):
    report = sminer.run("report").stdout
    assert "no transcripts in" in report
    assert f"{home}/.claude/projects" in report


def test_root_and_repo_limit_the_results(history, repo, sminer, tmp_path):
    history.correct(3)
    [elsewhere, *_] = history.correct(3, "No, never use pip here. We always use uv.", cwd="/gone/blog")
    sminer.start()
    assert [one["repos"] for one in sminer.findings("--root", elsewhere.path.parent)] == [["/gone/blog"]]
    assert [one["repos"] for one in sminer.json("report", "--repo", ".", cwd=repo)["findings"]] == [[str(repo)]]
    assert "doesn't follow" in sminer.error("report", "--root", tmp_path / "other", expect=5)["message"]


def test_a_report_file_has_its_json_beside_it(history, sminer, tmp_path):
    history.correct(3)
    sminer.run("run", "-o", tmp_path / "out.md")
    [finding] = json.loads((tmp_path / "findings.json").read_text())["findings"]
    assert finding["id"] in (tmp_path / "out.md").read_text()


def test_show_gives_the_way_back_to_a_session_while_it_exists(history, sminer):
    gone, *kept = history.correct(3)
    [finding] = sminer.findings()
    gone.path.unlink()
    quotes = {quote["session"]: quote for quote in sminer.json("finding", "show", finding["id"])["quotes"]}
    assert quotes[gone.id]["resume"] == ""
    assert quotes[kept[0].id]["resume"].endswith(f"claude --resume {kept[0].id}")
    assert quotes[gone.id]["action"].startswith("Edit ")


def test_the_status_line_counts_findings_until_they_are_seen(history, sminer):
    assert sminer.run("status", "--line").stdout == ""
    history.correct(3)
    sminer.start()
    sminer.run("analyze")
    assert sminer.run("status", "--line").stdout == "sminer: 1 new\n"
    sminer.run("report")
    assert sminer.run("status", "--line").stdout == ""


def test_one_binary_file_among_many_is_reported_once(history, sminer):
    sessions = [history.session() for _ in range(2_000)]
    bad = history.root / "bad.jsonl"
    bad.write_bytes(bytes(range(256)) * 20)
    sminer.start()
    assert sminer.json("ingest")["parser"]["unreadable"] == [{"path": str(bad), "reason": "not a transcript"}]
    sessions[0].says("one more")
    assert sminer.json("ingest")["turns"] == 2_001
    assert sminer.log.read_text().count("bad.jsonl") == 1
    bad.unlink()
    assert sminer.json("ingest")["parser"] == {"malformed": 0, "unknown_types": {}, "unreadable": []}


def test_the_feedback_queue_names_further_transcripts(history, home, sminer, tmp_path):
    [session] = history.correct(1)
    moved = shutil.move(session.path, tmp_path)
    queue = home / ".claude/feedback/queue.jsonl"
    queue.parent.mkdir()
    queue.write_text("broken\n" + json.dumps({"session_id": session.id, "transcript_path": moved}) + "\n")
    before = queue.stat().st_mtime_ns
    assert [signal["session"] for signal in sminer.signals()] == [session.id]
    assert queue.stat().st_mtime_ns == before
