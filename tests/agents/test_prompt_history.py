"""Claude Code's history.jsonl, which outlives the transcripts."""

import json
import time

import pytest

from sminerd.store import evidence
from sminerd.store.turns import StoredHistory
from tests.support.transcripts import new_id

ROUTINE = "Always update the changelog before you commit"


@pytest.fixture
def prompts(history, repo):
    class Prompts:
        path = history.root.with_name("history.jsonl")

        def add(self, text, session="old", days_ago=50, **fields):
            line = {"display": text, "timestamp": int((time.time() - days_ago * 86_400) * 1000), "project": str(repo)}
            with self.path.open("a") as file:
                print(json.dumps(line | ({"sessionId": session} if session else {}) | fields), file=file)
            return self

    return Prompts()


def messages(stages):
    with stages.read().db.read() as db:
        return [text for (text,) in db.execute("SELECT text FROM shown WHERE kind = 'message' ORDER BY time, position")]


def test_only_what_the_person_wrote_is_kept(prompts, stages):
    pasted = {"1": {"content": "Dictated words"}}
    prompts.add("fix this [Pasted text #1 +40 lines]", pastedContents=pasted).add("/clear").add("!rm -rf build")
    prompts.add("[Pasted text #1]", pastedContents=pasted).add("the key is ghp_" + "a1B2" * 9)
    with prompts.path.open("a") as file:
        file.write('nonsense\n{"display": "half a li')
    assert messages(stages) == ["fix this", "Dictated words", "the key is [REDACTED]"]


def test_no_backtest_sees_them(prompts, stages):
    prompts.add(ROUTINE)
    with stages.read().db.read() as db:
        assert list(StoredHistory(db).streams()) == []
        assert sum(sum(days.values()) for days in evidence.activity(db).values()) == 1


@pytest.mark.parametrize("names_its_session", [True, False])
@pytest.mark.parametrize("transcript_first", [True, False])
def test_a_transcript_counts_instead(prompts, history, stages, names_its_session, transcript_first):
    name = new_id()
    if transcript_first:
        transcript = history.session(name=name, days_ago=50, opening=ROUTINE).path
        stages.read()
        transcript.unlink()
    prompts.add(ROUTINE, name if names_its_session else None).add("Another session's", "other", days_ago=40)
    assert messages(stages) == [ROUTINE, "Another session's"]
    if not transcript_first:
        history.session(name=name, days_ago=50, opening=ROUTINE)
    assert messages(stages) == [ROUTINE, "Another session's"]
    assert stages.typed() == [ROUTINE]


def test_a_rewritten_file_loses_nothing_and_doubles_nothing(prompts, stages):
    prompts.add("One", days_ago=3).add("Two", days_ago=2)
    stages.read()
    prompts.path.write_text(prompts.path.read_text().splitlines(keepends=True)[1])
    prompts.add("Three", days_ago=1)
    assert messages(stages) == ["One", "Two", "Three"]


def test_an_excluded_repositorys_prompts_are_not_kept(prompts, stages, repo):
    stages.excluded = (str(repo),)
    prompts.add(ROUTINE).add("Elsewhere", "other", project="/code/blog")
    assert messages(stages) == ["Elsewhere"]


def test_it_is_left_alone_where_the_roots_are_elsewhere(prompts, stages, tmp_path):
    prompts.add(ROUTINE)
    stages.root = tmp_path / "copies"
    assert messages(stages) == []


def test_an_unknown_format_is_named(prompts, stages):
    prompts.path.write_text('{"prompt": "Hello"}\n')
    with pytest.raises(OSError, match="not a format"):
        stages.read()


def test_a_routine_is_found_and_marked_and_the_report_says_how_far_it_saw(prompts, history, sminer):
    for days_ago in (70, 60, 50):
        prompts.add(ROUTINE, new_id(), days_ago)
    history.session(opening=ROUTINE)
    with sminer.client() as client:
        report = client.report()
        (finding,), (seen,) = report.findings, report.coverage.agents
        quotes = sminer.json("finding", "show", finding.id)["quotes"]
    assert [(one["prompt_only"], bool(one["resume"])) for one in quotes] == [(False, True), *[(True, False)] * 3]
    assert (seen.sessions, seen.prompt_only_sessions, seen.prompts_since[:19]) == (1, 3, quotes[-1]["timestamp"][:19])
