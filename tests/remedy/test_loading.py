"""In each layout: what loads, that a new line does too, and that nothing stops loading."""

import pytest

from sminerd.agents.registry import DEFAULT
from sminerd.instructions.disk import Disk
from sminerd.model.remedies import Audience
from sminerd.model.setup import Loading
from tests.support.layouts import LAYOUTS, OWN, add_worktrees, commit, git, name_of

RULE = "Store money as integer cents"
each_layout = pytest.mark.parametrize("layout", LAYOUTS.values(), ids=LAYOUTS)


def loaded(folder, start, repo, *, approved=False):
    """The text of each file that a session gets, by its name in the table."""
    setup = DEFAULT.setup(Disk())
    documents = setup.documents("", str(folder)) + setup.documents(str(repo), str(folder))
    kinds = (Loading.ALWAYS, Loading.IF_APPROVED) if approved else (Loading.ALWAYS,)
    texts = {name_of(one.path, start, repo): one.path.read_text() for one in documents if one.loading in kinds}
    return {name: text for name, text in texts.items() if text}


@each_layout
def test_what_loads(layout, home):
    repo = layout.build(home)
    for start, folder in add_worktrees(repo).items():
        assert loaded(folder, start, repo).keys() == layout.expected(start), start


@each_layout
def test_a_shared_line_loads_everywhere_once_it_is_committed(layout, home, world):
    repo = layout.build(home)
    proposal = world.proposal(world.says(RULE, repos=[repo], rule=RULE, scope=Audience.TEAM))
    assert (name_of(proposal.target, "top", repo), proposal.scope) == (layout.shared, Audience.TEAM)
    assert any("only once you allow it" in note for note in proposal.notes) == layout.needs_approval
    world.accept(proposal)
    commit(repo)
    for start, folder in add_worktrees(repo).items():
        texts = loaded(folder, start, repo, approved=layout.needs_approval)
        assert RULE in "".join(texts.values()), start
        assert texts.keys() >= layout.expected(start), start


@each_layout
def test_a_personal_line_loads_everywhere_and_changes_nothing_shared(layout, home, world):
    repo = layout.build(home)
    case = world.says(RULE, repos=[repo], rule=RULE, scope=Audience.ME)
    proposal = world.proposal(case)
    assert (name_of(proposal.target, "top", repo), proposal.scope) == (layout.personal, Audience.ME)
    receipt = world.accept(proposal)
    git(repo, "add", "-A")
    git(repo, "diff", "--quiet", "HEAD")
    for start, folder in (("top", repo), ("subfolder", repo / "api")):
        texts = loaded(folder, start, repo)
        assert RULE in "".join(texts.values()), start
        assert texts.keys() >= layout.expected(start), start
    world.undo(receipt)
    assert "sminer" not in (repo / ".git/info/exclude").read_text()

    folders = add_worktrees(repo)
    proposal = world.proposal(case)
    assert proposal.edits[0].line == f"- In the `shop` repository: {RULE}."
    assert name_of(proposal.target, "top", repo) == (layout.personal if layout.personal[0] == "~" else OWN)
    world.accept(proposal)
    assert all(RULE in "".join(loaded(folder, start, repo).values()) for start, folder in folders.items())
