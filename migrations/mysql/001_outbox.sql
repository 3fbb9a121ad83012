-- Unfinished messages. Applications insert the columns above the gap.
CREATE TABLE IF NOT EXISTS sms (
    id          BIGINT NOT NULL AUTO_INCREMENT PRIMARY KEY,
    phone       VARCHAR(64) NOT NULL,
    content     TEXT NOT NULL,
    campaign    VARCHAR(100) DEFAULT 'default',
    priority    INT NOT NULL DEFAULT 0,
    send_at     TIMESTAMP(3) NULL DEFAULT NULL,
    expires_at  TIMESTAMP(3) NULL DEFAULT NULL,
    sender      VARCHAR(32),
    ref         VARCHAR(255),
    timezone    VARCHAR(64),

    lane        BIGINT NOT NULL DEFAULT 0, -- 0 until the row is checked
    urgency     INT AS (CASE WHEN lane = 0 THEN priority ELSE 0 END) STORED, -- so that a later UPDATE cannot strand it
    nonce       BIGINT NOT NULL DEFAULT 0,
    segments    INT NOT NULL DEFAULT 1,
    attempts    INT NOT NULL DEFAULT 0,
    created_at  TIMESTAMP(3) NOT NULL DEFAULT CURRENT_TIMESTAMP(3),
    created_ms  BIGINT NOT NULL DEFAULT 0,
    start_ms    BIGINT NOT NULL DEFAULT 0, -- when it first fell due
    due_ms      BIGINT NOT NULL DEFAULT 0,
    expires_ms  BIGINT NOT NULL DEFAULT 0,
    failed_ms   BIGINT NOT NULL DEFAULT 0,
    fingerprint BIGINT NOT NULL DEFAULT 0,
    doubt       BOOLEAN NOT NULL DEFAULT 0, -- it may have gone out
    parts       TEXT, -- ids of the parts accepted so far
    provider    VARCHAR(64) NOT NULL DEFAULT '',
    error       VARCHAR(600) NOT NULL DEFAULT '',
    claim       BIGINT NOT NULL DEFAULT 0, -- of a lapsed lease, whose answer may still come
    INDEX sms_order (lane, urgency, due_ms, id)
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4 COLLATE = utf8mb4_bin;

-- The rows of sms that are in flight, a pull at a time. Marking each row
-- instead would take a third of the database's work.
CREATE TABLE IF NOT EXISTS sms_claim (
    token    BIGINT NOT NULL PRIMARY KEY,
    lane     BIGINT NOT NULL,
    campaign VARCHAR(100) NOT NULL,
    provider VARCHAR(64) NOT NULL,
    packed   MEDIUMBLOB NOT NULL -- varints: id, due_ms and cost of each row, less those of the row before
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4 COLLATE = utf8mb4_bin;

-- Finished messages. An id can be handed out twice, so the nonce is part of the key.
-- Phones and provider ids come in random order: leading their indexes with the
-- shelf keeps every insert within a few warm pages, however long the history.
CREATE TABLE IF NOT EXISTS sms_log (
    id          BIGINT NOT NULL,
    nonce       BIGINT NOT NULL,
    shelf       INT NOT NULL DEFAULT 0,
    state       ENUM('sent', 'delivered', 'undelivered', 'failed', 'unknown', 'expired', 'suppressed', 'cancelled') NOT NULL DEFAULT 'sent', -- of one size, so a receipt changes it in place
    campaign    VARCHAR(100) NOT NULL,
    phone       VARCHAR(64) NOT NULL DEFAULT '',
    provider    VARCHAR(64) NOT NULL DEFAULT '',
    provider_id VARCHAR(128) NOT NULL DEFAULT '',
    priority    INT NOT NULL DEFAULT 0,
    sender      VARCHAR(32) NOT NULL DEFAULT '',
    ref         VARCHAR(255) NOT NULL DEFAULT '',
    timezone    VARCHAR(64) NOT NULL DEFAULT '',
    attempts    INT NOT NULL DEFAULT 1,
    segments    INT NOT NULL DEFAULT 1,
    cost        BIGINT NOT NULL DEFAULT 0, -- millionths
    reason      VARCHAR(120) NOT NULL DEFAULT '',
    error       VARCHAR(600) NOT NULL DEFAULT '',
    import_id   BIGINT NOT NULL DEFAULT 0,
    fingerprint BIGINT NOT NULL DEFAULT 0,
    doubt       BOOLEAN NOT NULL DEFAULT 0,
    parts       TEXT, -- once sent, the parts not yet delivered
    claim       BIGINT NOT NULL DEFAULT 0, -- of a lapsed lease, whose answer may still come
    created_ms  BIGINT NOT NULL DEFAULT 0,
    start_ms    BIGINT NOT NULL DEFAULT 0,
    expires_ms  BIGINT NOT NULL DEFAULT 0,
    finished_ms BIGINT NOT NULL DEFAULT 0,
    receipt_ms  BIGINT NOT NULL DEFAULT 0,
    content     TEXT NOT NULL,
    PRIMARY KEY (id, nonce),
    INDEX sms_log_phone (shelf, phone),
    INDEX sms_log_provider_id (shelf, provider_id)
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4 COLLATE = utf8mb4_bin;

-- A shelf is a run of messages that finished one after another.
CREATE TABLE IF NOT EXISTS sms_shelf (
    id        INT NOT NULL PRIMARY KEY,
    opened_ms BIGINT NOT NULL,
    closed_ms BIGINT NOT NULL
) ENGINE = InnoDB;

-- Finds a message by the id of any of its parts, or by one that was learned after it finished.
CREATE TABLE IF NOT EXISTS sms_part (
    shelf       INT NOT NULL DEFAULT 0,
    provider_id VARCHAR(128) NOT NULL DEFAULT '',
    id          BIGINT NOT NULL,
    nonce       BIGINT NOT NULL DEFAULT 0,
    PRIMARY KEY (shelf, provider_id, id, nonce)
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4 COLLATE = utf8mb4_bin;

CREATE TABLE IF NOT EXISTS sms_total (
    campaign VARCHAR(100) NOT NULL,
    state    VARCHAR(12) NOT NULL,
    reason   VARCHAR(120) NOT NULL DEFAULT '',
    messages BIGINT NOT NULL DEFAULT 0,
    segments BIGINT NOT NULL DEFAULT 0,
    cost     BIGINT NOT NULL DEFAULT 0,
    first_id BIGINT NOT NULL DEFAULT 0, -- the two bound a search of sms_log
    last_id  BIGINT NOT NULL DEFAULT 0,
    PRIMARY KEY (campaign, state, reason)
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4 COLLATE = utf8mb4_bin;

-- No queued row of a lane sorts before its head.
CREATE TABLE IF NOT EXISTS sms_lane (
    id         BIGINT NOT NULL PRIMARY KEY,
    campaign   VARCHAR(100) NOT NULL,
    import_id  BIGINT NOT NULL DEFAULT 0,
    hidden     BOOLEAN NOT NULL DEFAULT 0, -- its import is not ready
    head_due   BIGINT NOT NULL DEFAULT 0,
    head_id    BIGINT NOT NULL DEFAULT 0,
    expires_ms BIGINT NOT NULL DEFAULT 0,
    turn       BIGINT NOT NULL,
    lane_key   TEXT NOT NULL,
    INDEX sms_lane_turn (turn)
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4 COLLATE = utf8mb4_bin;

CREATE TABLE IF NOT EXISTS sms_campaign (
    name         VARCHAR(100) NOT NULL PRIMARY KEY,
    priority     INT NOT NULL DEFAULT 0,
    paused       VARCHAR(12) NOT NULL DEFAULT '',
    hours        VARCHAR(100) NOT NULL DEFAULT '',
    ttl_ms       BIGINT NOT NULL DEFAULT 0,
    budget       BIGINT NOT NULL DEFAULT 0,
    essential    BOOLEAN NOT NULL DEFAULT 0,
    redact       BOOLEAN NOT NULL DEFAULT 0,
    created_ms   BIGINT NOT NULL DEFAULT 0,
    cancelled_ms BIGINT NOT NULL DEFAULT 0,
    running      BOOLEAN NOT NULL DEFAULT 0, -- a campaign.finished event is owed
    turn         BIGINT NOT NULL,
    INDEX sms_campaign_turn (turn)
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4 COLLATE = utf8mb4_bin;

CREATE TABLE IF NOT EXISTS sms_import (
    id       BIGINT NOT NULL PRIMARY KEY,
    state    VARCHAR(12) NOT NULL,
    began_ms BIGINT NOT NULL,
    lease_ms BIGINT NOT NULL,
    first_id BIGINT NOT NULL DEFAULT 0,
    last_id  BIGINT NOT NULL DEFAULT 0
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4 COLLATE = utf8mb4_bin;

-- Eight bytes for each imported row, to tell repeats.
CREATE TABLE IF NOT EXISTS sms_fingerprint (
    import_id BIGINT NOT NULL,
    turn      BIGINT NOT NULL,
    packed    MEDIUMBLOB NOT NULL,
    PRIMARY KEY (import_id, turn)
) ENGINE = InnoDB;

-- The last send that any daemon has booked with a provider.
CREATE TABLE IF NOT EXISTS sms_provider (
    name          VARCHAR(64) NOT NULL PRIMARY KEY,
    slot_ns       BIGINT NOT NULL DEFAULT 0,
    slot_segments INT NOT NULL DEFAULT 0,
    accepted_ms   BIGINT NOT NULL DEFAULT 0,
    failed_ms     BIGINT NOT NULL DEFAULT 0
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4 COLLATE = utf8mb4_bin;

CREATE TABLE IF NOT EXISTS sms_hold (
    provider VARCHAR(64) NOT NULL,
    scope    VARCHAR(12) NOT NULL,
    subject  VARCHAR(100) NOT NULL,
    cause    VARCHAR(12) NOT NULL,
    reason   VARCHAR(120) NOT NULL,
    since_ms BIGINT NOT NULL,
    seen_ms  BIGINT NOT NULL,
    until_ms BIGINT NOT NULL,
    strikes  INT NOT NULL,
    PRIMARY KEY (provider, scope, subject, cause)
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4 COLLATE = utf8mb4_bin;

-- One lease covers all of a daemon's claims.
CREATE TABLE IF NOT EXISTS sms_daemon (
    id       BIGINT NOT NULL PRIMARY KEY,
    lease_ms BIGINT NOT NULL,
    report   MEDIUMTEXT NOT NULL
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4 COLLATE = utf8mb4_bin;

CREATE TABLE IF NOT EXISTS sms_optout (
    phone      VARCHAR(64) NOT NULL PRIMARY KEY,
    source     VARCHAR(12) NOT NULL,
    created_ms BIGINT NOT NULL
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4 COLLATE = utf8mb4_bin;

CREATE TABLE IF NOT EXISTS sms_reply (
    id          BIGINT NOT NULL AUTO_INCREMENT PRIMARY KEY,
    provider    VARCHAR(64) NOT NULL,
    provider_id VARCHAR(128) NOT NULL,
    phone       VARCHAR(64) NOT NULL,
    recipient   VARCHAR(64) NOT NULL,
    content     TEXT NOT NULL,
    intent      VARCHAR(12) NOT NULL,
    received_ms BIGINT NOT NULL,
    INDEX sms_reply_phone (phone)
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4 COLLATE = utf8mb4_bin;

-- Receipts that match no message yet.
CREATE TABLE IF NOT EXISTS sms_receipt (
    id          BIGINT NOT NULL AUTO_INCREMENT PRIMARY KEY,
    provider    VARCHAR(64) NOT NULL,
    provider_id VARCHAR(128) NOT NULL DEFAULT '',
    message_id  BIGINT NOT NULL DEFAULT 0,
    nonce       BIGINT NOT NULL DEFAULT 0,
    state       VARCHAR(12) NOT NULL,
    reason      VARCHAR(120) NOT NULL DEFAULT '',
    fault       VARCHAR(12) NOT NULL DEFAULT '',
    shelf       INT NOT NULL DEFAULT 0, -- those before it have been searched
    arrived_ms  BIGINT NOT NULL,
    due_ms      BIGINT NOT NULL,
    INDEX sms_receipt_due (due_ms)
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4 COLLATE = utf8mb4_bin;

-- Answers to requests that carried an idempotency key.
CREATE TABLE IF NOT EXISTS sms_request (
    name       CHAR(64) NOT NULL PRIMARY KEY, -- SHA-256 of the key
    digest     VARCHAR(64) NOT NULL DEFAULT '',
    ids        MEDIUMTEXT NOT NULL,
    keep_ms    BIGINT NOT NULL,
    INDEX sms_request_keep (keep_ms)
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4 COLLATE = utf8mb4_bin;

-- Events that a hook has not yet taken.
CREATE TABLE IF NOT EXISTS sms_event (
    id         BIGINT NOT NULL AUTO_INCREMENT PRIMARY KEY,
    hook       VARCHAR(64) NOT NULL,
    nonce      BIGINT NOT NULL,
    phone      VARCHAR(64) NOT NULL DEFAULT '',
    payload    MEDIUMTEXT NOT NULL,
    attempts   INT NOT NULL DEFAULT 0,
    created_ms BIGINT NOT NULL,
    due_ms     BIGINT NOT NULL,
    INDEX sms_event_due (hook, due_ms)
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4 COLLATE = utf8mb4_bin;

-- One row. Every transaction that writes begins by advancing its turn.
CREATE TABLE IF NOT EXISTS sms_meta (
    id      INT NOT NULL PRIMARY KEY,
    version INT NOT NULL,
    turn    BIGINT NOT NULL DEFAULT 0,
    logged  BIGINT NOT NULL DEFAULT 0, -- messages ever finished; gives the open shelf
    adopted BOOLEAN NOT NULL DEFAULT 0
) ENGINE = InnoDB;

INSERT IGNORE INTO sms_meta (id, version) VALUES (1, 1);
