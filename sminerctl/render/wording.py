"""The phrases that every view of a report shares."""

import re
from collections.abc import Sequence

from sminerctl.render import agents, drafts
from sminerctl.render.clean import counted, day, one_line, repo_name, short_path, short_paths
from sminerctl.render.document import spans
from sminerd.model.findings import Status
from sminerd.model.guards import Guard
from sminerd.model.remedies import Audience, Operation, RemedyKind
from sminerd.model.settings import Settings
from sminerd.model.signals import SignalKind
from sminerd.model.views import Coverage, FindingView, Guardrail, ParserNotes, Quote, Remedy, Report

REMEDIES = {RemedyKind.HOOK: "hook", RemedyKind.CLAUDE_MD: "line", RemedyKind.SKILL: "skill", RemedyKind.NONE: "no fix"}
_ACTIONS = {
    Operation.ADD: "add a line to",
    Operation.EDIT: "edit a line in",
    Operation.SUPERSEDE: "replace the line that may conflict in",
    Operation.SPLIT: "split a line in",
}
_SCOPES = {Audience.ME: " (only for you)", Audience.TEAM: " (shared with your team)", None: ""}
_STANCES = {"deny": "denies", "ask": "asks you before", "advise": "advises the agent on"}
_PATH = re.compile(r"(?<!\S)(?:~/|/[\w.-]+/|[A-Z]:\\)[^\s`<>|]*[\w/]")
_UNITS = {"h": "hour", "d": "day", "w": "week"}
_NAMED_REPOS = 3
_NAMED_DAYS = 3
_SHARED_BY = 3  # findings under which a note must stand to be said once instead


def with_paths(sentence: str) -> str:
    """A sentence from the daemon, with its paths shortened and made code, which Markdown leaves as they are."""
    parts = spans(short_paths(sentence))
    return "".join(f"`{part}`" if is_code else _PATH.sub(r"`\g<0>`", part) for part, is_code in parts)


def kind_name(kind: str) -> str:
    return kind.replace("_", " ").replace("fixup", "fix-up")


def repos(finding: FindingView) -> str:
    names = [repo_name(repo) for repo in finding.repos]
    if len(names) > _NAMED_REPOS or len(set(names)) < len(names):
        return counted(len(names), "repository", "repositories")
    return ", ".join(names)


def times(finding: FindingView) -> str:
    if not finding.count:
        return "only before the window"
    unit = "failed call" if finding.kind is SignalKind.STUMBLE else "time"
    return f"{counted(finding.count, unit)} in {counted(finding.sessions, 'session')}"


def facts(finding: FindingView) -> list[str]:
    """What there is to know of a finding at a glance."""
    if not finding.last_seen:
        return [*filter(None, ["from the audit" if finding.audit else "added by you", repos(finding)])]
    return [*filter(None, [times(finding), repos(finding), f"last {day(finding.last_seen)}"])]


def marks(finding: FindingView) -> list[str]:
    """What is out of the ordinary about a finding."""
    known = {
        f"{finding.status} {day(finding.decided_at)}": finding.status is not Status.OPEN,
        "draft": drafts.is_draft(finding),
        "gone quiet": finding.quiet,
        "instructed but not followed": finding.not_followed,
        "confirmed by a model": finding.classifier_confirmed and not finding.distilled,
        "worded by a model": finding.distilled,
    }
    return [mark for mark, applies in known.items() if applies]


def distinct(quotes: Sequence[Quote]) -> list[tuple[Quote, str]]:
    """Each wording once, newest first, with when and where it was said: the same sentence three times says less."""
    alike: dict[str, list[Quote]] = {}
    for quote in quotes:
        alike.setdefault(quote.text.casefold(), []).append(quote)
    return [(same[0], source(same)) for same in alike.values()]


def source(quotes: Sequence[Quote]) -> str:
    """`2025-03-09, 2025-03-02 in shop (Codex)`"""
    days = list(dict.fromkeys(day(quote.timestamp) for quote in quotes))[:_NAMED_DAYS]
    places = list(dict.fromkeys(repo_name(quote.repo) for quote in quotes))[:_NAMED_REPOS]
    return f"{', '.join(days)} in {', '.join(places)}{agents.said_to(quotes)}"


def action(quote: Quote) -> str:
    """What the agent had just done, with paths from the top of the repository."""
    return one_line(short_paths(quote.action.replace(f" {quote.repo}/", " ") if quote.repo else quote.action), 150)


def shared_notes(findings: Sequence[FindingView]) -> dict[str, str]:
    """The notes that stand under many findings, each with one sentence that says it for all of them."""
    ranks: dict[str, list[int]] = {}
    for rank, finding in enumerate(findings, 1):
        for note in dict.fromkeys(finding.remedy.notes):
            ranks.setdefault(note, []).append(rank)
    return {
        note: f"For {'all' if len(under) == len(findings) else _runs(under)}: {with_paths(note)}"
        for note, under in ranks.items()
        if len(under) >= _SHARED_BY
    }


def _runs(numbers: Sequence[int]) -> str:
    """`1–4, 7`"""
    firsts = [number for number in numbers if number - 1 not in numbers]
    lasts = [number for number in numbers if number + 1 not in numbers]
    return ", ".join(f"{a}–{b}" if a < b else str(a) for a, b in zip(firsts, lasts, strict=True))


def fix(remedy: Remedy) -> str:
    """A remedy in one phrase."""
    target = f"`{short_path(remedy.target)}`{_SCOPES[remedy.scope]}"
    if remedy.kind is RemedyKind.HOOK:
        return f"install a hook in {target}" + (f" that {guard_check(remedy.guard)}" if remedy.guard else "")
    if remedy.kind is RemedyKind.NONE or not remedy.target:
        return "none"
    creates_skill = remedy.kind is RemedyKind.SKILL and "+---" in remedy.lines[:1]
    return f"create the skill {target}" if creates_skill else f"{_ACTIONS[remedy.action]} {target}"


def conflicts(remedy: Remedy) -> list[str]:
    """Each existing line that may say otherwise, with its place."""
    return [f"`{short_path(one.path)}:{one.line}` “{one_line(one.text, 160)}”" for one in remedy.may_conflict]


def said_once(seen: Coverage) -> str:
    return f"You said these as standing rules, so they needn't come up {counted(seen.min_count, 'time')}."


def guard_check(guard: Guard) -> str:
    def either(words: tuple[str, ...]) -> str:
        named = [f"`{word.replace('|', '/')}`" for word in words[:3]] + ["the like"] * bool(words[3:])
        return " or ".join(filter(None, [", ".join(named[:-1]), *named[-1:]]))

    if guard.kind == "reminder":
        moment = f"at {either(guard.commands)}" if guard.commands else "at the end of a piece of work"
        missing = f"{either(guard.paths)} didn't" if guard.paths else f"{either(guard.needs)} hasn't run since"
        return f"reminds the agent {moment}, if source changed" + (
            f" and {missing}" if guard.paths or guard.needs else ""
        )
    watched = " and ".join(filter(None, ["edits" if guard.edits else "", either(guard.commands)]))
    limits = {"without": guard.flags[:1], "for": guard.paths, "on": guard.branches}
    limits["except"] = guard.exceptions + guard.except_words
    return " ".join([_STANCES[guard.stance], watched, *(f"{word} {either(of)}" for word, of in limits.items() if of)])


def coverage(report: Report) -> str:
    seen = report.coverage
    found = f"{counted(len(report.findings), 'finding')} from {counted(seen.sessions, 'session')} {span(seen)}."
    return f"{found} {readiness(report)}".strip()


def readiness(report: Report) -> str:
    """`2 ready, 1 draft.` Empty if there is no draft."""
    ready, unready = drafts.split(report.findings)
    return f"{len(ready)} ready, {counted(len(unready), 'draft')}." if unready else ""


def needless(count: int) -> str:
    return f"{counted(count, 'rule')} for which a model found no fix needed"


def span(seen: Coverage) -> str:
    """`of the last 90 days in ~/shop`"""
    number, unit = seen.window[:-1], _UNITS.get(seen.window[-1:].lower())
    length = counted(int(number), unit).removeprefix("1 ") if unit and number.isdecimal() else seen.window
    when = "on record" if seen.window.lower() == "all" else f"of the last {length}"
    return f"{when} in `{short_path(seen.repo)}`" if seen.repo else when


def why_empty(report: Report) -> list[str]:
    """Why a report has no findings, and what would give it some."""
    seen, reasons = report.coverage, []
    if seen.sessions:
        recurring = f"{counted(seen.min_count, 'time')} or more across sessions"
        if report.ignored or report.accepted:
            reasons.append(f"All that recurs {recurring} has been dealt with or set aside; see below.")
        else:
            found = f"{counted(seen.signals, 'signal')} of friction turned up"
            reasons.append(f"{found}, but nothing that is still open recurs {recurring}.")
    elif seen.repo and not seen.older_sessions:
        reasons.append(f"No session ran in `{seen.repo}`. Check the path given to `--repo`.")
    elif not seen.older_sessions:
        reasons.append(
            f"There are no transcripts in {', '.join(f'`{root}`' for root in seen.roots)} and none from another agent, "
            "or all are excluded. Use a coding agent for a while, or name another folder with `--root DIR`."
        )
    if report.audit.notes:
        notes = counted(len(report.audit.notes), "note")
        reasons.append(f"`sminerctl audit` has {notes} on what you have already written; see below.")
    elif seen.sessions:
        reasons.append("`sminerctl audit` checks the instruction files and hooks that you already have.")
    reasons += _out_of_window(seen)
    if report.nearly:
        reasons.append(
            f"These nearly reached min-count; `--min-count {min(one.count for one in report.nearly)}` lists them:"
        )
    return reasons


def none_open(seen: Coverage) -> str:
    return f"No open findings. {' '.join(_out_of_window(seen)) or '`sminerctl report` says why.'}"


def _out_of_window(seen: Coverage) -> list[str]:
    if not seen.older_sessions:
        return []
    older = f"{counted(seen.older_sessions, 'session')} older than the window of {seen.window}"
    return [f"There {'is' if seen.older_sessions == 1 else 'are'} {older}. `--since all` takes them in."]


def same_view(seen: Coverage) -> str:
    """The flags that another command needs to see the same findings as this report, each after a space."""
    usual = Settings()
    since = f" --since {seen.window}" if seen.window != usual.window else ""
    return since + (f" --min-count {seen.min_count}" if seen.min_count != usual.min_count else "")


def guardrail_warnings(rail: Guardrail) -> list[str]:
    warnings = [f"The agent got round {rail.hook} with: {call}" for call in rail.workarounds]
    if rail.resent:
        warnings.append(f"{rail.hook} let {counted(rail.resent, 'call')} through when sent again unchanged.")
    if rail.should_undo:
        warnings.append(f"You keep overruling {rail.hook}. `sminerctl finding undo {rail.finding}` takes it out.")
    return warnings


def parser_notes(notes: ParserNotes) -> list[str]:
    lines = [f"{counted(notes.malformed, 'malformed line')} skipped."] if notes.malformed else []
    lines += [f"Unknown event type {name}: {counted(count, 'line')}." for name, count in notes.unknown_types.items()]
    return lines + [f"`{short_path(file.path)}`: {file.reason}." for file in notes.unreadable]
