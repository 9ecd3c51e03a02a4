"""Tell what a person wrote from what they pasted."""

import re
from itertools import filterfalse

# Each may be left open, because a long message is cut.
_FENCED = re.compile(r"```.*?(?:```|\Z)|\"\"\".*?(?:\"\"\"|\Z)", re.DOTALL)
_TAGGED = re.compile(r"^<([a-z]+[_-][\w-]+)(?: [^<>\n]*)?>.*?(?:</\1>|\Z)", re.DOTALL | re.MULTILINE)
_PLACEHOLDER = re.compile(r"\[(?:Image|Pasted text)[^\]\n]{0,200}\]")
_PASTED_LINE = re.compile(
    r"""
      \s*(?: [>|$❯➜⏺⎿●✓✔✗✘×⚠─-╿] | @@ | \+\+\+ | //\s | /\* | [{}\]] | </?\w.*>\s*$ )  # quotes, prompts, tables, code
    | \s*\[? (?: \d{4}[-/]\d\d[-/]\d\d[T\ ]\d | \d\d:\d\d:\d\d )                        # log lines
    | \s*\[? (?: ERROR | WARN(?:ING)? | INFO | DEBUG | FATAL | FAIL(?:ED)? | PASS(?:ED)? | npm\ (?:ERR|WARN) )\b
    | \s*(?: [\w.]*(?:Error|Exception) | error | warning | fatal | panic )(?:\[\w+\])?:
    | \s*(?: Traceback\ \( | File\ " | diff\ --git | ---\ (?:FAIL|PASS|a/) | ===\ ) | \s+at\ \S.*:\d
    | \s*[\w./\\-]+\.\w+[:(]\d+[:,]\d                                                   # compiler messages
    | \s*"[\w-]+":\s | \s*\d+\s*[→│|] | \s*\d+\s+[+-]\s\s
    """,
    re.VERBOSE,
)
_CODE_SIGNS = re.compile(r"[{}\[\]()=;<>|\\]")
_INLINE = re.compile(r"`[^`\n]*`|https?://\S+")


def own_words(text: str) -> str:
    """`text` without code blocks, logs, stack traces, tables and quotations. What is kept is verbatim."""
    text = _FENCED.sub("\n", text)
    text = _PLACEHOLDER.sub("", _TAGGED.sub("", text) if "<" in text else text)
    return "\n".join(filterfalse(_is_pasted, text.splitlines())).strip()


def _is_pasted(line: str) -> bool:
    if _PASTED_LINE.match(line):
        return True
    if not _CODE_SIGNS.search(line):
        return False
    prose = _INLINE.sub("x", line).rstrip()
    signs, words = len(_CODE_SIGNS.findall(prose)), len(prose.split())
    return (signs >= 3 and signs > words) or prose.endswith(("{", ");", "};"))
