"""Format 1, as released. It is never edited."""

SCRIPT = """
CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;

-- One reading of a file from its start. A truncated or replaced file gets a new row, and the old one loses its key.
CREATE TABLE files (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    key BLOB UNIQUE,              -- a digest of the path
    path TEXT,                    -- only once a turn is stored, since it spells out the repository
    stream TEXT NOT NULL DEFAULT '',
    offset INTEGER NOT NULL DEFAULT 0,
    inode INTEGER NOT NULL DEFAULT 0,
    digest BLOB NOT NULL DEFAULT x'',
    state BLOB NOT NULL DEFAULT x'',
    size INTEGER,                 -- with modified_ns: the file as it was when read to its end
    modified_ns INTEGER,
    partial INTEGER NOT NULL DEFAULT 0,  -- some of its turns were excluded or pruned
    malformed INTEGER NOT NULL DEFAULT 0,
    unknown_types TEXT NOT NULL DEFAULT '{}',
    problem TEXT NOT NULL DEFAULT ''
);
CREATE INDEX files_stream ON files (stream);

-- One conversation, in whatever file it lies.
CREATE TABLE streams (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    subagent INTEGER NOT NULL,
    pending INTEGER,              -- the position from which the detectors have yet to run
    pruned INTEGER NOT NULL DEFAULT 0,  -- up to this position turns are missing, so signals stay as they are
    UNIQUE (name, subagent)
);
CREATE INDEX streams_pending ON streams (id) WHERE pending IS NOT NULL;

CREATE TABLE scenes (
    id INTEGER PRIMARY KEY,
    session TEXT NOT NULL,
    cwd TEXT NOT NULL,
    branch TEXT NOT NULL,
    command TEXT NOT NULL,
    subagent INTEGER NOT NULL,
    repo TEXT NOT NULL,
    hidden INTEGER NOT NULL DEFAULT 0  -- its repository was excluded after it had been stored
);
CREATE INDEX scenes_session ON scenes (session);

-- Remembered because a worktree's repository can't be found out once the worktree is gone.
CREATE TABLE places (cwd TEXT PRIMARY KEY, repo TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE forgotten (fingerprint BLOB PRIMARY KEY) WITHOUT ROWID;

CREATE TABLE turns (
    position INTEGER PRIMARY KEY,  -- the file's id in the high bits and about the offset in the low, so: file order
    id INTEGER NOT NULL,
    stream INTEGER NOT NULL,
    copy INTEGER NOT NULL,         -- another stream owns this id
    scene INTEGER NOT NULL,
    kind TEXT NOT NULL,
    timestamp TEXT NOT NULL,
    time REAL NOT NULL,
    text TEXT NOT NULL,
    name TEXT NOT NULL,
    detail TEXT NOT NULL,
    ref INTEGER NOT NULL,
    offset INTEGER NOT NULL
);
CREATE INDEX turns_id ON turns (id);
CREATE INDEX turns_stream ON turns (stream);
CREATE INDEX turns_prompts ON turns (ref) WHERE kind = 'message';
CREATE INDEX turns_typed ON turns (scene, time, copy, kind) WHERE kind = 'message';
CREATE INDEX turns_instructions ON turns (scene) WHERE kind = 'instructions';

-- Each turn once, with its scene.
CREATE VIEW shown AS
    SELECT turns.*, session, cwd, branch, command, subagent, repo
    FROM turns JOIN scenes ON scenes.id = turns.scene WHERE NOT copy AND NOT hidden;

-- The context of each typed message, and the local judge's verdict.
CREATE TABLE messages (
    turn INTEGER PRIMARY KEY,
    after_interrupt INTEGER NOT NULL,
    after_tool INTEGER NOT NULL,
    action TEXT NOT NULL,
    reply TEXT NOT NULL,
    next_action TEXT NOT NULL,
    pushback REAL NOT NULL,
    lasting REAL NOT NULL,
    is_pushback INTEGER NOT NULL,
    is_lasting INTEGER NOT NULL,
    is_candidate INTEGER NOT NULL
);

CREATE TABLE verdicts (
    turn INTEGER NOT NULL,
    source TEXT NOT NULL,
    pushback INTEGER NOT NULL,
    lasting INTEGER NOT NULL,
    confidence REAL NOT NULL,
    rule TEXT NOT NULL,
    condition TEXT NOT NULL,
    remedy TEXT,
    PRIMARY KEY (turn, source)
) WITHOUT ROWID;

CREATE TABLE signals (
    turn INTEGER PRIMARY KEY,
    kind TEXT NOT NULL,
    key TEXT NOT NULL,
    excerpt TEXT NOT NULL,
    action TEXT NOT NULL,
    next_action TEXT NOT NULL,
    context TEXT NOT NULL,
    confirmed INTEGER NOT NULL,
    lasting INTEGER NOT NULL
);

CREATE TABLE blocks (turn INTEGER PRIMARY KEY, hook TEXT NOT NULL, guard TEXT NOT NULL, workaround TEXT NOT NULL);

CREATE TABLE findings (
    id TEXT PRIMARY KEY,
    key TEXT NOT NULL,
    title TEXT NOT NULL,
    status TEXT NOT NULL DEFAULT 'open',
    decided_at REAL,
    reason TEXT NOT NULL DEFAULT '',
    choice TEXT NOT NULL DEFAULT '{}',  -- this and the other records are JSON
    proposal TEXT,
    frozen INTEGER NOT NULL DEFAULT 0,
    escalation TEXT,
    record TEXT,
    draft TEXT,
    seen INTEGER NOT NULL DEFAULT 0,
    notified INTEGER NOT NULL DEFAULT 0,
    merged_into TEXT
);

-- A turn that drops out of its finding keeps its row, so that the finding gets its id back if it forms again.
CREATE TABLE members (turn INTEGER PRIMARY KEY, finding TEXT NOT NULL, sentence TEXT NOT NULL, active INTEGER NOT NULL);

CREATE TABLE receipts (finding TEXT NOT NULL, remedy TEXT NOT NULL, receipt BLOB NOT NULL, UNIQUE (finding, remedy));

-- Patches and backups in the data directory, so that `forget` finds them.
CREATE TABLE artifacts (finding TEXT NOT NULL, path TEXT NOT NULL, PRIMARY KEY (finding, path)) WITHOUT ROWID;

-- Typed messages a day, for the days whose turns have been pruned.
CREATE TABLE activity (repo TEXT NOT NULL, day INTEGER NOT NULL, count INTEGER NOT NULL, PRIMARY KEY (repo, day))
    WITHOUT ROWID;

-- How often each message has been sent to the classifier without a usable answer.
CREATE TABLE attempts (turn INTEGER PRIMARY KEY, count INTEGER NOT NULL);
CREATE TABLE spending (day INTEGER PRIMARY KEY, calls INTEGER NOT NULL, input_tokens INTEGER NOT NULL,
    output_tokens INTEGER NOT NULL);

-- The messages of the latest `feedback export`.
CREATE TABLE exported (turn INTEGER PRIMARY KEY);
"""
