"""Whatever was said and whatever is written, there is a proposal, and it can be adopted and undone."""

import tempfile
from pathlib import Path

from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from sminerd.adopt.plan import plan
from sminerd.model.remedies import RemedyKind
from sminerd.model.signals import SignalKind
from tests.remedy.world import World, snapshot, write

PIECES = [
    *(
        "use pnpm",
        "use npm",
        "not npm",
        "never ",
        "run the tests",
        "push",
        "before you commit",
        "/ship",
        "v1.2",
        "不要",
    ),
    *(
        " ",
        ", ",
        ". ",
        "; ",
        " and ",
        ":",
        "\n",
        "\r\n",
        "\n- ",
        "\n  - ",
        "\n# ",
        "`",
        "**",
        "@a.md",
        "…",
        "(",
        "\ue000",
    ),
]
TEXT = st.lists(st.sampled_from(PIECES), max_size=9).map("".join)
KEYS = st.sampled_from(["", "", "", "Bash", "Bash rm", "Edit a", "Stop", "PreToolUse:Bash", "*.go"])


@given(
    st.lists(TEXT, min_size=1, max_size=4),
    TEXT,
    KEYS,
    st.sampled_from(SignalKind),
    st.sampled_from([None, *RemedyKind]),
)
def test_any_proposal_is_adopted_once_and_undone_to_the_byte(messages, written, key, kind, chosen):
    with tempfile.TemporaryDirectory() as folder:
        world, repo = World(Path(folder), Path(folder)), Path(folder, "shop")
        write(repo, {"CLAUDE.md": written})
        case = world.says(*messages, repos=[repo], action=f"Bash {messages[0]}", key=key, kind=kind, chosen=chosen)
        later = tuple(replace(one, time=one.time * 2) for one in case.evidence)  # than the file
        proposal = world.proposal(replace(case, evidence=later))
        if not proposal.edits:
            assert proposal.ignored or proposal.notes
            return
        original = snapshot(repo)
        receipt = world.accept(proposal)
        assert plan({"f1": proposal}).changes == ()
        world.undo(receipt)
        assert snapshot(repo) == original
