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


class Audience(StrEnum):
    """Whose files a fix goes into. `accept --scope` chooses."""

    ME = "me"  # files that only this user has
    TEAM = "team"  # the repository's shared files


class Operation(StrEnum):
    """What a fix does to its target. The JSON calls it `action`."""

    ADD = "add"
    EDIT = "edit"  # a language model, or the audit, changes a line
    SUPERSEDE = "supersede"  # a line gives way to another, by the user's choice or a model's
    SPLIT = "split"  # a language model makes several lines of one


Action = Operation  # the name under which programs written for sminer 1.0 import it


class AddLine(Struct, frozen=True, tag="add_line"):
    """Add a line to a Markdown file, which is created if need be."""

    path: str
    line: str  # a list item with its `- `, which may span lines; or else a bare line, such as an import
    heading: str = ""  # of the section that takes it; by default, the file's general rules
    needed_by: str = ""  # for an import: the file that it loads. An undo leaves it while that file has other fixes
    after: str = ""  # an existing item or paragraph, verbatim, that it follows if that is still there


class ReplaceLine(Struct, frozen=True, tag="replace_line"):
    """Put these lines, which may be none, in the place of an existing one."""

    path: str
    old: str  # a wrapped list item spans several lines, here and in `new`
    new: tuple[str, ...]


class WriteFile(Struct, frozen=True, tag="write_file"):
    """Create a whole file."""

    path: str
    content: str
    # A glob in the same folder. If set, the file is sminer's own and shared: it may be brought up to date,
    # and an undo leaves it while other files match.
    needed_by: str = ""


class RegisterHook(Struct, frozen=True, tag="register_hook", omit_defaults=True):
    """Add one entry under `hooks.<event>` of a settings file, keeping all else."""

    path: str
    event: str
    entry: dict[str, Any]
    once_added: str = ""  # what the user has to do before it runs
    if_moved: str = ""  # a warning for when its removal moves later entries up


class InstallGuardScript(Struct, frozen=True, tag="install_guard_script"):
    """Put the script that all guards of a folder share at this path. A plan makes it a WriteFile of today's script."""

    path: str


class KeepOutOfGit(Struct, frozen=True, tag="keep_out_of_git"):
    """Have git ignore a personal file or folder. A plan makes it an ExcludeFromGit, or drops it if none is needed."""

    path: str


class ExcludeFromGit(Struct, frozen=True, tag="exclude_from_git"):
    """Add a pattern to a repository's `info/exclude`."""

    path: str
    pattern: str
    covers: str  # the file or folder that the pattern is for


Edit = AddLine | ReplaceLine | WriteFile | RegisterHook | InstallGuardScript | KeepOutOfGit | ExcludeFromGit


class CitedLine(Struct, frozen=True):
    """A line of the user's that a proposal points to."""

    path: str
    line: int
    text: str


class Proposal(Struct, frozen=True):
    """The fix for one finding. Its edits say what to change; they meet the files' bytes only on `accept`."""

    kind: RemedyKind
    rule: str  # one imperative sentence
    condition: str = ""  # when it applies
    action: Operation = Operation.ADD
    target: str = ""  # the main file that changes
    edits: tuple[Edit, ...] = ()
    notes: tuple[str, ...] = ()  # sentences for the reader: why here, why this remedy, warnings
    ignored: str = ""  # why nothing is proposed, such as the place that covers the rule
    not_followed: bool = False  # said twice or more after it was written down
    guard: Guard | None = None
    backtest: Backtest | None = None
    other_targets: tuple[str, ...] = ()  # files that a line could go to instead
    repo: str = ""  # the repository that the edits are in, which must still exist; empty for the user's own files
    quote: str = ""  # the user's words that the rule is made from
    ready: bool = True  # it can be applied as it stands; if not it is a draft, whose edits are only a fallback
    scope: Audience | None = None  # whose files it changes
    may_conflict: tuple[CitedLine, ...] = ()  # existing lines that may say otherwise
    worked: bool = False  # ignored because it stopped once the user wrote it down


class Proposals(Struct, frozen=True):
    by_finding: dict[str, Proposal]
    consulted: tuple[str, ...] = ()  # the files and folders, existing or not, whose change could alter a proposal


class FileChange(Struct, frozen=True):
    """One file's bytes before and after. None stands for no file."""

    path: str
    before: bytes | None
    after: bytes | None
    prune: tuple[str, ...] = ()  # folders that go with the file if they are left empty, innermost first


class Patch(Struct, frozen=True):
    """A unified diff, for `git apply` or `patch -p1` in `root`."""

    root: str
    text: bytes
    findings: tuple[str, ...]


class Receipt(Struct, frozen=True):
    """All that is needed to take one finding's fix out again."""

    edits: tuple[Edit, ...]
    changes: tuple[FileChange, ...]
    created: tuple[str, ...] = ()  # the files and folders that exist only for the sake of this fix or another


class Plan(Struct, frozen=True):
    """A batch of proposals, rendered against the files as they are now."""

    changes: tuple[FileChange, ...] = ()  # one for each file; empty if all is in place already
    patches: tuple[Patch, ...] = ()
    receipts: dict[str, Receipt] = {}  # by finding id
    warnings: tuple[str, ...] = ()
