from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sminerd.ingest.redact import MARK, RULES, Redactor
from sminerd.ingest.secrets.formats import PREFIXES
from sminerd.ingest.secrets.kind import HintIndex, all_at_once, one_by_one

# Put together here, so that no scanner takes this file for a leak.
BODY = "Zq7Xw2Lp9Kd4Vn6Rt8Yb3Hc5Jm1Fg0SaUeIoQxWz"
KEY = "PRIVATE KEY-----"
HEX = "0f3a9c1e7b5d2468" * 2
SAMPLES = {
    "private key": f"-----BEGIN RSA {KEY}\n{BODY}\n-----END RSA {KEY}",
    "private key in base64": "LS0tLS1" + "CRUdJTi" + BODY,
    "PuTTY key": f"Private-Lines: 2\n{BODY}\n{BODY}",
    "JWT": f"eyJhbGciOiJIUzI1NiJ9.eyJ{BODY}.{BODY}",
    "AWS key id": "AKIA" + "ZQ7XW2LP9KD4VN6R",
    "vendor's prefix": "ghp_" + BODY[:36],
    "prefix that says so": "acme_live_" + BODY,
    "Twilio key": "SK" + HEX,
    "Mailchimp key": HEX + "-us" + "12",
    "Azure client secret": "abc8" + "Q~" + BODY[:34],
    "Terraform token": BODY[:14] + ".atlasv1." + BODY,
    "Telegram bot token": "123456789:" + "AA" + BODY[:33],
    "password hash": "$2b$12$" + BODY,
    "webhook": f"https://hooks.slack.com/services/T0/B0/{BODY}",
    "password in a URL": "postgres://app:Zq7Xw2@p@db.example.com/shop",
    "token in a URL": f"https://{BODY}@example.com/shop.git",
    "secret in a query": f"https://files.example.com/a?sig={BODY}",
    "Go's DSN": "app:Zq7Xw2@tcp(db:3306)/shop",
    "Oracle's DSN": "sqlplus app/Zq7Xw2@shop",
    "login without a scheme": "app:Zq7Xw2@db.example.com",
    "line of .pgpass": "db:5432:shop:app:Zq7Xw2",
    "line of .netrc": "machine example.com login sam password Zq7Xw2",
    "authorization header": "Authorization: Basic Zq7Xw2",
    "bearer token": f"use Bearer {BODY}",
    "basic credentials": f"send Basic {BODY}",
    "cookie": "curl -H 'Cookie: theme=dark; sid=Zq7Xw2'",
    "user and password": "curl -su admin:Zq7Xw2 https://example.com",
    "program's short flag": "mysql -u root -pZq7Xw2",
    "password as an operand": "htpasswd -b .htpasswd sam Zq7Xw2",
    "password through a pipe": "echo Zq7Xw2 | sudo -S reboot",
    "SQL": "CREATE USER app IDENTIFIED BY 'Zq7Xw2';",
    "assignment": 'DB_PASSWORD="Zq7Xw2 and more"',
    "flag or setting": "deploy --client-secret Zq7Xw2",
    "name and value": "- name: DB_PASSWORD\n  value: Zq7Xw2",
    "element": "<password>Zq7Xw2</password>",
    "login call": "smtp.login('sam', 'Zq7Xw2')",
    "password in a sentence": "the password for staging is Zq7Xw2",
    "user and password in a sentence": "log in with admin / Zq7Xw2",
    "fallback in code": "process.env.JWT_SECRET || 'Zq7Xw2'",
    "password before its name": "use Zq7Xw2 as the password",
    "Redis's AUTH": "AUTH Zq7Xw2",
    "random string near a telling word": f"here is the new key for staging, {BODY}",
}
TOKEN = SAMPLES["vendor's prefix"]
PASTED = Path(__file__).parents[2] / "testdata" / "secrets"
clean = Redactor().clean


def examples(name):
    lines = (PASTED / name).read_text().splitlines()
    return [line.replace("⏎", "\n") for line in lines if line and not line.startswith("# ")]


def filled_in(form):
    """The text, and the secret in it."""
    for blank, secret in {"WORD": "swordfish", "SHORT": "Zq7Xw2", "RANDOM": BODY, "HEX": HEX}.items():
        if f"«{blank}»" in form:
            return form.replace(f"«{blank}»", secret), secret
    raise AssertionError(f"{form} has no blank")


@pytest.mark.parametrize("rule", RULES, ids=lambda rule: rule.name)
def test_every_rule_has_a_sample_that_it_redacts(rule):
    text = f"before {SAMPLES[rule.name]} after"
    assert list(rule.spans(text, HintIndex([rule]).find(text)[0]))
    cleaned = clean(text)
    assert MARK in cleaned
    assert "zq7xw2" not in cleaned.lower()
    assert HEX not in cleaned
    assert cleaned.startswith("before ")
    assert cleaned.endswith(" after")


def test_the_same_hints_are_found_with_the_compiled_library_and_without():
    pytest.importorskip("ahocorasick")
    hints = {hint for rule in RULES for hint in rule.hints}
    text = "\n".join([*examples("pasted.txt"), "".join(sorted(hints))]).lower()
    found = sorted(one_by_one(hints)(text))
    assert found == sorted(all_at_once(hints)(text))
    assert {hint for _, hint in found} == hints


@pytest.mark.parametrize("prefix", " ".join(PREFIXES.values()).split())
def test_every_vendors_prefix(prefix):
    assert clean(f"try {prefix}{BODY} now") == f"try {MARK} now"


@pytest.mark.parametrize("form", examples("pasted.txt"))
def test_a_pasted_secret_goes_and_a_second_pass_changes_nothing(form):
    text, secret = filled_in(form)
    cleaned = clean(f"No, use {text}")
    assert secret[:6] not in cleaned
    assert clean(cleaned) == cleaned


@pytest.mark.parametrize("text", examples("harmless.txt"))
def test_code_and_prose_stay(text):
    assert clean(text) == text


@pytest.mark.parametrize("text", [f"\x1b[1m{TOKEN}\x1b[0m", "\x1b[01;31m\x1b[Kpassword\x1b[m\x1b[K=Zq7Xw2"])
def test_a_colour_code_hides_nothing(text):
    assert clean(text).removeprefix("password=") == MARK


def test_a_letter_that_grows_in_lower_case_hides_nothing():
    assert clean("İ" * 50 + " password=Zq7Xw2").endswith(MARK)


@pytest.mark.parametrize(
    "piece", ["token=", "password: ", "a", "aB1", "://a:", "curl -", " ", "key_", "'", "echo a", "eyJ"]
)
def test_long_repetitive_text_is_got_through(piece):
    assert Redactor().clean_whole(f"{piece * 5_000}\n\n\n.\n{TOKEN}").endswith(f"\n{MARK}")


@given(st.sampled_from(sorted(SAMPLES)), st.integers(0, 120), st.integers(0, 3_000))
def test_no_cut_shows_a_part_of_a_secret(name, before, after):
    text = f"{'a' * before} {SAMPLES[name]} {'b' * after}"
    assert "zq7x" not in clean(text, 100).lower()
    assert "zq7x" not in Redactor().clean_end(text, 100).lower()


def test_redaction_cannot_pull_a_cut_secret_into_view():
    for length in range(1_000, 1_100):
        assert "Zq7X" not in clean(f"sk-{'x' * length} {TOKEN} {'b' * 500}", 100)


@given(st.text(st.characters(), max_size=300))
def test_any_text_comes_out_storable_and_short(text):
    cleaned = clean(text, 100)
    assert len(cleaned.encode().decode()) <= 100
    assert "\x00" not in cleaned


def test_the_users_own_patterns():
    assert Redactor([r"ACME-\d+", "x*"]).clean("ticket ACME-42 is due") == f"ticket {MARK} is due"


def test_a_pattern_that_stalls_withholds_the_text():
    assert Redactor([r"^(a|aa)+$"]).clean("a" * 200 + "!") == MARK


def test_a_whole_file_keeps_its_line_numbers():
    lines = ["- Run the tests."] * 3_000
    text = "\n".join([*lines, *SAMPLES.values(), "the last line"])
    cleaned = Redactor().clean_whole(text)
    assert "zq7xw2" not in cleaned.lower()
    assert cleaned.split("\n").index("the last line") == text.count("\n")


def test_a_secret_or_its_mark_is_told_from_plain_words():
    assert Redactor().holds_secret(f"deploy with {TOKEN}")
    assert Redactor().holds_secret(f"deploy with {MARK}")
    assert not Redactor().holds_secret("never log the token")


def test_a_users_pattern_leaves_the_mark_alone():
    assert Redactor([r"[A-Z]{4,}"]).clean(f"ACME and {MARK}") == f"{MARK} and {MARK}"
