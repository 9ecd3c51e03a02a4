import json
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sminerctl.apply import apply
from sminerd.adopt import settings_edits
from sminerd.adopt.plan import plan
from sminerd.adopt.undo import revert
from sminerd.instructions import line_edits
from sminerd.model.errors import PreconditionError
from sminerd.model.remedies import AddLine, Proposal, RegisterHook, RemedyKind, ReplaceLine, WriteFile
from tests.remedy.world import git, snapshot, write

ENTRY = {"matcher": "Bash", "hooks": [{"type": "command", "command": "check"}]}
SHAPES = {
    "missing": (None, b"- Use tabs.\n"),
    "empty": (b"", b"- Use tabs.\n"),
    "list": (b"* Run it\n", b"* Run it\n* Use tabs.\n"),
    "numbered": (b"1. Run it\n", b"1. Run it\n2. Use tabs.\n"),
    "crlf": (b"# Shop\r\n\r\n- Run it\r\n", b"# Shop\r\n\r\n- Run it\r\n- Use tabs.\r\n"),
    "bom": (b"\xef\xbb\xbf- Run it\n", b"\xef\xbb\xbf- Run it\n- Use tabs.\n"),
    "no final newline": (b"- Run it", b"- Run it\n- Use tabs."),
    "crlf without final newline": (b"A\r\nB", b"A\r\nB\r\n\r\n## Working rules\r\n\r\n- Use tabs."),
    "form feed": (b"- Run it\x0ctwo\xe2\x80\xa8three\n", b"- Run it\x0ctwo\xe2\x80\xa8three\n- Use tabs.\n"),
    "topics": (b"# A\n## Deploy\n- Run it\n", b"# A\n## Deploy\n- Run it\n\n## Working rules\n\n- Use tabs.\n"),
    "rules section": (b"## Rules\n- Run it\n\n## Deploy\nx\n", b"## Rules\n- Run it\n- Use tabs.\n\n## Deploy\nx\n"),
    "open fence": (b"- Run it\n```\n- Use tabs.\n", b"- Run it\n- Use tabs.\n```\n- Use tabs.\n"),
}


def fix(*edits, repo=""):
    return Proposal(RemedyKind.CLAUDE_MD, "A rule", edits=edits, repo=str(repo))


def line(path, text="- Use tabs."):
    return fix(AddLine(str(path), text))


def hook(folder, name):
    return fix(
        WriteFile(str(folder / "hooks/guard.py"), "pass\n", needed_by="*.json"),
        WriteFile(str(folder / f"hooks/{name}.json"), "{}\n"),
        RegisterHook(str(folder / "settings.json"), "PreToolUse", ENTRY | {"matcher": name}),
    )


def by_git(planned, world):
    for patch in planned.patches:
        git(patch.root, "apply", stdin=patch.text)


def by_patch(planned, world):
    for patch in planned.patches:
        subprocess.run(["patch", "-p1"], cwd=patch.root, input=patch.text, check=True, capture_output=True)


def by_sminer(planned, world):
    apply(planned.changes, world.backups)


every_way = pytest.mark.parametrize("adopt", [by_git, by_patch, by_sminer])


@every_way
@pytest.mark.parametrize(("before", "after"), SHAPES.values(), ids=SHAPES)
def test_a_line_is_added_once_and_undone_to_the_byte(world, adopt, before, after):
    repo = world.repo(name="my shop")
    write(repo, {} if before is None else {"CLAUDE.md": before})
    original = snapshot(repo)

    planned = plan({"f1": line(repo / "CLAUDE.md")})
    assert snapshot(repo) == original
    adopt(planned, world)
    assert (repo / "CLAUDE.md").read_bytes() == after
    assert plan({"f1": line(repo / "CLAUDE.md")}).changes == ()

    world.undo(planned.receipts["f1"])
    assert snapshot(repo) == original
    assert revert([planned.receipts["f1"]]).changes == ()


@every_way
@pytest.mark.parametrize("name", ["team notes/the rules.md", 'caf\u00e9 "x"\ty.md'])
def test_a_change_goes_through_a_link_to_an_oddly_named_file(world, adopt, name):
    repo = world.repo({name: "- Run it\n"})
    (repo / "CLAUDE.md").symlink_to(name)
    planned = plan({"f1": line(repo / "CLAUDE.md")})
    adopt(planned, world)
    assert (repo / "CLAUDE.md").is_symlink()
    assert (repo / name).read_text() == "- Run it\n- Use tabs.\n"
    assert "is a link" in planned.warnings[0]


@every_way
def test_a_hook_outside_any_repository_is_one_patch(world, adopt):
    write(world.claude, {"hooks/mine.sh": "", "settings.json": "{}"})
    original = snapshot(world.claude)
    planned = plan({"f1": hook(world.claude, "a")})
    assert [patch.root for patch in planned.patches] == [str(world.claude)]
    adopt(planned, world)
    assert plan({"f1": hook(world.claude, "a")}).changes == ()
    world.undo(planned.receipts["f1"])
    assert snapshot(world.claude) == original


@pytest.mark.parametrize("order", ["ab", "ba"])
@pytest.mark.parametrize("shape", SHAPES)
def test_a_batch_shares_a_patch_and_comes_out_in_any_order(world, order, shape):
    repo = world.repo()
    write(repo, {} if shape == "missing" else {"CLAUDE.md": SHAPES[shape][0]})
    original = snapshot(repo)
    planned = plan({name: line(repo / "CLAUDE.md", f"- Rule {name}.") for name in "ab"})
    assert [patch.findings for patch in planned.patches] == [("a", "b")]
    by_git(planned, world)

    world.undo(planned.receipts[order[0]])
    text = (repo / "CLAUDE.md").read_text()
    assert f"Rule {order[0]}" not in text
    assert f"Rule {order[1]}" in text
    world.undo(planned.receipts[order[1]])
    assert snapshot(repo) == original


@pytest.mark.parametrize("order", ["ab", "ba"])
def test_the_shared_script_and_created_folders_go_with_the_last_hook(world, order):
    repo = world.repo()
    receipts = {}
    for name in "ab":
        planned = plan({name: hook(repo / ".claude", name)}, receipts)
        by_sminer(planned, world)
        receipts |= planned.receipts
    world.undo(receipts[order[0]])
    assert sorted(path.name for path in (repo / ".claude/hooks").iterdir()) == [f"{order[1]}.json", "guard.py"]
    world.undo(receipts[order[1]])
    assert snapshot(repo) == {}


def test_undo_keeps_what_the_user_wrote_since(world):
    path = world.repo({"CLAUDE.md": "- Use spaces.\n- Old one.\n- Last.\n"}) / "CLAUDE.md"
    edits = ReplaceLine(str(path), "- Use spaces.", ("- Use tabs.",)), ReplaceLine(str(path), "- Old one.", ())
    receipt = world.accept(fix(*edits, AddLine(str(path), "- New.")))
    path.write_text("- Mine.\n" + path.read_text() + "- Mine too.\n")
    world.undo(receipt)
    assert path.read_text() == "- Mine.\n- Use spaces.\n- Old one.\n- Last.\n- Mine too.\n"


def test_undo_leaves_a_skill_that_the_user_has_edited_and_says_so(world):
    path = world.repo() / ".claude/skills/ship/SKILL.md"
    receipt = world.accept(fix(WriteFile(str(path), "Steps\n")))
    path.write_text("My own steps\n")
    assert "left as it is" in world.undo(receipt).warnings[0]
    assert path.read_text() == "My own steps\n"


def test_undo_leaves_a_line_that_the_user_had_already(world):
    path = world.repo({"CLAUDE.md": "* Use tabs.\n"}) / "CLAUDE.md"
    assert world.undo(world.accept(line(path))).changes == ()


def test_valid_settings_behind_a_link_keep_the_link_their_keys_and_their_layout(world):
    mine = '{\n\t"model": "caf\\u00e9",\n\t"permissions": {"allow": ["Read"]},\n\t"n": 1.50\n}\n'
    write(world.folder, {"dotfiles/settings.json": mine})
    settings = world.repo({".claude/keep": ""}) / ".claude/settings.json"
    settings.symlink_to(world.folder / "dotfiles/settings.json")

    receipt = world.accept(fix(RegisterHook(str(settings), "PreToolUse", ENTRY)))
    assert settings.is_symlink()
    assert settings.read_text().startswith(mine[:-3] + ',\n\t"hooks": {\n\t\t"PreToolUse"')
    assert json.loads(settings.read_text()) == json.loads(mine) | {"hooks": {"PreToolUse": [ENTRY]}}

    settings.write_text(settings.read_text().replace("Read", "Grep"))
    world.undo(receipt)
    assert settings.read_text() == mine.replace("Read", "Grep")


@pytest.mark.parametrize(
    "text",
    ['{"a": 1,}', "[]", '{"hooks": []}', '{"hooks": {"PreToolUse": {}}}', '{"a": NaN}', "[" * 10**5, b"\xff{}"],
    ids=range(7),
)
def test_unparsable_settings_refuse_the_whole_batch(world, text):
    repo = world.repo({".claude/settings.json": text})
    original = snapshot(repo)
    with pytest.raises(PreconditionError, match=r"settings\.json"):
        plan({"a": line(repo / "CLAUDE.md"), "b": hook(repo / ".claude", "b")})
    assert snapshot(repo) == original


def test_refusals_name_their_cause(world):
    repo = world.repo({"wide.md": "Hi".encode("utf-16"), "CLAUDE.md": "- Run it\n", "folder/x": ""})
    refused = {
        "isn't UTF-8": line(repo / "wide.md"),
        "isn't a regular file": line(repo / "folder"),
        "has changed": fix(ReplaceLine(str(repo / "CLAUDE.md"), "- Two", ("- Three",))),
        "exists already": fix(WriteFile(str(repo / "CLAUDE.md"), "Other\n")),
        "no longer exists": fix(AddLine(str(repo / "gone/CLAUDE.md"), "- Run it"), repo=repo / "gone"),
        "isn't a path on this machine": line("C:\\shop\\CLAUDE.md"),
        "nothing to change": fix(),
    }
    for cause, proposal in refused.items():
        with pytest.raises(PreconditionError, match=cause):
            plan({"f1": proposal})


@pytest.mark.parametrize(("length", "warnings"), [(199, 0), (200, 1)])
def test_a_file_that_passes_200_lines_gets_a_warning(world, length, warnings):
    repo = world.repo({"CLAUDE.md": "- Run it\n" * length})
    assert len(plan({"f1": line(repo / "CLAUDE.md")}).warnings) == warnings


VALUES = st.recursive(
    st.none() | st.integers() | st.text('a"\\{}[],:é', max_size=4),
    lambda inner: (
        st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["a", "hooks", "}"]), inner, max_size=2)
    ),
    max_leaves=5,
)
HOOKS = st.dictionaries(st.sampled_from(["Stop", "PreToolUse"]), st.lists(VALUES, min_size=1, max_size=2), min_size=1)


@given(st.dictionaries(st.text("ab", max_size=2), VALUES), st.none() | HOOKS, st.sampled_from([None, 2, "\t"]))
def test_registering_adds_one_entry_and_unregistering_restores_the_text(others, hooks, indent):
    text = json.dumps(({"hooks": hooks} if hooks else {}) | others, indent=indent)
    registered = settings_edits.register(text, "Stop", ENTRY)
    hooks = hooks or {}
    assert json.loads(registered) == others | {"hooks": hooks | {"Stop": [*hooks.get("Stop", []), ENTRY]}}
    assert settings_edits.unregister(registered, "Stop", ENTRY) == text


PIECES = ["", "# Title", "## Rules", "- item", "  more", "1. step", "text", "```", "<!--", "-->", "---", "| a |"]


@given(st.lists(st.sampled_from(PIECES), max_size=8), st.sampled_from(["\n", "\r\n"]))
def test_adding_a_line_is_idempotent_and_removing_it_loses_nothing(rows, ending):
    text = ending.join(rows)
    added = line_edits.add_line(text, "- Use tabs.")
    assert added.count("Use tabs.") == 1
    assert line_edits.add_line(added, "- Use tabs.") == added
    assert line_edits.remove_line(added, "- Use tabs.").split() == text.split()
