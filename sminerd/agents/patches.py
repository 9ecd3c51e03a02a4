"""The patch format in which GPT models edit files, in Codex and in OpenCode."""

import re

_FILE = re.compile(r"^\*\*\* (?:Add|Update|Delete) File: (.+)", re.MULTILINE)


def files_in(patch: str) -> list[str]:
    return [path.strip() for path in _FILE.findall(patch)]
