"""The phrases that every view of a report shares."""

from sminerctl.render.clean import counted, day, repo_name, short_path
from sminerd.model.findings import Status
from sminerd.model.guards import Guard
from sminerd.model.remedies import Action, RemedyKind
from sminerd.model.views import FindingView, Guardrail, ParserNotes, Remedy, Report

_ACTIONS = {
    Action.ADD: "add a line to",
    Action.EDIT: "edit a line in",
    Action.SUPERSEDE: "replace the line that says the opposite in",
    Action.SPLIT: "split a line in",
}
_STANCES = {"deny": "denies", "ask": "asks you before", "advise": "advises Claude on"}
_NAMED_REPOS = 3


def kind_name(kind: str) -> str:
    return kind.replace("_", " ").replace("fixup", "fix-up")


def repos(finding: FindingView) -> str:
    if len(finding.repos) > _NAMED_REPOS:
        return counted(len(finding.repos), "repository", "repositories")
    return ", ".join(map(repo_name, finding.repos))


def facts(finding: FindingView) -> list[str]:
    """What there is to know of a finding at a glance."""
    times = f"{counted(finding.count, 'time')} in {counted(finding.sessions, 'session')}"
    marks = {
        f"{finding.status} {day(finding.decided_at)}": finding.status is not Status.OPEN,
        "gone quiet": finding.quiet,
        "instructed but not followed": finding.not_followed,
        "confirmed by the classifier": finding.classifier_confirmed,
    }
    known = [kind_name(finding.kind), times, repos(finding), f"last {day(finding.last_seen)}", f"score {finding.score}"]
    return [*filter(None, known), *(mark for mark, applies in marks.items() if applies)]


def fix(remedy: Remedy) -> str:
    """A remedy in one phrase."""
    target = f"`{short_path(remedy.target)}`"
    if remedy.kind is RemedyKind.HOOK:
        return f"install a hook in {target}" + (f" that {guard_check(remedy.guard)}" if remedy.guard else "")
    if remedy.kind is RemedyKind.NONE or not remedy.target:
        return "none"
    creates_skill = remedy.kind is RemedyKind.SKILL and "+---" in remedy.lines[:1]
    return f"create the skill {target}" if creates_skill else f"{_ACTIONS[remedy.action]} {target}"


def guard_check(guard: Guard) -> str:
    def either(words: tuple[str, ...]) -> str:
        return " or ".join(f"`{word.replace('|', '/')}`" for word in words[:4]) + (" and the like" if words[4:] else "")

    if guard.kind == "reminder":
        moment = f"at {either(guard.commands)}" if guard.commands else "at the end of a piece of work"
        missing = f"{either(guard.paths)} didn't" if guard.paths else f"{either(guard.needs)} hasn't run since"
        return f"reminds Claude {moment}, if source changed" + (f" and {missing}" if guard.paths or guard.needs else "")
    watched = " and ".join(filter(None, ["edits" if guard.edits else "", either(guard.commands)]))
    limits = {"without": guard.flags[:1], "for": guard.paths, "on": guard.branches}
    limits["except"] = guard.exceptions + guard.except_words
    return " ".join([_STANCES[guard.stance], watched, *(f"{word} {either(of)}" for word, of in limits.items() if of)])


def coverage(report: Report) -> str:
    seen = report.coverage
    span = "of all time" if seen.window.lower() == "all" else f"of the last {seen.window}"
    where = f" in {short_path(seen.repo)}" if seen.repo else ""
    return f"{counted(len(report.findings), 'finding')} from {counted(seen.sessions, 'session')} {span}{where}."


def why_empty(report: Report) -> list[str]:
    """Why a report has no findings, and what would give it some."""
    seen, reasons = report.coverage, []
    if seen.sessions:
        recurring = f"{counted(seen.min_count, 'time')} or more across sessions"
        if report.ignored or report.accepted:
            reasons.append(f"All that recurs {recurring} has been dealt with or set aside; see below.")
        else:
            reasons.append(f"There are {counted(seen.signals, 'signal')} of friction, and none is open {recurring}.")
    elif seen.repo and not seen.older_sessions:
        reasons.append(f"No session ran in {seen.repo}. Check the path given to `--repo`.")
    elif not seen.older_sessions:
        reasons.append(
            f"There are no transcripts in {', '.join(seen.roots)}, or all are excluded. "
            "Use Claude Code for a while, or name another folder with `--root DIR`."
        )
    if seen.older_sessions:
        older = f"{counted(seen.older_sessions, 'session')} older than the window of {seen.window}"
        reasons.append(f"There {'is' if seen.older_sessions == 1 else 'are'} {older}. `--since all` takes them in.")
    if report.nearly:
        reasons.append(
            f"These nearly reached min-count; `--min-count {min(one.count for one in report.nearly)}` lists them:"
        )
    return reasons


def guardrail_warnings(rail: Guardrail) -> list[str]:
    warnings = [f"Claude got round {rail.hook} with: {call}" for call in rail.workarounds]
    if rail.should_undo:
        warnings.append(f"You keep overruling {rail.hook}. `sminerctl finding undo {rail.finding}` takes it out.")
    return warnings


def parser_notes(notes: ParserNotes) -> list[str]:
    lines = [f"{counted(notes.malformed, 'malformed line')} skipped."] if notes.malformed else []
    lines += [f"Unknown event type {name}: {counted(count, 'line')}." for name, count in notes.unknown_types.items()]
    return lines + [f"{short_path(file.path)}: {file.reason}." for file in notes.unreadable]
