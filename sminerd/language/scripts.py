"""Telling text that may have words with no spaces between them.

A range of Han characters takes a millisecond or two to compile, so patterns with one wait until such text comes.
"""


def may_be_unspaced(text: str) -> bool:
    """True for any text with Chinese or Japanese in it, and false for nearly all other text."""
    return not text.isascii() and any("\u3005" <= char <= "\u9fff" for char in set(text))
