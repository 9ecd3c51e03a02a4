"""What Gemini CLI keeps beside a project's sessions, in `~/.gemini/tmp/<project>/`."""

from hashlib import sha256
from pathlib import Path

from sminerd.agents.records import decoded, list_at, record_at, text_at
from sminerd.ingest.tail import MAX_LINE, opened


def folder_of(transcript: str) -> Path:
    """A session is in `chats/`, and a subagent's in `chats/<parent's id>/`."""
    parents = Path(transcript).parents
    return parents[1] if parents[0].name == "chats" else parents[2]


def working_directory(project: Path) -> str:
    """Empty if unknown. An older project's folder is named by a hash of it, and has no `.project_root`."""
    if root := text_at(_content(project / ".project_root").decode(errors="replace").strip()):
        return root
    known = map(text_at, record_at(decoded(_content(project.parents[1] / "projects.json")), "projects"))
    return next((root for root in known if sha256(root.encode()).hexdigest() == project.name), "")


def was_typed(project: Path, prompt: str) -> bool:
    """A headless session has no mark, but only prompts from the terminal interface reach `logs.json`."""
    entries = list_at(decoded(_content(project / "logs.json")))
    return any(text_at(entry, "message").strip() == prompt.strip() for entry in entries)


def _content(path: Path) -> bytes:
    try:
        with opened(str(path)) as (file, _):
            return file.read(MAX_LINE)
    except OSError:
        return b""
