"""Secrets that a word beside them gives away: `DB_PASSWORD=…`, `--token …`, "the key is …".

The clearer the word, the less the value has to look like a secret. `password: swordfish` is one, and so is
`token=swordfish`. `token: swordfish` is not but `token: sw0rdfish` is, and further from the word only a random
string is.
"""

import re

from sminerd.ingest.secrets.kind import SecretKind
from sminerd.ingest.secrets.values import (
    VALUE,
    is_quoted,
    is_words,
    is_written_out,
    long_runs,
    looks_like_password,
    looks_random,
    unquoted,
)

_OTHER_LANGUAGES = "passwort kennwort contraseña senha wachtwoord hasło пароль 密码 密碼 密钥 金鑰 パスワード 비밀번호"
_PASSWORD = "|".join(["pass(?:word|wd|phrase|code)", "mot de passe", *_OTHER_LANGUAGES.split()])
_KEY = r"(?:api|access|private|account|secret|auth|app|client|license|master|signing|encryption|subscription)[-_ ]?key"
_CLEAR_WORD = rf"{_PASSWORD}|{_KEY}|secret|requirepass|(?:store|key|ssh)pass"
# A short word must start a word or a part of a name: `db_pw` and `dbPass`, but not `bypass`.
_SHORT_WORD = r"(?:(?<![a-z])|(?-i:(?<=[a-z])(?=[A-Z])))(?:pass|pwd?|psk|(?-i:PAT)|auth|creds?|key|salt)"
_LABEL = rf"(?P<label>(?P<clear>{_CLEAR_WORD})|token|credentials?|{_SHORT_WORD})"
_HINTS = f"pass secret token cred key pw _pat psk auth salt {_OTHER_LANGUAGES}"
_SUFFIX = r"(?P<suffix>\d{1,3}|(?:[-_][a-z0-9]{1,15}){1,2}| \([\w ]{1,20}\))?"
_TYPE = r"(?:(?:: ?&?| )(?:str|string|SecretStr)(?= ?=))?"
_SIGN = r"(?P<sign>[ \t]{0,40}+(?::=|=>|\?=|=(?!=)|:(?!:)|：)\*{0,2}[ \t]{0,40}+)"
_NEXT_LINE = r"(?P<next_line>(?:[|>][-+]?)?(?:\r?\n){1,2}(?:```\w*\n)?[ \t]{0,40}+)?"

# The end of a name that is about a secret and holds none: `TOKEN_URL`, `password_min_length`.
_ABOUT_A_SECRET = re.compile(
    r"(?i)[-_](?:ur[li]|file|path|dir|name|id|ref|env|var|type|len(?:gth)?|count|limit|size|ttl|usage|field|header"
    r"|endpoint|prefix|mode|method|provider|version|expir\w+|timeout|budget|at|arn|format|algorithm|host|domain)s?$"
)
_NAMES_A_SECRET = re.compile(r"(?i)(?:pass(?:word|wd)?|pwd?|secret|token|key|credentials?)s?\W*$")
_VARIABLE = re.compile(r"[A-Z]+_[A-Z_]+")
_MORE_WORDS = re.compile(r" +[^\s=#]+(?:\s|$)")
_TELLING_WORD = re.compile(
    rf"(?i){_PASSWORD}|secret|token(?!s|i[sz])|credential|bearer|apikey"
    r"|(?:(?<![a-z])|(?-i:(?=[A-Z])))(?:keys?|creds?|auth|authenticate|pat|pwd?|log ?in)(?-i:(?![a-z]))"
)
_NAMES_AN_ID = re.compile(r"(?i)(?:commit|sha\d*|hash|digest|id|session|revision|branch|fingerprint|public key)\W*$")
_PUBLIC_IDS = ("GHSA-", "sha1-", "sha256-", "sha512-", "toolu_", "msg_", "req_", "pk_", "AAAA")  # the last: SSH keys
_HEXADECIMAL = re.compile(r"[0-9a-f-]+")
_REACH = 60  # characters between a telling word and a random string
_SHORT_REACH = 24  # for a word after the string, and for a hexadecimal string, which is more often a commit or an id


def _is_labelled_secret(match: re.Match[str]) -> bool:
    value, suffix, label = match["secret"], match["suffix"] or "", match["label"]
    if not is_written_out(value) or _ABOUT_A_SECRET.search(suffix):
        return False
    before = match.string[max(0, match.start("whole") - 1) : match.start("whole")]
    in_variable = label.isupper() and before == "_"
    if match["next_line"]:
        return (looks_like_password(value) and not re.search(r":$|^\w+=[^=]", value)) or _is_yaml_password(match)
    if label.lower() in ("key", "salt", "pat", "auth") and not in_variable:
        bare = unquoted(value)
        return (before == "_" or len(bare) >= 12) and looks_like_password(value) and looks_random(bare)
    if label == "PASS" and match["sign"].strip() == ":" and not in_variable:  # a test's result
        return False
    if label.lower() == "pwd" and before == ";":  # a connection string
        return True
    is_clear = match["clear"] or (in_variable and label not in ("KEY", "AUTH")) or _is_a_setting(match)
    return looks_like_password(value) or (
        bool(is_clear) and not suffix.strip("0123456789") and _is_plain_password(match)
    )


def _is_a_setting(match: re.Match[str]) -> bool:
    """As `token=swordfish` in a shell or a URL. In code, `=` has spaces around it, or names an argument."""
    is_argument = match.string.startswith((",", ")"), match.end())
    return match["sign"] == "=" and match["label"].lower().startswith(("token", "credential")) and not is_argument


def _is_plain_password(match: re.Match[str]) -> bool:
    """Whether a value that is only words or digits is meant as it stands, and is neither prose nor a name in code."""
    value, sign = match["secret"], match["sign"]
    bare = unquoted(value)
    if len(bare) < 4 or not bare.isascii() or _VARIABLE.fullmatch(bare) or bare.lower() == match["label"].lower():
        return False
    if value[0] in "\"'\\":
        return bare == bare.strip() and not re.search(r"(?i)password|secret|required|invalid", bare.partition(" ")[2])
    if _NAMES_A_SECRET.search(bare) and not (match["label"].isupper() and sign == "="):  # `password=db_password`
        return False
    if bare.isdigit() or sign == "=":
        return not value.endswith(")")
    in_code = match.string[match.end() : match.end() + 1] in (",", ";") or not value[-1].isalnum()
    return not in_code and not _MORE_WORDS.match(match.string, match.end())


def _is_yaml_password(match: re.Match[str]) -> bool:
    """A word alone on an indented line under `password:`. Under `if not password:` it is a statement."""
    before = match.string[max(0, match.start("whole") - 60) : match.start("whole")].rpartition("\n")[2]
    is_key = re.fullmatch(r"[ -]*\w*", before) and match["next_line"].endswith(" ")
    return bool(match["clear"] and is_key) and _is_plain_password(match)


def _is_argument(match: re.Match[str]) -> bool:
    """A plain word after a flag may be prose ("the --token flag is gone"), unless the command ends with it."""
    value = match["secret"]
    if looks_like_password(value):
        return True
    is_last = re.match(r" *(?:$|[\n\\|&;]|-)", match.string[match.end() : match.end() + 10])
    is_name = _NAMES_A_SECRET.search(unquoted(value)) or _VARIABLE.fullmatch(value) or value[0] == "`"
    return bool(match["clear"] and not is_name and (is_quoted(value) or is_last)) and is_written_out(value)


def _is_told_password(match: re.Match[str]) -> bool:
    value = match["secret"]
    if match["verb"] and (value[0] in "\"'" or value.rstrip(".").isdigit()):
        return len(value) > 5 and is_written_out(value)
    return looks_like_password(value) and not re.search(r"[/=\\]|\.[a-z]{2,4}\b|^[-#(]", value)


def _is_random_near_a_word(match: re.Match[str]) -> bool:
    text, (start, end), found = match.string, match.span("whole"), match["whole"]
    if (found.isalpha() and found.islower()) or not looks_random(found):
        return False
    if found.startswith(_PUBLIC_IDS) or _NAMES_AN_ID.search(text, max(0, start - 20), start):
        return False
    if sum(len(part) > 3 and is_words(part) for part in re.split(r"[-_/]", found) if part.islower()) > 2:
        return False  # a path or a branch, with an id in it
    if _HEXADECIMAL.fullmatch(found):
        return len(found) >= 24 and bool(_TELLING_WORD.search(text, max(0, start - _SHORT_REACH), start))
    before = _TELLING_WORD.search(text, max(0, start - _REACH), start)
    return bool(before or _TELLING_WORD.search(text, end, end + _SHORT_REACH))


def _like_password(match: re.Match[str]) -> bool:
    return looks_like_password(match["secret"])


KINDS = (
    SecretKind(
        "assignment",
        _HINTS,
        rf"""(?i){_LABEL}{_SUFFIX}\\?["'`*]{{0,2}}\]?{_TYPE}{_SIGN}{_NEXT_LINE}(?:[bfnr@](?=["']))?{VALUE}""",
        _is_labelled_secret,
        lead=13,
    ),
    SecretKind(
        "flag or setting",
        "pass secret token key",
        r"(?i)(?:(?<!\S)--?(?:\w{1,20}-){0,3}|\b(?:set|ENV) [\w./:@-]{0,60}?|\baws_\w{0,20}?|(?=requirepass))"
        rf"(?:(?P<clear>{_CLEAR_WORD})|token|pass)[ \t]{{1,9}}+(?![-=:]){VALUE}",
        _is_argument,
        lead=50,
    ),
    SecretKind(
        "name and value",
        "pass secret token key",
        rf"""(?i)(?:{_CLEAR_WORD}|token)(?:["'], ?(?=["'])|["']?,?\s{{1,40}}(?:["']|--)?value["']?[:= ] ?"""
        rf"""|\((?=["'])|[*`]{{0,2}} {{1,20}}\| {{1,20}}){VALUE}""",
        _like_password,
        lead=13,
    ),
    SecretKind(
        "element",
        "pass secret token key",
        rf"(?i)<[\w:-]{{0,30}}?(?:{_CLEAR_WORD}|token)(?: [^<>\n]{{0,200}})?>(?P<secret>[^<\s]+)</",
        lambda match: is_written_out(match["secret"]),
        lead=44,
    ),
    SecretKind(
        "login call",
        "auth login credential",
        r"""(?i)(?:auth|login|authenticate|credentials?)(?: ?= ?)?\(["'][^"'\n]{1,80}["'], ?(?=["'])""" + VALUE,
        _like_password,
    ),
    SecretKind(
        "password in a sentence",
        f"pass pw secret key token {_OTHER_LANGUAGES}",
        rf"(?i)(?:{_PASSWORD}|(?<![\w-])pwd?|\bsecret|{_KEY}|\btoken(?= is ))"
        rf"(?: (?:for|of|on)(?: \S{{1,40}}){{1,3}}?(?=:| is ))?"
        rf"(?:(?P<verb> (?:is(?: now)?|was|to|should be|ist|lautet|es|est|é):? |'s | ?[是为は는] ?)"
        rf"|:? (?:[-–—] )?){VALUE}",
        _is_told_password,
        lead=13,
    ),
    SecretKind(
        "user and password in a sentence",
        "log sign cred",
        r"(?i)\b(?:log ?in|sign ?in|creds|credentials)(?: (?:with|as|is|are|using)|:) [\w.@+-]{2,60}(?: / |[/:]| and )"
        + VALUE,
        lambda match: _like_password(match) and not re.search(r"/|\.[a-z]{2,4}\b", match["secret"]),
    ),
    SecretKind(
        "fallback in code",
        "pass secret token key",
        rf"""(?i)(?:{_CLEAR_WORD}|token)["'\])]{{0,2}}(?: (?:\|\||\?\?|or) | \{{[^{{}}]{{0,200}}?default += )(?=["'])"""
        + VALUE,
        _like_password,
        lead=13,
    ),
    SecretKind(
        "password before its name",
        "password",
        r"(?i)(?<!\S)(?P<secret>\S{6,40}+) (?:as|is) (?:the|my|your|our) "
        r"(?:\w{1,10} )?password\b(?! manager| hash)",
        _like_password,
        lead=60,
    ),
    SecretKind("Redis's AUTH", "auth", r"\bAUTH (?:[a-z]{1,20} )?" + VALUE, _like_password),
    # In base64, or without slashes. What follows a slash or has a file's ending is part of a path.
    SecretKind(
        "random string near a telling word",
        f"pass secret token cred bearer key auth pat pw log {_OTHER_LANGUAGES}",
        r"(?<![\w+/.~-])(?:[A-Za-z0-9+/]{30,}+={0,2}|[\w+~-]{16,}+(?:\.[\w-]{6,}+)*+={0,2})(?![\w/(-]|\.\w)",
        _is_random_near_a_word,
        lead=40,
        at=long_runs,
    ),
)
