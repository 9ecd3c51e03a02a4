"""Where in a file a new line stands. In each text, `+` marks the lines that are added."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from sminerd.instructions.line_edits import add_line, remove_line
from sminerd.instructions.managed import is_generated

LINE = "- Use tabs."
OWN = "+\n+## Working rules\n+\n+- Use tabs.\n"
GENERAL = {
    "a list of rules": "# Shop\n\n## Conventions\n\n- Money is kept in cents\n+- Use tabs.\n\n## Deploy\n\nBy hand.\n",
    "after nested items": "## Rules\n\n- Run the linter\n  - also in CI\n\n    ```\n    make\n    ```\n+- Use tabs.\n",
    "above the prohibitions": "## Rules\n\n- Run the linter\n+- Use tabs.\n\nNever:\n\n- Push to main\n",
    "a lead-in that forbids": f"## Rules\n\n**Avoid**\n- Push to main\n- Skip the linter\n{OWN}",
    "a sentence that forbids": f"## Rules\n\nAll of these are forbidden.\n\n- Push to main\n{OWN}",
    "any sentence before a list": f"## Rules\n\nThese get a change rejected.\n\n- Push to main\n{OWN}",
    "a quotation that forbids": f"## Rules\n\n> Off limits\n\n- Push to main\n{OWN}",
    "an item that forbids": f"## Rules\n\n- Never:\n- Push to main\n{OWN}",
    "a comment that is no warning": "## Rules\n\n<!-- To do: list the generated files -->\n- Run it\n+- Use tabs.\n",
    "a heading that forbids": f"# Shop\n\n## Never\n\n- Push to main\n{OWN}",
    "a title that forbids": "# What not to do\n\n- Push to main\n+\n+# Working rules\n+\n+- Use tabs.\n",
    "a lead-in in Japanese": f"## Rules\n\n禁止事項：\n- mainへのpush\n{OWN}",
    "examples": f"## Conventions\n\nGood commit titles:\n\n- Add a cart\n- Fix the total\n{OWN}",
    "a list of things": f"# Shop\n\n- React 19\n- Postgres\n{OWN}",
    "a list of files": f"## Guidelines\n\n- [Style](docs/style.md)\n- `docs/api.md`: the routes that exist\n{OWN}",
    "the rules of one topic": f"# Shop\n\n## Database\n\n### Rules\n\n- Run migrations first\n{OWN}",
    "a heading in code": f"# Shop\n\n## Setup\n\n```\n## Rules\n- Run it\n```\n{OWN}",
    "underlined headings": "Rules\n-----\n\n- Run it\n+- Use tabs.\n\nDeploy\n------\n\n- Tag it\n",
    "a managed block": f"<!-- BEGIN kit -->\n## Rules\n\n- Run kit\n<!-- END kit -->\n{OWN}",
    "a block that ends with a slash": f"<!-- kit-rules v2 -->\n## Rules\n\n- Run kit\n<!-- /kit-rules -->\n{OWN}",
    "a block in tags": f"<kit-context>\n## Rules\n\n- Run kit\n</kit-context>\n{OWN}",
    "a block in a section": "## Rules\n\n- Run it\n+- Use tabs.\n\n<!-- kit:start -->\n- Run kit\n<!-- kit:end -->\n",
    "a block with a title": "<!-- kit:start -->\n# Kit\n<!-- kit:end -->\n+\n+# Working rules\n+\n+- Use tabs.\n",
    "generated from here on": f"## Shop\n\nA shop.\n{OWN}\n<!-- Do not edit below -->\n## Rules\n\n- Run kit\n",
    "an open comment": f"## Shop\n\nA shop.\n{OWN}\n<!-- later\n- Run it\n",
}
UNDER_TESTING = {
    "a list": "## Testing\n\n- Tests are kept beside the code\n+- Use tabs.\n\n### Browser\n\n- Run it\n",
    "another spelling": "## 🧪 testing:\n\n* Run it\n+* Use tabs.\n",
    "prose": "## Testing\n\nWe test a lot.\n+\n+- Use tabs.\n\n---\n\n## Deploy\n",
    "commands": "## Testing\n\n- `make test`: all\n- `make e2e`: browser\n+\n+Use tabs.\n\n## Deploy\n",
    "an introduction": "## Testing\n\nBefore a push:\n\n- Run it\n+- Use tabs.\n\n**Go**\n\n- Vet it\n",
    "steps": "## Testing\n\n1. Start the database\n2. Run it\n+\n+- Use tabs.\n",
    "prohibitions": "## Testing\n+\n+- Use tabs.\n\nDon't:\n\n- Mock the database\n",
    "no such heading": "# Shop\n\n## Deploy\n\n- Tag it\n+\n+## Testing\n+\n+- Use tabs.\n",
    "only under Never": "## Never\n\n### Testing\n\n- Mock it\n+\n+## Testing\n+\n+- Use tabs.\n",
    "only in a block": "<!-- a start -->\n## Testing\n<!-- a end -->\n+\n+## Testing\n+\n+- Use tabs.\n",
}


def check(marked, heading="", line=LINE, anchor=""):
    rows = marked.splitlines(keepends=True)
    before = "".join(row for row in rows if not row.startswith("+"))
    after = add_line(before, line, heading, anchor)
    assert after == "".join(row.removeprefix("+") for row in rows)
    assert add_line(after, line, heading) == after
    assert remove_line(after, line, heading) == before


@pytest.mark.parametrize("name", GENERAL)
def test_a_line_joins_only_general_rules(name):
    check(GENERAL[name])


@pytest.mark.parametrize("name", UNDER_TESTING)
def test_a_named_heading_is_honoured(name):
    check(UNDER_TESTING[name], "## Testing")


def test_a_named_heading_that_would_invert_the_rule_is_not():
    check(f"## Don'ts\n\n- Push to main\n{OWN}", "Don'ts")


@pytest.mark.parametrize(
    "marked",
    [
        "## Go\n\n1. Vet it\n   - twice\n+2. Use tabs.\n\n## Web\n",
        "## Go\n\n- Before a push\n  * Vet it\n+  * Use tabs.\n  * Test it\n",
        "## Go\n\nVet it\n\n```\ngo vet\n```\n+\n+- Use tabs.\n\nMore.\n",
        "## Go\n\nVet it\n\n- by hand\n+- Use tabs.\n",
        f"## Go\n\nNever:\n\n- Vet it\n{OWN}",
        f"## Go\n\n- Don't\n  - Vet it\n{OWN}",
        f"## Avoid\n\n### Go\n\n- Vet it\n{OWN}",
        f"## Go\n\n<!-- a start -->\n- Vet it\n<!-- a end -->\n{OWN}",
        f"## Go\n\n- Test it\n{OWN}",
    ],
)
def test_a_line_follows_a_named_one_where_that_is_safe(marked):
    check(marked, anchor="Vet it")


def test_an_item_may_span_lines():
    check("1. Run it\n+2. To release:\n+   - tag\n+   - push\n", line="- To release:\n  - tag\n  - push")


@pytest.mark.parametrize(
    ("top", "generated"),
    [
        ("<!-- AUTO-GENERATED from rules/ -->", True),
        ("# Shop\n\n> This file is automatically generated by `make docs`.", True),
        ("# DO NOT EDIT", True),
        ("---\n# managed by kit\n---", True),
        ("# Shop\n\n**Do not edit this file**: change `.kit/` instead.", True),
        ("# Shop\n\n- Do not edit generated files.\n- Generated code is in `gen/`.", False),
        ("# Shop\n\n- Auto-generated clients live in `gen/`.", False),
        ("Never edit this file without asking.", False),
        ("<!-- BEGIN generated -->\nText\n<!-- END generated -->", False),
    ],
)
def test_a_file_is_generated_only_if_it_says_so_of_itself(top, generated):
    assert is_generated(f"{top}\n\n- Run it".split("\n")) == generated


ROWS = ["", "## Rules", "# Shop", "- Run it", "  - nested", "1. Tag it", "Never:", "text", "```", "<!--", "-->", "> q"]
ROWS += ["<a>", "</a>", "| a |", "|---|", "---", "    code", "-", "<div>x", "## Working rules", "<pre>"]


@given(st.lists(st.sampled_from(ROWS), max_size=8), st.sampled_from(["", "Rules"]), st.sampled_from(ROWS))
def test_in_any_file_the_line_is_visible_and_every_other_line_stays(rows, heading, anchor):
    before = "".join(f"{row}\n" for row in rows)
    after = add_line(before, LINE, heading, anchor)
    remaining = iter(after.split("\n"))
    assert all(row in remaining for row in rows)
    assert add_line(after, LINE, heading) == after
    hidden = (token for token in MarkdownIt().parse(after) if token.type in ("fence", "code_block"))
    assert not any("Use tabs" in token.content for token in hidden) or "<" in before or before.startswith("---")
