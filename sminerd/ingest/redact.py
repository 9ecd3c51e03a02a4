"""Takes secrets out of text, then cuts it to length. Everything that is stored has passed through here."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from sminerd.model.turns import TEXT_LIMIT

MARK = "[REDACTED]"
# Redaction reads this far past the cut, so that a secret which the cut would split still matches.
_MARGIN = 1_000
_PATTERN_SECONDS = 0.05
_PATTERN_STRIKES = 20


class SecretKind(NamedTuple):
    """A kind of secret. The pattern's group `keep`, if it has one, is the part before the secret."""

    name: str
    hints: tuple[str, ...]  # in lower case; the pattern is tried only on text that holds one
    pattern: re.Pattern[str]


def _kind_of_secret(name: str, hints: str, pattern: str) -> SecretKind:
    return SecretKind(name, tuple(hints.split()), re.compile(pattern))


_START = r"(?<![A-Za-z0-9])"
_SECRET_NAME = r"(?:password|passwd|passphrase|secret|token|credentials?|(?:api|access|private|account|secret)[_-]?key)"
# Up to its closing quote; else up to a space, or to where the next parameter starts.
_VALUE = r"""(?:"(?:[^"\\\n]|\\.)+"|'[^'\n]+'|`[^`\n]+`|\\?["']?(?:[^\s"'`&;,]|[&;,](?!\s|\w+=|\Z))+)"""
# Not what is done already, the name of a variable, or the start of a sentence ("the secret: read it from the vault").
_UNLESS_KNOWN = (
    r"(?!\[REDACTED|(?-i:\$[{(]|\$[A-Z_]+\b)"
    r"|(?i:read|use|load|keep|put|get|never|always|don't|do|it|it's|the|a|we|you|i|that|this) [a-z])"
)
_ASSIGNS = r"""\\?["'`*]{0,2}(?:: ?(?:str|string)(?= ?=))?[ \t]{0,40}(?::=|=>|=(?!=)|:(?!:))\*{0,2}[ \t]{0,40}+"""

RULES = (
    _kind_of_secret(
        "private key",
        "-----begin",
        r"(?s)-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----.*?(?:-----END [A-Z0-9 ]{1,50}-----|\Z)",
    ),
    _kind_of_secret("AWS", "akia asia", _START + r"(?:AKIA|ASIA)[A-Z0-9]{16}"),
    _kind_of_secret("Google", "aiza ya29. gocspx-", _START + r"(?:AIza[\w-]{30,}|ya29\.[\w.-]{20,}|GOCSPX-[\w-]{20,})"),
    _kind_of_secret("DigitalOcean", "_v1_", _START + r"do[opr]_v1_[0-9a-f]{40,}"),
    _kind_of_secret(
        "signed URL", "sig= signature=", r"(?i)(?P<keep>[?&](?:sig|(?:x-amz-|x-goog-)?signature)=)[\w%+/=-]{16,}"
    ),
    _kind_of_secret(
        "GitHub", "ghp_ gho_ ghu_ ghs_ ghr_ github_pat_", r"(?:gh[pousr]_[A-Za-z0-9]{20,}|github_pat_\w{20,})"
    ),
    _kind_of_secret("GitLab", "glpat- glrt- gldt- glptt-", r"gl(?:pat|rt|dt|ptt)-[\w.-]{16,}"),
    _kind_of_secret("Atlassian", "atbb atatt", _START + r"AT(?:BB|ATT)[\w=-]{24,}"),
    _kind_of_secret("Slack", "xox xapp-", r"(?:xox[a-z]|xapp)-[\w-]{10,}"),
    _kind_of_secret("Slack webhook", "hooks.slack.com", r"(?P<keep>hooks\.slack\.com/)[\w/-]{16,}"),
    _kind_of_secret("package registry", "npm_ pypi-", _START + r"(?:npm_[A-Za-z0-9]{30,}|pypi-[\w-]{50,})"),
    _kind_of_secret(
        "model provider",
        "sk- hf_ gsk_ xai- pplx- r8_",
        _START + r"(?:sk-[\w-]{20,}|(?:hf_|gsk_|xai-|pplx-|r8_)[A-Za-z0-9]{28,})",
    ),
    _kind_of_secret("Stripe", "k_live_ k_test_ whsec_", _START + r"(?:[sr]k_(?:live|test)_|whsec_)[A-Za-z0-9]{16,}"),
    _kind_of_secret("JWT", "eyj", r"(?<![\w-])eyJ[\w-]{8,}\.[\w-]{4,}(?:\.[\w-]*)?"),
    _kind_of_secret(
        "authorization header",
        "authorization",
        r"""(?i)(?P<keep>authorization["']?\s{0,3}[:=]\s{0,3}["']?(?:bearer|basic|token)\s{1,3}["']?)[\w.~+/=-]+""",
    ),
    # Outside a header, only what looks like a token: "use bearer authentication" is a rule worth keeping.
    _kind_of_secret(
        "bearer token", "bearer", r"(?i)(?P<keep>\bbearer\s{1,3})(?=[\w.~+/-]{0,40}\d|[\w.~+/-]{20})[\w.~+/=-]{8,}"
    ),
    _kind_of_secret("password in a URL", "://", r"(?P<keep>://[^\s:/@]{0,100}:)(?!\d{1,5}/)\S{1,300}(?=@)"),
    _kind_of_secret("token in a URL", "://", r"(?P<keep>://)[\w-]{24,200}(?=@)"),
    _kind_of_secret("password for curl", "curl", r"""(?P<keep>\s(?:-u|--user)[ =]["']?[^\s:]{1,100}:)[^\s"']+"""),
    _kind_of_secret(
        "assignment",
        "passw passphrase secret token credential _key -key apikey accesskey privatekey accountkey",
        rf"(?i)(?P<keep>{_SECRET_NAME}(?:\d{{1,3}}|_\w{{1,20}})?{_ASSIGNS}){_UNLESS_KNOWN}{_VALUE}",
    ),
    _kind_of_secret(
        "short assignment",
        "pass= pwd= _auth= _pass _key",
        rf"(?P<keep>(?i:{_START}pass|;pwd|_pwd|_auth)=|[A-Z]_(?:PASS|KEY){_ASSIGNS}){_UNLESS_KNOWN}{_VALUE}",
    ),
    _kind_of_secret(
        "argument",
        "-passw -token -api -secret aws_se",
        r"(?i)(?P<keep>(?:--(?:\w{1,20}-)?(?:password|token|api-?key|secret)|aws_se\w{1,30}) {1,9}+)"
        rf"(?![-=:]){_UNLESS_KNOWN}{_VALUE}",
    ),
    _kind_of_secret("password for mysql", "mysql", r"(?P<keep>\bmysql\w{0,10} (?:[^\n|;&]{0,200} )?-p)\S+"),
    _kind_of_secret("cookie", "cookie:", r"""(?i)(?P<keep>cookie: ?)[\w-]{1,60}=[^\n"']+"""),
    _kind_of_secret("element", "<passw <secret <token", r"(?i)(?P<keep><(?:password|secret|token)>)[^<\n]+(?=</)"),
)
# Most text lacks a hint's rarest character, which is far quicker to look for than the hint.
_BY_RAREST: dict[str, list[tuple[str, int]]] = {}
for _number, _kind in enumerate(RULES):
    for _hint in _kind.hints:
        _BY_RAREST.setdefault(max(_hint, key=" etsoairn/cldpmh.ugf-_bykvw:x=z1jq8".find), []).append((_hint, _number))
_UNSTORABLE = re.compile("[\ud800-\udfff\x00]")  # JavaScript can write half of a surrogate pair


def _mark(secret: str) -> str:
    """What stands in a secret's place: it takes up as many lines."""
    return MARK + "\n" * secret.count("\n")


def _replace(match: re.Match[str]) -> str:
    keep = match["keep"] if match.re.groupindex else ""
    return keep + _mark(match[0][len(keep) :])


def storable(text: str) -> str:
    """The text with U+FFFD for what SQLite and msgpack can't hold."""
    return text if text.isascii() and "\x00" not in text else _UNSTORABLE.sub("\ufffd", text)


class Redactor:
    def __init__(self, patterns: Sequence[str] = ()) -> None:
        self._own = []
        self._strikes = 0
        if patterns:
            import regex  # unlike `re`, it can give up on a pattern that takes too long

            self._own = [regex.compile(pattern) for pattern in patterns]

    def clean(self, text: str, limit: int = TEXT_LIMIT) -> str:
        """The start of the text, without secrets."""
        if len(text) <= limit + _MARGIN:
            return self._redact(text)[:limit]
        # Redaction shortens the text, which can pull the unchecked end of the margin into view: drop that end.
        return self._redact(text[: limit + _MARGIN])[: -_MARGIN // 4][:limit] or MARK

    def clean_end(self, text: str, limit: int) -> str:
        """The end of the text, without secrets. All is read, since a private key's first line can lie far back."""
        return self._redact(text if "-----BEGIN" in text else text[-limit - 4 * _MARGIN :])[-limit:]

    def clean_whole(self, text: str) -> str:
        """All of the text, without secrets. Each line keeps its number, so a model can cite a file's lines."""
        return self._redact(text)

    def holds_secret(self, text: str) -> bool:
        """Whether the text holds a likely secret, or the mark of one that was taken out."""
        return MARK in self._redact(text)

    def _redact(self, text: str) -> str:
        text = storable(text)
        lowered = text.lower()
        hinted = {
            number
            for rarest, hints in _BY_RAREST.items()
            if rarest in lowered
            for hint, number in hints
            if hint in lowered
        }
        for number in sorted(hinted):
            text = RULES[number].pattern.sub(_replace, text)
        return self._redact_own(text) if self._own and text else text

    def _redact_own(self, text: str) -> str:
        """Text that a pattern can't get through in time is withheld whole: it may hold the secret."""
        # A pattern that keeps stalling gets less time, so that it can't hold up a whole history.
        timeout = _PATTERN_SECONDS if self._strikes < _PATTERN_STRIKES else _PATTERN_SECONDS / 10
        try:
            for pattern in self._own:
                text = pattern.sub(lambda match: _mark(match[0]) if match[0] else "", text, timeout=timeout)
        except TimeoutError:
            self._strikes += 1
            return _mark(text)
        return text
