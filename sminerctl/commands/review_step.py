"""The part of `review` that shows one finding and acts on keys until it is decided."""

from enum import StrEnum

from sminerctl import output
from sminerctl.adopt import apply_fixes
from sminerctl.client import Client
from sminerctl.commands import review_choices as choices
from sminerctl.commands.accept import show_plan, tell_applied, tell_patches
from sminerctl.keys import read_key, read_line, show_legend
from sminerctl.render import drafts, lists, page, report
from sminerctl.render.clean import short_paths
from sminerd.model.errors import NotFoundError, PreconditionError, SminerError, UsageError
from sminerd.model.findings import Choice
from sminerd.model.remedies import Plan, RemedyKind
from sminerd.model.views import FindingView

# key -> its word in the legend, and its line in the help
_KEYS = {
    "y": ("apply", "make this change now, with a backup"),
    "n": ("skip", "leave the finding open"),
    "p": ("patch", "write this change as a patch, and touch none of your files"),
    "w": ("word", "type the rule as the agent should read it"),
    "e": ("edit", "word the rule yourself, in $EDITOR"),
    "r": ("remedy", "choose another remedy: a hook, a line or a skill"),
    "s": ("scope", "choose between your own files and the repository's shared ones"),
    "c": ("conflict", "replace the line that may conflict, or keep it after all"),
    "t": ("target", "choose another file"),
    "d": ("dismiss", "set the finding aside for good, with a reason"),
    "v": ("view", "see every quote, and the change in full"),
    "q": ("quit", "leave this finding and the rest open"),
    "?": ("help", "show this"),
}
_CHOICES = {
    "w": choices.typed_wording,
    "e": choices.edited_wording,
    "r": choices.remedy,
    "s": choices.scope,
    "c": choices.replacement,
    "t": choices.target,
}
_DRAFT = "This is a draft: nothing in it can go into a file as it stands. Press w to word the rule"
_OR_DISTILL = ", or quit and run `sminerctl distill` to have a language model word your drafts."
_REFUSALS = (PreconditionError, UsageError, NotFoundError)  # they concern one finding, so the walk goes on


class Decision(StrEnum):
    APPLIED = "applied"
    PATCHED = "patched"
    DISMISSED = "dismissed"
    SKIPPED = "skipped"


class _OutdatedError(SminerError):
    """The change is no longer the one on the screen."""


class ReviewStep:
    """One finding, until it is decided."""

    def __init__(self, client: Client, finding: FindingView, position: str) -> None:
        self._client = client
        self._finding = finding
        self._ids = [finding.id]
        self._position = position
        self._shown: Plan | None = None  # None while there is no change to be had
        # Once a model or the user has worded a draft, its fix is shown like any other.
        self._is_worded = finding.distilled and finding.remedy.kind is not RemedyKind.NONE

    def run(self) -> Decision | None:
        """None if the user quits."""
        output.text("")
        page.show(report.evidence(self._finding, report.QUOTES, self._position))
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
        if drafts.is_draft(self._finding) and not self._is_worded:
            output.note(_DRAFT + (_OR_DISTILL if drafts.awaits_a_model(self._finding) else "."))
            return
        try:
            preview = self._client.preview(self._ids, Choice())
        except _REFUSALS as error:
            page.show(report.remedy(self._finding.remedy))
            _warn(f"{error.message} Press w to word it yourself, t for another file, or d to dismiss it.")
            return
        self._finding = preview.findings[0]
        show_plan(preview.plan, whole=whole, more="v shows them")
        output.text("")
        page.show(report.reasons(self._finding))  # last, so that a long diff can't push it off the screen
        if self._finding.remedy.may_conflict and not choices.replaces(self._finding):
            output.note("Press c to put the rule in the place of the line that may conflict.")
        self._shown = preview.plan

    def _ask(self) -> str:
        unusable = "yp" if self._shown is None else ""
        if self._shown is None or not (self._finding.remedy.may_conflict or choices.replaces(self._finding)):
            unusable += "c"
        keys = "".join(key for key in _KEYS if key not in unusable)
        output.note("")
        for shapes_the_fix in (True, False):
            row = {key: _KEYS[key][0] for key in keys if key != "?" and (key in _CHOICES) == shapes_the_fix}
            show_legend(row)
        return read_key(f"({self._position}) {'Apply this fix' if 'y' in keys else 'What now'}?", keys)

    def _act(self, key: str) -> Decision | None:
        decide = {"y": self._apply, "p": self._patch, "d": self._dismiss}
        if key == "n":
            return Decision.SKIPPED
        if key in decide:
            return decide[key]()
        if key == "v":
            page.show(report.evidence(self._client.finding(self._finding.id)))
            self._propose(whole=True)
        elif key == "?":
            output.note("\n".join(f"  {key}  {meaning}" for key, (_, meaning) in _KEYS.items()))
        elif choice := _CHOICES[key](self._finding):
            self._finding = self._client.revise(self._ids, choice).findings[0]
            self._is_worded = True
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
    output.note(short_paths(message), "red")
