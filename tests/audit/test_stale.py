"""Lost paths in drawn trees, in lists of bare names and in absolute paths."""

import pytest

FILES = dict.fromkeys(["src/main.py", "src/pay/card.py", "src/pay/cash.py", "src/pay/bank.py", "lib/x/a/b.md"], "")
TREE = "src/\n├── main.py\n└── pay/\n    ├── card.py\n    ├── cash.py\n    └── {}\n"
LIST = "- `card.py`: cards\n- `cash.py`: coins\n- `bank.py`: transfers\n"


def lost(project, text):
    project.commit({"CLAUDE.md": text, ".gitignore": "secret.py\n", **FILES})
    return [(note.line, note.message.split("`")[1]) for note in project.notes("stale")]


@pytest.mark.parametrize(
    ("drawing", "line", "path"),
    [
        (TREE.format("tax.py  # rates"), 7, "src/pay/tax.py"),
        (TREE.format("tax/\n        └── vat.py"), 7, "src/pay/tax"),
        (TREE.format("main.py"), 7, "src/pay/main.py"),
        ("src/pay/\n  card.py  Cards\n  tax.py   Rates\n  cash.py  Coins\n", 4, "src/pay/tax.py"),
        ("any-clone/\n|-- src/\n|   |-- main.py\n|   `-- pay/\n`-- web/\n", 6, "web"),
        ("src/\n  main.py\n  pay/  # card.py, tax.py\n", 4, "src/pay/tax.py"),
    ],
)
def test_a_drawn_tree_names_what_is_gone(project, drawing, line, path):
    assert lost(project, f"```text\n{drawing}```\n") == [(line, path)]


@pytest.mark.parametrize(
    ("above", "drawing"),
    [
        ("", TREE.format("bank.py")),
        ("", TREE.format("tax.py  # optional")),
        ("", TREE.format("tax.py  # generated")),
        ("", TREE.format("secret.py")),
        ("", TREE.format("<method>.py")),
        ("", TREE.format("...")),
        ("", TREE.format("dist/")),
        ("", "my-plugin/\n  src/\n    main.py\n    pay/\n  web/\n"),
        ("## Planned layout", TREE.format("tax.py")),
        ("A service should look so:", TREE.format("tax.py")),
        ("", "src/\n  main.py\n  pay/\n  a.py\n  b.py\n  c.py\n"),
        ("", "src/\n  main.py  # the entry point, which\n           also parses flags\n  pay/\n    card.py\n"),
        ("", "src/\n  main.py\n  pay/\n    card.py\n    and more\n"),
    ],
)
def test_a_drawn_tree_that_accuses_nobody(project, above, drawing):
    assert lost(project, f"{above}\n\n```\n{drawing}```\n") == []


def test_a_bare_name_is_missed_among_the_files_of_one_folder(project):
    assert lost(project, f"{LIST}- `tax.py`: rates") == [(4, "tax.py")]


@pytest.mark.parametrize(
    "text",
    [
        f"{LIST}- Users keep their rates in `tax.py`",
        f"{LIST}- `shop.toml`: the user's settings",
        "- `card.py`: a\n- `cash.py`: b\n- `main.py`: c\n- `tax.py`: d",
        "例えば `src/pay/tax.py` を読む。",
    ],
)
def test_a_name_that_nothing_places_here(project, text):
    assert lost(project, text) == []


def test_an_absolute_path_into_a_checkout_gets_the_new_relative_one(project, repo):
    path = f"/Users/ann/work/{repo.name}/x/a/b.md"
    assert lost(project, f"The style of this repo (file: {path}).") == [(1, path)]
    assert project.fix().edits[0].new == ("The style of this repo (file: lib/x/a/b.md).",)


@pytest.mark.parametrize(
    "path", ["/home/ann/{}/src/main.py", "/home/deploy/{}/src/live.py", "~/.config/{}/a/b.md", "/home/ann/other/a/b.md"]
)
def test_an_absolute_path_that_may_be_right(project, repo, path):
    assert lost(project, f"Read `{path.format(repo.name)}`.") == []


def test_the_note_is_on_the_row_that_has_the_path(project):
    assert lost(project, "Rates change often.\nThey are in `src/pay/tax.py`.") == [(2, "src/pay/tax.py")]
