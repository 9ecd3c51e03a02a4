"""Makes up a history with the mix of bytes that real ones have.

Of real transcripts' bytes about 1% is typed text, a third is `toolUseResult`, a fifth is progress lines and an eighth
is tool results. A session has about 600 KB, 45 calls and 4 typed messages. No two made-up messages are alike.
A lean history has the same turns without the bytes that sminer passes over, for measuring what comes after reading.
"""

import random
from pathlib import Path

from tests.support.stories import STEPS
from tests.support.transcripts import History

_VERBS = "add fix rename remove refactor document explain move check update split merge test log cache".split()  # noqa: SIM905
_OPENINGS = ("", "", "", "can you ", "please ", "now ", "no, don't ", "we should always ", "why did you ", "also ")
_USAGE = {"input_tokens": 3, "cache_read_input_tokens": 48_211, "output_tokens": 412, "service_tier": "standard"}


class Author:
    def __init__(self, seed, *, lean=False):
        self.lean = lean
        self.chance = random.Random(seed)
        syllables = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]
        self.words = ["".join(self.chance.choices(syllables, k=3)) for _ in range(8_000)]
        lines = (f'\tif {self.phrase(2)} != "{self.word()}" {{ return {self.word()}(ctx) }}\n' for _ in range(4_000))
        self.code = "".join(lines)

    def word(self):
        return self.words[int(len(self.words) * self.chance.random() ** 3)]  # a few are common, most are rare

    def phrase(self, length):
        return " ".join(self.word() for _ in range(length))

    def message(self):
        def sentence():
            start = self.chance.choice(_OPENINGS) + self.chance.choice(_VERBS)
            return f"{start} the {self.phrase(2)} in {self.phrase(self.chance.randint(1, 8))}."

        return " ".join(sentence() for _ in range(self.chance.choice([1, 1, 1, 2, 3, 8])))

    def text(self, size):
        if self.lean:
            return "ok"
        size = min(int(self.chance.expovariate(1 / size)), len(self.code) // 2)
        start = self.chance.randrange(len(self.code) - size)
        return self.code[start : start + size]

    def work(self, session):
        """One call, with the lines that come with it."""
        path, pick = f"{self.word()}/{self.word()}.go", self.chance.random()
        if not self.lean:
            thinking = {"type": "thinking", "thinking": self.text(300), "signature": "s" * 700}
            session.line("assistant", message={"model": "claude", "content": [thinking], "usage": _USAGE})
        if pick < 0.4:
            session.bash(f"cd {self.word()} && go test ./{self.word()}/... -run {self.word()} | tail", self.text(900))
        elif pick < 0.75:
            session.read(path, self.text(4_000))
        else:
            original = self.text(9_000)
            session.edit(path, original[:200], self.text(400), original)
        if self.lean:
            return
        for _ in range(2):
            session.line(
                "progress", data={"type": "hook_progress", "output": self.text(800), "hookEvent": "PostToolUse"}
            )
        session.raw({"type": "file-history-snapshot", "snapshot": {self.word(): _USAGE for _ in range(12)}})

    def session(self, history, exchanges=4):
        cwd = f"/work/project-{self.chance.randrange(6)}"
        session = history.session(cwd, days_ago=self.chance.uniform(1, 80), opening=self.message())
        for _ in range(exchanges):
            session.replies(self.phrase(30))
            for _ in range(self.chance.randint(2, 20)):
                self.work(session)
            if self.chance.random() < 0.05:
                self.chance.choice(STEPS[:8])(session)
            session.replies(self.phrase(80)).says(self.message())
        return session


def generate(root, sessions, seed=0, *, lean=False):
    author, history = Author(seed, lean=lean), History(root, "/work")
    for _ in range(sessions):
        author.session(history)
    return Path(root)
