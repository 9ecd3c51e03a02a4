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
        ("don't worry", ["reassure"]),
        ("don't zap", ["ban"]),
        ("the list has no end", ["show", "denial"]),
        ("npm is not allowed", ["ban"]),
        ("stop shouting", ["ban"]),
        ("stop the clock", ["halt"]),
        ("não use", ["ban", "use"]),
        ("nao, use", ["no", "use"]),
        ("不错", ["praise"]),
        ("不对，别用 pip", ["no", "ban", "use"]),
    ],
)
def test_the_longest_phrase_within_a_clause_wins(text, expected):
    assert classes(text) == expected


SOURCE = "[assent] Agreement\nyes: yes, ok, 好的\nthanks: thanks\n[task]\nfix: fix\n"


@pytest.mark.parametrize(
    "source",
    [
        f"// A comment\n\n  \n{SOURCE}  // and another",
        SOURCE.replace("Agreement", "Saying yes").replace("\n", "\r\n"),
        "[task]\nfix: fix // mend\n[assent]\nthanks: thanks\nyes: 好的,ok,\n  yes",
    ],
)
def test_comments_layout_and_order_leave_the_weights_usable(source):
    assert lexicon.Lexicon(source).digest == lexicon.Lexicon(SOURCE).digest


@pytest.mark.parametrize(("old", "new"), [("ok", "okay"), ("好的", "好"), ("fix:", "mend:"), ("[task]\n", "")])
def test_another_phrase_class_or_family_needs_new_weights(old, new):
    assert lexicon.Lexicon(SOURCE.replace(old, new)).digest != lexicon.Lexicon(SOURCE).digest
