"""The questions by which `review` lets the user shape a fix. Each gives None if they go back."""

from pathlib import Path

import click

from sminerctl import output
from sminerctl.commands.accept import SCOPES
from sminerctl.keys import read_key, read_line, show_legend
from sminerctl.render import wording
from sminerctl.render.clean import day, one_line, short_path
from sminerctl.render.report import QUOTES
from sminerd.model.errors import PreconditionError, UsageError
from sminerd.model.findings import Choice
from sminerd.model.remedies import Operation, RemedyKind
from sminerd.model.views import FindingView
from sminerd.paths import claude_dir, repository_argument

_REMEDIES = {"h": RemedyKind.HOOK, "l": RemedyKind.CLAUDE_MD, "s": RemedyKind.SKILL}


def typed_wording(_: FindingView) -> Choice | None:
    rule = read_line("The rule, in one sentence (Enter to go back):")
    return Choice(rule=rule) if rule else None


def edited_wording(finding: FindingView) -> Choice | None:
    advice = ["Word the rule as the agent should read it. Lines that start with # are left out.", "", "You said:"]
    advice += [f"  {day(quote.timestamp)}  {one_line(quote.text, 200)}" for quote in finding.quotes[:QUOTES]]
    draft = one_line(finding.rule).lstrip("# ")
    try:
        edited = click.edit(f"{draft}\n\n" + "".join(f"# {line}\n" for line in advice), require_save=False)
    except (click.ClickException, UnicodeDecodeError):
        raise PreconditionError("The editor failed, so the wording stays as it was. Check $EDITOR.") from None
    rule = one_line(" ".join(line for line in (edited or "").splitlines() if not line.startswith("#")))
    if not rule or (rule == draft and finding.ready):  # to save a draft as it is makes it the user's wording
        output.note("The wording stays as it was.")
        return None
    return Choice(rule=rule)


def remedy(finding: FindingView) -> Choice | None:
    others = {key: kind for key, kind in _REMEDIES.items() if kind is not finding.remedy.kind}
    names = {key: wording.REMEDIES[kind] for key, kind in others.items()}
    show_legend(names | {"q": "back"})
    kind = others.get(read_key("Which remedy?", "".join(others) + "q"))
    return Choice(remedy=kind) if kind else None


def scope(finding: FindingView) -> Choice | None:
    for audience, covers in SCOPES.items():
        output.note(f"  {audience[0]}  {audience}: {covers}{' (now)' if audience is finding.remedy.scope else ''}")
    audiences = {audience[0]: audience for audience in SCOPES}
    chosen = audiences.get(read_key("For whom? (q to go back)", "".join(audiences) + "q"))
    return Choice(scope=chosen) if chosen else None


def replaces(finding: FindingView) -> bool:
    return finding.remedy.action is Operation.SUPERSEDE


def replacement(finding: FindingView) -> Choice:
    return Choice(replace=not replaces(finding))


def target(finding: FindingView) -> Choice | None:
    """A hook or a skill has no file to choose, so a target makes the fix a line."""
    folders = [
        claude_dir(),
        *(Path(repo) for repo in finding.repos if Path(repo).is_absolute() and Path(repo).is_dir()),
    ]
    fallback = [str(folder / "CLAUDE.md") for folder in folders if set(finding.agents) <= {"claude-code"}]
    files = [file for file in finding.remedy.other_targets or fallback if file != finding.remedy.target]
    for number, file in enumerate(files, 1):
        output.note(f"  {number}  {one_line(short_path(file))}")
    answer = read_line(f"Put the line in which file? ({'a number, or ' if files else ''}a path; Enter to go back)")
    if not answer:
        return None
    if answer.isdecimal() and not 1 <= int(answer) <= len(files):
        raise UsageError(f"There is no file number {answer}.")
    target = Path(files[int(answer) - 1] if answer.isdecimal() else repository_argument(answer))
    if target.suffix.lower() != ".md":
        raise UsageError(f"{target} isn't a Markdown file: its name must end in .md.")
    return Choice(remedy=RemedyKind.CLAUDE_MD, target=str(target))
