"""The manual points only at things that exist: pages, headings, files, commands and flags."""

import re
import shlex
from pathlib import Path

import click
import pytest

from sminerd.config import DEFAULTS
from sminerd.rpc.methods import GOODBYE, METHODS
from tests.support.reference import walk

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
WRITTEN_BY_HAND = [page for page in PAGES if page.name != "commands.md"]
COMMANDS = {context.command_path: (command, context) for command, context in walk()}
FENCED = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)


def name(page):
    return str(page.relative_to(ROOT))


def prose(page):
    return FENCED.sub("", page.read_text())


def anchors(page):
    """As GitHub makes them of headings."""
    headings = re.findall(r"^#+ (.+)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links(page):
    """Each link into this repository, as its file and its anchor."""
    found = re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(page))
    return [((page.parent / path).resolve() if path else page, anchor) for path, anchor in found]


def shown(page, program):
    """The words of each use of the program, in a shell example or between backticks."""
    spans = re.findall(r"`([^`]+)`", prose(page))
    # In prose, `finding reopen ID` stands for `sminerctl finding reopen ID`.
    lines = [f"sminerctl {span}" if f"sminerctl {span.split()[0]}" in COMMANDS else span for span in spans]
    for language, block in FENCED.findall(page.read_text()):
        lines += block.splitlines() if language == "sh" else re.findall(r"^\$ (.+)", block, re.MULTILINE)
    return [shlex.split(line, comments=True) for line in lines if line.startswith(f"{program} ")]


def unknown_words(words):
    """The subcommands and flags of a `sminerctl` line that sminerctl doesn't have."""
    path, *rest = words
    while rest and f"{path} {rest[0]}" in COMMANDS:
        path += f" {rest.pop(0)}"
    command, context = COMMANDS[path]
    if isinstance(command, click.Group) and rest and rest[0][0].isalpha():
        return rest[:1]
    flags = {flag for one in command.get_params(context) for flag in (*one.opts, *one.secondary_opts)}
    return [word for word in rest if word.startswith("-") and word not in flags]


@pytest.mark.parametrize("page", PAGES, ids=name)
def test_links_lead_to_a_file_and_a_heading(page):
    for file, anchor in links(page):
        assert file.exists()
        assert not anchor or anchor in anchors(file), file


def test_the_readme_links_every_page():
    assert set(PAGES[1:]) - {file for file, _ in links(ROOT / "README.md")} == set()


@pytest.mark.parametrize("page", WRITTEN_BY_HAND, ids=name)
def test_the_commands_and_flags_that_a_page_shows_exist(page):
    for words in shown(page, "sminerctl"):
        assert unknown_words(words) == [], words
    for _, target, *_ in shown(page, "make"):
        assert f"\n{target}:" in (ROOT / "Makefile").read_text()


def test_a_wrong_command_or_flag_would_be_noticed():
    assert ["sminerctl", "distill", "--preview"] in shown(ROOT / "docs/distill.md", "sminerctl")
    assert unknown_words(["sminerctl", "finding", "adopt", "3f2a"]) == ["adopt"]
    assert unknown_words(["sminerctl", "finding", "accept", "3f2a", "--apply", "--force"]) == ["--force"]


def test_the_docs_name_every_method_and_setting():
    methods, settings = ((ROOT / "docs" / page).read_text() for page in ("socket-api.md", "configuration.md"))
    assert [method for method in (*METHODS, GOODBYE) if f"`{method}`" not in methods] == []
    assert [key for key in DEFAULTS if f"`{key}`" not in settings] == []
