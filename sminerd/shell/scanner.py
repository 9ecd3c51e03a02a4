"""Which commands would a line of shell run?

The scanner reads syntax and runs nothing, so it can't see through variables, aliases or script files, and it
reports both arms of a condition. It is part of the installed guard script: standard library only, Python 3.9.
"""

from __future__ import annotations

import re

_MAX_DEPTH = 12  # of substitutions and `bash -c`; it keeps the time linear and the stack small
SHELLS = {"sh", "bash", "zsh", "dash", "ksh"}
_KEYWORDS = {"if", "then", "elif", "else", "fi", "while", "until", "do", "done", "esac", "!", "{", "}"}
# Programs that run their arguments, each with its options that take a value.
_WRAPPERS = {
    "builtin": "",
    "command": "",
    "env": "-u -C --unset --chdir",
    "exec": "-a",
    "nice": "-n",
    "nohup": "",
    "stdbuf": "-i -o -e",
    "sudo": "-u -g -D --user",
    "time": "-f -o",
    "timeout": "-k -s --signal --kill-after",
    "xargs": "-I -n -P -L -d -a -s -E",
}
_PLAIN = re.compile(r"""[^ \t\r\n;&|()<>'"\\$`]+""")
_TOKEN = re.compile(
    r"(?P<skip>[ \t\r]+|\\\n|#.*|\(\([^()]*\)\))|(?P<redirect>(?:\d{0,2}|&)(?:<<[<-]?|[<>][>&|]?(?!\()))|\|\||[;&|()\n]"
    rf"|(?P<word>{_PLAIN.pattern})(?:[ \t]+|(?![^\n;&|)]))"  # most words; the rest have quotes or expansions
)
_PLAIN_QUOTED = re.compile(r'[^"\\$`]+')
_ENCLOSED = re.compile(r"\$\{[^{}`(]*\}|\$\(\([^()]*\)\)")


class SimpleCommand:
    """One simple command."""

    def __init__(self, substituted: bool, piped: bool = False) -> None:
        self.argv: list[str] = []  # without quotes, variable prefixes or wrappers; a substitution reads `$()`
        self.wrappers: list[str] = []  # such as sudo and xargs
        self.writes: list[str] = []  # the targets of its redirections
        self.substituted = substituted  # it runs inside `$(...)`
        self.piped = piped  # it reads the output of the command before it
        self.parsed: tuple[list[str], list[str]] | None = None  # what `arguments` made of it

    @property
    def program(self) -> str:
        return self.argv[0].rpartition("/")[2] if self.argv else ""


def scan(line: str) -> list[SimpleCommand]:
    """The simple commands of a line, in the order they start. Broken or cut-off syntax is read as far as it goes."""
    found: list[SimpleCommand] = []
    _Scanner(line, found, 0).script(substituted=False)
    return found


class _Scanner:
    def __init__(self, text: str, found: list[SimpleCommand], depth: int) -> None:
        self.text, self.found, self.depth = text, found, depth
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
                    if not (word in _KEYWORDS or _is_assignment(word)):
                        command.argv.append(word)
                elif command.argv[0] == "function":
                    command.argv.clear()
                else:
                    command.argv.append(word)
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
            self.script(substituted=True)
            self.depth -= 1
            return "$()"
        self.at += 1
        return pair[0]

    def inside(self, text: str) -> _Scanner:
        return _Scanner(text if self.depth < _MAX_DEPTH else "", self.found, self.depth + 1)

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
        self.found.append(command)
        if program == "eval":
            self.inside(" ".join(args)).script(command.substituted)
        elif program in SHELLS:
            option = next((n for n, arg in enumerate(args) if arg[:1] == "-" != arg[1:2] and "c" in arg), len(args))
            self.inside(next((arg for arg in args[option:] if arg[:1] != "-"), "")).script(command.substituted)
        elif program == "find" and "-exec" in args:
            executed = SimpleCommand(command.substituted)
            executed.argv = [arg for arg in args[args.index("-exec") + 1 :] if arg != "-exec"]
            self.finish(executed)


def _is_assignment(word: str) -> bool:
    name, equals, _ = word.partition("=")
    return bool(equals) and name.rstrip("+").isidentifier()


def _unwrap(command: SimpleCommand) -> None:
    """Make `sudo -u app env A=1 make` into `make`."""
    argv, at, start = command.argv, 0, 0
    while at < len(argv) and (name := argv[at].rpartition("/")[2]) in _WRAPPERS:
        at += 1
        while at < len(argv) and (argv[at].startswith("-") or _is_assignment(argv[at])):
            if name == "command" and argv[at] in ("-v", "-V"):  # only looks the name up
                return
            at += 2 if argv[at] in _WRAPPERS[name].split() else 1
        at += name == "timeout"  # its duration
        if at < len(argv):
            command.wrappers.append(name)
            start = at
    command.argv = argv[start:]


# Options whose next word is a value, and so neither a subcommand nor a flag.
_VALUED = {
    "docker": "-H -f --file --context --env-file --profile",
    "gh": "-R -t -b -B -F -f -q --repo --title --body --base --body-file --jq",
    "git": "-C -c -m -F --git-dir --work-tree --message --file --grep",
    "kubectl": "-n --namespace --context",
    "make": "-C -f",
    "npm": "-w --prefix --workspace",
    "pnpm": "-C -F --dir --filter",
    "yarn": "--cwd",
}


def arguments(command: SimpleCommand) -> tuple[list[str], list[str]]:
    """A command's operands and its flags: `git -C api push -fu origin` gives `push origin` and `-C -fu -f -u`."""
    if command.parsed:
        return command.parsed
    valued = _VALUED.get(command.program, "").split()
    operands: list[str] = []
    flags: list[str] = []
    args = iter(command.argv[1:])
    for arg in args:
        if arg == "--":
            operands.extend(args)
        elif len(arg) < 2 or arg[0] != "-":
            operands.append(arg)
        else:
            flags.append(arg.partition("=")[0])
            letters = [f"-{letter}" for letter in arg[1:12]] if arg[1] != "-" and len(arg) > 2 else []
            last = next((n for n, letter in enumerate(letters) if letter in valued), len(letters))
            flags.extend(letters[: last + 1])  # what follows a valued letter is its value
            is_switch = bool(operands) and command.program == "git" and arg in ("-c", "-C")  # `git switch -c`
            if (arg in valued and not is_switch) or last == len(letters) - 1:
                next(args, None)
    command.parsed = operands, flags
    return command.parsed


def written_by(command: SimpleCommand) -> list[str]:
    """The files that a command plainly changes."""
    operands, flags = arguments(command)
    if command.program in ("sed", "perl") and ("-i" in flags or "--in-place" in flags):
        return command.writes + operands[1:]
    if command.program in ("tee", "rm", "mv", "truncate"):
        return command.writes + operands
    return command.writes + (operands[-1:] if command.program == "cp" else [])
