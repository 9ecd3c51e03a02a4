"""What every view says of a draft: a finding that has its evidence, and awaits its wording."""

from collections.abc import Sequence

from sminerctl.render.clean import counted
from sminerd.model.findings import Status
from sminerd.model.signals import SignalKind
from sminerd.model.views import FindingView, Report

EXPLANATION = "These recur, but nothing in them can go into a file as it stands."


def is_draft(finding: FindingView) -> bool:
    return finding.status is Status.OPEN and not finding.ready and not finding.ignored


def split(findings: Sequence[FindingView]) -> tuple[list[FindingView], list[FindingView]]:
    """The ready findings, and the drafts."""
    return [one for one in findings if not is_draft(one)], [one for one in findings if is_draft(one)]


def label(finding: FindingView) -> str:
    return "You keep asking for this." if _is_spoken(finding) else "This keeps happening."


def _is_spoken(finding: FindingView) -> bool:
    if finding.kind is SignalKind.INTERRUPT:
        return not all(quote.text.startswith("(interrupted)") for quote in finding.quotes)
    return finding.kind in (SignalKind.CORRECTION, SignalKind.REWIND, SignalKind.REPEATED_INSTRUCTION)


def awaits_a_model(finding: FindingView) -> bool:
    """`distill` words what the user said, once. It leaves alone what the agent did, such as running into a hook."""
    return is_draft(finding) and _is_spoken(finding) and not finding.distilled


def next_step(finding: FindingView, flags: str = "", *, in_full: bool = False) -> str:
    """A report names `distill` once for all its drafts; a finding that is shown alone must do so itself."""
    step = f"Word the rule with `sminerctl review {finding.id}{flags}`"
    return f"{step}, or let `sminerctl distill` do it." if in_full and awaits_a_model(finding) else f"{step}."


def what_distill_adds(report: Report) -> str:
    """Empty if the report is all ready findings, or if a model has seen all there is."""
    unworded = any(map(awaits_a_model, report.findings))
    if not unworded and (not report.undistilled or (report.findings and not any(map(is_draft, report.findings)))):
        return ""
    gains = []
    if report.undistilled:
        unread = counted(report.undistilled, "unread message")
        gains.append(f"read your {unread} for rules that you said in other words each time")
    gains.append(f"word {'the drafts' if unworded else 'a fix for each'}, with your instruction files in view")
    return f"`sminerctl distill` has a language model {', and '.join(gains)}. It sends nothing without your consent."


def hint(listed: Sequence[FindingView]) -> str:
    """What to do about the drafts in a list; empty if it has none."""
    if not any(map(is_draft, listed)):
        return ""
    step = "[draft]: it has no fix yet. Word it with `sminerctl review ID`"
    return f"{step}, or run `sminerctl distill`." if any(map(awaits_a_model, listed)) else f"{step}."
