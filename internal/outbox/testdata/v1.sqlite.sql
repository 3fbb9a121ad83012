PRAGMA foreign_keys=OFF;
BEGIN TRANSACTION;
CREATE TABLE sms (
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
INSERT INTO sms VALUES(9,'+12025550008','text 8','c',0,NULL,NULL,NULL,NULL,NULL,8597652290235755041,3026877067410580265,1,0,1798944227431,1798944227431,1798944227431,0,0,9,0,NULL,'','',0);
INSERT INTO sms VALUES(10,'+12025550009','text 9','c',0,NULL,NULL,NULL,NULL,NULL,8597652290235755041,1782968337768375538,1,0,1798944227431,1798944227431,1798944227431,0,0,10,0,NULL,'','',0);
INSERT INTO sms VALUES(11,'+12025550010','text 10','c',0,NULL,NULL,NULL,NULL,NULL,8597652290235755041,2158821727043977426,1,0,1798944227431,1798944227431,1798944227431,0,0,11,0,NULL,'','',0);
INSERT INTO sms VALUES(12,'+12025550011','text 11','c',0,NULL,NULL,NULL,NULL,NULL,8597652290235755041,1953543691605240534,1,0,1798944227431,1798944227431,1798944227431,0,0,12,0,NULL,'','',0);
INSERT INTO sms VALUES(13,'+12025550143','您好 😀 it''s ready','orders',0,NULL,NULL,'Acme','A17',NULL,3710041325521102957,7416834481776390880,1,0,1798944227444,1798944227444,1798944227444,0,0,0,0,NULL,'','',0);
INSERT INTO sms VALUES(14,'(202) 555-0144','not checked yet','default',0,NULL,NULL,NULL,NULL,NULL,0,0,0,0,1798944227446,0,0,0,0,0,0,NULL,'','',0);
CREATE TABLE sms_claim (
    token    INTEGER PRIMARY KEY,
    lane     INTEGER NOT NULL,
    campaign TEXT NOT NULL,
    provider TEXT NOT NULL,
    packed   BLOB NOT NULL -- varints: id, due_ms and cost of each row, less those of the row before
);
INSERT INTO sms_claim VALUES(6590982457967771657,8597652290235755041,'c','main',X'12ce81f496db68d00f');
CREATE TABLE sms_log (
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
INSERT INTO sms_log VALUES(1,2445171618324951308,0,'sent','c','+12025550000','main','a',0,'','','',0,1,1000,'','',1,1,0,'b',0,1798944227431,1798944227431,0,1798944227437,1798944227445,'text 0');
INSERT INTO sms_log VALUES(2,4619643885508170916,0,'delivered','c','+12025550001','main','p2',0,'','','',0,1,1000,'','',1,2,0,NULL,0,1798944227431,1798944227431,0,1798944227438,0,'text 1');
INSERT INTO sms_log VALUES(3,49805522615664750,0,'undelivered','c','+12025550002','main','p3',0,'','','',0,1,1000,'','',1,3,0,NULL,0,1798944227431,1798944227431,0,1798944227439,0,'text 2');
INSERT INTO sms_log VALUES(4,2026101331247092477,0,'failed','c','+12025550003','main','p4',0,'','','',0,1,1000,'','',1,4,0,NULL,0,1798944227431,1798944227431,0,1798944227440,0,'text 3');
INSERT INTO sms_log VALUES(5,1149618876762594608,0,'unknown','c','+12025550004','main','p5',0,'','','',0,1,1000,'','',1,5,0,NULL,0,1798944227431,1798944227431,0,1798944227441,0,'text 4');
INSERT INTO sms_log VALUES(6,3790732027463805104,0,'expired','c','+12025550005','main','p6',0,'','','',0,1,1000,'','',1,6,0,NULL,0,1798944227431,1798944227431,0,1798944227442,0,'text 5');
INSERT INTO sms_log VALUES(7,3184914059733805959,0,'suppressed','c','+12025550006','main','p7',0,'','','',0,1,1000,'','',1,7,0,NULL,0,1798944227431,1798944227431,0,1798944227443,0,'text 6');
INSERT INTO sms_log VALUES(8,3480478945138789835,0,'cancelled','c','+12025550007','main','p8',0,'','','',0,1,1000,'','',1,8,0,NULL,0,1798944227431,1798944227431,0,1798944227443,0,'text 7');
CREATE TABLE sms_shelf (
    id        INTEGER PRIMARY KEY,
    opened_ms INTEGER NOT NULL,
    closed_ms INTEGER NOT NULL
);
INSERT INTO sms_shelf VALUES(0,1798944227437,1798944227443);
CREATE TABLE sms_part (
    shelf       INTEGER NOT NULL DEFAULT 0,
    provider_id TEXT NOT NULL DEFAULT '',
    id          INTEGER NOT NULL,
    nonce       INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (shelf, provider_id, id, nonce)
) WITHOUT ROWID;
INSERT INTO sms_part VALUES(0,'a',1,2445171618324951308);
INSERT INTO sms_part VALUES(0,'b',1,2445171618324951308);
CREATE TABLE sms_total (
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
INSERT INTO sms_total VALUES('c','cancelled','',1,1,1000,8,8);
INSERT INTO sms_total VALUES('c','delivered','',1,1,1000,2,2);
INSERT INTO sms_total VALUES('c','expired','',1,1,1000,6,6);
INSERT INTO sms_total VALUES('c','failed','',1,1,1000,4,4);
INSERT INTO sms_total VALUES('c','sent','',1,1,1000,1,1);
INSERT INTO sms_total VALUES('c','suppressed','',1,1,1000,7,7);
INSERT INTO sms_total VALUES('c','undelivered','',1,1,1000,3,3);
INSERT INTO sms_total VALUES('c','unknown','',1,1,1000,5,5);
CREATE TABLE sms_lane (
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
INSERT INTO sms_lane VALUES(3710041325521102957,'orders',0,0,1798944227444,13,4611686018427387904,21,'{"campaign":"orders","country":"US","zones":"America/New_York","sender":"Acme"}');
INSERT INTO sms_lane VALUES(8597652290235755041,'c',1,0,1798944227431,10,4611686018427387904,20,'{"campaign":"c","country":"US","zones":"America/New_York","import":1}');
CREATE TABLE sms_campaign (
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
INSERT INTO sms_campaign VALUES('c',3,'','Mon-Fri 09:00-20:00',0,250000000,0,0,1798944227435,0,0,3);
INSERT INTO sms_campaign VALUES('orders',0,'','',0,0,0,0,1798944227444,0,0,21);
CREATE TABLE sms_import (
    id       INTEGER PRIMARY KEY,
    state    TEXT NOT NULL,
    began_ms INTEGER NOT NULL,
    lease_ms INTEGER NOT NULL,
    first_id INTEGER NOT NULL DEFAULT 0,
    last_id  INTEGER NOT NULL DEFAULT 0
);
INSERT INTO sms_import VALUES(1,'ready',1798944227431,1798944233435,1,12);
CREATE TABLE sms_fingerprint (
    import_id INTEGER NOT NULL,
    turn      INTEGER NOT NULL,
    packed    BLOB NOT NULL,
    PRIMARY KEY (import_id, turn)
);
INSERT INTO sms_fingerprint VALUES(1,2,X'0100000000000000020000000000000003000000000000000400000000000000050000000000000006000000000000000700000000000000080000000000000009000000000000000a000000000000000b000000000000000c00000000000000');
CREATE TABLE sms_provider (
    name          TEXT NOT NULL PRIMARY KEY,
    slot_ns       INTEGER NOT NULL DEFAULT 0,
    slot_segments INTEGER NOT NULL DEFAULT 0,
    accepted_ms   INTEGER NOT NULL DEFAULT 0,
    failed_ms     INTEGER NOT NULL DEFAULT 0
) WITHOUT ROWID;
INSERT INTO sms_provider VALUES('main',0,0,1798944227446,0);
CREATE TABLE sms_hold (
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
INSERT INTO sms_hold VALUES('backup','','','account','HTTP 401',1798944227446,1798944227446,1798944227446,0);
CREATE TABLE sms_daemon (
    id       INTEGER PRIMARY KEY,
    lease_ms INTEGER NOT NULL,
    report   TEXT NOT NULL
);
INSERT INTO sms_daemon VALUES(1534582688,1798944287444,'{"host":"","pid":0,"started":null,"seen":null}');
CREATE TABLE sms_optout (
    phone      TEXT NOT NULL PRIMARY KEY,
    source     TEXT NOT NULL,
    created_ms INTEGER NOT NULL
) WITHOUT ROWID;
INSERT INTO sms_optout VALUES('+12025550199','reply',1798944227445);
CREATE TABLE sms_reply (
    id          INTEGER PRIMARY KEY AUTOINCREMENT,
    provider    TEXT NOT NULL,
    provider_id TEXT NOT NULL,
    phone       TEXT NOT NULL,
    recipient   TEXT NOT NULL,
    content     TEXT NOT NULL,
    intent      TEXT NOT NULL,
    received_ms INTEGER NOT NULL
);
INSERT INTO sms_reply VALUES(1,'main','','+12025550199','','STOP','stop',1798944227445);
CREATE TABLE sms_receipt (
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
INSERT INTO sms_receipt VALUES(1,'main','p10',0,0,'delivered','','',0,1798944227445,1798944227446);
CREATE TABLE sms_request (
    name       TEXT NOT NULL PRIMARY KEY, -- SHA-256 of the key
    digest     TEXT NOT NULL DEFAULT '',
    ids        TEXT NOT NULL,
    keep_ms    INTEGER NOT NULL
);
INSERT INTO sms_request VALUES('bed869e4a32dac5e4b283cc44f61068ce5fe425be7280bca3feed8b4a44f4c03','d','[13]',1799030627444);
CREATE TABLE sms_event (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    hook       TEXT NOT NULL,
    nonce      INTEGER NOT NULL,
    phone      TEXT NOT NULL DEFAULT '',
    payload    TEXT NOT NULL,
    attempts   INTEGER NOT NULL DEFAULT 0,
    created_ms INTEGER NOT NULL,
    due_ms     INTEGER NOT NULL
);
INSERT INTO sms_event VALUES(1,'shop',2258410255371947740,'+12025550003','{"type":"message.failed","timestamp":"2027-01-03T02:43:47.440Z","data":{"id":4,"ref":"","campaign":"c","phone":"+12025550003","state":"failed","provider":"main","provider_id":"p4","error":""}}',0,1798944227440,1798944227440);
CREATE TABLE sms_meta (
    id      INTEGER PRIMARY KEY,
    version INTEGER NOT NULL,
    turn    INTEGER NOT NULL DEFAULT 0,
    logged  INTEGER NOT NULL DEFAULT 0, -- messages ever finished; gives the open shelf
    adopted INTEGER NOT NULL DEFAULT 0
);
INSERT INTO sms_meta VALUES(1,1,23,8,0);
DELETE FROM sqlite_sequence;
INSERT INTO sqlite_sequence VALUES('sms',14);
INSERT INTO sqlite_sequence VALUES('sms_event',1);
INSERT INTO sqlite_sequence VALUES('sms_reply',1);
INSERT INTO sqlite_sequence VALUES('sms_receipt',1);
CREATE INDEX sms_order ON sms (lane, urgency, due_ms);
CREATE INDEX sms_log_phone ON sms_log (shelf, phone);
CREATE INDEX sms_log_provider_id ON sms_log (shelf, provider_id);
CREATE INDEX sms_lane_turn ON sms_lane (turn);
CREATE INDEX sms_campaign_turn ON sms_campaign (turn);
CREATE INDEX sms_reply_phone ON sms_reply (phone);
CREATE INDEX sms_receipt_due ON sms_receipt (due_ms);
CREATE INDEX sms_request_keep ON sms_request (keep_ms);
CREATE INDEX sms_event_due ON sms_event (hook, due_ms);
COMMIT;
