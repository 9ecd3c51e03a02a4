from pathlib import Path

import pytest

from sminerd.judge import lexicon
from sminerd.judge.reading import read


def classes(text):
    return [name for sentence in read(text) for name in sentence.classes if name]


def test_every_phrase_is_read_as_its_own_class():
    entries = list(lexicon.entries(Path(lexicon.__file__).with_name("lexicon.txt").read_text(encoding="utf-8")))
    unreachable = []
    for _, name, phrase in entries:
        sample = phrase.replace("*ing", "zapping").replace("*ed", "zapped").replace("*", "")
        if classes(f"{sample} zzz".replace(" $ zzz", "")) != [name]:
            unreachable.append(phrase)
    assert len(entries) > 1000
    assert unreachable == []


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("no problem", ["reassure"]),
        ("no, problem", ["no"]),
        ("stop shouting", ["dont"]),
        ("stop the clock", ["halt"]),
        ("não use", ["dont"]),
        ("nao, use", ["no", "use"]),
        ("alwyas", ["always"]),
        ("insted", ["instead"]),
        ("spot", []),
        ("不错", ["praise"]),
        ("不对，别用 pip", ["no", "dont", "use"]),
    ],
)
def test_the_longest_phrase_within_a_clause_wins(text, expected):
    assert classes(text) == expected
