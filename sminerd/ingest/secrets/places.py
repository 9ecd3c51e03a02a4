"""Secrets that their place gives away: in a URL, a header, SQL, or after a program's flag."""

import re

from sminerd.ingest.secrets.kind import SecretKind
from sminerd.ingest.secrets.values import VALUE, is_words, is_written_out, looks_like_password, looks_random

# Up to a later argument of the same command, which may go on over lines that end in a backslash.
_ARGUMENTS = r"\b(?:[^\n|;&]|(?<=\\)\n){0,300}?\s"
_SHORT_FLAG_WITH_PASSWORD = {
    r"sshpass(?: -[ev])*(?= -p)": "-p ?",
    r"mysql\w{0,10}|mariadb(?:-\w{1,10})?|7z[az]?|unrar": "-p",  # `mysql -p shop` names a database
    r"mongo(?:sh|dump|restore|export|import)?|login|cqlsh|twine": "-p[ =]",
    r"xfreerdp": "/p:",
    r"snmp\w{3,10}": "-[AX] ",
    r"(?:redis|valkey)-cli": "-a ",
    r"sqlcmd|bcp|ipmitool|mosquitto_[ps]ub|(?:un)?zip": "-P ?",
    r"ldap(?:search|add|modify|delete|whoami|passwd)|add-(?:generic|internet)-password": "-w ",
    r"ssh-keygen": "-[NP] ",
    r"openssl enc": "-k ",
    r"secret set": "(?:-b|--body)[ =]",
}
_PROGRAM_HINTS = (
    "sshpass mysql mariadb 7z unrar mongo login redis-cli valkey-cli sqlcmd bcp ipmitool mosquitto zip unzip ldap "
    "cqlsh twine xfreerdp snmp add-generic add-internet ssh-keygen openssl secret"
)


def _written_out(match: re.Match[str]) -> bool:
    return is_written_out(match["secret"])


def _not_words(match: re.Match[str]) -> bool:
    return is_written_out(match["secret"]) and not is_words(match["secret"])


def _is_credential(match: re.Match[str]) -> bool:
    """After a known scheme even a word is one, unless it only names what goes there: `Bearer TOKEN`."""
    known = (match["scheme"] or "").lower() in ("bearer", "basic", "token", "apikey")
    is_name = re.search(r"(?i)token|key|jwt|auth|header|credential|secret", match["secret"])
    return _written_out(match) if known and not is_name else looks_like_password(match["secret"])


def _place(name: str, hints: str, pattern: str, lead: int = 0) -> SecretKind:
    """Whatever is written out in this place is a secret, even a plain word."""
    return SecretKind(name, hints, pattern, _written_out, lead=lead)


_ANY_SHORT_FLAG = "|".join(f"(?:{program}){_ARGUMENTS}{flag}" for program, flag in _SHORT_FLAG_WITH_PASSWORD.items())

KINDS = (
    _place(
        "password in a URL",
        "://",
        r"""://[^\s:/]{0,100}:(?!\d{1,5}[/"',;?])(?P<secret>[^\s"']{1,300}?)@(?![^\s/@"']{0,100}@)""",
    ),
    SecretKind("token in a URL", "://", r"://(?P<secret>[\w-]{20,200})(?::[\w-]{0,20})?@", _not_words),
    SecretKind(
        "secret in a query",
        "sig= signature= code= key= auth= jwt= appid=",
        r"(?i)[?&](?:sig|(?:x-amz-|x-goog-)?signature|code|key|auth|jwt|appid)=(?P<secret>[\w%+/=.~-]{16,})",
        _not_words,
        lead=8,
    ),
    _place("Go's DSN", "@tcp( @unix(", r"\w:(?P<secret>[^\s:]{1,200})@(?:tcp|unix)\(", lead=100),
    _place(
        "Oracle's DSN",
        "sqlplus oracle: expdp impdp",
        r"(?:\b(?:sqlplus|expdp|impdp)(?: -\w+){0,3} |oracle:\w{1,9}:)\w{1,40}/(?P<secret>[^\s@]{1,100})",
    ),
    SecretKind(
        "login without a scheme",
        "@",
        r"""(?<![^\s"'=`])(?!mailto|npm|jsr)[\w.-]{1,30}+:(?P<secret>[^\s:/\\@]{6,50}+)@(?!sha256|v?\d+\.\d+\.\d+(?!\.\d))"""
        r"[\w-]{1,60}[.:/]\w",
        lambda match: looks_like_password(match["secret"]),
        lead=80,
    ),
    _place(
        "line of .pgpass",
        ":5432: :6432: :*:",
        r":(?:[56]432|\*):[\w*-]{1,60}:[\w*.@-]{1,60}:(?P<secret>[^\s\"']+)",
    ),
    _place(
        "line of .netrc",
        "machine default",
        r"\b(?:machine \S{1,100}|default)\s+login \S{1,100}\s+password (?P<secret>\S+)",
    ),
    SecretKind(
        "authorization header",
        "authorization",
        r"""(?i)authorization\\?["']?\]? {0,3}[:=,] {0,3}(?:f?\\?["'`])?(?:(?P<scheme>[a-z][\w-]{1,20}) {1,3}["']?)?"""
        r"""(?P<secret>(?:\w{1,20}=")?[\w.~+/=:|%-]+)""",
        _is_credential,
    ),
    # Outside a header, only what looks like a token: "use bearer authentication" is a rule worth keeping.
    SecretKind("bearer token", "bearer", r"(?i)\bbearer\s{1,3}(?P<secret>[\w.~+/=|-]{8,})", _not_words),
    SecretKind(
        "basic credentials",
        "basic",
        r"\bBasic (?P<secret>[A-Za-z0-9+/]{12,}={0,2})",
        lambda match: looks_random(match["secret"]),
    ),
    _place(
        "cookie",
        "cookie: cookie\" cookie' --cookie -b",
        r"""(?:(?i:cookie)["']?: ?| -b | --cookie[ =])["']?[\w.-]{1,60}=(?P<secret>[^\n"']+)""",
        lead=1,
    ),
    _place(
        "user and password",
        "curl http xh lftp smbclient",
        rf"""\b(?:(?:curl|lftp){_ARGUMENTS}(?:-[a-zA-Z]{{0,5}}[uU] ?|--(?:proxy-)?user[ =])"""
        rf"""|(?:https?|xh)(?= ){_ARGUMENTS}(?:-a|--auth)[ =]|smbclient{_ARGUMENTS}-U ?)"""
        r"""["']?[^\s:%,]{0,100}[:%,](?P<secret>[^\s"']+)""",
    ),
    _place(
        "program's short flag",
        _PROGRAM_HINTS,
        rf"\b(?:{_ANY_SHORT_FLAG})(?!-){VALUE}",
    ),
    _place(
        "password as an operand",
        "htpasswd rabbitmqctl mysqladmin -pass convertto-secure /user: alias",
        rf"(?:htpasswd -\w{{0,4}}b\w{{0,4}} (?:\S*[./]\S* )?\S+ |rabbitmqctl (?:add_user|change_password) \S+ "
        r"|ConvertTo-SecureString (?:-String )?|/user:\S+ (?!/)|alias set \S+ http\S+ \S+ "
        rf"|mysqladmin{_ARGUMENTS}password |-pass(?:in|out|word)? pass:){VALUE}",
    ),
    _place(
        "password through a pipe",
        "echo printf",
        rf"\b(?:echo|printf)(?: -n| ['\"]%s['\"])? {VALUE} ?\| ?"
        r"(?:sudo -k?S|[^\n|]{0,100}(?:--password-stdin|chpasswd|passwd --stdin|--with-token"
        r"|secret (?:put|set|create)))",
    ),
    _place(
        "SQL",
        "identified password",
        r"""(?:(?i:identified (?:with \w{1,40} )?by(?: password)? (?=['"])|(?:with|encrypted|login) password (?=')"""
        r"""|set password for \S{1,100} ?= ?)|IDENTIFIED BY |(?<![\w-])PASSWORD[ (](?='))""" + VALUE,
        lead=10,
    ),
)
