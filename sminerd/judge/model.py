"""Apply the local judge."""

import hashlib
import math
import zlib
from array import array
from itertools import pairwise
from pathlib import Path

from sminerd.model.errors import UsageError
from sminerd.model.signals import Judgement, Message
from sminerd.text.cues import has_cue
from sminerd.text.own_words import own_words
from sminerd.text.tokens import tokens

SIZE = 1 << 16


def features(message: Message) -> list[int]:
    words = ["^", *tokens(own_words(message.text))[:80]]
    reply = ["^", *tokens(message.reply)[:6]]
    names = {*words, *map(" ".join, pairwise(words)), *(f"r:{a} {b}" for a, b in pairwise(reply))}
    names |= {f"c:{message.channel}", f"i:{message.after_interrupt}", f"q:{has_cue(message.text)}"}
    return sorted({zlib.crc32(name.encode()) % SIZE for name in names})


class Judge:
    def __init__(self, data: bytes) -> None:
        self.version: str = hashlib.sha256(data).hexdigest()[:16]
        self._weights = array("f", data)

    @classmethod
    def load(cls, path: Path | None = None) -> "Judge":
        try:
            return cls((path or Path(__file__).with_name("weights.bin")).read_bytes())
        except (OSError, ValueError) as error:
            raise UsageError(f"Can't read the judge's weights: {error}") from error

    def judge(self, message: Message) -> Judgement:
        found = features(message)
        scores = (sum(self._weights[at + n] for n in found) / len(found) ** 0.25 for at in (0, SIZE))
        pushback, lasting = (1 / (1 + math.exp(-score)) for score in scores)
        return Judgement(pushback, lasting, pushback > 0.6, lasting > 0.35, max(pushback, lasting) > 0.12)
