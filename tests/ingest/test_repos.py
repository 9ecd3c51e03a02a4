"""Which project a folder belongs to, and which projects are off limits."""

import shutil
import subprocess

import pytest

from sminerd.ingest import repos
from sminerd.ingest.checkouts import Project, project_of
from sminerd.ingest.projects import regrouped
from sminerd.ingest.repos import Exclusions, fingerprint
from sminerd.ingest.spelling import ignores_case
from sminerd.ingest.worktree_folders import guess_root
from tests.support.product import git_repository


def git(folder, *arguments):
    settings = ["-c", "user.name=Dev", "-c", "user.email=dev@example.com", "-c", "protocol.file.allow=always"]
    subprocess.run(["git", *settings, *map(str, arguments)], cwd=folder, check=True, capture_output=True)


def add_worktree(repo, path, *branch):
    git(repo, "worktree", "add", path, *branch)
    return path


def bare_clone(repo, path):
    git(repo, "clone", "--bare", repo, path)
    return path


def create(path, text=""):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path.parent


def roots(*folders):
    return {project_of(str(folder)).root for folder in folders}


def test_subfolders_and_worktrees_are_one_repository(repo, tmp_path):
    assert roots(create(repo / "src/a.py"), add_worktree(repo, tmp_path / "feature")) == {str(repo)}


@pytest.mark.parametrize("bare", ["code/.bare", "code/.git", "code/shop.git", "elsewhere/.shop"])
def test_a_bare_repository_is_the_checkout_of_its_default_branch(repo, tmp_path, bare):
    bare = bare_clone(repo, tmp_path / bare)
    early = add_worktree(bare, tmp_path / "code/early")
    assert roots(early) == {str(early)}
    main = add_worktree(bare, tmp_path / "code/trunk", "main")
    assert roots(early, main) == {str(main)}


def test_a_submodule_is_one_project_in_all_worktrees(repo, tmp_path):
    git(repo, "submodule", "add", git_repository(tmp_path / "library"), "lib")
    git(repo, "commit", "-m", "Add the library")
    feature = add_worktree(repo, tmp_path / "feature")
    git(feature, "submodule", "update", "--init")
    assert roots(repo / "lib", add_worktree(repo / "lib", tmp_path / "fix"), feature / "lib") == {str(repo / "lib")}


@pytest.mark.parametrize(
    ("store", "pointer", "text"),
    [
        (".jj/repo/store", ".jj/repo", "{first}/.jj/repo"),
        (".jj/repo/store", ".jj/repo", "../../first/.jj/repo"),
        (".hg/requires", ".hg/sharedpath", "{first}/.hg"),
        (".hg/requires", ".hg/sharedpath", "../../first/.hg"),
    ],
)
def test_workspaces_of_jj_and_mercurial_are_one_project(tmp_path, store, pointer, text):
    first, second = tmp_path / "first", tmp_path / "second"
    create(first / store)
    create(second / pointer, text.format(first=first))
    assert roots(create(first / "src/a.py"), create(second / "src/a.py")) == {str(first)}


@pytest.mark.parametrize("has_dotfiles", [False, True])
def test_without_version_control_the_top_is_where_the_instructions_or_the_manifest_are(home, has_dotfiles):
    if has_dotfiles:
        git(home, "init")
    create(home / "CLAUDE.md")
    shop, blog = create(home / "work/shop/AGENTS.md"), create(home / "work/blog/package.json")
    assert roots(shop, create(shop / "api/package.json")) == {str(shop)}
    assert roots(create(blog / "src/a.js")) == {str(blog)}
    assert roots(create(home / "work/notes/a.txt")) == {str(home / "work/notes")}
    assert project_of(str(home / "work/gone")) is None


def test_a_worktree_is_remembered_once_it_is_gone(history, repo, sminer, tmp_path):
    worktree = add_worktree(repo, tmp_path / "feature")
    history.correct(2, cwd=worktree)
    sminer.run("ingest")
    shutil.rmtree(worktree)
    history.correct(1, cwd=worktree)
    assert sminer.findings()[0]["repos"] == [str(repo)]


def test_a_bare_repository_stays_whole_and_decided_when_its_checkout_changes(history, repo, sminer, tmp_path):
    bare = bare_clone(repo, tmp_path / "shop.git")
    first = add_worktree(bare, tmp_path / "first")
    history.correct(3, cwd=first)
    sminer.run("finding", "dismiss", sminer.findings()[0]["id"])
    git(bare, "worktree", "remove", first)
    history.correct(1, cwd=add_worktree(bare, tmp_path / "second"))
    [finding] = sminer.findings("--status", "all")
    assert (finding["status"], finding["count"], finding["repos"]) == ("dismissed", 4, [str(tmp_path / "second")])


def test_a_bare_repository_is_excluded_and_forgotten_by_its_own_name(history, repo, sminer, tmp_path):
    for name in ("excluded", "forgotten"):
        history.correct(3, cwd=add_worktree(bare_clone(repo, tmp_path / f"{name}.git"), tmp_path / f"{name}-tree"))
    sminer.configure("exclude_repos = ['excluded.git']\n")
    assert len(sminer.signals()) == 3
    sminer.run("forget", "--repo", tmp_path / "forgotten.git")
    assert sminer.signals() == []


@pytest.mark.parametrize("is_read_first", [False, True])
def test_deleted_worktrees_of_pools_join_their_repository(history, home, repo, sminer, is_read_first):
    for folder in ("conductor/workspaces/shop/oslo", ".codex/worktrees/a1b2/shop/src", ".cursor/worktrees/shop/xyz"):
        history.correct(1, cwd=home / folder)
    if is_read_first:
        sminer.run("ingest")
    history.correct(1)
    assert [(one["count"], one["repos"]) for one in sminer.findings()] == [(4, [str(repo)])]


def test_a_deleted_worktree_of_a_forgotten_repository_is_not_read(history, home, repo, sminer):
    history.correct(1)
    sminer.run("ingest")
    sminer.run("forget", "--repo", repo)
    history.correct(1, cwd=home / ".codex/worktrees/a1b2/shop")
    assert sminer.signals() == []


def test_a_windows_folder_is_one_repository_and_is_forgotten_in_any_spelling(history, sminer):
    for folder in ("C:\\Code\\shop", "c:\\Code\\shop", "C:/code/Shop"):
        history.correct(1, cwd=folder)
    assert [len(one["repos"]) for one in sminer.findings()] == [1]
    sminer.run("forget", "--repo", "c:\\CODE\\shop")
    history.correct(1, cwd="C:\\code\\SHOP")
    assert sminer.signals() == []


SHOP = Project("/code/shop")
OSLO, POOL = "/pool/conductor/workspaces/shop/oslo", "/pool/conductor/workspaces/shop"


@pytest.mark.parametrize(
    ("visits", "known", "found", "moved_to"),
    [
        ([("/code/fix", "/code/shop.git")], {}, [SHOP._replace(aliases=("/code/shop.git",))], ["/code/shop"]),
        ([("/code/shop/api", "/code"), ("/code/blog", "/code")], {}, [SHOP], ["/code/shop"]),
        ([("/code/shop/api", "/code/shop/api")], {}, [SHOP], ["/code/shop"]),
        ([("/code/shop/lib", "/code/shop/lib")], {"/code/shop/lib": "/code/shop/lib"}, [SHOP], []),
        ([(OSLO, POOL), ("/a/shop", "/a/shop"), ("/b/shop", "/b/shop")], {}, [], []),
        ([(OSLO, POOL), (f"{POOL}/rome", "/a/store")], {f"{POOL}/rome": "/a/store"}, [], ["/a/store"]),
        ([("/p/.codex/worktrees/a1/shop", "/p/.codex/worktrees/a1")], {}, [], ["/p/.codex/worktrees/shop"]),
    ],
    ids=["alias", "above", "subfolder", "nested checkout", "two namesakes", "neighbour", "named by its worktree"],
)
def test_what_was_stored_earlier_follows_its_project(visits, known, found, moved_to):
    assert list(regrouped(visits, known, found).values()) == moved_to


def test_the_file_system_is_asked_whether_it_ignores_case(tmp_path):
    (tmp_path / "Shop").mkdir()
    assert ignores_case(str(tmp_path / "Shop/gone")) is (tmp_path / "SHOP").exists()


@pytest.mark.parametrize("ignores", [False, True])
def test_a_glob_ignores_case_where_the_file_system_does(monkeypatch, ignores):
    monkeypatch.setattr(repos, "ignores_case", lambda _: ignores)
    assert Exclusions(["/code/Client-*"], []).cover("/Code/client-a", "/Code/client-a") is ignores


@pytest.mark.parametrize("glob", ["c:\\code\\*", "C:/Code/SHOP", "Shop", "code\\shop"])
def test_a_glob_matches_any_spelling_of_a_windows_path(glob):
    assert Exclusions([glob], []).cover("C:\\Code\\shop", "C:\\Code\\shop\\src")


@pytest.mark.parametrize(("glob", "covered"), [("/code/shop", True), ("/code/sh*/**", True), ("/code/*", False)])
def test_a_glob_covers_the_deleted_worktrees_that_bear_its_name(glob, covered):
    assert Exclusions([glob], []).cover(POOL, OSLO) is covered


@pytest.mark.parametrize(
    ("cwd", "origin", "repo"),
    [
        ("/code/shop/.claude/worktrees/fix/src", "", "/code/shop"),
        ("/code/shop/.worktrees/team/fix", "", "/code/shop"),
        ("/code/shop-worktrees/fix", "", "/code/shop"),
        ("D:\\shop\\.claude\\worktrees\\fix", "", "D:\\shop"),
        ("/home/sam/conductor/workspaces/shop/oslo", "", "/home/sam/conductor/workspaces/shop"),
        ("/home/sam/worktrees/fix", "", "/home/sam/worktrees/fix"),
        ("/home/sam/worktrees/shop/team/fix", "", "/home/sam/worktrees/shop"),
        ("/code/shop/worktrees/fix", "", "/code/shop"),
        ("/home/sam/.codex/worktrees/a1b2/shop/src", "", "/home/sam/.codex/worktrees/shop"),
        ("c:\\shop\\api", "C:\\shop", "C:\\shop"),
        ("/code/trees/oak", "", "/code/trees/oak"),
        ("/code/shop/src", "/code/shop", "/code/shop"),
        ("/tmp/try", "/code/shop", "/code/shop"),
        ("/code/blog", "/code/shop", "/code/blog"),
        ("/home/sam/blog", "/home/sam", "/home/sam/blog"),
    ],
)
def test_folders_that_git_no_longer_knows(cwd, origin, repo):
    assert guess_root(cwd, origin) == repo


@pytest.mark.parametrize(
    ("glob", "covered"),
    [
        ("/code/shop", True),
        ("/code", True),
        ("/code/sh*", True),
        ("shop", True),
        ("/code/shop/**", True),
        ("/code/shop/*", True),
        ("/code/shop/docs", False),
        ("/code/sho", False),
        ("hop", False),
    ],
)
def test_a_glob_matches_a_repository_or_a_parent(glob, covered):
    assert Exclusions([glob], []).cover("/code/shop", "/code/shop/src") is covered


def test_a_forgotten_folder_covers_what_lies_under_it():
    forgotten = Exclusions([], [fingerprint("/code")])
    assert forgotten.cover("/code/shop", "/elsewhere")
    assert not forgotten.cover("/codex", "/codex")
