"""The result never depends on how the bytes arrived."""

import json
import random
import time
from contextlib import closing

import pytest

from sminerd.model.tasks import TaskAnswer
from tests.support.answerer import Answerer
from tests.support.opencode import LAYOUTS, OpenCodeStore
from tests.support.stages import Stages
from tests.support.stories import RULES, assert_as_a_clean_run, audited, distilled, tell, tell_other_agents
from tests.support.transcripts import History


class Delivery:
    """The model of one file: its whole content, and how much of that is on disk."""

    def __init__(self, source, folders):
        """It arrives in the first of the folders, and may be moved to any."""
        self.content, self.folders = source.read_bytes(), folders
        self.path = folders[0] / source.name
        self.path.parent.mkdir(exist_ok=True)
        self.delete(None)

    def append(self, chance):
        piece = self.content[self.length : self.length + chance.choice([1, 7, 300, 5_000, 40_000])]
        with self.path.open("ab") as file:
            file.write(piece)
        self.length += len(piece)

    def truncate(self, chance):
        self.length = chance.randint(0, self.length)
        self.path.write_bytes(self.content[: self.length])

    def replace(self, chance):
        self.length = chance.randint(0, len(self.content))
        self.path.with_suffix(".new").write_bytes(self.content[: self.length])
        self.path.with_suffix(".new").replace(self.path)

    def move(self, chance):
        target = chance.choice(self.folders) / self.path.name
        target.parent.mkdir(exist_ok=True)
        self.path = self.path.rename(target) if self.path.exists() else target

    def delete(self, _):
        self.path.unlink(missing_ok=True)
        self.length = 0

    def finish(self):
        with self.path.open("ab") as file:
            file.write(self.content[self.length :])


def into(root, sources):
    return [Delivery(source, [root / f"folder-{number}" for number in range(4)]) for source in sources]


def deliver(files, seed, look, often=0.4):
    """`look` is called now and then, and once when all has arrived. Then some files are deleted."""
    chance = random.Random(seed)
    for _ in range(150):
        file = chance.choice(files)
        chance.choice([file.append] * 8 + [file.truncate, file.replace, file.move, file.delete])(chance)
        if chance.random() < often:
            look()
    for file in files:
        file.finish()
    look()
    for file in files[::2]:
        file.delete(chance)


@pytest.fixture
def sources(repo, tmp_path):
    """Four sessions, and a fork that copies the first half of one."""
    whole = History(tmp_path / "whole", repo)
    first, *_ = tell(whole, sessions=4, steps=25, seed=5)
    lines, fork = first.path.read_bytes().splitlines(keepends=True), whole.session(opening="")
    fork.raw(b"".join(lines[: len(lines) // 2]).replace(first.id.encode(), fork.id.encode()))
    fork.edit("api_test.go").says("No, don't use testify. We use table-driven tests.")
    return sorted(whole.root.rglob("*.jsonl"))


@pytest.mark.parametrize("seed", range(12))
def test_the_stages_against_the_model(history, sources, stages, tmp_path, seed):
    deliver(into(history.root, sources), seed, stages.read)
    clean = Stages(tmp_path / "whole", tmp_path).read(reversed(sources))
    assert stages.turns() == clean.turns()
    assert stages.occurrences() == clean.occurrences()
    assert (stages.blocks(), stages.notes()) == (clean.blocks(), clean.notes())


@pytest.mark.parametrize("seed", [100, 101])
def test_the_daemon_against_the_model(history, sminer, sources, tmp_path, seed):
    sminer.start()
    with sminer.client() as client:
        deliver(into(history.root, sources), seed, client.ingest)
    assert_as_a_clean_run(sminer, tmp_path, tmp_path / "whole")


def test_the_audit_against_the_model(history, instructions, sminer, sources, tmp_path):
    sminer.start()
    with sminer.client() as client:
        deliver(into(history.root, sources), 102, client.audit, often=0.04)
    assert_as_a_clean_run(sminer, tmp_path, tmp_path / "whole", audited)


def test_distill_against_the_model(history, sminer, sources, tmp_path):
    """Each task is answered late, when more has arrived and some has gone."""
    handed_out = []

    def answer_and_take_more():
        if handed_out:
            client.answer_tasks([TaskAnswer(task.id, Answerer(RULES)(task.prompt)) for task in handed_out])
        handed_out[:] = client.next_tasks().tasks

    sminer.start()
    with sminer.client() as client:
        deliver(into(history.root, sources), 103, answer_and_take_more, often=0.04)
    assert_as_a_clean_run(sminer, tmp_path, tmp_path / "whole", distilled)


@pytest.mark.parametrize("seed", range(6))
def test_other_agents_files_against_the_model(history, home, repo, stages, tmp_path, seed):
    with closing(OpenCodeStore(tmp_path / "unread")) as unread:
        rollout, chat, _ = tell_other_agents(home, repo, unread, steps=45, seed=seed)
    prompts, now = home / ".claude/history.jsonl", int(time.time() * 1000)
    with prompts.open("w") as file:
        for number in range(40):
            said = {"display": f"No, never use pip in step {number}.", "project": str(repo)}
            print(json.dumps(said | {"timestamp": now + number, "sessionId": f"gone-{number % 3}"}), file=file)
    clean = Stages(history.root, tmp_path)
    turns, occurrences = clean.turns(), clean.occurrences()
    files = [
        Delivery(rollout.path, [rollout.path.parent, home / ".codex/archived_sessions"]),
        Delivery(chat.path, [chat.path.parent]),
        Delivery(prompts, [prompts.parent]),
    ]
    deliver(files, seed, stages.read)
    assert {turn.scene.agent for turn in turns} == {"codex", "gemini"}
    assert (stages.turns(), stages.occurrences()) == (turns, occurrences)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_opencodes_rows_against_the_model(history, home, repo, stages, tmp_path, layout):
    """It is read after any one of its writes: between a message and its parts, or while a call is running."""
    chance = random.Random(1)

    def read_after(write):
        return lambda *arguments: (write(*arguments), chance.random() < 0.3 and stages.read())

    with closing(OpenCodeStore(home, layout)) as store:
        store.put, store.write = read_after(store.put), read_after(store.write)
        for session in (store.session(repo).says("Let's get started.") for _ in range(2)):
            for number in range(8):
                session.starts(f"pip install p{number}").finishes({"status": "completed", "metadata": {"exit": 0}})
                session.says("No, never use pip here.").starts("make").escapes()
        clean = Stages(history.root, tmp_path)
        assert len(clean.occurrences()) >= 16
        assert (stages.turns(), stages.occurrences()) == (clean.turns(), clean.occurrences())
