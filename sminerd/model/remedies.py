"""Proposed fixes, and the changes to files that adopt them."""

from enum import StrEnum
from typing import Any

from msgspec import Struct

from sminerd.model.guards import Backtest, Guard


class RemedyKind(StrEnum):
    HOOK = "hook"
    CLAUDE_MD = "claude_md"
    SKILL = "skill"
    NONE = "none"


class Action(StrEnum):
    ADD = "add"
    EDIT = "edit"
    SUPERSEDE = "supersede"
    SPLIT = "split"


class AddLine(Struct, frozen=True, tag="add_line"):
    """Add a line to a Markdown file, which is created if need be."""

    path: str
    line: str


class ReplaceLine(Struct, frozen=True, tag="replace_line"):
    """Put these lines, which may be none, in the place of an existing one."""

    path: str
    old: str
    new: tuple[str, ...]


class WriteFile(Struct, frozen=True, tag="write_file"):
    """Create a whole file."""

    path: str
    content: str
    # A glob in the same folder. If set, the file is sminer's own and shared: it may be brought up to date,
    # and an undo leaves it while other files match.
    needed_by: str = ""


class RegisterHook(Struct, frozen=True, tag="register_hook"):
    """Add one entry under `hooks.<event>` of a settings file, keeping all else."""

    path: str
    event: str
    entry: dict[str, Any]


Edit = AddLine | ReplaceLine | WriteFile | RegisterHook


class Proposal(Struct, frozen=True):
    """The fix for one finding. Its edits say what to change; they meet the files' bytes only on `accept`."""

    kind: RemedyKind
    rule: str  # one imperative sentence
    condition: str = ""  # when it applies
    action: Action = Action.ADD
    target: str = ""  # the main file that changes
    edits: tuple[Edit, ...] = ()
    notes: tuple[str, ...] = ()  # sentences for the reader: why here, why this remedy, warnings
    ignored: str = ""  # why nothing is proposed, such as the place that covers the rule
    not_followed: bool = False  # said twice or more after it was written down
    guard: Guard | None = None
    backtest: Backtest | None = None
    other_targets: tuple[str, ...] = ()  # files that a line could go to instead


class FileChange(Struct, frozen=True):
    """One file's bytes before and after. None stands for no file."""

    path: str
    before: bytes | None
    after: bytes | None


class Patch(Struct, frozen=True):
    """A unified diff, for `git apply` or `patch -p1` in `root`."""

    root: str
    text: bytes
    findings: tuple[str, ...]


class Receipt(Struct, frozen=True):
    """All that is needed to take one finding's fix out again."""

    edits: tuple[Edit, ...]
    changes: tuple[FileChange, ...]


class Plan(Struct, frozen=True):
    """A batch of proposals, rendered against the files as they are now."""

    changes: tuple[FileChange, ...] = ()  # one for each file; empty if all is in place already
    patches: tuple[Patch, ...] = ()
    receipts: dict[str, Receipt] = {}  # by finding id
    warnings: tuple[str, ...] = ()
