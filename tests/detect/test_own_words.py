"""The typed part of a message that holds pasted output."""

import pytest

from sminerd.language.own_words import own_words


@pytest.mark.parametrize(
    ("message", "typed"),
    [
        ("It broke:\nerror: cannot switch\nAlways stash your work first.\nStopping\n\nWhy?", "It broke:\n\nWhy?"),
        ("sam@box:~/shop$ make\nNever run make as root.\n  see the manual", ""),
        ("cart_test.go:12: got 3\nUse -v for more.\nkeep the old total", "keep the old total"),
        ("level=warn msg=slow\nnpm warn old lock file\nleave the lock file alone", "leave the lock file alone"),
        ("> shall I mock it?\nNever mock the database.\n> and the clock?\nYes.", "Never mock the database.\nYes."),
        ("Two things:\n- use tabs\n- never push", "Two things:\n- use tabs\n- never push"),
    ],
)
def test_output_goes_and_the_persons_lines_stay(message, typed):
    assert own_words(message) == typed
