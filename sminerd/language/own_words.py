"""Tell what a person wrote from what they pasted."""

import re

# Each may be left open, because a long message is cut.
_FENCED = re.compile(r"```.*?(?:```|\Z)|\"\"\".*?(?:\"\"\"|\Z)", re.DOTALL)
_TAGGED = re.compile(r"^<([a-z]+[_-][\w-]+)(?: [^<>\n]*)?>.*?(?:</\1>|\Z)", re.DOTALL | re.MULTILINE)
_PLACEHOLDER = re.compile(r"\[(?:Image|Pasted text)[^\]\n]{0,200}\]")
# A quotation, a table or code. The person may answer it on the very next line.
_QUOTED_LINE = re.compile(
    r"""
      \s*(?: [>|⏺⎿●─-╿] | @@ | \+\+\+ | //\s | /\* | [{}\]] | </?\w.*>\s*$ )
    | \s*"[\w-]+":\s | \s*\d+\s*[→│|] | \s*\d+\s+[+-]\s\s
    """,
    re.VERBOSE,
)
# A line from a terminal. What follows it without a gap is output too, however much it reads like an order.
_OUTPUT_LINE = re.compile(
    r"""
      \s*(?: [$❯➜✓✔✗✘×⚠] | [\w.-]+@[\w.-]+[:\ ]\S*\ ?[$%\#]\s | ~\S*\s+[$%]\s | PS\ [A-Z]:\\ )  # prompts, results
    | \s*\[? (?: \d{4}[-/]\d\d[-/]\d\d[T\ ]\d | \d\d:\d\d:\d\d ) | \s*\w+=\S+\ \w+=\S          # logs
    | \s*\[? (?: ERROR | WARN(?:ING)? | INFO | DEBUG | FATAL | FAIL(?:ED)? | PASS(?:ED)? | npm\ (?i:ERR|WARN)\w* )\b
    | \s*(?: [\w.]*(?:Error|Exception) | error | warning | fatal | panic | remote )(?:\[\w+\])?:
    | \s*(?: Traceback\ \( | File\ " | diff\ --git | ---\ (?:FAIL|PASS|a/) | ===\ ) | \s+at\ \S.*:\d
    | \s*[\w./\\-]+\.\w+[:(]\d+(?:[:,]\d|:\s)                                                 # compilers
    """,
    re.VERBOSE,
)
_CODE_SIGNS = re.compile(r"[{}\[\]()=;<>|\\]")
_INLINE = re.compile(r"`[^`\n]*`|https?://\S+")


def own_words(text: str) -> str:
    """`text` without code blocks, logs, stack traces, tables and quotations. What is kept is verbatim."""
    text = _FENCED.sub("\n", text)
    text = _PLACEHOLDER.sub("", _TAGGED.sub("", text) if "<" in text else text)
    lines = text.strip().splitlines()
    kept, in_output = [], False
    for number, line in enumerate(lines, 1):
        is_output = _OUTPUT_LINE.match(line) is not None
        # People add a remark right under a paste, so a last line is theirs unless it is indented.
        runs_on = in_output and bool(line.strip()) and (number < len(lines) or line[0].isspace())
        in_output = is_output or runs_on
        if not in_output and not _is_quoted(line):
            kept.append(line)
    return "\n".join(kept).strip()


def _is_quoted(line: str) -> bool:
    if _QUOTED_LINE.match(line):
        return True
    if not _CODE_SIGNS.search(line):
        return False
    prose = _INLINE.sub("x", line).rstrip()
    signs, words = len(_CODE_SIGNS.findall(prose)), len(prose.split())
    return (signs >= 3 and signs > words) or prose.endswith(("{", ");", "};"))
