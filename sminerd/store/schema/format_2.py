"""From format 1 to format 2, as released. It is never edited."""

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
ALTER TABLE scenes ADD COLUMN hosted INTEGER NOT NULL DEFAULT 0;
ALTER TABLE blocks ADD COLUMN resent INTEGER NOT NULL DEFAULT 0;
CREATE INDEX scenes_place ON scenes (cwd, repo);
CREATE INDEX streams_prompts ON streams (id) WHERE name GLOB '*/prompts';
DROP VIEW shown;
CREATE VIEW shown AS
    SELECT turns.*, session, cwd, branch, command, subagent, repo, agent, hosted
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
-- The messages that are evidence because grouping says so. The table `signals` is the detectors' alone.
-- One that doesn't recur is a rule said once: it backs its finding, and is no signal.
CREATE TABLE repeats (turn INTEGER PRIMARY KEY, recurs INTEGER NOT NULL);
INSERT INTO repeats SELECT turn, 1 FROM signals WHERE kind = 'repeated_instruction';
DELETE FROM signals WHERE kind = 'repeated_instruction';

-- A failed call with a known cause is kept in `signals`, but is a stumble only once three sessions share that cause.
CREATE VIEW recurring_causes AS
    SELECT key FROM signals CROSS JOIN shown ON shown.id = signals.turn WHERE signals.kind = 'stumble'
    GROUP BY key HAVING count(DISTINCT session) >= 3;

-- A reply can make a message a correction before the next grouping has run, and then that is what it counts as.
CREATE VIEW all_evidence AS
    SELECT *, 1 AS is_signal FROM signals WHERE kind != 'stumble' OR key IN recurring_causes
    UNION ALL
    SELECT turn, 'repeated_instruction', '', '', action, next_action, '', 0, 1, recurs
    FROM repeats JOIN messages USING (turn) WHERE turn NOT IN (SELECT turn FROM signals);
CREATE VIEW all_signals AS SELECT * FROM all_evidence WHERE is_signal;
"""

_FINDINGS = """
ALTER TABLE findings ADD COLUMN fix TEXT;
ALTER TABLE findings ADD COLUMN standing INTEGER NOT NULL DEFAULT 0;
ALTER TABLE findings ADD COLUMN by_model INTEGER NOT NULL DEFAULT 0;
ALTER TABLE findings ADD COLUMN added_for TEXT;
ALTER TABLE findings ADD COLUMN joined INTEGER NOT NULL DEFAULT 0;

-- A message that states two rules is in two findings.
ALTER TABLE members RENAME TO old_members;
CREATE TABLE members (
    turn INTEGER NOT NULL, finding TEXT NOT NULL, sentence TEXT NOT NULL, active INTEGER NOT NULL,
    PRIMARY KEY (turn, finding)
) WITHOUT ROWID;
INSERT INTO members SELECT * FROM old_members;
DROP TABLE old_members;
CREATE INDEX members_finding ON members (finding);

-- When each line of an instruction file was first seen, by its digest.
CREATE TABLE first_seen (line INTEGER PRIMARY KEY, time REAL NOT NULL);
"""

_DISTILL = """
-- Rules in a language model's words, and the messages that state them.
CREATE TABLE rules (id INTEGER PRIMARY KEY AUTOINCREMENT, text TEXT NOT NULL, state TEXT NOT NULL, merged_into INTEGER);
CREATE TABLE mentions (
    turn INTEGER NOT NULL, rule INTEGER NOT NULL, quote TEXT NOT NULL, standing INTEGER NOT NULL,
    confidence REAL NOT NULL, PRIMARY KEY (turn, rule)
) WITHOUT ROWID;
INSERT INTO rules (text, state) SELECT DISTINCT rule, 'imported' FROM verdicts WHERE lasting AND rule != '';
INSERT OR IGNORE INTO mentions SELECT turn, rules.id, '', 0, confidence FROM verdicts JOIN rules ON text = rule
    WHERE lasting AND (source = 'import' OR turn NOT IN (SELECT turn FROM verdicts WHERE source = 'import'));

-- Lines of instruction files that a model found to disagree or to repeat each other, as JSON.
CREATE TABLE conflicts (line BLOB PRIMARY KEY, repo TEXT NOT NULL, conflict TEXT NOT NULL) WITHOUT ROWID;

-- What each task that was handed out asks about. Its prompt is made anew each time, so no text is kept here.
CREATE TABLE tasks (id TEXT PRIMARY KEY, step TEXT NOT NULL, subjects TEXT NOT NULL, handed_out REAL NOT NULL);

-- How often a message, a rule or a finding has had no usable answer, and what was wrong with the last.
DROP TABLE attempts;
CREATE TABLE refusals (
    step TEXT NOT NULL, subject TEXT NOT NULL, count INTEGER NOT NULL, fault TEXT NOT NULL, PRIMARY KEY (step, subject)
) WITHOUT ROWID;
"""

_AUDITS = """
-- The last audit of a repository, or with '' of all, and what it was made from. Both are JSON.
CREATE TABLE audits (repo TEXT PRIMARY KEY, audit TEXT NOT NULL, inputs TEXT NOT NULL);
"""

_KEPT_WORK = """
-- The turns whose message or signal has changed since grouping last ran, each with the revision that changed it.
CREATE TABLE ungrouped (turn INTEGER PRIMARY KEY, revision INTEGER NOT NULL);
CREATE INDEX signals_key ON signals (key) WHERE key != '';

-- The rest only saves work, and a full pass makes it all again. First each message's reading: see KeptReadings.
CREATE TABLE marks (mark INTEGER NOT NULL, turn INTEGER NOT NULL, PRIMARY KEY (mark, turn)) WITHOUT ROWID;
CREATE INDEX marks_turn ON marks (turn);
CREATE TABLE passages (
    id INTEGER PRIMARY KEY, turn INTEGER NOT NULL, cluster INTEGER NOT NULL, terms TEXT NOT NULL, record BLOB NOT NULL
);
CREATE INDEX passages_turn ON passages (turn);
CREATE INDEX passages_cluster ON passages (cluster);

-- The passages by each of their terms.
CREATE TABLE terms (term TEXT NOT NULL, passage INTEGER NOT NULL, weight INTEGER NOT NULL, PRIMARY KEY (term, passage))
    WITHOUT ROWID;
CREATE TRIGGER passage_added AFTER INSERT ON passages BEGIN
    INSERT INTO terms SELECT key, new.id, value FROM json_each(new.terms);
END;
CREATE TRIGGER passage_deleted AFTER DELETE ON passages BEGIN
    DELETE FROM terms WHERE passage = old.id AND term IN (SELECT key FROM json_each(old.terms));
END;

-- What each finding's proposal and backtest were made from.
CREATE TABLE bases (finding TEXT PRIMARY KEY, basis BLOB NOT NULL);
"""

SCRIPT = _AUDITS + _AGENTS + _REPEATS + _FINDINGS + _DISTILL + _KEPT_WORK
