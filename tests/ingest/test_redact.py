import pytest
from hypothesis import given
from hypothesis import strategies as st

from sminerd.ingest.redact import MARK, RULES, Redactor

# Put together here, so that no scanner takes this file for a leak.
BODY = "Zq7Xw2Lp9Kd4Vn6Rt8Yb3Hc5Jm1Fg0SaUeIoQxWz"
KEY = "PRIVATE KEY-----"
SAMPLES = {
    "private key": f"-----BEGIN RSA {KEY}\n{BODY}\n-----END RSA {KEY}",
    "AWS": "AKIA" + "ZQ7XW2LP9KD4VN6R",
    "Google": "AIza" + BODY[:35],
    "DigitalOcean": "dop_v1_" + "0123456789abcdef" * 4,
    "signed URL": f"https://files.example.com/a?sig={BODY}",
    "GitHub": "ghp_" + BODY[:36],
    "GitLab": "glpat-" + BODY[:20],
    "Atlassian": "ATBB" + BODY,
    "Slack": "xoxb-" + BODY,
    "Slack webhook": f"https://hooks.slack.com/services/T0/B0/{BODY}",
    "package registry": "npm_" + BODY[:36],
    "model provider": "sk-ant-api03-" + BODY,
    "Stripe": "sk_live_" + BODY,
    "JWT": f"eyJhbGciOiJIUzI1NiJ9.eyJ{BODY}.{BODY}",
    "authorization header": "Authorization: Basic Zq7Xw2",
    "bearer token": f"use Bearer {BODY}",
    "password in a URL": "postgres://app:Zq7Xw2@p@db.example.com/shop",
    "password for curl": "curl -u admin:Zq7Xw2 https://example.com",
    "assignment": 'DB_PASSWORD="Zq7Xw2 and more"',
    "short assignment": "MYSQL_PWD=Zq7Xw2",
    "argument": "deploy --client-secret Zq7Xw2",
    "token in a URL": f"https://{BODY}@example.com/shop.git",
    "password for mysql": "mysql -u root -pZq7Xw2",
    "cookie": "curl -H 'Cookie: theme=dark; sid=Zq7Xw2'",
    "element": "<password>Zq7Xw2</password>",
}
clean = Redactor().clean


@pytest.mark.parametrize("rule", RULES, ids=lambda rule: rule.name)
def test_every_rule_has_a_sample_that_it_redacts(rule):
    sample = SAMPLES[rule.name]
    assert rule.pattern.search(sample)
    assert any(hint in sample.lower() for hint in rule.hints)
    cleaned = clean(f"before {sample} after")
    assert MARK in cleaned
    assert "zq7xw2" not in cleaned.lower()
    assert cleaned.startswith("before ")
    assert cleaned.endswith(" after")


@pytest.mark.parametrize(
    "text",
    [
        '{"api_key": "Zq7Xw2"}',
        "secret: Zq7Xw2",
        "aws_secret_access_key = Zq7Xw2",
        "aws configure set aws_secret_access_key Zq7Xw2",
        "?token=Zq7Xw2&a=1",
        'password          = "Zq7Xw2"',
        'password: str = "Zq7Xw2"',
        "`password`: `Zq7Xw2`",
        "**Password**: Zq7Xw2",
        "Server=db;Pwd=Zq7Xw2;",
        "DB_PASS: Zq7Xw2",
        "PASSWORD1=ab;Zq7Xw2",
        "password=$Zq7Xw2",
        r'password="a\"Zq7Xw2"',
        "STRIPE_KEY=Zq7Xw2",
        'Authorization: Bearer "Zq7Xw2"',
        "postgres://app:ab/Zq7Xw2@db",
    ],
)
def test_assignments_in_every_syntax(text):
    assert "Zq7Xw2" not in clean(text)


@pytest.mark.parametrize(
    "text",
    [
        "never log the password or the token",
        "don't hardcode the secret: read it from the vault",
        "use bearer authentication here",
        "set max_tokens=500 and sort_key=name",
        "open http://localhost:3000/@sam",
        "if token == expected",
        "export TOKEN=$GITHUB_TOKEN",
        "see http://localhost:8080/users and mail dev@example.com",
        "the task-runner-for-the-nightly-builds is flaky",
    ],
)
def test_ordinary_words_stay(text):
    assert clean(text) == text


@given(st.sampled_from(sorted(SAMPLES)), st.integers(0, 120), st.integers(0, 3_000))
def test_no_cut_shows_a_part_of_a_secret(name, before, after):
    text = f"{'a' * before} {SAMPLES[name]} {'b' * after}"
    assert "zq7x" not in clean(text, 100).lower()
    assert "zq7x" not in Redactor().clean_end(text, 100).lower()


def test_redaction_cannot_pull_a_cut_secret_into_view():
    for length in range(1_000, 1_100):
        assert "Zq7X" not in clean(f"sk-{'x' * length} {SAMPLES['GitHub']} {'b' * 500}", 100)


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
    assert Redactor().holds_secret(f"deploy with {SAMPLES['GitHub']}")
    assert Redactor().holds_secret(f"deploy with {MARK}")
    assert not Redactor().holds_secret("never log the token")
