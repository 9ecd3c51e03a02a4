"""A line that names a path which is gone.

    The linters are listed in `.golangci.yml`.        the file is .golangci.yaml

Most words that look like a path are examples, generated files, branches or other projects' files. So it is not enough
that a path doesn't exist: something must show that it was meant to exist here. `_WITNESSES` lists what can.
"""

import posixpath
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import groupby
from pathlib import Path

from msgspec import Struct

from sminerd.audit.drawn_trees import DrawnPath, drawn_paths
from sminerd.audit.file_lines import FileLine, may_mean_its_opposite, without_code
from sminerd.audit.path_mentions import LINK, PATH, PathMention, path_mentions
from sminerd.audit.subject import Observation, Subject
from sminerd.audit.tree import Tree, folders_above
from sminerd.guards.replay import root_of
from sminerd.instructions.defuse import code, short
from sminerd.model.actions import ActionKind
from sminerd.model.audit import Note, NoteKind
from sminerd.model.remedies import Operation, Proposal, RemedyKind, ReplaceLine
from sminerd.model.setup import Document, Loading
from sminerd.model.turns import TurnKind

_PLACEHOLDER = re.compile(
    r"(?i:(?:\b|_)(?:foo|bar|baz|my|your|some|new|example|sample|name|path|xx+|yyyy)(?:\b|_))|NNN|\.\.|\b(?:My|Your)[A-Z]"
)
# The line speaks of a file that need not exist: an example, one to be made, one that was, or one of another place.
_NEED_NOT_EXIST = re.compile(
    r"\b(?:e\.g|examples?|such as|like|instance|creat\w+|generat\w+|writes?|written|saved?|outputs?|cop(?:y|ied)"
    r"|if|optional|will|would|planned|future|todo|not|no|never|\w+n't|avoid|instead|former\w*|previous\w*|old|was|were"
    r"|legacy|remov\w+|delet\w+|renam\w+|moved|replac\w+|deprecated|retired|gone|\w*ignored?|untracked|runtime"
    r"|upstream|external|(?<!this )repos?|branch(?:es)?|add|put|go(?:es)? in)\b|→|->"
)
# Of a path that git saw go, only such words leave doubt.
_KNOWN_TO_BE_GONE = re.compile(
    r"\b(?:former\w*|previous\w*|old|was|were|legacy|remov\w+|delet\w+|renam\w+|moved|replac\w+|deprecated|retired"
    r"|gone|no longer|instead|not `|creat\w+|generat\w+|writes?\b|written|cop(?:y|ied)|exists?|present)|→|->"
)
_NOT_THE_PRESENT = re.compile(  # a heading
    r"(?i)\b(?:example|planned|future|roadmap|to-?do\b|generated|removed|deprecated|histor|changelog)"
)
_NOT_AS_IT_IS = re.compile(  # what stands above a tree that shows a plan, a pattern or the past
    r"\b(?:e\.g|examples?|like|typical|templates?|plan(?:ned)?|future|target|proposed|should|must|will|creat\w+"
    r"|generat\w+|outputs?|old|former\w*|previous\w*|legacy)\b"
)
_BUILT = re.compile(
    r"(?i)generat|\bgen\b|buil[dt]|bundl|compil|embed|\b(?:dist|out|target|te?mp|logs?|cache)\b|local\b"
)
_OTHER_SCRIPT = re.compile(r"[^\W\x00-\u024f]{2}")  # letters that aren't Latin
_OTHER_SPELLINGS = ({".yml", ".yaml"}, {".js", ".mjs", ".cjs", ".ts", ".mts"}, {".jsx", ".tsx", ".ts"}, {".md", ".mdx"})
_SIBLINGS = 3  # the other items of a list that must exist, before a missing one stands out


class Gone(Struct, frozen=True):
    why: str
    now: str = ""  # what to write in its place


def check(subject: Subject) -> Iterator[Observation]:
    top = Path(subject.repo)
    if not subject.repo or not subject.disk.exists(top / ".git"):
        return
    # A file that is switched off counts too: other agents read it, and the audit offers to import it.
    switched_off = [one for one in subject.documents if one.loading is Loading.SHADOWED and one.path.suffix == ".md"]
    documents = [one for one in (*subject.read, *switched_off) if one.path.is_relative_to(top)]
    if documents and (tree := Tree(top, subject.disk)).files:
        for document in documents:
            yield from _Search(subject, tree, document).observations()


class _Search:
    def __init__(self, subject: Subject, tree: Tree, document: Document) -> None:
        self.subject, self.tree, self.document = subject, tree, document
        self.mentions = path_mentions(subject.lines(document), tree.top)

    def observations(self) -> Iterator[Observation]:
        found: dict[FileLine, dict[str, Gone]] = {}
        for mention in self.mentions:
            if gone := self._gone(mention):
                found.setdefault(mention.line, {})[mention.checkout + mention.path] = gone
        drawn = drawn_paths(self.document.path, self.subject.disk.text(self.document.path))
        for _, drawing in groupby(drawn, lambda one: one.line.group):
            for line, path, gone in self._gone_from(list(drawing)):
                found.setdefault(line, {})[path] = gone
        for line, paths in found.items():
            message = " ".join(f"{code(path)} doesn't exist. {gone.why}" for path, gone in paths.items())
            quoted = (short(line.text, 200),)
            number = line.number + line.source.count("\n", 0, max(line.source.find(next(iter(paths))), 0))
            note = Note(NoteKind.STALE, str(line.path), number, message, len(paths), 0, None, self.subject.repo, quoted)
            yield Observation(note, self._fix(line, paths), line.text)

    def _gone(self, mention: PathMention) -> Gone | None:
        if self._is_found(mention) or _PLACEHOLDER.search(mention.path) or _says(mention, _KNOWN_TO_BE_GONE):
            return None
        is_unread = mention.line.is_shell or _OTHER_SCRIPT.search(mention.line.prose)  # no word can warn of a sample
        need_not_exist = _says(mention, _NEED_NOT_EXIST) or may_mean_its_opposite(mention.line)
        may_be_a_sample = need_not_exist or (is_unread and not mention.is_followed)
        witnesses = _WITNESSES_OF_ABSOLUTE if mention.checkout else _WITNESSES
        asked = (_Search.git_saw_it_go,) if may_be_a_sample else witnesses
        gone = next(filter(None, (witness(self, mention) for witness in asked)), None)
        return None if gone is None or self.tree.is_ignored(mention.path) else gone

    def _gone_from(self, drawing: Sequence[DrawnPath]) -> Iterator[tuple[FileLine, str, Gone]]:
        """A drawing is of this repository if most of it exists. Its first row may be any name for the checkout.

        Of a folder that is gone, only the folder is named.
        """
        first = drawing[0]
        above = without_code(f"{first.line.heading} {first.line.lead_in}")
        if _NOT_AS_IT_IS.search(above) or _PLACEHOLDER.search(first.path):
            return
        root = f"{first.path}/"
        is_the_top = not self._exists(first.path) and all(one.path.startswith(root) for one in drawing[1:])
        paths = (
            {one.path.removeprefix(root): one for one in drawing[1:]}
            if is_the_top
            else {one.path: one for one in drawing}
        )
        paths = {path: one for path, one in paths.items() if PATH.fullmatch(path) and not _PLACEHOLDER.search(path)}
        there = sum(map(self._exists, paths))
        if there < _SIBLINGS or there < 2 * (len(paths) - there):
            return
        for path, one in paths.items():
            folder, remarks = posixpath.dirname(path), without_code(one.remarks)
            is_missing = not self._exists(path) and (not folder or folder in self.tree.folders)
            is_in_doubt = _NEED_NOT_EXIST.search(remarks) or _BUILT.search(f"{path} {remarks}") or "/." in f"/{path}"
            if is_missing and not is_in_doubt and not self.tree.is_ignored(path):
                moved = self.git_saw_it_go(PathMention(one.line, path))
                yield one.line, path, Gone(moved.why if moved else f"{there} other paths of this tree do.")

    def _exists(self, path: str) -> bool:
        return path in self.tree.ending_in(path) or self.subject.disk.exists(self.tree.top / path)

    def _is_found(self, mention: PathMention) -> bool:
        """A `cd` is meant from the top or from a package near it, so `app/src/components/ui` is no `ui`."""
        if mention.checkout:
            as_written = Path(mention.checkout.replace("~", str(Path.home()), 1), mention.path)
            return self._exists(mention.path) or self.subject.disk.exists(as_written)
        path, found = mention.path, self.tree.ending_in(mention.path)
        if mention.line.is_shell and mention.is_followed:
            found = [one for one in found if one in self.tree.folders and one.count("/") <= path.count("/") + 1]
        return bool(found) or any(
            self.subject.disk.exists(one / path) for one in (self.tree.top, self.document.path.parent)
        )

    def git_saw_it_go(self, mention: PathMention) -> Gone | None:
        """A bare name, such as `config.json`, may mean any file of that name, unless git knows where it went."""
        now = self.tree.fate(mention.path)
        if now:
            return Gone(f"Git shows that it moved to {code(now)}.", now)
        is_clear = "/" in mention.path or mention.is_followed
        return Gone("Git shows that it was deleted.") if now is not None and is_clear else None

    def has_another_extension(self, mention: PathMention) -> Gone | None:
        stem, extension = posixpath.splitext(mention.path)
        others = {other for family in _OTHER_SPELLINGS if extension in family for other in family}
        found = [stem + other for other in sorted(others) if stem + other in self.tree.files]
        is_import = extension.endswith("js") and "/" in stem  # TypeScript imports `a/b.ts` as `a/b.js`
        return Gone(f"The file is {code(found[0])}.", found[0]) if len(found) == 1 and not is_import else None

    def lies_elsewhere(self, mention: PathMention) -> Gone | None:
        """Its top folder exists, and just one file has its name."""
        name, first = posixpath.basename(mention.path), mention.path.partition("/")[0]
        same = [one for one in self.tree.named(name) if one in self.tree.files and one.endswith(f"/{name}")]
        if len(same) != 1 or not (first in self.tree.folders or mention.path in self._worked_on):
            return None
        if mention.path in self._worked_on:
            return Gone(f"The agent used to work on it, and the one file of that name is now {code(same[0])}.", same[0])
        is_near = same[0].startswith(f"{first}/")
        return Gone(f"The one file of that name is {code(same[0])}.", same[0]) if is_near else None

    def lies_deeper(self, mention: PathMention) -> Gone | None:
        same = self.tree.ending_in(mention.path)
        return (
            Gone(f"This repository has it at {code(same[0])}.", same[0])
            if len(same) == 1 and "/" in mention.path
            else None
        )

    def its_neighbours_exist(self, mention: PathMention) -> Gone | None:
        """A bare name has neighbours only in a list of files of its type, where each item opens with one."""
        folder, extension = posixpath.dirname(mention.path), posixpath.splitext(mention.path)[1]
        listed = [one for one in self.mentions if one.line.group == mention.line.group]
        beside = {one.path for one in listed if posixpath.dirname(one.path) == folder}
        if folder:
            there = sum(self._is_found(PathMention(mention.line, path)) for path in beside)
        elif extension and _opens_its_line(mention):
            beside &= {one.path for one in listed if _opens_its_line(one) and one.path.endswith(extension)}
            homes = Counter(
                posixpath.dirname(one) or "." for name in sorted(beside) for one in self.tree.ending_in(name)
            )
            folder, there = homes.most_common(1)[0] if homes else ("", 0)
        else:
            return None
        if there >= _SIBLINGS and there >= 2 * (len(beside) - there):
            return Gone(f"The {there} others that are listed with it in {code(folder)} do.")
        return None

    def lies_in_a_known_folder(self, mention: PathMention) -> Gone | None:
        """Not in a hidden one, where tools keep their state. `docs/topic` may be a branch, so it takes an extension."""
        known = [folder for folder in folders_above(mention.path) if folder in self.tree.folders]
        extension = posixpath.splitext(mention.path)[1]
        has_peers = any(one.startswith(f"{known[0]}/") and one.endswith(extension) for one in self.tree.files if known)
        is_marked = extension or known[1:] or f"{mention.path}/" in mention.line.text
        naming = (one.line for one in self.mentions if one.path == mention.path)
        is_built = any(_BUILT.search(f"{one.heading} {one.lead_in} {one.text}") for one in naming)
        if not (has_peers and is_marked) or is_built or "/." in f"/{mention.path}":
            return None
        return Gone(f"{code(known[-1])} does, but has no {code(mention.path.removeprefix(known[-1] + '/'))}.")

    def is_followed(self, mention: PathMention) -> Gone | None:
        if not mention.is_followed:
            return None
        return Gone("The command can't change into it." if mention.line.is_shell else "The link leads nowhere.")

    @cached_property
    def _worked_on(self) -> set[str]:
        paths: set[str] = set()
        for session in self.subject.sessions:
            failed = {turn.ref for turn in session if turn.kind in (TurnKind.FAILURE, TurnKind.DENIAL)}
            edits = (turn for turn in session if turn.action.kind is ActionKind.EDIT and turn.ref not in failed)
            paths.update(turn.text.removeprefix(f"{root_of(turn.scene)}/") for turn in edits)
        return paths

    def _fix(self, line: FileLine, paths: dict[str, Gone]) -> Proposal | None:
        moves = {path: gone.now for path, gone in paths.items() if gone.now}
        is_at_the_top = self.document.path.parent == self.tree.top  # a link elsewhere is relative to its own file
        if not moves or line.is_shell or not self.document.may_change(line.number, line.last):
            return None
        if not is_at_the_top and LINK.search(line.text):
            return None
        olds = "|".join(map(re.escape, sorted(moves, key=len, reverse=True)))
        new = re.sub(
            rf"(?:(?<=[`(\[@])|(?<= )(?=[/~])|(?<=[`(\[@]\./))(?:{olds})(?![\w-]|[./]\w)",
            lambda m: moves[m[0]],
            line.source,
        )
        if new == line.source:
            return None
        return Proposal(
            RemedyKind.CLAUDE_MD,
            "Write " + " and ".join(f"{code(now)} for {code(path)}" for path, now in moves.items()) + ".",
            action=Operation.EDIT,
            target=str(line.path),
            edits=(ReplaceLine(str(line.path), line.source, (new,)),),
            repo=self.subject.repo,
            scope=self.document.audience,
        )


_WITNESSES = (
    _Search.git_saw_it_go,
    _Search.has_another_extension,
    _Search.lies_elsewhere,
    _Search.its_neighbours_exist,
    _Search.lies_in_a_known_folder,
    _Search.is_followed,
)
_WITNESSES_OF_ABSOLUTE = (_Search.git_saw_it_go, _Search.lies_deeper)  # it may be a place on another machine


def _opens_its_line(mention: PathMention) -> bool:
    return mention.line.text.lstrip("*| ").startswith(f"`{mention.path}`")


def _says(mention: PathMention, words: re.Pattern[str]) -> bool:
    """Whether its sentence has these words. Nothing counts in an example, a plan or a history."""
    line = mention.line
    if line.is_shell:
        return bool(re.search(r"(?i)\b(?:examples?|e\.g|wrong|bad)\b", f"{line.lead_in} {line.heading} {line.prose}"))
    sentence = next((one for one in re.split(r"(?<=[.!?])(?<!e\.g\.) +", line.text) if mention.path in one), line.text)
    is_undone = re.match(r"\W*\[ \]|[-*+ ]*~~", line.source)  # an open task, or struck out
    return bool(
        is_undone or _NOT_THE_PRESENT.search(line.heading) or words.search(without_code(f"{line.lead_in} {sentence}"))
    )
