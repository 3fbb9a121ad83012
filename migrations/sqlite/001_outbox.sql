-- Unfinished messages. Applications insert the columns above the gap.
CREATE TABLE IF NOT EXISTS sms (
    id          INTEGER PRIMARY KEY AUTOINCREMENT,
    phone       TEXT NOT NULL,
    content     TEXT NOT NULL,
    campaign    TEXT DEFAULT 'default',
    priority    INTEGER NOT NULL DEFAULT 0 CHECK (typeof(priority) = 'integer'),
    send_at     TEXT, -- UTC
    expires_at  TEXT, -- UTC
    sender      TEXT,
    ref         TEXT,
    timezone    TEXT,

    lane        INTEGER NOT NULL DEFAULT 0, -- 0 until the row is checked
    urgency     INTEGER AS (CASE WHEN lane = 0 THEN priority ELSE 0 END) STORED, -- so that a later UPDATE cannot strand it
    nonce       INTEGER NOT NULL DEFAULT 0,
    segments    INTEGER NOT NULL DEFAULT 1,
    attempts    INTEGER NOT NULL DEFAULT 0,
    created_ms  INTEGER NOT NULL DEFAULT (CAST((julianday('now') - 2440587.5) * 86400000 AS INTEGER)),
    start_ms    INTEGER NOT NULL DEFAULT 0, -- when it first fell due
    due_ms      INTEGER NOT NULL DEFAULT 0,
    expires_ms  INTEGER NOT NULL DEFAULT 0,
    failed_ms   INTEGER NOT NULL DEFAULT 0,
    fingerprint INTEGER NOT NULL DEFAULT 0,
    doubt       INTEGER NOT NULL DEFAULT 0, -- it may have gone out
    parts       TEXT, -- ids of the parts accepted so far
    provider    TEXT NOT NULL DEFAULT '',
    error       TEXT NOT NULL DEFAULT '',
    claim       INTEGER NOT NULL DEFAULT 0 -- of a lapsed lease, whose answer may still come
);
CREATE INDEX IF NOT EXISTS sms_order ON sms (lane, urgency, due_ms);

-- The rows of sms that are in flight, a pull at a time. Marking each row
-- instead would take a third of the database's work.
CREATE TABLE IF NOT EXISTS sms_claim (
    token    INTEGER PRIMARY KEY,
    lane     INTEGER NOT NULL,
    campaign TEXT NOT NULL,
    provider TEXT NOT NULL,
    packed   BLOB NOT NULL -- varints: id, due_ms and cost of each row, less those of the row before
);

-- Finished messages. An id can be handed out twice, so the nonce is part of the key.
-- Phones and provider ids come in random order: leading their indexes with the
-- shelf keeps every insert within a few warm pages, however long the history.
CREATE TABLE IF NOT EXISTS sms_log (
    id          INTEGER NOT NULL,
    nonce       INTEGER NOT NULL,
    shelf       INTEGER NOT NULL DEFAULT 0,
    state       TEXT NOT NULL DEFAULT 'sent',
    campaign    TEXT NOT NULL,
    phone       TEXT NOT NULL DEFAULT '',
    provider    TEXT NOT NULL DEFAULT '',
    provider_id TEXT NOT NULL DEFAULT '',
    priority    INTEGER NOT NULL DEFAULT 0,
    sender      TEXT NOT NULL DEFAULT '',
    ref         TEXT NOT NULL DEFAULT '',
    timezone    TEXT NOT NULL DEFAULT '',
    attempts    INTEGER NOT NULL DEFAULT 1,
    segments    INTEGER NOT NULL DEFAULT 1,
    cost        INTEGER NOT NULL DEFAULT 0, -- millionths
    reason      TEXT NOT NULL DEFAULT '',
    error       TEXT NOT NULL DEFAULT '',
    import_id   INTEGER NOT NULL DEFAULT 0,
    fingerprint INTEGER NOT NULL DEFAULT 0,
    doubt       INTEGER NOT NULL DEFAULT 0,
    parts       TEXT, -- once sent, the parts not yet delivered
    claim       INTEGER NOT NULL DEFAULT 0, -- of a lapsed lease, whose answer may still come
    created_ms  INTEGER NOT NULL DEFAULT 0,
    start_ms    INTEGER NOT NULL DEFAULT 0,
    expires_ms  INTEGER NOT NULL DEFAULT 0,
    finished_ms INTEGER NOT NULL DEFAULT 0,
    receipt_ms  INTEGER NOT NULL DEFAULT 0,
    content     TEXT NOT NULL,
    PRIMARY KEY (id, nonce)
) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS sms_log_phone ON sms_log (shelf, phone);
CREATE INDEX IF NOT EXISTS sms_log_provider_id ON sms_log (shelf, provider_id);

-- A shelf is a run of messages that finished one after another.
CREATE TABLE IF NOT EXISTS sms_shelf (
    id        INTEGER PRIMARY KEY,
    opened_ms INTEGER NOT NULL,
    closed_ms INTEGER NOT NULL
);

-- Finds a message by the id of any of its parts, or by one that was learned after it finished.
CREATE TABLE IF NOT EXISTS sms_part (
    shelf       INTEGER NOT NULL DEFAULT 0,
    provider_id TEXT NOT NULL DEFAULT '',
    id          INTEGER NOT NULL,
    nonce       INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (shelf, provider_id, id, nonce)
) WITHOUT ROWID;

CREATE TABLE IF NOT EXISTS sms_total (
    campaign TEXT NOT NULL,
    state    TEXT NOT NULL,
    reason   TEXT NOT NULL DEFAULT '',
    messages INTEGER NOT NULL DEFAULT 0,
    segments INTEGER NOT NULL DEFAULT 0,
    cost     INTEGER NOT NULL DEFAULT 0,
    first_id INTEGER NOT NULL DEFAULT 0, -- the two bound a search of sms_log
    last_id  INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (campaign, state, reason)
) WITHOUT ROWID;

-- No queued row of a lane sorts before its head.
CREATE TABLE IF NOT EXISTS sms_lane (
    id         INTEGER PRIMARY KEY,
    campaign   TEXT NOT NULL,
    import_id  INTEGER NOT NULL DEFAULT 0,
    hidden     INTEGER NOT NULL DEFAULT 0, -- its import is not ready
    head_due   INTEGER NOT NULL DEFAULT 0,
    head_id    INTEGER NOT NULL DEFAULT 0,
    expires_ms INTEGER NOT NULL DEFAULT 0,
    turn       INTEGER NOT NULL,
    lane_key   TEXT NOT NULL
);
CREATE INDEX IF NOT EXISTS sms_lane_turn ON sms_lane (turn);

CREATE TABLE IF NOT EXISTS sms_campaign (
    name         TEXT NOT NULL PRIMARY KEY,
    priority     INTEGER NOT NULL DEFAULT 0,
    paused       TEXT NOT NULL DEFAULT '',
    hours        TEXT NOT NULL DEFAULT '',
    ttl_ms       INTEGER NOT NULL DEFAULT 0,
    budget       INTEGER NOT NULL DEFAULT 0,
    essential    INTEGER NOT NULL DEFAULT 0,
    redact       INTEGER NOT NULL DEFAULT 0,
    created_ms   INTEGER NOT NULL DEFAULT 0,
    cancelled_ms INTEGER NOT NULL DEFAULT 0,
    running      INTEGER NOT NULL DEFAULT 0, -- a campaign.finished event is owed
    turn         INTEGER NOT NULL
) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS sms_campaign_turn ON sms_campaign (turn);

CREATE TABLE IF NOT EXISTS sms_import (
    id       INTEGER PRIMARY KEY,
    state    TEXT NOT NULL,
    began_ms INTEGER NOT NULL,
    lease_ms INTEGER NOT NULL,
    first_id INTEGER NOT NULL DEFAULT 0,
    last_id  INTEGER NOT NULL DEFAULT 0
);

-- Eight bytes for each imported row, to tell repeats.
CREATE TABLE IF NOT EXISTS sms_fingerprint (
    import_id INTEGER NOT NULL,
    turn      INTEGER NOT NULL,
    packed    BLOB NOT NULL,
    PRIMARY KEY (import_id, turn)
);

-- The last send that any daemon has booked with a provider.
CREATE TABLE IF NOT EXISTS sms_provider (
    name          TEXT NOT NULL PRIMARY KEY,
    slot_ns       INTEGER NOT NULL DEFAULT 0,
    slot_segments INTEGER NOT NULL DEFAULT 0,
    accepted_ms   INTEGER NOT NULL DEFAULT 0,
    failed_ms     INTEGER NOT NULL DEFAULT 0
) WITHOUT ROWID;

CREATE TABLE IF NOT EXISTS sms_hold (
    provider TEXT NOT NULL,
    scope    TEXT NOT NULL,
    subject  TEXT NOT NULL,
    cause    TEXT NOT NULL,
    reason   TEXT NOT NULL,
    since_ms INTEGER NOT NULL,
    seen_ms  INTEGER NOT NULL,
    until_ms INTEGER NOT NULL,
    strikes  INTEGER NOT NULL,
    PRIMARY KEY (provider, scope, subject, cause)
) WITHOUT ROWID;

-- One lease covers all of a daemon's claims.
CREATE TABLE IF NOT EXISTS sms_daemon (
    id       INTEGER PRIMARY KEY,
    lease_ms INTEGER NOT NULL,
    report   TEXT NOT NULL
);

CREATE TABLE IF NOT EXISTS sms_optout (
    phone      TEXT NOT NULL PRIMARY KEY,
    source     TEXT NOT NULL,
    created_ms INTEGER NOT NULL
) WITHOUT ROWID;

CREATE TABLE IF NOT EXISTS sms_reply (
    id          INTEGER PRIMARY KEY AUTOINCREMENT,
    provider    TEXT NOT NULL,
    provider_id TEXT NOT NULL,
    phone       TEXT NOT NULL,
    recipient   TEXT NOT NULL,
    content     TEXT NOT NULL,
    intent      TEXT NOT NULL,
    received_ms INTEGER NOT NULL
);
CREATE INDEX IF NOT EXISTS sms_reply_phone ON sms_reply (phone);

-- Receipts that match no message yet.
CREATE TABLE IF NOT EXISTS sms_receipt (
    id          INTEGER PRIMARY KEY AUTOINCREMENT,
    provider    TEXT NOT NULL,
    provider_id TEXT NOT NULL DEFAULT '',
    message_id  INTEGER NOT NULL DEFAULT 0,
    nonce       INTEGER NOT NULL DEFAULT 0,
    state       TEXT NOT NULL,
    reason      TEXT NOT NULL DEFAULT '',
    fault       TEXT NOT NULL DEFAULT '',
    shelf       INTEGER NOT NULL DEFAULT 0, -- those before it have been searched
    arrived_ms  INTEGER NOT NULL,
    due_ms      INTEGER NOT NULL
);
CREATE INDEX IF NOT EXISTS sms_receipt_due ON sms_receipt (due_ms);

-- Answers to requests that carried an idempotency key.
CREATE TABLE IF NOT EXISTS sms_request (
    name       TEXT NOT NULL PRIMARY KEY, -- SHA-256 of the key
    digest     TEXT NOT NULL DEFAULT '',
    ids        TEXT NOT NULL,
    keep_ms    INTEGER NOT NULL
);
CREATE INDEX IF NOT EXISTS sms_request_keep ON sms_request (keep_ms);

-- Events that a hook has not yet taken.
CREATE TABLE IF NOT EXISTS sms_event (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    hook       TEXT NOT NULL,
    nonce      INTEGER NOT NULL,
    phone      TEXT NOT NULL DEFAULT '',
    payload    TEXT NOT NULL,
    attempts   INTEGER NOT NULL DEFAULT 0,
    created_ms INTEGER NOT NULL,
    due_ms     INTEGER NOT NULL
);
CREATE INDEX IF NOT EXISTS sms_event_due ON sms_event (hook, due_ms);

-- One row. Every transaction that writes begins by advancing its turn.
CREATE TABLE IF NOT EXISTS sms_meta (
    id      INTEGER PRIMARY KEY,
    version INTEGER NOT NULL,
    turn    INTEGER NOT NULL DEFAULT 0,
    logged  INTEGER NOT NULL DEFAULT 0, -- messages ever finished; gives the open shelf
    adopted INTEGER NOT NULL DEFAULT 0
);

INSERT OR IGNORE INTO sms_meta (id, version) VALUES (1, 1);
