"""The result never depends on how the bytes arrived."""

import random

import pytest

from tests.support.stages import Stages
from tests.support.stories import assert_as_a_clean_run, tell
from tests.support.transcripts import History


class Delivery:
    """The model of one file: its whole content, and how much of that is on disk."""

    def __init__(self, source, root):
        self.content, self.root = source.read_bytes(), root
        self.path = root / "first" / source.name
        self.path.parent.mkdir(exist_ok=True)
        self.length = 0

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
        target = self.root / f"folder-{chance.randint(0, 3)}" / self.path.name
        target.parent.mkdir(exist_ok=True)
        self.path = self.path.rename(target) if self.path.exists() else target

    def delete(self, _):
        self.path.unlink(missing_ok=True)
        self.length = 0

    def finish(self):
        with self.path.open("ab") as file:
            file.write(self.content[self.length :])


def deliver(sources, root, seed, look):
    """`look` is called now and then, and once when all has arrived. Then some files are deleted."""
    chance = random.Random(seed)
    files = [Delivery(source, root) for source in sources]
    for _ in range(150):
        file = chance.choice(files)
        chance.choice([file.append] * 8 + [file.truncate, file.replace, file.move, file.delete])(chance)
        if chance.random() < 0.4:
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
    deliver(sources, history.root, seed, stages.read)
    clean = Stages(tmp_path / "whole", tmp_path).read(reversed(sources))
    assert stages.turns() == clean.turns()
    assert stages.occurrences() == clean.occurrences()
    assert (stages.blocks(), stages.notes()) == (clean.blocks(), clean.notes())


@pytest.mark.parametrize("seed", [100, 101])
def test_the_daemon_against_the_model(history, sminer, sources, tmp_path, seed):
    sminer.start()
    with sminer.client() as client:
        deliver(sources, history.root, seed, client.ingest)
    assert_as_a_clean_run(sminer, tmp_path, tmp_path / "whole")
