"""In which folder, and on which branch, each command of a line runs."""

from __future__ import annotations

import posixpath
import re

from sminerd.guards.script.patterns import is_any
from sminerd.guards.script.world import World, lies_in
from sminerd.shell.scanner import SimpleCommand, arguments, is_rehearsal

_LOOKS_LIKE_A_FILE = re.compile(r"\.[A-Za-z]\w*$|^\.|/$|\*")  # `release/1.2` doesn't
_SWITCHES_ELSEWHERE = ("gh pr checkout", "gh co", "gh issue develop --checkout|-c", "gt checkout|co|create")


class Whereabouts:
    """Follows one line, a command at a time. An empty folder or branch is one that the text doesn't tell."""

    def __init__(self, world: World) -> None:
        self.world = world
        self.branches: dict[str, str] = {}  # by checkout, where the line has changed it
        self.created: dict[str, bool] = {}  # the checkouts that the line makes, and whether each is guarded
        # By subshell: its folder, the one for `cd -`, and those for `popd`.
        self._shells: dict[tuple[object, ...], tuple[str, ...]] = {(): (world.cwd, "")}

    def folder(self, command: SimpleCommand) -> str:
        """The one that a command works in, after `git -C` and `env -C`."""
        folder = self._shell(command)[0]
        if {"GIT_DIR", "GIT_WORK_TREE"}.intersection(command.variables):
            return ""
        for form in (*command.outer, command):
            words = iter(form.argv[1:] if form.program in ("git", "env") else ())
            for word in words:
                if word in ("-C", "--chdir"):
                    folder = self.world.absolute(next(words, "."), folder)
                elif word.startswith(("--git-dir", "--work-tree", "--chdir=")):
                    return ""
                elif word in ("-c", "-u"):
                    next(words, None)
                elif word[:1] != "-":
                    break
        return folder

    def checkout(self, folder: str) -> str:
        created = [top for top in self.created if lies_in(folder, top)]
        return folder and max((*created, self.world.checkout(folder)), key=len)

    def branch(self, folder: str) -> str:
        checkout = self.checkout(folder)
        return checkout and (self.branches[checkout] if checkout in self.branches else self.world.branch(checkout))

    def is_guarded(self, folder: str) -> bool:
        """A step into a scratch folder or an unknown one is still the project's work. Another repository is not."""
        checkout = self.checkout(folder)
        if checkout in self.created:
            return self.created[checkout]
        return bool(folder and self.world.is_guarded(folder)) or (not checkout and self.world.in_project)

    def note(self, command: SimpleCommand) -> None:
        """Take in what a command changes for those after it."""
        if command.program in ("cd", "pushd", "popd"):
            self._change_folder(command)
        elif command.program in ("git", "gh", "gt") and not is_rehearsal(command):
            folder = self.folder(command)
            if (branch := _branch_after(command)) is not None:
                self.branches[self.checkout(folder)] = branch
            elif command.program == "git":
                self._note_new_checkout(command, folder)

    def _shell(self, command: SimpleCommand) -> tuple[str, ...]:
        subshells = command.subshells
        while subshells not in self._shells:
            subshells = subshells[:-1]
        return self._shells[subshells]

    def _change_folder(self, command: SimpleCommand) -> None:
        current, previous, *stack = self._shell(command)
        target = [*arguments(command)[0], "~"][0]
        if command.program == "popd":
            folder = stack.pop() if stack else ""
        else:
            folder = previous if target == "-" else "" if "$(" in target else self.world.absolute(target, current)
            stack += [current] if command.program == "pushd" else []
        self._shells[command.subshells] = (folder, current, *stack)

    def _note_new_checkout(self, command: SimpleCommand, folder: str) -> None:
        operands = arguments(command)[0]
        if operands[:2] == ["worktree", "add"] and operands[2:]:
            top, guarded = self.world.absolute(operands[2], folder), self.is_guarded(folder)
            branch = _value_of(command, "-b", "-B") or [*operands[3:], posixpath.basename(top)][0]
        elif operands[:1] == ["init"] or (operands[:1] == ["clone"] and operands[1:]):
            name = operands[-1] if operands[1:] else "."
            if operands[0] == "clone" and len(operands) == 2:
                name = posixpath.basename(name).removesuffix(".git")
            top, guarded, branch = self.world.absolute(name, folder), False, ""
        else:
            return
        if top and self.world.checkout(top) != top:
            self.created[top], self.branches[top] = guarded, "" if _detaches(command) else branch


def _branch_after(command: SimpleCommand) -> str | None:
    """The branch that a command leaves its checkout on; None if it stays where it was."""
    operands, flags = arguments(command)
    if command.program != "git":
        return "" if is_any(command, _SWITCHES_ELSEWHERE) else None
    if not operands or operands[0] not in ("branch", "rebase", "stash", "checkout", "switch"):
        return None
    if is_any(command, ["git branch * -m|-M|--move"]) and len(operands) == 2:
        return operands[1]
    if is_any(command, ["git rebase * *", "git stash branch *"]):
        return operands[2]
    if not is_any(command, ["git checkout|switch"]):
        return None
    if new := _value_of(command, "-b", "-B", "-c", "-C", "--create", "--orphan"):
        return new
    if _detaches(command):
        return ""
    if len(operands) != 2 or "--" in command.argv[:-1] or "-p" in flags:
        return None
    if operands[0] == "checkout" and _LOOKS_LIKE_A_FILE.search(operands[1]):
        return None
    return operands[1].partition("/")[2] if "-t" in flags or "--track" in flags else operands[1]


def _detaches(command: SimpleCommand) -> bool:
    return not {"--detach", "-d"}.isdisjoint(arguments(command)[1])


def _value_of(command: SimpleCommand, *options: str) -> str:
    """That of an option of git's subcommand, as in `-b fix`, `-qb fix`, `-bfix` or `--create=fix`."""
    words = command.argv[command.argv.index(arguments(command)[0][0]) :]
    for at, word in enumerate(words):
        name, equals, value = word.partition("=")
        if word[:1] != "-":
            continue
        if name in options or (word[1:2] != "-" and word[:2] not in options and f"-{word[-1]}" in options):
            return value if equals else "".join(words[at + 1 : at + 2])
        if word[:2] in options:
            return word[2:]
    return ""
