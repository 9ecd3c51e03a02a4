"""Files and lines as they really come."""

import json
import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sminerd.agents.claude_code.parser import Parser
from sminerd.agents.registry import DEFAULT
from sminerd.ingest import tail
from sminerd.ingest.redact import Redactor
from sminerd.model.ingest import Bookmark


def line(text, **fields):
    own = {"type": "user", "uuid": text, "sessionId": "s", "cwd": "/work", "timestamp": "2026-01-01T10:00:00Z"}
    return json.dumps(own | {"message": {"content": text}} | fields).encode()


@pytest.mark.parametrize(
    "data",
    [
        line("one") + b"\n" + line("two"),
        line("one") + b"\r\n\r\n" + line("two") + b"\r\n",
        b"\xef\xbb\xbf" + line("one") + b"\n\n  \n" + line("two") + b"\n",
        line("one") + line("two") + b"\n",
        line("one") + b"\n\x00\x00\x00" + line("two") + b"\n",
        line("one", extra="\ud83d") + b"\n" + line("two", gitBranch=7, origin="person") + b"\n",
        line("one", extra="X").replace(b'"X"', b'"\xff"') + b"\n" + line("two", novel={"a": [1]}) + b"\n",
    ],
    ids=["no last newline", "CRLF", "BOM", "two on a line", "NULs", "surrogate and changed types", "bad UTF-8"],
)
def test_untidy_files_read_as_clean_ones(history, stages, data):
    history.session(opening="").raw(data)
    assert stages.typed() == ["one", "two"]
    assert stages.notes().malformed == 0


def test_only_the_newline_byte_ends_a_line(history, stages):
    history.session(opening="").raw(line("a-b").replace(b"-b", "\u2028b".encode()) + b"\n")
    assert stages.typed() == ["a\u2028b"]


def test_a_line_that_is_still_being_written_waits(history, stages):
    whole = line("use pnpm") + b"\n"
    session = history.session(opening="").raw(whole[:40])
    assert (stages.typed(), stages.notes().malformed) == ([], 0)
    session.raw(whole[40:])
    assert (stages.typed(), stages.notes().malformed) == (["use pnpm"], 0)


def test_bad_lines_and_unknown_types_are_counted_and_stop_nothing(history, stages):
    session = history.session().raw(b'{"type": "user", "mess\n[1, 2]\n' + b"[" * 100_000 + b"\n")
    session.raw({"type": "hologram"}).raw({"type": "hologram"}).raw({"type": "last-prompt"}).says("still here")
    assert stages.typed()[-1] == "still here"
    assert (stages.notes().malformed, stages.notes().unknown_types) == (3, {"hologram": 2})


def test_a_line_after_one_that_a_crash_cut_short_is_kept(history, stages):
    history.session().raw(b'{"parentUuid":"a","type":"assistant","mess').says("still here")
    assert (stages.typed()[-1], stages.notes().malformed) == ("still here", 1)


def test_a_line_over_the_limit_is_skipped_and_counted(history, stages, monkeypatch):
    monkeypatch.setattr(tail, "MAX_LINE", 1_000)
    session = history.session().raw(line("x" * 5_000))
    assert stages.notes().malformed == 0
    session.raw(b"\n").says("still here")
    assert (stages.typed()[1:], stages.notes().malformed) == (["still here"], 1)


def test_only_new_bytes_are_read(history):
    session = history.session().says("old")
    first = DEFAULT.read(str(session.path), Bookmark(), Redactor())
    session.says("new")
    second = DEFAULT.read(str(session.path), first.bookmark, Redactor())
    assert [turn.text for turn in second.turns] == ["new"]


def test_a_truncated_replaced_moved_or_deleted_file_loses_and_doubles_nothing(history, stages):
    session = history.session(opening="one").raw(b"broken\n").says("two")
    stages.read()
    session.path.write_bytes(session.path.read_bytes().splitlines(keepends=True)[0])
    session.says("three")
    assert stages.typed() == ["one", "two", "three"]
    session.path.write_bytes(line("four", sessionId=session.id).ljust(session.path.stat().st_size - 1) + b"\n")
    assert stages.typed() == ["one", "two", "three", "four"]
    shutil.move(session.path.parent, history.root / "moved")
    assert stages.typed() == ["one", "two", "three", "four"]
    shutil.rmtree(history.root / "moved")
    assert (stages.typed(), stages.notes().malformed) == (["one", "two", "three", "four"], 1)


def test_a_copied_correction_is_one_occurrence(history, sminer):
    [original] = history.correct(1)
    for _ in range(2):
        copy = history.session(opening="")
        copy.raw(original.path.read_bytes().replace(original.id.encode(), copy.id.encode()))
    assert len(sminer.signals()) == 1
    assert sminer.findings() == []


JSON = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.text(max_size=8)
    | st.sampled_from(["text", "tool_use", "tool_result"]),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(["type", "content", "text", "input", "command", "is_error", "file"]), inner)
    ),
    max_leaves=8,
)
FIELDS = st.sampled_from(["message", "attachment", "toolUseResult", "timestamp", "cwd", "uuid", "content", "version"])


@given(st.sampled_from(["user", "assistant", "attachment", "system", "queue-operation"]), st.dictionaries(FIELDS, JSON))
def test_no_shape_of_line_stops_the_parser(kind, fields):
    parser = Parser("s.jsonl", Redactor(), b"", lambda _: b"")
    parser.feed(json.dumps({"type": kind} | fields).encode(), 0)
    resumed = Parser("s.jsonl", Redactor(), parser.save(), lambda _: b"")
    resumed.feed(line("still here"), 1_000)
    assert [turn.text for turn in resumed.turns] == ["still here"]


@given(st.binary(max_size=200))
def test_no_bytes_stop_the_parser(data):
    parser = Parser("s.jsonl", Redactor(), b"", lambda _: b"")
    parser.feed(data, 0)
    parser.feed(line("still here"), 1_000)
    assert parser.turns[-1].text == "still here"


@pytest.mark.parametrize("name", ["a", "z"])
def test_a_copy_of_a_sessions_tail_takes_nothing_from_it(history, stages, name):
    [original] = history.correct(1, name="m")
    tail_end = b"".join(original.path.read_bytes().splitlines(keepends=True)[-2:])
    history.session(name=name, opening="").raw(tail_end.replace(b'"sessionId": "m"', f'"sessionId": "{name}"'.encode()))
    assert [one.evidence.scene.session for one in stages.occurrences()] == ["m"]
