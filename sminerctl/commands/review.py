"""`review`: one finding at a time, one key each."""

import sys
from contextlib import redirect_stdout
from enum import StrEnum
from pathlib import Path

import click

from sminerctl import output
from sminerctl.adopt import apply_fixes
from sminerctl.client import Client
from sminerctl.commands.accept import show_plan, tell_applied, tell_patches
from sminerctl.keys import read_key, read_line
from sminerctl.options import Options, complete_finding, with_options
from sminerctl.render import ink, lists, page, report, wording
from sminerctl.render.clean import day, one_line, short_path, short_paths
from sminerd.model.errors import NotFoundError, PreconditionError, SminerError, UsageError
from sminerd.model.findings import Choice, Status
from sminerd.model.remedies import Plan, RemedyKind
from sminerd.model.views import FindingView
from sminerd.paths import claude_dir, repository_argument

# key -> its word in the legend, and its line in the help
_KEYS = {
    "y": ("apply", "make this change now, with a backup"),
    "n": ("skip", "leave the finding open"),
    "p": ("patch", "write this change as a patch, and touch none of your files"),
    "e": ("edit", "word the rule yourself, in $EDITOR"),
    "r": ("remedy", "choose another remedy: a hook, a line or a skill"),
    "t": ("target", "choose another file"),
    "d": ("dismiss", "set the finding aside for good, with a reason"),
    "v": ("view", "see every quote, and the change in full"),
    "q": ("quit", "leave this finding and the rest open"),
    "?": ("help", "show this"),
}
_REMEDIES = {"h": RemedyKind.HOOK, "l": RemedyKind.CLAUDE_MD, "s": RemedyKind.SKILL}
_REFUSALS = (PreconditionError, UsageError, NotFoundError)  # they concern one finding, so the walk goes on
_QUOTES = 3


class Decision(StrEnum):
    APPLIED = "applied"
    PATCHED = "patched"
    DISMISSED = "dismissed"
    SKIPPED = "skipped"


class _OutdatedError(SminerError):
    """The change is no longer the one on the screen."""


@click.command()
@click.argument("ids", metavar="[ID]...", nargs=-1, shell_complete=complete_finding)
@with_options
def review(options: Options, ids: tuple[str, ...]) -> None:
    """Go through the open findings, one key each.

    Each comes with its quotes and the exact change. Apply it, write a patch, edit the wording, choose another remedy
    or file, dismiss it, or skip it. From a pipe, each line is one answer.

    \b
    Example:
      sminerctl review
      sminerctl review 3f2a
    """
    with options.client() as client, redirect_stdout(sys.stderr if options.json else sys.stdout):
        waiting = _named(client, ids) if ids else list(client.findings().findings)
        decisions = _walk(client, waiting)
        if not waiting:
            why = wording.out_of_window(client.report().coverage) or ["`sminerctl report` says why."]
            output.note(ink.wrapped(f"No open findings. {why[0]}"))
    decided = {kind.value: [name for name, made in decisions.items() if made is kind] for kind in Decision}
    if options.json:
        output.json(decided)
    elif waiting:
        tally = {kind: len(names) for kind, names in decided.items() if kind != Decision.SKIPPED}
        tally["left open"] = len(waiting) - sum(tally.values())
        output.text("\n" + ", ".join(f"{count} {kind}" for kind, count in tally.items() if count) + ".")


def _named(client: Client, ids: tuple[str, ...]) -> list[FindingView]:
    named = {one.id: one for one in map(client.finding, ids)}
    for one in named.values():
        if one.status is not Status.OPEN:
            cure = "undo" if one.status is Status.ACCEPTED else "reopen"
            raise PreconditionError(
                f"{one.id} has been {one.status}.", f"Run `sminerctl finding {cure} {one.id}` first."
            )
    return list(named.values())


def _walk(client: Client, waiting: list[FindingView]) -> dict[str, Decision]:
    decisions = {}
    for number, one in enumerate(waiting, 1):
        decision = _Step(client, one, f"{number}/{len(waiting)}").run()
        if decision is None:
            break
        decisions[one.id] = decision
    return decisions


class _Step:
    """One finding, until it is decided."""

    def __init__(self, client: Client, finding: FindingView, position: str) -> None:
        self._client = client
        self._finding = finding
        self._ids = [finding.id]
        self._position = position
        self._shown: Plan | None = None  # None while there is no change to be had

    def run(self) -> Decision | None:
        """None if the user quits."""
        output.text("")
        page.show(report.evidence(self._finding, _QUOTES, self._position))
        self._propose()
        while (key := self._ask()) != "q":
            try:
                if decision := self._act(key):
                    return decision
            except _OutdatedError as error:
                output.note(error.message)
                self._propose()
            except _REFUSALS as error:
                _warn(error.message)
        return None

    def _propose(self, *, whole: bool = False) -> None:
        """Asks afresh, since the fix before this one may have changed the same file."""
        self._shown = None
        output.text("")
        try:
            preview = self._client.preview(self._ids, Choice())
        except _REFUSALS as error:
            page.show(report.remedy(self._finding.remedy))
            _warn(f"{error.message} Press t for another file, e to reword it, or d to dismiss it.")
            return
        self._finding = preview.findings[0]
        show_plan(preview.plan, whole=whole, more="v shows them")
        output.text("")
        page.show(report.reasons(self._finding.remedy))  # last, so that a long diff can't push it off the screen
        self._shown = preview.plan

    def _ask(self) -> str:
        keys = "".join(key for key in _KEYS if self._shown is not None or key not in "yp")
        output.note("")
        click.echo(lists.legend({key: _KEYS[key][0] for key in keys if key != "?"}), err=True)
        return read_key(f"({self._position}) {'Apply this fix' if 'y' in keys else 'What now'}?", keys)

    def _act(self, key: str) -> Decision | None:
        decide = {"y": self._apply, "p": self._patch, "d": self._dismiss}
        choose = {"e": _choose_wording, "r": _choose_remedy, "t": _choose_target}
        if key == "n":
            return Decision.SKIPPED
        if key in decide:
            return decide[key]()
        if key == "v":
            page.show(report.evidence(self._client.finding(self._finding.id)))
            self._propose(whole=True)
        elif key == "?":
            output.note("\n".join(f"  {key}  {meaning}" for key, (_, meaning) in _KEYS.items()))
        elif choice := choose[key](self._finding):
            self._finding = self._client.revise(self._ids, choice).findings[0]
            self._propose()
        return None

    def _check(self, plan: Plan) -> None:
        if self._shown is None or plan.changes != self._shown.changes:
            raise _OutdatedError("The change is no longer the one that you saw, so nothing was done. Now it is:")

    def _apply(self) -> Decision:
        tell_applied(apply_fixes(self._client, self._ids, self._check))
        return Decision.APPLIED

    def _patch(self) -> Decision:
        try:
            self._check(self._client.prepare(self._ids).plan)
        except _OutdatedError:
            self._client.release(self._ids)
            raise
        tell_patches(self._client.accept(self._ids))
        return Decision.PATCHED

    def _dismiss(self) -> Decision:
        reason = read_line("Why? (Enter for no reason)")
        dismissed = self._client.dismiss(self._ids, reason or "").findings[0]
        output.text(lists.decided(dismissed, "Dismissed"))
        output.note(f"`sminerctl finding reopen {dismissed.id}` brings it back.")
        return Decision.DISMISSED


def _warn(message: str) -> None:
    click.echo(lists.warning(short_paths(message)), err=True)


def _choose_wording(finding: FindingView) -> Choice | None:
    advice = ["Word the rule as Claude should read it. Lines that start with # are left out.", "", "You said:"]
    advice += [f"  {day(quote.timestamp)}  {one_line(quote.text, 200)}" for quote in finding.quotes[:_QUOTES]]
    draft = one_line(finding.rule).lstrip("# ")
    try:
        edited = click.edit(f"{draft}\n\n" + "".join(f"# {line}\n" for line in advice), require_save=False)
    except (click.ClickException, UnicodeDecodeError):
        raise PreconditionError("The editor failed, so the wording stays as it was. Check $EDITOR.") from None
    rule = one_line(" ".join(line for line in (edited or "").splitlines() if not line.startswith("#")))
    if rule in ("", draft):
        output.note("The wording stays as it was.")
        return None
    return Choice(rule=rule)


def _choose_remedy(finding: FindingView) -> Choice | None:
    others = {key: kind for key, kind in _REMEDIES.items() if kind is not finding.remedy.kind}
    names = {key: wording.REMEDIES[kind] for key, kind in others.items()}
    click.echo(lists.legend(names | {"q": "back"}), err=True)
    kind = others.get(read_key("Which remedy?", "".join(others) + "q"))
    return Choice(remedy=kind) if kind else None


def _choose_target(finding: FindingView) -> Choice | None:
    """A hook or a skill has no file to choose, so a target makes the fix a line."""
    folders = [
        claude_dir(),
        *(Path(repo) for repo in finding.repos if Path(repo).is_absolute() and Path(repo).is_dir()),
    ]
    fallback = [str(folder / "CLAUDE.md") for folder in folders]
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
        raise UsageError(f"{target} isn't a Markdown file, such as CLAUDE.md.")
    return Choice(remedy=RemedyKind.CLAUDE_MD, target=str(target))
