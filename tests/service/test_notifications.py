"""The real daemon, on a private bus. That nothing was sent is shown by a later notification that comes first."""

import json
import sqlite3
import time
from contextlib import closing

import pytest

from sminerd.model.settings import DAY
from sminerd.notify.policy import SETTLE_SECONDS
from sminerd.store import findings, notifications
from sminerd.store.database import Database
from tests.support.product import until

RULES = {
    "testify": "No, don't use testify. We use table-driven tests.",
    "emoji": "No, never put emoji in commit messages.",
    "semicolons": "No, don't add semicolons at the end of lines.",
    "migrations": "No, never change old migrations.",
    "lodash": "No, don't import lodash anywhere.",
}


def repeat(history, *topics, times=3):
    for topic in topics:
        history.correct(times, RULES[topic])


def topics(shown):
    return [{topic for topic in RULES if topic in one.body} for one in shown]


def start(sminer, **options):
    sminer.start(**options)
    until(lambda: sminer.status().caught_up, "the backfill")


def await_findings(sminer, count):
    until(lambda: sminer.status().findings == count, f"{count} findings")


def test_a_finding_is_announced_once_ever(sminer, history, desktop):
    repeat(history, "testify", times=2)
    start(sminer)
    repeat(history, "testify", times=1)
    (shown,) = desktop.wait_for(1)
    with sminer.client() as client:
        (finding,) = client.known_findings().findings  # which leaves it unread
    assert "3 times" in shown.title
    assert shown.body == f"{finding.rule}\nsminerctl finding show {finding.id}"

    repeat(history, "testify")
    sminer.run("analyze")
    sminer.stop()
    start(sminer)
    sminer.run("analyze")
    repeat(history, "emoji")
    assert topics(desktop.wait_for(2)) == [{"testify"}, {"emoji"}]


def test_a_backfill_gives_one_summary(sminer, history, desktop):
    repeat(history, "testify", "emoji")
    sminer.run("analyze")  # a temporary daemon never notifies, and what it stored must not be announced apart
    repeat(history, "semicolons")
    start(sminer)
    assert desktop.wait_for(1)[0].title == "sminer: 3 new findings"
    repeat(history, "lodash")
    assert topics(desktop.wait_for(2)) == [{"testify", "emoji", "semicolons"}, {"lodash"}]


def test_nothing_is_announced_that_is_dismissed_covered_or_read_already(sminer, history, repo, desktop):
    repeat(history, "testify", times=2)
    (early,) = sminer.findings("--min-count", 2)
    sminer.run("finding", "dismiss", early["id"], "--min-count", 2)
    repeat(history, "semicolons")
    assert len(sminer.findings()) == 1
    start(sminer)
    repeat(history, "testify")
    repeat(history, "emoji", times=2)
    (repo / "CLAUDE.md").write_text("- Never put emoji in commit messages.\n")
    repeat(history, "emoji", times=1)
    repeat(history, "lodash")
    assert topics(desktop.wait_for(1)) == [{"lodash"}]
    assert ["emoji" in one["rule"] for one in sminer.json("report")["ignored"]] == [True]


def test_a_finding_seen_below_min_count_is_announced_when_it_crosses(sminer, history, desktop):
    repeat(history, "testify", times=2)
    assert sminer.findings("--min-count", 2)
    start(sminer)
    repeat(history, "testify", times=1)
    assert topics(desktop.wait_for(1)) == [{"testify"}]


def unanswered(history, topic, seconds_ago):
    """The session starts then, and the correction comes four seconds into it."""
    session = history.session(days_ago=seconds_ago / DAY)
    return session.edit("api_test.go").says(RULES[topic])


def test_it_waits_for_the_reply(sminer, history, desktop):
    repeat(history, "testify", times=2)
    start(sminer)
    session = unanswered(history, "testify", -SETTLE_SECONDS / 2)
    await_findings(sminer, 1)
    repeat(history, "emoji")
    assert topics(desktop.wait_for(1)) == [{"emoji"}]
    session.replies("You're right.")
    assert topics(desktop.wait_for(2)) == [{"emoji"}, {"testify"}]


def test_it_waits_no_more_than_a_minute(sminer, history, desktop):
    repeat(history, "testify", times=2)
    start(sminer)
    session = unanswered(history, "testify", SETTLE_SECONDS + 1)
    assert topics(desktop.wait_for(1)) == [{"testify"}]
    assert time.time() >= session.clock.timestamp() + SETTLE_SECONDS - 0.001


def test_three_a_day_and_then_a_digest(sminer, history, desktop):
    start(sminer)
    for count, topic in enumerate(RULES, 1):
        repeat(history, topic)
        await_findings(sminer, count)
        desktop.wait_for(min(count, 3))
    sminer.stop()
    with closing(sqlite3.connect(sminer.data.database)) as db, db:
        yesterday = json.dumps([time.time() - DAY + 2] * len(notifications.sent(db)))
        db.execute("UPDATE meta SET value = ? WHERE key = ?", (yesterday, notifications.SENT))
    assert len(desktop.shown) == 3
    start(sminer)
    assert topics(desktop.wait_for(4))[3:] == [{"migrations", "lodash"}]


def test_findings_wait_for_a_desktop(sminer, history, bus):
    repeat(history, "testify")
    start(sminer)
    until(lambda: "when there is a desktop" in sminer.log.read_text())
    bus.log_in()
    assert topics(bus.wait_for(1)) == [{"testify"}]


@pytest.mark.parametrize("address", ["", "unix:path=/nonexistent/bus", "nonsense"])
def test_with_no_desktop_nothing_breaks(sminer, history, address):
    repeat(history, "testify")
    start(sminer, env={"DBUS_SESSION_BUS_ADDRESS": address})
    until(lambda: "when there is a desktop" in sminer.log.read_text())
    assert sminer.status().problems == ()
    assert sminer.run("status", "--line").stdout == "sminer: 1 new\n"
    assert "Traceback" not in sminer.log.read_text()


def test_they_can_be_turned_off_and_on(sminer, history, desktop):
    sminer.configure("notifications.enabled = false")
    repeat(history, "testify")
    start(sminer)
    repeat(history, "emoji")
    await_findings(sminer, 2)
    sminer.configure("")
    assert topics(desktop.wait_for(1)) == [{"testify", "emoji"}]


def test_the_bus_library_is_loaded_only_to_send(sminer, history, desktop):
    repeat(history, "testify", times=2)
    start(sminer, env={"PYTHONPROFILEIMPORTTIME": "1"})
    sminer.run("analyze")
    assert "jeepney" not in sminer.log.read_text()
    repeat(history, "testify", times=1)
    desktop.wait_for(1)
    assert "jeepney" in sminer.log.read_text()


def test_a_finding_that_was_merged_while_it_was_announced_hands_that_on(tmp_path):
    with closing(Database(tmp_path / "sminer.db", tmp_path)) as database, database.write() as db:
        rows = [("old", "new"), ("new", None), ("other", None)]
        db.executemany("INSERT INTO findings (id, key, title, merged_into) VALUES (?, '', '', ?)", rows)
        notifications.record(db, ["old"], [1.0])
        assert {name for name, one in findings.load(db).items() if one.notified} == {"old", "new"}


def test_markup_in_a_rule_arrives_as_text(sminer, history, desktop):
    history.correct(words='No, never use <a href="x">links</a> & \x1b[31m\u202ebold in the changelog.')
    start(sminer)
    (shown,) = desktop.wait_for(1)
    assert '&lt;a href="x"&gt;links&lt;/a&gt; &amp;' in shown.body
    assert not set("<>\x1b\u202e") & set(shown.body)


def test_a_rule_said_once_is_listed_and_never_announced(sminer, history, desktop):
    history.correct(1, "From now on, always use British spelling in the docs.")
    start(sminer)
    repeat(history, "emoji")
    assert [("emoji" in one.body, "British" in one.body) for one in desktop.wait_for(1)] == [(True, False)]
    assert ["British" in one["rule"] for one in sminer.json("report")["once"]] == [True]
