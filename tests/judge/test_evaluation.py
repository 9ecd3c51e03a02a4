import json

import pytest

from sminerd.agents.registry import action_from_text
from sminerd.evaluate.messages import measure
from sminerd.judge.labelled import Labelled, Pair, parse_labels, parse_pairs
from sminerd.model.errors import UsageError
from sminerd.model.labels import Score
from sminerd.model.signals import Message
from sminerd.model.turns import Channel

GOOD = '{"action": "Bash make", "message": "así\u2028no", "correction": true}'


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_comments_blank_lines_and_null_rows_are_skipped(encoding):
    text = "\r\n".join(["// mine", "", GOOD, '{"message": "later", "correction": null}', ""])
    assert parse_labels(text.encode(encoding), "f") == [
        Labelled(Message("así\u2028no", action=action_from_text("Bash make")), True)
    ]


def test_every_field_is_read_in_any_letter_case():
    context = {"after_interrupt": True, "after_tool": False, "assistant": "a", "reply": "r", "next_action": "n"}
    row = {"Message": "m", "CORRECTION": False, "durable": True, "history": "h", "channel": "queued", "x": 1} | context
    expected = Labelled(
        Message("m", Channel.QUEUED, **context | {"next_action": action_from_text("n")}), False, True, "h"
    )
    assert parse_labels(json.dumps(row).encode(), "f") == [expected]


def test_what_claude_said_is_not_an_action():
    (row,) = parse_labels(b'{"action": "Assistant said: Shall I?", "message": "no", "correction": false}', "f")
    assert row.message == Message("no", assistant="Shall I?")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (b'{"message": "a",', "not JSON"),
        (b"[1]", "not a JSON object"),
        (b'{"message": "a"}', "correction"),
        (b'{"correction": true}', "message"),
        (b'{"message": "a", "correction": "yes"}', "correction"),
        (b'{"message": "a", "correction": true, "channel": "fax"}', "channel"),
        (b'{"message": "\xe9", "correction": true}', "not UTF-8"),
    ],
)
def test_a_bad_line_is_named(line, cause):
    with pytest.raises(UsageError, match=rf"mine\.jsonl, line 2: .*{cause}") as raised:
        parse_labels(GOOD.encode() + b"\n" + line, "mine.jsonl")
    assert raised.value.hint


def test_pairs():
    data = b'// mine\n{"a": "x", "B": "y", "same": false}\n{"a": "x", "b": "z", "same": null}'
    assert parse_pairs(data, "f") == [Pair("x", "y", False)]
    with pytest.raises(UsageError, match=r"line 1: .*`b`"):
        parse_pairs(b'{"a": "x", "same": true}', "f")


def test_measure():
    score = measure([True, True, False, False, False], [True, False, True, True, False])
    assert score == Score(precision=1 / 2, recall=1 / 3, right=1, flagged=2, positives=3, total=5)
    assert measure([], []) == Score(0, 0, 0, 0, 0, 0)
