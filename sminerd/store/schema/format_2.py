"""From format 1 to format 2."""

# Format 1 knew only Claude Code, and stored a call as text: `Bash npm install`.
_TOOLS = {
    "shell": "Bash PowerShell",
    "edit": "Edit MultiEdit NotebookEdit",
    "write": "Write",
    "read": "Read Glob Grep LS ToolSearch EnterPlanMode TodoRead TodoWrite TaskCreate TaskGet TaskList TaskUpdate",
    "fetch": "WebFetch WebSearch",
    "ask": "AskUserQuestion ExitPlanMode",
}


def _kind_of(tool: str) -> str:
    cases = (f"WHEN '{name}' THEN '{kind}'" for kind, names in _TOOLS.items() for name in names.split())
    return f"CASE {tool} {' '.join(cases)} ELSE 'other' END"


def _as_action(table: str, column: str) -> str:
    space = f"instr({column} || ' ', ' ')"
    tool, target = f"substr({column}, 1, {space} - 1)", f"substr({column}, {space} + 1)"
    return f"UPDATE {table} SET {column} = json_array({_kind_of(tool)}, {tool}, {target}) WHERE {column} != '';"


def _without_script(column: str) -> str:
    """A guard's first edit held the whole guard script."""
    edit = f"json_object('type', 'install_guard_script', 'path', json_extract({column}, '$.edits[0].path'))"
    return f"""UPDATE findings SET {column} = json_set({column}, '$.edits[0]', {edit})
               WHERE json_extract({column}, '$.edits[0].needed_by') != '';"""


_AGENTS = f"""
ALTER TABLE files ADD COLUMN agent TEXT NOT NULL DEFAULT 'claude-code';
ALTER TABLE files ADD COLUMN version INTEGER NOT NULL DEFAULT 1;  -- of the parser that read it
ALTER TABLE files ADD COLUMN outdated INTEGER NOT NULL DEFAULT 0;  -- see Bookmark
ALTER TABLE scenes ADD COLUMN agent TEXT NOT NULL DEFAULT 'claude-code';
DROP VIEW shown;
CREATE VIEW shown AS
    SELECT turns.*, session, cwd, branch, command, subagent, repo, agent
    FROM turns JOIN scenes ON scenes.id = turns.scene WHERE NOT copy AND NOT hidden;

UPDATE turns SET detail = {_kind_of("name")} WHERE kind = 'call';
{_as_action("messages", "action")}
{_as_action("messages", "next_action")}
{_as_action("signals", "action")}
{_as_action("signals", "next_action")}
{_as_action("blocks", "workaround")}
{_without_script("proposal")}
{_without_script("escalation")}
"""

_REPEATS = """
-- The messages that grouping counts as repeated instructions. The table `signals` is the detectors' alone.
CREATE TABLE repeats (turn INTEGER PRIMARY KEY);
INSERT INTO repeats SELECT turn FROM signals WHERE kind = 'repeated_instruction';
DELETE FROM signals WHERE kind = 'repeated_instruction';

-- A reply can make a message a correction before the next grouping has run, and then that is what it counts as.
CREATE VIEW all_signals AS
    SELECT * FROM signals
    UNION ALL
    SELECT turn, 'repeated_instruction', '', '', action, next_action, '', 0, 1 FROM repeats JOIN messages USING (turn)
    WHERE turn NOT IN (SELECT turn FROM signals);
"""

SCRIPT = _AGENTS + _REPEATS
