"""Tells a value that may be a secret from a placeholder, from code and from words."""

import re

# In quotes, up to the closing one. Otherwise up to a space, to Chinese, Japanese or Korean text, or to where the next
# parameter starts.
VALUE = (
    r"""(?P<secret>"(?:[^"\\\n]|\\.){1,4000}+"|'[^'\n]{1,4000}+'|`[^`\n]{1,4000}+`"""
    r"""|\\?["']?(?:[^\s"'`&;,\\\u3000-\u9fff\uac00-\ud7af\uff00-\uffef]"""
    r"""|\\(?![n"'\s])|[&;,](?![\s"'&]|[\w ]{1,30}=|\Z)){1,4000}+)"""
)
_STAND_IN = re.compile(
    r"""(?:\w+=)?\[REDACTED | \$[{(]
      | \$(?:[A-Z_][A-Z0-9_]*|[a-z_]+|\d|env:\w+|[A-Za-z][a-z]+(?:[A-Z][a-z]+)*)(?![\w$!@#])
      | [#%]?\{ | %\(?\w+[%)] | %[sdvq]$ | <[^>]*(?:>|$) | (?:op|vault|https?|file)://[^@]*$ | (?:~|\.\.?)/ | /[a-z]+/
      | (?i:(?:your|my)[-_ ].*(?:key|token|secret|password|here)$ | (?:[a-z]+[-_])*x{3,}$)
      | [\w-]{0,12}(?:\.\.\.|…|\*{3,})$ | \W*$
      | \ *[,)] | \ \+  # the quote before it closed a string, as in `print('token=', token, '.')`
    """,
    re.VERBOSE,
)
# A call, an index, a generic type or a chain of attributes: `getToken()`, `env["X"]`, `Option<String>`, `user.token`.
_EXPRESSION = re.compile(
    r"""[!&*(\[]*(?P<name>[A-Za-z_][\w]*)(?:(?:\??\.|::|->)[A-Za-z_]\w*)*(?:[(\[<]|(?:\??\.|::|->)[A-Za-z_]\w*\W*$)"""
)
_KEYWORDS = frozenset(
    """string str text bytes int number bool boolean any unknown object optional required varchar secretstr
    true false yes no on off none null nil undefined empty await new async function lambda self this
    include omit same-origin inherit read write bearer basic redacted hidden masked set unset missing""".split()  # noqa: SIM905
)
_PIECE = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+")
_RUN = re.compile(r"[A-Za-z0-9]+")
_WORDS = re.compile(r"[\W_]*[^\W\d_]+(?:[-_ ./:,'|=]+(?:[^\W\d_]+|v?\d{1,2}\b))*[\W_]*")
_TECHNICAL_TERM = re.compile(
    r"(?i)\W*(?:(?:sha|md|aes|rsa|hs|rs|es|ed|utf|base|argon|pbkdf|oauth|u?int|float|[uif]|x|v|pkcs)-?\d+(?:id)?"
    r"|\d[\d.,_-]*-?[a-z]{1,10})\W*"
)
# The share of a string's characters at which it changes between small letters, capitals and digits. It is about 0.45
# for random text and under 0.2 for most names in code. Without a digit, a name like `getUserById` comes closer.
_RANDOM_CHANGES = 0.25
_RANDOM_CHANGES_IN_LETTERS = 0.33
_LETTERS_AND_DIGITS_TO_A = bytes(ord("a" if bytes([code]).isalnum() else " ") for code in range(256))
_LONG_RUN = re.compile(b"a" * 10 + b"a*")  # spelt out, it is found as fast as a plain string
_SHORTEST_PASSWORD = 6
_LONGEST_NAME = 200


def unquoted(value: str) -> str:
    return value.lstrip("\\").strip("\"'`")


def is_quoted(value: str) -> bool:
    return value.lstrip("\\")[:1] in ('"', "'", "`")


def is_written_out(value: str) -> bool:
    """False for what only stands for a value: `$TOKEN`, `<your key>`, `***`, a path, a type, an expression."""
    bare = unquoted(value)
    if _STAND_IN.match(bare) or bare.rstrip(".:?!)]}>|").lower() in _KEYWORDS:
        return False
    expression = None if value[0] in "\"'\\" else _EXPRESSION.match(bare)
    return not expression or (not is_words(expression["name"]) and len(expression["name"]) > 3)


def is_words(text: str) -> bool:
    """True for words and for names made of them: `same-origin`, `refreshToken`, `sha256`."""
    return bool(_WORDS.fullmatch(text) or _TECHNICAL_TERM.fullmatch(text)) and not looks_random(text)


def looks_like_password(value: str) -> bool:
    """Letters with digits or signs among them, as in `hunter2` and `p@ssword`."""
    bare = unquoted(value)
    return (
        len(bare) >= _SHORTEST_PASSWORD
        and bare.isascii()
        and " " not in bare
        and any(character.isalpha() for character in bare)
        and is_written_out(value)
        and (len(bare) > _LONGEST_NAME or not is_words(bare))
    )


def looks_random(text: str) -> bool:
    runs = _RUN.findall(text)
    length, changes = sum(map(len, runs)), len(_PIECE.findall(text)) - len(runs)
    share = _RANDOM_CHANGES_IN_LETTERS if all(run.isalpha() for run in runs) else _RANDOM_CHANGES
    return changes >= max(4, share * length)


def long_runs(text: str) -> list[int]:
    """Where ten or more letters and digits start that are no plain word. Every generated key has such a run."""
    runs = _LONG_RUN.finditer(text.encode("ascii", "replace").translate(_LETTERS_AND_DIGITS_TO_A))
    return [run.start() for run in runs if not _is_rest_of_a_word(text[run.start() + 1 : run.end()])]


def _is_rest_of_a_word(rest: str) -> bool:
    return len(rest) < 20 and rest.isalpha() and rest.islower()
