"""Files that don't load, paths that are gone, and what is never used."""

import random

import pytest

from sminerd.agents.registry import AGENTS as AGENTS_BY_NAME
from sminerd.audit import not_loaded
from sminerd.audit.subject import Subject
from sminerd.instructions.disk import Disk

AGENTS = "- Format Go code with gofumpt.\n- Every source file must open with the copyright header.\n"
CODE = "".join(f"line {number}\n" for number in range(30))


def test_a_shadowed_file_with_rules_of_its_own_gets_an_import(project, repo):
    project.commit({"CLAUDE.md": "- Build the server with make.\n", "AGENTS.md": AGENTS})
    (note,) = project.notes("not_loaded")
    assert (note.file, note.line, note.count) == (str(repo / "AGENTS.md"), None, 2)
    assert [(edit.path, edit.line) for edit in project.fix().edits] == [(str(repo / "CLAUDE.md"), "@AGENTS.md")]


@pytest.mark.parametrize(
    "files",
    [
        {"AGENTS.md": AGENTS},
        {"CLAUDE.md": "@AGENTS.md\n", "AGENTS.md": AGENTS},
        {
            "CLAUDE.md": f"Guidance for Claude in this project.\n\n{AGENTS}",
            "AGENTS.md": f"Guidance for Codex in this project.\n\n{AGENTS}",
        },
        {"CLAUDE.md": AGENTS, "AGENTS.md": "All instructions for coding agents live in CLAUDE.md.\n"},
    ],
)
def test_no_rule_is_lost(project, files):
    project.commit(files)
    assert project.notes("not_loaded") == []


def test_a_shadowed_file_is_searched_for_lost_paths_too(project, repo):
    project.commit({"CLAUDE.md": "Be brief.\n", "AGENTS.md": "See [the plan](docs/plan.md).\n"})
    assert [note.file for note in project.notes("stale")] == [str(repo / "AGENTS.md")]


def test_a_moved_file_gets_its_new_path(project):
    line = "- Routes are in `./src/routes.py`, beside `src/routes.pyi`."
    project.commit({"CLAUDE.md": f"{line}\n", "src/routes.py": CODE, "src/routes.pyi": ""})
    project.commit({"src/routes.py": None, "src/web/urls.py": CODE})
    assert [note.line for note in project.notes("stale")] == [1]
    assert project.fix().edits[0].new == ("- Routes are in `./src/web/urls.py`, beside `src/routes.pyi`.",)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("Read `docs/guide/`.", "moved to `manual`"),
        ("Start with `tools/seed.sh`.", "was deleted"),
        ("If the data is not there, run `tools/seed.sh`.", "was deleted"),
        ("```sh\nbash tools/seed.sh --all\n```", "was deleted"),
        ("The linters are in `.lint.yml`.", "is `.lint.yaml`"),
        ("The rates are in `src/rates.json`.", "is `src/a/rates.json`"),
        ("- `src/a`: x\n- `src/b`: x\n- `src/c`: x\n- `src/d`: x", "3 others"),
        ("Taxes are in `src/a/tax.py`.", "has no `tax.py`"),
        ("The forms are in `src/forms/`.", "has no `forms`"),
        ("Read `.lint.yml` before writing code.", "is `.lint.yaml`"),
        ("See [the plan](docs/plan.md).", "leads nowhere"),
        ("@docs/style.md", "leads nowhere"),
        ("```sh\ncd web && make\n```", "can't change into it"),
    ],
)
def test_what_shows_that_a_path_is_gone(project, text, said):
    there = dict.fromkeys(
        [".lint.yaml", "src/a/rates.json", "src/a/x.py", "src/b/x.py", "src/c/web/x.py", "WEB.md"], ""
    )
    project.commit({"CLAUDE.md": text, "docs/guide/a.md": CODE, "tools/seed.sh": "seed", **there})
    project.commit({"docs/guide/a.md": None, "manual/a.md": CODE, "tools/seed.sh": None})
    (note,) = project.notes("stale")
    assert said in note.message


@pytest.mark.parametrize(
    "text",
    [
        "Create `src/pay/refund.py` for a new endpoint.",
        "A module such as `src/pay/refund.py` has one job.",
        "Name it `src/pay/my_module.py`, or `src/pay/NNN_step.py`.",
        "`src/pay/refund.py` was removed.",
        "The schema is in `src/pay/schema_pb2.py`.",
        "## Build\n\nThe assets are in `src/pay/assets.py`.",
        "Import from `src/pay/card`, or `pay/card.py`.",
        "Checkpoints go to `shop/checkpoints/v1`, with `google/gemini-flash`.",
        "The script is `~/bin/deploy.sh`, beside `../infra/main.tf` and `var/job.db`.",
        "See [the site](https://example.com/a.md), or [this](example.com/a.md).",
        "```sh\npython src/pay/tool.py\n```",
        "Work on `src/topic`, and look in `src/logs/`.",
        "Call it `src/pay/module_name.py`.",
        "Put refunds in `src/pay/refund.py`.",
        "There isn't a `src/pay/utils.py`.",
        "## Don't\n\n- Keep helpers in `src/pay/utils.py`",
        "## Roadmap\n\n- `src/pay/refund.py`: refunds",
        "- [ ] `src/pay/refund.py`",
        "- ~~`src/pay/refund.py`~~",
        "```sh\ngit clone $URL\ncd shop\n```",
    ],
)
def test_a_word_that_only_looks_like_a_lost_path(project, text):
    project.commit({"CLAUDE.md": text, "src/pay/card.py": "", ".gitignore": "*_pb2.py\n"})
    assert project.notes("stale") == []


def test_a_skill_is_unused_only_if_nothing_used_it_since_it_was_written(project, history, repo):
    skills = {f".claude/skills/{name}/SKILL.md": f"Do {name}.\n" for name in ("idle", "typed", "called", "read")}
    project.commit(skills)
    project.commit({".claude/commands/fresh.md": "Be new.\n"}, days_ago=0)
    for _ in range(9):
        history.session()
    assert project.notes("unused") == []
    session = history.session().runs("typed").says("Go on.").calls("Skill", skill="called").result("ok")
    session.read(".claude/skills/read/SKILL.md", "Do read.")
    assert [(note.file, note.sessions) for note in project.notes("unused")] == [(str(repo / next(iter(skills))), 10)]


def test_long_files_are_priced_with_their_imports(project):
    project.commit({"CLAUDE.md": "word " * 1000})
    assert project.notes("unused") == []
    project.commit({"CLAUDE.md": "word " * 1000 + "\n@more.md", "more.md": "word " * 1400})
    assert [round(note.count, -2) for note in project.notes("unused")] == [3000]


def test_no_text_stops_the_audit(project, history, repo):
    pieces = """`cargo test`|`(`|``|`#`|`cd`|`npm run`|`a/b.py`|`../x`|Run |Never |before committing|Use pnpm, not npm|
        |Branch names: |`fix/`|`a(/`|\n\n|\n- |\n## |\n```sh\n|\n```\n|cd x|git|run|:|. |[a](b.md)|@c.md|{}|\n|日"""
    chance = random.Random(1)
    project.commit({"a/c.py": ""})
    history.session().edit("a/c.py").bash("cd; git -C; npm; git checkout -b; git commit -m")
    for _ in range(25):
        for name in ("CLAUDE.md", "AGENTS.md"):
            (repo / name).write_text("".join(chance.choices(pieces.split("|"), k=400)))
        for note in project.audited().audit.notes:
            assert 1 <= (note.line or 1) <= (repo / note.file).read_text().count("\n") + 1


def test_the_end_of_a_file_that_an_agent_cuts_off(project, repo):
    rules = "".join(f"- Keep module number {number} apart from all of the others.\n" for number in range(700))
    project.commit({"AGENTS.md": rules})
    subject = Subject(str(repo), AGENTS_BY_NAME["codex"].setup(Disk()), [])
    (observed,) = not_loaded.check(subject)
    cut = rules[: 32 * 1024].count("\n") + 1
    assert (observed.note.line, observed.note.count, observed.fix) == (cut, 701 - cut, None)
    assert "32 KiB" in observed.note.message
