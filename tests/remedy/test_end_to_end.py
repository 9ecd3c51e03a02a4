from tests.remedy.world import git, snapshot, write


def test_a_batch_is_applied_twice_undone_one_by_one_and_taken_again_from_its_patch(sminer, history, repo):
    write(repo, {"AGENTS.md": "# Shop\r\n\r\n- Use testify for assertions.", ".claude/commands/release.md": "1. Tag\n"})
    (repo / "CLAUDE.md").symlink_to("AGENTS.md")
    history.correct()
    for _ in range(3):
        history.session().runs("release").bash("git tag v1").says("You missed it again. Always update @NEWS.md")
        history.session().fails("pytest -q").fails("pytest -q").bash("uv run pytest -q")
    original = snapshot(repo)
    ids = [finding["id"] for finding in sminer.findings()]

    sminer.run("finding", "accept", *ids, "--apply")
    assert (repo / "CLAUDE.md").read_bytes().decode().split("\r\n")[2:] == [
        "- Use testify for assertions.",
        "- Don't use testify. We use table-driven tests.",
        "- Run `uv run pytest -q` instead of `pytest -q`, which keeps failing.",
    ]
    assert (repo / ".claude/commands/release.md").read_text().endswith("- Always update `@NEWS.md`.\n")
    adopted = snapshot(repo)
    assert sminer.json("finding", "accept", *ids, "--apply")["files"] == []
    for one in ids:
        sminer.run("finding", "undo", one)
    assert snapshot(repo) == original

    (patch,) = sminer.json("finding", "accept", *ids)["patches"]
    assert snapshot(repo) == original
    git(patch["root"], "apply", patch["path"])
    assert snapshot(repo) == adopted
