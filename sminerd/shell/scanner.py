"""Which commands would a line of shell run?

The scanner reads syntax and runs nothing, so it can't see through variables, aliases or script files, and it
reports both arms of a condition. It is part of the installed guard script: standard library only, Python 3.9.
"""

from __future__ import annotations

import re

from sminerd.shell.catalogue import (
    ATTACHED_VALUES,
    DRY_WITH_N,
    LISTING_WHEN_BARE,
    LOOKING_PROGRAMS,
    LOOKING_SUBCOMMANDS,
    ONE_DASH_PROGRAMS,
    SHELLS,
    VALUED_OPTIONS,
    VERSION_WITH_V,
    WITH_SUBCOMMANDS,
    WRAPPERS,
    WRAPPERS_WITH_AN_OPERAND,
)

_MAX_DEPTH = 12  # of substitutions, `bash -c` and wrappers; it keeps the time linear and the stack small
_KEYWORDS = {"if", "then", "elif", "else", "fi", "while", "until", "do", "done", "esac", "!", "{", "}"}
_PROGRAM_SUFFIX = re.compile(r"(?<=\d)\.\d+$|\.(?:exe|cmd)$")
_PLAIN = re.compile(r"""[^ \t\r\n;&|()<>'"\\$`]+""")
_TOKEN = re.compile(
    r"(?P<skip>[ \t\r]+|\\\n|#.*|\(\([^()]*\)\))|(?P<redirect>(?:\d{0,2}|&)(?:<<[<-]?|[<>][>&|]?(?!\()))|\|\||[;&|()\n]"
    rf"|(?P<word>{_PLAIN.pattern})(?:[ \t]+|(?![^\n;&|)]))"  # most words; the rest have quotes or expansions
)
_PLAIN_QUOTED = re.compile(r'[^"\\$`]+')
_ENCLOSED = re.compile(r"\$\{[^{}`(]*\}|\$\(\([^()]*\)\)")


class SimpleCommand:
    """One program with its arguments."""

    def __init__(self, substituted: bool = False, piped: bool = False) -> None:
        self.argv: list[str] = []  # without quotes, variable prefixes or wrappers; a substitution reads `$()`
        self.outer: list[SimpleCommand] = []  # with its wrappers: `sudo nice make` and `nice make`
        self.variables: list[str] = []  # the names of those set for it, as in `GIT_DIR=x git log`
        self.writes: list[str] = []  # the targets of its redirections
        self.substituted = substituted  # it runs inside `$(...)`
        self.piped = piped  # it reads the output of the command before it
        self.subshells: tuple[object, ...] = ()  # a token for each one that it runs in, outermost first
        self.parsed: tuple[list[str], list[str]] | None = None  # what `arguments` made of it

    @property
    def program(self) -> str:
        """Without its folder or minor version: `/usr/bin/pip3.11` is `pip3`."""
        name = self.argv[0].rpartition("/")[2] if self.argv else ""
        return _PROGRAM_SUFFIX.sub("", name) if "." in name else name

    @property
    def wrappers(self) -> list[str]:
        return [command.program for command in self.outer]


def command_of(argv: list[str]) -> SimpleCommand:
    command = SimpleCommand()
    command.argv = argv
    return command


def scan(line: str) -> list[SimpleCommand]:
    """The simple commands of a line, in the order they start. Broken or cut-off syntax is read as far as it goes."""
    found: list[SimpleCommand] = []
    _Scanner(line, found, 0, ()).script(substituted=False)
    return found


class _Scanner:
    def __init__(self, text: str, found: list[SimpleCommand], depth: int, subshells: tuple[object, ...]) -> None:
        self.text, self.found, self.depth, self.subshells = text, found, depth, subshells
        self.at = 0
        self.heredocs: list[tuple[str, bool, SimpleCommand]] = []  # delimiter, whether the body expands, its reader

    def script(self, substituted: bool) -> None:
        """Read commands up to the end, or to the `)` that closes this substitution."""
        command = SimpleCommand(substituted)
        parentheses = cases = 0
        while self.at < len(self.text):
            token = _TOKEN.match(self.text, self.at)
            kind = token.lastgroup if token else "word"
            if token:
                self.at = token.end()
            if not token or kind == "word":
                word = token["word"] if token else self.word()
                if not command.argv:
                    cases += (word == "case") - (word == "esac" and cases > 0)
                _add_word(command, word)
            elif kind == "redirect":
                self.redirect(token[0].lstrip("0123456789"), command)
            elif kind != "skip":
                is_pattern = token[0] == ")" and cases > 0 and not parentheses
                if not is_pattern and token[0] != "(":  # a word before `(` names a function
                    self.finish(command)
                command = SimpleCommand(substituted, piped=token[0] == "|")
                parentheses += (token[0] == "(") - (token[0] == ")" and not is_pattern)
                if parentheses < 0 and substituted:
                    return
                if token[0] in "()" and not is_pattern and parentheses < _MAX_DEPTH:
                    self.subshells = (*self.subshells, object()) if token[0] == "(" else self.subshells[:-1]
                if token[0] == "\n":
                    self.heredoc_bodies()
        self.finish(command)

    def word(self) -> str:
        parts = []
        while self.at < len(self.text):
            char = self.text[self.at]
            if plain := _PLAIN.match(self.text, self.at):
                self.at = plain.end()
                parts.append(plain[0])
            elif char == "'":
                parts.append(self.until("'", escapes=False))
            elif self.text.startswith("$'", self.at):
                self.at += 1
                parts.append(self.until("'", escapes=True).replace("\\n", "\n").replace("\\'", "'"))
            elif char == '"':
                self.at += 1
                parts.append(self.quoted('"'))
            elif char in "\\$`" or self.text.startswith(("<(", ">("), self.at):
                parts.append(self.expansion(quoted=False))
            elif char == "(" and parts and parts[-1].endswith("="):  # an array
                self.inside(self.until(")", escapes=True)).quoted("")
            else:
                break
        return "".join(parts)

    def until(self, closer: str, escapes: bool) -> str:
        """The text between the character at hand and its closer."""
        start = end = self.at + 1
        while (end := self.text.find(closer, since := end)) >= 0 and escapes:
            if (end - since - len(self.text[since:end].rstrip("\\"))) % 2 == 0:  # the backslashes pair up
                break
            end += 1
        end = len(self.text) if end < 0 else end
        self.at = end + 1
        return self.text[start:end]

    def quoted(self, closer: str) -> str:
        """Text in which only expansions are special: inside double quotes, or a here-document."""
        parts = []
        while self.at < len(self.text) and self.text[self.at] != closer:
            if plain := _PLAIN_QUOTED.match(self.text, self.at):
                self.at = plain.end()
            parts.append(plain[0] if plain else self.expansion(quoted=True))
        self.at += 1
        return "".join(parts)

    def expansion(self, quoted: bool) -> str:
        pair = self.text[self.at : self.at + 2]
        if pair[0] == "\\":
            self.at += 2
            return "" if pair == "\\\n" else pair if quoted and pair[1:] not in '"\\$`' else pair[1:]
        if enclosed := _ENCLOSED.match(self.text, self.at):
            self.at = enclosed.end()
            return enclosed[0]
        if pair[0] == "`":
            self.inside(self.until("`", escapes=True).replace("\\`", "`")).script(substituted=True)
            return "$()"
        if pair in ("$(", "<(", ">(") and self.depth < _MAX_DEPTH:
            self.at, self.depth = self.at + 2, self.depth + 1
            outside, self.subshells = self.subshells, (*self.subshells, object())
            self.script(substituted=True)
            self.depth, self.subshells = self.depth - 1, outside
            return "$()"
        self.at += 1
        return pair[0]

    def inside(self, text: str, same_shell: bool = False) -> _Scanner:
        subshells = self.subshells if same_shell else (*self.subshells, object())
        return _Scanner(text if self.depth < _MAX_DEPTH else "", self.found, self.depth + 1, subshells)

    def redirect(self, operator: str, command: SimpleCommand) -> None:
        while self.text.startswith((" ", "\t"), self.at):
            self.at += 1
        start = self.at
        target = self.word()
        if operator in ("<<", "<<-"):
            self.heredocs.append((target, target == self.text[start : self.at], command))
        elif operator == "<<<" and command.program in SHELLS:
            self.inside(target).script(command.substituted)
        elif ">" in operator and not operator.endswith("&") and target not in ("", "/dev/null"):
            command.writes.append(target)

    def heredoc_bodies(self) -> None:
        waiting, self.heredocs = self.heredocs, []
        for delimiter, expands, reader in waiting:
            lines = []
            while self.at < len(self.text):
                self.at -= 1  # back onto the newline that opens the line
                line = self.until("\n", escapes=False)
                if line.strip("\t\r") == delimiter:
                    break
                lines.append(line)
            if reader.program in SHELLS and all(arg.startswith("-") for arg in reader.argv[1:]):
                self.inside("\n".join(lines)).script(reader.substituted)
            elif expands:
                self.inside("\n".join(lines)).quoted("")

    def finish(self, command: SimpleCommand) -> None:
        _unwrap(command)
        program, args = command.program, command.argv[1:]
        if program in ("for", "select", "case") or not (command.argv or command.writes):
            return
        command.subshells = self.subshells
        self.found.append(command)
        if program == "eval":
            self.inside(" ".join(args), same_shell=True).script(command.substituted)
        elif program in SHELLS:
            option = next((n for n, arg in enumerate(args) if arg[:1] == "-" != arg[1:2] and "c" in arg), len(args))
            self.inside(next((arg for arg in args[option:] if arg[:1] != "-"), "")).script(command.substituted)
        elif program == "find" and "-exec" in args:
            executed = SimpleCommand(command.substituted)
            executed.argv = [arg for arg in args[args.index("-exec") + 1 :] if arg != "-exec"]
            self.finish(executed)


def _add_word(command: SimpleCommand, word: str) -> None:
    if command.argv == ["function"]:
        command.argv.clear()
    elif not command.argv and _is_assignment(word):
        command.variables.append(word.partition("=")[0])
    elif command.argv or word not in _KEYWORDS:
        command.argv.append(word)


def _is_assignment(word: str) -> bool:
    name, equals, _ = word.partition("=")
    return bool(equals) and name.rstrip("+").isidentifier()


def _unwrap(command: SimpleCommand) -> None:
    """Make `sudo -u app env A=1 make` into `make`."""
    while len(command.outer) < _MAX_DEPTH and (inner := _wrapped(command)):
        command.outer.append(command_of(command.argv))
        command.argv = inner


def _wrapped(command: SimpleCommand) -> list[str]:
    """What a wrapper runs; nothing if the command is no wrapper."""
    argv, name = command.argv, command.program
    name = longer if (longer := " ".join([name, *argv[1:2]])) in WRAPPERS else name
    if name not in WRAPPERS or (name == "command" and argv[1:2] in (["-v"], ["-V"])):  # that only looks a name up
        return []
    at = len(name.split())
    if name.startswith("mise"):  # `mise exec node@20 -- npm ci`, or `mise exec -c "npm ci"`
        end = next((n for n, arg in enumerate(argv) if arg in ("--", "-c", "--command")), 0)
        if end:
            return argv[end + 1 :] if argv[end] == "--" else ["sh", "-c", *argv[end + 1 :]]
    while at < len(argv) and (argv[at].startswith("-") or _is_assignment(argv[at])):
        if _is_assignment(argv[at]):
            command.variables.append(argv[at].partition("=")[0])
        at += 2 if argv[at] in WRAPPERS[name].split() else 1
    return argv[at + (name in WRAPPERS_WITH_AN_OPERAND) :]


def arguments(command: SimpleCommand) -> tuple[list[str], list[str]]:
    """A command's operands and its flags: `git -C api push -fu origin` gives `push origin` and `-C -fu -f -u`."""
    if command.parsed:
        return command.parsed
    name = command.program
    valued, attached = VALUED_OPTIONS.get(name, "").split(), ATTACHED_VALUES.get(name, "").split()
    operands: list[str] = []
    flags: list[str] = []
    args = iter(command.argv[1:])
    for arg in args:
        if arg == "--":
            operands.extend(args)
        elif len(arg) < 2 or arg[0] != "-":
            operands.append(arg)
            if len(operands) <= 2:
                name = f"{name} {arg}"
                valued = VALUED_OPTIONS[name].split() if name in VALUED_OPTIONS else valued
                attached = ATTACHED_VALUES.get(name, "").split() or attached
        else:
            flags.append(arg.partition("=")[0])
            is_bundle = arg[1] != "-" and len(arg) > 2 and command.program not in ONE_DASH_PROGRAMS
            letters = [f"-{letter}" for letter in flags[-1][1:12]] if is_bundle else []
            last = next((n for n, letter in enumerate(letters) if letter in valued + attached), len(letters))
            flags.extend(letters[: last + 1])  # what follows a letter that takes a value is that value
            if arg in valued or (last == len(arg) - 2 and f"-{arg[-1]}" in valued):
                next(args, None)
    command.parsed = operands, flags
    return command.parsed


def only_looks(command: SimpleCommand) -> bool:
    """Whether a command is known to change nothing, its redirections aside."""
    operands, flags = arguments(command)
    lists = " ".join([command.program, *operands]) in LISTING_WHEN_BARE and "--unset-upstream" not in flags
    return lists or is_query(command) or is_rehearsal(command)


def is_query(command: SimpleCommand) -> bool:
    """Whether its program or subcommand is one that only reads: `grep`, `pip list`."""
    words = [command.program, *arguments(command)[0][:2]]
    return words[0] in LOOKING_PROGRAMS or any(
        words[n] in LOOKING_SUBCOMMANDS.get(" ".join(words[:n]), "").split() for n in range(1, len(words))
    )


def is_rehearsal(command: SimpleCommand) -> bool:
    """Whether it only asks for help, a version or a dry run."""
    operands, flags = arguments(command)
    if not flags:
        return False
    program, last = command.program, command.argv[-1]
    if "--help" in flags or ("--dry-run" in flags and "--dry-run=none" not in command.argv):
        return True
    if "-n" in flags and " ".join([program, *operands[:1]]) in DRY_WITH_N:
        return True
    if last not in flags:
        return False
    if last in ("-V", "-v"):
        return operands in ([], ["pip"]) and (last == "-V" or program in VERSION_WITH_V)
    return last == "--version" or (last == "-h" and program in WITH_SUBCOMMANDS)


def written_by(command: SimpleCommand) -> list[str]:
    """The files that a command plainly changes or removes."""
    operands, flags = arguments(command)
    program = command.program
    if program in ("sed", "perl") and ("-i" in flags or "--in-place" in flags):
        files = [operand for operand in operands if operand]  # macOS wants `-i ''`
        has_script = not {"-e", "-E" if program == "perl" else "-f", "--expression"}.isdisjoint(flags)
        return command.writes + (files if has_script else files[1:])
    if program in ("tee", "truncate"):
        return command.writes + operands
    is_move = program == "mv" or (program == "git" and operands[:1] == ["mv"])
    return command.writes + removed_by(command) + (operands[-1:] if is_move or program == "cp" else [])


def removed_by(command: SimpleCommand) -> list[str]:
    """The files and folders that a command deletes or moves away."""
    operands, flags = arguments(command)
    verb = command.program
    if verb == "git" and operands[:1] in (["rm"], ["mv"]) and "--cached" not in flags:
        verb, operands = operands[0], operands[1:]
    return operands if verb in ("rm", "unlink", "trash") else operands[:-1] if verb == "mv" else []
