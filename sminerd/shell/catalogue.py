"""What sminer knows about programs: which run others, which only look, which are rivals, and how they take options.

It is part of the installed guard script: standard library only, Python 3.9. Lists of words are written as one string.
"""

from __future__ import annotations


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


SHELLS = _words("sh bash zsh dash ksh")

# Commands that prepare for a line's real work, or comment on it.
SCENERY = _words("cd pushd popd export set unset source . echo printf sleep true eval")

# Programs that usually read a pipe, where no rival could take their place.
FILTERS = _words("awk cat grep head sed tail")

WITH_SUBCOMMANDS = _words(
    "apt apt-get aws az bazel brew bun bunx bundle cargo composer conda deno docker docker-compose dotnet flutter "
    "gcloud gem gh git glab go gradle gradlew helm just kubectl make mise mix mvn mvnw npm npx pdm pip pip3 pipx "
    "pipenv pnpm podman poetry rails rake swift systemctl task terraform uv uvx yarn"
)
# Subcommands that have subcommands of their own: `npm run build`, `gh pr view`.
COMMAND_GROUPS = _words("run exec compose dlx pip mod tool pr issue release repo workflow")

# Programs that run the rest of their arguments unchanged, each with its own options that take a value.
# `uv run` and `npx` aren't among them: people have rules about those, as in "use `uv run pytest`, not `pytest`".
WRAPPERS = {
    "asdf exec": "",
    "builtin": "",
    "caffeinate": "-t -w",
    "command": "",
    "corepack": "",
    "direnv exec": "",
    "doas": "-u",
    "env": "-u -C --unset --chdir",
    "exec": "-a",
    "fnm exec": "--using",
    "gtimeout": "-k -s --signal --kill-after",
    "ionice": "-c -n",
    "mise exec": "-C -E -j --cd --env --jobs",
    "mise x": "-C -E -j --cd --env --jobs",
    "nice": "-n",
    "nohup": "",
    "pyenv exec": "",
    "rbenv exec": "",
    "rtk": "",
    "rtk err": "",
    "rtk proxy": "",
    "rtk summary": "",
    "rtk test": "",
    "setsid": "",
    "stdbuf": "-i -o -e",
    "sudo": "-u -g -D --user --chdir",
    "time": "-f -o",
    "timeout": "-k -s --signal --kill-after",
    "volta run": "--node --npm --pnpm --yarn",
    "xargs": "-I -n -P -L -d -a -s -E",
}
WRAPPERS_WITH_AN_OPERAND = ("timeout", "gtimeout", "direnv exec")  # a duration or a folder precedes the command

# Options that take a value, which is then neither a subcommand nor a flag. A subcommand's entry replaces its program's.
VALUED_OPTIONS = {
    "docker": "-H -f --file --context --env-file --profile",
    "gh": "-R -t -b -B -F -q --repo --title --body --base --body-file --jq",
    "gh api": "-X -H -f -F -q -t --method --header --field --raw-field --jq --input",
    "gh pr create": "-R -t -b -B -F -H -T -a -l -m -p -r --repo --title --body --base --body-file --head --label",
    "git": "-C -c --git-dir --work-tree --namespace",
    "git checkout": "",
    "git clean": "-e --exclude",
    "git clone": "-b -c -o --branch --depth --origin",
    "git commit": "-C -c -F -m -t --author --date --file --fixup --message --squash --trailer",
    "git init": "-b --initial-branch",
    "git log": "-n -G -S --author --grep",
    "git merge": "-F -m -s -X --file --message",
    "git push": "-o --push-option --receive-pack --repo",
    "git rebase": "-s -x -X --exec --onto",
    "git stash": "-m --message",
    "git switch": "",
    "git tag": "-F -m -u --file --message",
    "git worktree": "-b -B --reason",
    "kubectl": "-n --namespace --context",
    "make": "-C -f",
    "npm": "-w --prefix --workspace",
    "perl": "-e -E",
    "pnpm": "-C -F --dir --filter",
    "python": "-c -W -X",
    "python3": "-c -W -X",
    "sed": "-e -f --expression --file",
    "truncate": "-s -r",
    "yarn": "--cwd",
}
# Short options whose value, if any, is written right after the letter: `git commit -uno`, `sed -i.bak`.
ATTACHED_VALUES = {"git commit": "-u -S", "git merge": "-S", "git status": "-u", "perl": "-i -I -M -m", "sed": "-i"}
# Their long options have one dash, so `-race` isn't `-r -a -c -e`.
ONE_DASH_PROGRAMS = _words("find go java terraform tofu xcodebuild")

# Programs that change nothing, and the subcommands of others that change nothing.
LOOKING_PROGRAMS = _words(
    "cat cd date diff echo env file grep head jq ls printf pwd rg sleep sort stat tail tree true wc which"
)
_PACKAGE_QUERIES = "help info list ls outdated root search show view why"
_PIP_QUERIES = "check debug freeze help index inspect list show"
LOOKING_SUBCOMMANDS = {
    "brew": "help info list outdated search",
    "bun": "info outdated why",
    "cargo": "help metadata search tree version",
    "conda": "info list search",
    "docker": "help images info inspect logs ps version",
    "gh issue": "list status view",
    "gh pr": "checks diff list status view",
    "gh run": "list view",
    "git": "blame describe diff grep help log ls-files rev-parse shortlog show status version",
    "git stash": "list show",
    "git worktree": "list",
    "kubectl": "describe explain get logs version",
    "npm": f"{_PACKAGE_QUERIES} explain prefix whoami",
    "npm config": "get list",
    "pip": _PIP_QUERIES,
    "pip3": _PIP_QUERIES,
    "pnpm": _PACKAGE_QUERIES,
    "podman": "help images info inspect logs ps version",
    "poetry": "about check help search show",
    "python pip": _PIP_QUERIES,
    "python3 pip": _PIP_QUERIES,
    "terraform": "output show version",
    "uv pip": _PIP_QUERIES,
    "yarn": _PACKAGE_QUERIES,
}
LISTING_WHEN_BARE = ("git branch", "git remote", "git tag")  # with no further operand, they only list
DRY_WITH_N = ("git add", "git clean", "git push", "git rm")  # `-n` is their `--dry-run`
VERSION_WITH_V = _words("bun docker node npm npx pnpm podman yarn")  # `-v` is their `--version`

# Programs that do the same work, so that a project settles on one. The commonest comes first.
RIVALS = tuple(
    tuple(family.split())
    for family in (
        "pip uv poetry pdm pipenv conda mamba pixi",
        "npm pnpm yarn bun",
        "npx bunx pnpx",
        "python python3",
        "docker podman",
        "grep rg",
        "find fd",
        "black ruff flake8 isort",
        "jest vitest",
        "terraform tofu terragrunt",
        "rm trash",
        "curl wget",
        "mvn gradle",
    )
)
# Looser than RIVALS: the programs and subcommands of one job, such as `go test` and `make test`.
_JOBS = (
    "install add i ci get sync require",
    "uninstall remove rm",
    "test pytest unittest jest vitest mocha nextest rspec tox nox",
    "lint eslint ruff flake8 pylint clippy vet golangci-lint biome",
    "fmt format prettier black gofmt gofumpt rustfmt ruff biome",
    "build compile tsc",
    "python python3 uv poetry pipenv",
    "npx pnpx bunx dlx exec",
    "pip pip3 uv poetry pipenv conda",
    "docker podman docker-compose",
    "mvn mvnw gradle gradlew",
)


def do_one_job(first: str, second: str) -> bool:
    """Whether two named commands, such as `npm install` and `pnpm add`, could stand in for each other."""
    one, other = first.split(), second.split()
    if not one or not other or one[0] == other[0]:
        return False
    return any({*job} & {*one} and {*job} & {*other} for job in (*RIVALS, *map(str.split, _JOBS)))
