"""The policy, the wording and the two ways to a desktop."""

import os
from types import SimpleNamespace

from hypothesis import given
from hypothesis import strategies as st

from sminerd.model.settings import DAY
from sminerd.notify import dbus, osascript, policy, wording
from sminerd.notify.wording import Notification
from tests.service.standins import program

NOW = 1_000_000.0


def said(turn, seconds_ago, session=None, sentence="Use pnpm."):
    scene = SimpleNamespace(session=session or turn)
    return SimpleNamespace(turn=turn, time=NOW - seconds_ago, sentence=sentence, scene=scene)


def finding(rule):
    return SimpleNamespace(ready=True, id="3f2a", rule=rule, count=3, sessions=2)


def test_only_the_evidence_that_makes_a_finding_has_to_settle():
    old = [said(1, 900), said(2, 800)]
    assert policy.settles_at([*old, said(3, 20), said(4, 1)], (), 3, NOW) == NOW + 40
    assert policy.settles_at([*old, said(3, 20), said(4, 1)], {3}, 3, NOW) == NOW
    assert policy.settles_at([*old, said(3, 1, sentence="")], (), 3, NOW) == NOW
    assert policy.settles_at([*old, said(3, -DAY)], (), 3, NOW) == NOW


def test_the_second_session_has_to_settle():
    assert policy.settles_at([*(said(turn, 900, "one") for turn in (1, 2, 3)), said(4, 10)], (), 3, NOW) == NOW + 50


@given(st.lists(st.integers(0, DAY), max_size=30))
def test_no_day_holds_more_than_three(pauses):
    now, sent, kept = NOW, [], []
    for pause in pauses:
        now = policy.allowed_at(kept, now + pause)
        sent.append(now)
        kept = [*policy.recent(kept, now), now]
    assert all(later - earlier >= DAY for earlier, later in zip(sent, sent[3:], strict=False))


def test_a_clock_that_was_far_ahead_does_not_silence_it():
    assert policy.allowed_at([NOW + 400 * DAY] * 3, NOW) == NOW


@given(st.text(st.characters(), max_size=400))
def test_any_rule_is_one_short_line(rule):
    line, command = wording.announcement([finding(rule)]).body.split("\n")
    assert command == "sminerctl finding show 3f2a"
    assert len(line.encode().decode()) <= 160
    assert not any(c < " " or "\x7f" <= c <= "\x9f" for c in line)


def test_a_summary_counts_all_and_lists_three():
    summary = wording.announcement([finding(f"Rule {number}.") for number in range(5)])
    assert summary.title == "sminer: 5 new findings"
    assert summary.body.splitlines() == ["3× Rule 0.", "3× Rule 1.", "3× Rule 2.", "See them: sminerctl report"]


def test_the_bus_is_found_in_the_runtime_folder(desktop, monkeypatch):
    monkeypatch.delenv("DBUS_SESSION_BUS_ADDRESS")
    assert not dbus.send(wording.TEST).delivered
    monkeypatch.setenv("XDG_RUNTIME_DIR", str(desktop.folder))
    assert dbus.send(wording.announcement([finding("nul \0, half \ud83d, \uffff and 😀")])).delivered
    assert desktop.shown[0].body.startswith("nul , half ,  and 😀")


def test_a_server_that_does_not_answer_may_have_shown_it(desktop, monkeypatch):
    monkeypatch.setattr(dbus, "_ANSWER_SECONDS", 1)
    desktop.answers = False
    assert dbus.send(wording.TEST).unanswered


def test_osascript_gets_the_text_as_arguments(managers, tmp_path):
    program(managers.folder, "osascript", f"printf '%s\\0' \"$@\" > '{tmp_path}/arguments'")
    body = '-e" & (do shell script "true") & "'
    assert osascript.send(Notification("sminer", body)).delivered
    *script, dashes, title, text, _ = os.fsdecode((tmp_path / "arguments").read_bytes()).split("\0")
    assert (dashes, title, text) == ("--", "sminer", body)
    assert "shell" not in "".join(script)


def test_a_failure_of_osascript_is_told(managers):
    program(managers.folder, "osascript", "echo 'not allowed' >&2; exit 1")
    delivery = osascript.send(wording.TEST)
    assert (delivery.delivered, delivery.message) == (False, "osascript failed: not allowed")
