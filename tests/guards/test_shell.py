import shlex

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sminerd.shell.catalogue import do_one_job
from sminerd.shell.names import commands, head
from sminerd.shell.scanner import arguments, only_looks, scan, written_by

SYNTAX = [*"'\"`\\$(){};&|<>#=\n \t", "$(", "<<", "<<E", "E\n", "$'", "${", "((", "bash -c ", "eval ", "case ", "a"]
argvs = st.lists(st.text(max_size=8), max_size=4).map(lambda args: ["tool", *args])
NESTINGS = (
    lambda line: f"({line} )",
    lambda line: f"{{ {line}; }}",
    lambda line: f'out="$( {line})"',
    lambda line: f"if {line}; then :; fi",
    lambda line: f"bash -c {shlex.quote(line)}",
    lambda line: f"eval {shlex.quote(line)}",
    lambda line: f"cd x && {line} | cat",
)


@given(st.lists(st.sampled_from(SYNTAX), max_size=40).map("".join) | st.text())
def test_any_text_can_be_scanned(line):
    assert all(argv for argv in commands(line))
    assert isinstance(head(line), str)


@given(st.lists(argvs, min_size=1, max_size=4), st.sampled_from([";", "&&", " || ", "|", "\n", " & "]))
def test_quoted_arguments_come_back_as_they_were(expected, separator):
    assert commands(separator.join(map(shlex.join, expected))) == expected


@given(argvs, st.lists(st.sampled_from(NESTINGS), max_size=5))
def test_a_command_is_found_once_however_it_is_nested(argv, nestings):
    line = shlex.join(argv)
    for nest in nestings:
        line = nest(line)
    assert [found for found in commands(line) if found[0] == "tool"] == [argv]


@pytest.mark.parametrize(
    "piece", ["a", "$(", "(", '"$(', "`", "eval ", "sudo ", "${", "((a", "a=(", "<<E ", "1", "find -exec "]
)
def test_huge_and_deep_lines_are_survived(piece):
    assert commands("ls; " + piece * (20_000 // len(piece)))[0] == ["ls"]


def test_a_cut_off_line_gives_what_it_has():
    assert commands("git add . && git commit -m \"$(cat <<'EOF'\nFix the") == [
        ["git", "add", "."],
        ["cat"],
        ["git", "commit", "-m", "$()"],
    ]


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("cd api && CGO_ENABLED=0 go test ./... 2>&1 | tail -20", "go test"),
        ("npm --prefix web run build", "npm run build"),
        ("timeout 60 make -C lib test", "make test"),
        (". .venv/bin/activate; .venv/bin/pytest tests/unit -x", "pytest"),
        ("python3 -m pytest -q", "python3 -m pytest"),
        ("sudo rm -rf build", "rm"),
        ('git commit -m "$(cat message.txt)"', "git commit"),
        ("bash -lc 'cargo build --release'", "cargo build"),
        ("gh pr view 12", "gh pr view"),
        ("echo hello", "echo"),
        ("# nothing", ""),
    ],
)
def test_head_names_the_main_command(line, expected):
    assert head(line) == expected


def test_an_options_value_is_neither_a_flag_nor_an_operand():
    [command] = scan("git -C api commit -am --no-verify -- -n")
    assert arguments(command) == (["commit", "-n"], ["-C", "-am", "-a", "-m"])


@pytest.mark.parametrize(
    ("line", "files"),
    [
        ("echo x >> a.txt 2>/dev/null", ["a.txt"]),
        ("sed -i s/a/b/ a.txt", ["a.txt"]),
        ("sed -n 1p a.txt 2>&1", []),
        ("cp a.txt b.txt", ["b.txt"]),
        ("date | tee -a a.txt", ["a.txt"]),
    ],
)
def test_written_files(line, files):
    assert [path for command in scan(line) for path in written_by(command)] == files


@pytest.mark.parametrize(
    ("line", "looks"),
    [
        ("git -C api log -3", True),
        ("git branch -a", True),
        ("git branch -D old", False),
        ("uv pip list", True),
        ("npm -v", True),
        ("pytest -v", False),
        ("cargo install ripgrep --version 14", False),
        ("git commit -m --help", False),
        ("git clean -nd", True),
    ],
)
def test_what_only_looks(line, looks):
    assert only_looks(*scan(line)) == looks


def test_commands_do_one_job_if_they_are_rivals_or_share_a_task():
    assert do_one_job("npm install", "pnpm add")
    assert do_one_job("go test", "make test")
    assert not do_one_job("npm install", "npm ci")
    assert not do_one_job("npm install", "git status")
