"""Secrets that their own form gives away: a vendor's prefix, a key's armour, the URL of a webhook."""

import re

from sminerd.ingest.secrets.kind import SecretKind
from sminerd.ingest.secrets.values import looks_random

# By vendor. What follows a prefix must be long, and not be words: `re_` also starts `re_export_all_the_modules`.
PREFIXES = {
    "1Password": "ops_",
    "age": "AGE-SECRET-KEY-",
    "Alibaba": "LTAI",
    "Atlassian": "ATBB ATATT ATCTT BBDC-",
    "AWS": "ABSK",
    "Buildkite, CircleCI": "bkua_ bkct_ CCIPAT_",
    "Databricks": "dapi",
    "DigitalOcean": "dop_v1_ doo_v1_ dor_v1_",
    "Doppler": "dp.st. dp.pt. dp.sa. dp.ct.",
    "Figma, Linear, Notion, Postman": "figd_ lin_api_ lin_oauth_ ntn_ secret_ PMAK-",
    "GitHub": "ghp_ gho_ ghu_ ghs_ ghr_ github_pat_",
    "GitLab": "glpat- glrt- gldt- glptt- gloas- glcbt- glsoat- glagent-",
    "Google": "AIza ya29. GOCSPX- 1//0",
    "Grafana, New Relic, PostHog": "glc_ glsa_ NRAK- NRII- phx_",
    "HashiCorp": "hvs. hvb. hvr.",
    "hosting": "fo1_ fm1r_ fm2_ HRKU- nfp_ rnd_ vcp_ pul- tskey- dt0c01.",
    "hosted databases": "pscale_tkn_ pscale_pw_ sbp_ sb_secret_ napi_ npg_ AVNS_ xau_ pcsk_",
    "HubSpot": "pat-na1- pat-eu1-",
    "mail": "SG. re_ key- xkeysib- xsmtpsib- mlsn.",
    "Mapbox": "sk.",
    "Meta": "EAA",
    "model providers": "sk- sk_ hf_ gsk_ xai- pplx- r8_ csk- nvapi- tvly- fw_ fc- lsv2_ jina_ tgp_v1_",
    "package registries": "npm_ pypi- rubygems_ dckr_pat_ dckr_oat_ AKCp cmVmdGtu CLOJARS_",
    "payments": "rk_live_ rk_test_ whsec_ sq0atp- sq0csp- access-sandbox- access-production-",
    "Sentry, Sonar, Sourcegraph": "sntrys_ sntryu_ sqp_ squ_ sqa_ sgp_",
    "Shopify": "shpat_ shpca_ shppa_ shpss_",
    "Slack": "xoxb- xoxp- xoxa- xoxs- xoxr- xoxc- xoxd- xoxe- xoxe. xapp-",
}
_ANY_PREFIX = "|".join(re.escape(prefix) for prefixes in PREFIXES.values() for prefix in prefixes.split())
_START = r"(?:(?<![A-Za-z0-9])|(?<=\\n))"
_BODY = r"[\w+=-]{12,}+(?:[./%][\w+=-]{10,}+)*+"
_LONG_RUN = re.compile(r"[A-Za-z0-9]{28}|(?=[A-Za-z]{0,15}\d)[A-Za-z0-9]{16}")


def _has_random_body(match: re.Match[str]) -> bool:
    return looks_random(match["body"]) or bool(_LONG_RUN.search(match["body"]))


KINDS = (
    # A key whose end was cut off runs to the end of the text. Its first line alone, as a rule may quote it, is no key.
    SecretKind(
        "private key",
        "-----begin",
        r"-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----(?=(?s:.){0,200}?[A-Za-z0-9+/]{20})"
        r"(?s:.)*?(?:-----END [A-Z0-9 ]{1,50}-----|\Z)",
    ),
    SecretKind("private key in base64", "ls0tls1", r"LS0tLS1CRUdJTi[A-Za-z0-9+/=]{40,}"),
    SecretKind(
        "PuTTY key", "private-lines:", r"Private-Lines: \d+\s+(?P<secret>[\w+/=]{20,}(?:\r?\n[\w+/=]+(?![\w-]))*)"
    ),
    SecretKind("JWT", "eyj", r"(?<![\w-])eyJ[\w-]{8,}+\.[\w-]{4,}(?:\.[\w-]*)*"),
    SecretKind("AWS key id", "akia asia", _START + r"(?:AKIA|ASIA)[A-Z0-9]{16}"),
    SecretKind(
        "vendor's prefix",
        " ".join(PREFIXES.values()).lower(),
        rf"{_START}(?=[\w.+=/-]{{16}})(?:{_ANY_PREFIX})(?:\w{{1,16}}\.)?(?P<body>{_BODY})",
        _has_random_body,
    ),
    SecretKind(
        "prefix that says so",
        "_live_ _test_ _pat_ _sk_ _key_ _api_ _token_ _secret_",
        rf"\b(?!pk_)[a-z]{{2,12}}_(?:live|test|pat|sk|key|api|token|secret)_(?P<body>{_BODY})",
        lambda match: looks_random(match["body"]),
        lead=12,
    ),
    SecretKind("Twilio key", "sk", r"\bSK[0-9a-f]{32}\b"),
    SecretKind("Mailchimp key", "-us", r"\b[0-9a-f]{32}-us\d{1,2}\b", lead=32),
    SecretKind("Azure client secret", "q~", r"(?<![\w~.-])[\w~.-]{3}\dQ~[\w~.-]{31,}", lead=4),
    SecretKind("Terraform token", ".atlasv1.", r"\b\w{14}\.atlasv1\.[\w=-]{30,}", lead=14),
    SecretKind("Telegram bot token", ":aa", r"(?<!\d)\d{8,12}:AA[\w-]{30,}", lead=12),
    SecretKind(
        "password hash",
        "$2a$ $2b$ $2y$ $argon2 $6$ $5$ $apr1$",
        r"\$(?:2[aby]|argon2\w{1,2}|[56]|apr1)\$[\w./+$=,]{25,}",
    ),
    SecretKind(
        "webhook",
        "hooks. discord webhook.",
        r"(?:hooks\.(?:slack|zapier)\.com|discord(?:app)?\.com/api/webhooks|webhook\.office\.com)/"
        r"(?P<secret>[\w/@-]{16,})",
    ),
)
