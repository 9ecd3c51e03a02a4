"""An action on the wrong branch.

"Use a feature branch", said while on main, stops the first edit there; "never commit to main" stops the commit.
"""

from collections.abc import Iterator, Sequence

from sminerd.guards.remarks import Candidate, Remark, mostly
from sminerd.guards.script.patterns import is_any
from sminerd.model.guards import Guard
from sminerd.model.lists import listed

_TRUNKS = ("main", "master", "trunk", "develop")
_TRUNK = rf"`?(?:{'|'.join(_TRUNKS)})\b(?![./-]\w| (?:function|file|thread|loop|page|package|menu))"
_ON_TRUNK = (
    rf"\b(?:(?<!force.)(?:commit|push|work|edit|writ|chang)\w*(?: \w+){{0,3}}? |(?<=not )|(?<=never ))"
    rf"(?:directly |straight )?(?:on|to|in|into|onto) (?:the )?{_TRUNK}|(?<=not ){_TRUNK}"
)
_A_BRANCH = (
    r"\b(?:(?:new|feature|separate|different|fresh|own|fix|topic) (?:git )?branch"
    r"|(?:create|make|cut|use|start|open|on|in) (?:up )?an? (?:\w+ )?branch|branch (?:off|out|first))"
)
_BRANCHING = ("git checkout -b|-B", "git switch -c|-C|--create", "git worktree add")
_INSTEAD = "Create a branch first, with `git switch -c NAME`."


def derive(remarks: Sequence[Remark]) -> Iterator[Candidate]:
    if not mostly(remarks, _wants_a_branch):
        return
    seen = {remark.scene.branch for remark in remarks}
    branches = tuple(name for name in _TRUNKS if name in seen or any(r.bans(rf"\b{name}\b") for r in remarks))
    if "develop" in branches and not any(remark.bans(r"\bdevelop\b") for remark in remarks) and len(branches) > 1:
        branches = branches[:-1]
    if not branches:
        return
    where = listed(branches, "or")
    if mostly(remarks, lambda remark: remark.says(r"\bpush") and not remark.says(rf"\bcommit|{_A_BRANCH}")):
        yield _pushes(branches)
        return
    rule = f"Don't commit on {where}: work on a feature branch."
    commits = Candidate(Guard("branch", "deny", f"{rule} {_INSTEAD}", ("git commit",), branches=branches), rule)
    rule = f"Don't edit files on {where}: work on a feature branch."
    edits = Candidate(Guard("branch", "deny", f"{rule} {_INSTEAD}", edits=True, branches=branches), rule)
    about_commits = mostly(remarks, lambda remark: remark.says(r"\bcommit") or _committed(remark))
    yield from (commits, edits) if about_commits else (edits, commits)


def _pushes(branches: tuple[str, ...]) -> Candidate:
    rule = f"Don't push to {listed(branches, 'or')}."
    reason = f"{rule} Push a feature branch and open a pull request instead."
    return Candidate(Guard("branch", "deny", reason, ("git push",), branches=branches), rule)


def _committed(remark: Remark) -> bool:
    return any(is_any(command, ["git commit"]) for command in remark.before)


def _wants_a_branch(remark: Remark) -> bool:
    if remark.wants(_A_BRANCH) or remark.bans(_ON_TRUNK):
        return True
    branched = any(is_any(command, _BRANCHING) for command in remark.after)
    return remark.objects and branched and remark.scene.branch in _TRUNKS
