"""What is kept of a failed call's output."""

import pytest

from sminerd.agents.errors import kept_error
from sminerd.ingest.redact import Redactor
from sminerd.model.turns import ERROR_LIMIT


def kept(output):
    return kept_error(output, Redactor()).splitlines()


def test_a_complaint_after_pages_of_output_is_kept_and_the_output_is_not():
    output = "heading\n" + "a line of some file\n" * 900 + "(eval):1: == not found"
    assert kept(output) == ["heading", "(eval):1: == not found"]


def test_a_line_that_opens_a_list_brings_its_first_item():
    output = "The following paths are ignored by one of your .gitignore files:\nnotes\nhint: Use -f"
    assert kept(output)[1:] == ["notes"]


def test_it_is_short_and_redacted():
    token = "ghp_" + "a1B2c3" * 6
    error = kept_error("".join(f"sh: {n}: {token}: command not found\n" for n in range(400)), Redactor())
    assert len(error) <= ERROR_LIMIT
    assert "[REDACTED]" in error
    assert "a1B2c3" not in error


@pytest.mark.parametrize(
    ("error", "kind", "fault"),
    [
        ("<tool_use_error>File does not exist.</tool_use_error>", "failure", "no_such_path"),
        ("EISDIR: illegal operation on a directory", "failure", "is_a_folder"),
        ("<tool_use_error>Unknown skill: ship</tool_use_error>", "failure", "no_such_skill"),
        ("<tool_use_error>InputValidationError: Read failed</tool_use_error>", "denial", "bad_input"),
        ("<tool_use_error>Blocked: sleep 30 followed by: ls</tool_use_error>", "denial", "long_wait"),
        ("Exit code 143\nCommand timed out after 2m 0s", "failure", "timed_out"),
        ("<tool_use_error>Sibling tool call errored</tool_use_error>", "denial", ""),
    ],
)
def test_the_clients_own_objections_are_named(history, stages, error, kind, fault):
    history.session().calls("Read", file_path="a").result(error, error=True)
    assert [turn.name for turn in stages.turns(kind)] == [fault]


def test_how_a_command_was_asked_to_run_is_kept(history, stages):
    history.session().bash("ls").calls("Bash", command="make", run_in_background=True, dangerouslyDisableSandbox=True)
    assert [turn.name for turn in stages.turns("manner")] == ["background", "unsandboxed"]
