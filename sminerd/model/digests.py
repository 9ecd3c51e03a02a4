"""The digest from which turns, passages and marks get their ids. Those are stored, so it never changes."""

from hashlib import blake2b


def digest(data: bytes) -> int:
    """It has 63 bits, to fit an SQLite integer."""
    return int.from_bytes(blake2b(data, digest_size=8).digest()) >> 1
