"""What became of a rule after the user wrote it down, in words for the report."""

from datetime import UTC, datetime

from sminerd.language.compare import Relation
from sminerd.model.setup import WHY_NOT_LOADED
from sminerd.remedy.survey import ExistingRule, Survey


def why_ignored(cover: ExistingRule, *, worked: bool) -> str:
    covered, date = f"Covered by {cover.place}.", day(cover.written)
    if worked:
        return f"{covered} It hasn't come up since you wrote that on {date}: your fix worked."
    return f"{covered} It has come up once since {date}." if cover.since else covered


def notes(survey: Survey) -> list[str]:
    cover = survey.cover
    if cover is None:
        return _said_elsewhere(survey)
    if not cover.not_followed:
        return [f"It is covered by {cover.place}."]
    said = f"it came up {len(cover.since)} times after {cover.place} was written on {day(cover.written)}"
    found = [f"Instructed but not followed: {said}."]
    if cover.match is None or (survey.command and cover.match.document.path == survey.command.path):
        return found
    loaded = "The transcripts don't tell whether the file was loaded."
    if cover.loads:
        loaded = f"The file was loaded in {sum(cover.loads)} of the {len(cover.loads)} sessions that record it."
    reason = WHY_NOT_LOADED.get(cover.match.document.loading, "")
    return [*found, f"{loaded} {reason[0].upper()}{reason[1:]}." if reason else loaded]


def _said_elsewhere(survey: Survey) -> list[str]:
    """Why a line that states the rule doesn't cover it. If an agent misses the line, the new line's note says so."""
    match = next((one for one in survey.matches if one.relation is Relation.SAME), None)
    if match is None:
        return []
    is_local = match.document.repo and len(survey.repos) > 1
    reason = WHY_NOT_LOADED.get(match.document.loading, "only for that repository" if is_local else "")
    return [f"{match.place} says this already, but {reason}."] if reason else []


def day(time: float) -> str:
    """As 2026-03-01. A transcript or a commit may claim any time."""
    return datetime.fromtimestamp(min(max(time, 0), 2**32), UTC).date().isoformat()
