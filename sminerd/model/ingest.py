"""What passes between the reader of a transcript and the store."""

from msgspec import Struct

from sminerd.model.turns import Turn

EXCLUDED_ORIGIN = "(excluded)"  # stands for the folder that a session started in, whose name must not be kept
PROMPTS_ONLY = "/prompts"  # ends the stream's name of a session that is known only from a list of past prompts


class Stamp(Struct, frozen=True, array_like=True, gc=False):
    """A file as `stat` sees it. While it stays the same, there is nothing to read."""

    inode: int
    size: int
    modified_ns: int


class Bookmark(Struct, frozen=True):
    """How far a file has been read."""

    offset: int = 0
    inode: int = 0
    digest: bytes = b""  # of bytes before the offset, since an inode doesn't identify a file
    state: bytes = b""  # the parser's, which is opaque to all others
    version: int = 0  # of the parser
    outdated: int = 0  # up to this offset the stored turns are an older parser's, and are replaced as reading goes on

    def resume(self, version: int, *, intact: bool) -> "Bookmark":
        """Where a parser of this version goes on. `intact` says that the file still holds what was read of it."""
        if not intact:
            return Bookmark()
        return self if self.version == version else Bookmark(outdated=max(self.offset, self.outdated))


class Slice(Struct, frozen=True):
    """What one bounded read of a file gave."""

    path: str
    stream: str  # names the conversation, wherever its file is moved; empty until a line tells
    origin: str  # the folder that the session started in
    cwd: str  # and the one that it is in at the end of the slice
    turns: list[Turn]
    bookmark: Bookmark
    stamp: Stamp | None  # set when the read reached the file's end
    start: int = 0  # the offset at which the read began
    restarted: bool = False  # the file was truncated or replaced, and is being read from its start
    malformed: int = 0
    unknown_types: dict[str, int] = {}
    problem: str = ""  # why the file as a whole can't be read
