"""Lines that agents really write, put to the installed script in a real repository."""

import pytest

from sminerd.model.guards import Guard
from tests.guards.project import Project

COMMITS = Guard("branch", "deny", "Branch first.", ("git commit",), branches=("main",))
PUSHES = Guard("branch", "deny", "Open a PR.", ("git push",), branches=("main",))


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


def check(project, stopped, passed, cwd=""):
    """Each is a text with a command line on each of its lines."""
    stopped, passed = ([line.strip() for line in text.strip().splitlines()] for text in (stopped, passed))
    assert [line for line in (*stopped, *passed) if project.bash(line, cwd)] == stopped


def test_the_folder_is_followed_through_a_line(project):
    project.install(COMMITS).git("worktree add -q -b fix ../fix", "init -q -b main ../other")
    stopped = """
        cd ~/'my repo' && git commit
        cd "${HOME}/my repo/sub dir"; git commit
        git -c a=b -C .. -C 'my repo' commit
        env -C '../my repo' git commit
        cd '../my repo' && (cd ../fix && make) && git commit
        pushd '../my repo' && bash -c 'cd ../fix' && git commit
    """
    passed = """
        git commit
        (cd '../my repo' && git pull) && git commit
        top=$(cd '../my repo' && pwd); git commit
        cd '../my repo' && cd - && git commit
        pushd '../my repo' && popd && git commit
        git -C '../my repo' status && git commit
        git -C '../my repo' checkout main && git commit
        cd ../other && git commit
    """
    check(project, stopped, passed, cwd="../fix")


def test_the_branch_is_followed_through_a_line_and_an_unknown_one_passes(project):
    project.install(COMMITS)
    stopped = """
        git checkout app.py && git commit
        git checkout -- src && git commit
        git checkout fix src && git commit
        git branch fix && git commit
        git switch fix && git switch main && git commit
        git worktree add -b fix .worktrees/fix && git commit
        git checkout -t origin/main && git commit
    """
    passed = """
        git checkout -qb fix origin/main && git commit
        git switch --create=fix && git commit
        git checkout release/1.2 && git commit
        (git switch fix) && git commit
        git branch -m fix && git commit
        git worktree add -b fix .worktrees/fix main && cd .worktrees/fix && git commit
        git worktree add trees/fix && git -C trees/fix commit
        mkdir demo && cd demo && git init && git commit
        git checkout - && git commit
        git checkout "$BRANCH" && git commit
        git switch --detach main && git commit
        gh pr checkout 12 && git commit
        cd "$(mktemp -d)" && git commit
        GIT_DIR=/srv/other.git git commit
        git --git-dir=/srv/other.git commit
    """
    check(project, stopped, passed)


def test_the_spellings_of_a_push(project):
    project.install(PUSHES).git("switch -q -c fix")
    stopped = """
        git push --all origin
        git push --mirror
        git push origin :
        git push origin fix +HEAD:refs/heads/main
        git push origin --delete main
        git push origin 'refs/heads/*:refs/heads/*'
        git push -o ci.skip origin main
        git switch main && git push -u origin @
        cd $REPO && git push origin main
    """
    passed = """
        git push
        git push -u origin HEAD
        git push origin main:backup
        git push origin fix/main
        git push origin -o main fix
        git push -n origin main
        git push origin "$(git branch --show-current)"
        git switch main && git push --tags
    """
    check(project, stopped, passed)


def test_an_options_value_is_no_flag(project):
    project.install(Guard("command", "deny", "Run the hooks.", ("git commit --no-verify|-n", "git push --no-verify")))
    stopped = "git commit -anm x \n git commit -u -n \n git commit -m x --no-verify"
    check(project, stopped, "git commit -uno \n git commit -Sjohn \n git commit -mnew \n git commit --author -n")


def test_wrappers_and_versions_are_seen_through_and_looking_passes(project):
    project.install(Guard("replacement", "deny", "Use uv.", ("npm", "pip|pip3", "python|python3 -m pip")))
    stopped = """
        rtk npm install
        rtk proxy npm ci
        mise exec node@20 -- npm test
        mise x -c 'npm ci'
        direnv exec . npm ci
        pip3.11 install rich
        python3.12 -m pip install rich
        npm install -v
        npm --version && npm install
    """
    passed = """
        node --version && npm --version
        npm -v
        npm view zod version
        npm config get registry
        pip list | grep rich
        python3.12 -m pip show rich
        pip -V
        mise exec -- uv pip install rich
        command -v npm
    """
    check(project, stopped, passed)


def test_a_rule_may_be_about_a_wrapper_or_a_query(project):
    project.install(
        Guard("command", "deny", "No.", ("sudo", "git log", "git stash", "node"), exceptions=("mise exec",))
    )
    check(project, "sudo ls \n git log -3 \n git stash \n node a.js", "git stash list \n mise exec -- node a.js")


def test_removing_a_protected_path_counts(project):
    for name in ("db/migrations/1.sql", "api/uv.lock", "docs/a.md"):
        project.write(name)
    project.commit()
    project.write("node_modules/x/yarn.lock")
    project.install(Guard("path", "deny", "Leave it.", edits=True, paths=("migrations", "*.lock"), new_files=True))
    stopped = """
        git rm db/migrations/1.sql
        git rm -r db
        rm -rf db
        rm -r api/
        rm db/migrations/*.sql
        git mv db database
        sed -i '' -e s/a/b/ db/migrations/1.sql
    """
    passed = """
        rm -rf docs node_modules
        git rm --cached api/uv.lock
        git rm -n -r db
        echo x > db/migrations/2.sql
        cp 2.sql db/migrations/
        sed -i '' s/migrations/x/ docs/a.md
    """
    check(project, stopped, passed)
