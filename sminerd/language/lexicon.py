"""The word lists in `words/`. Each file says at its top what it holds."""

from pathlib import Path


def lines(name: str) -> list[list[str]]:
    """The words of each line of a list, without its comments."""
    text = Path(__file__).with_name("words").joinpath(f"{name}.txt").read_text(encoding="utf-8")
    return [line.split() for line in text.splitlines() if line and not line.startswith("#")]


def words(name: str) -> frozenset[str]:
    return frozenset(word for line in lines(name) for word in line)
