PRAGMA journal_mode = WAL;
BEGIN IMMEDIATE;

CREATE TABLE IF NOT EXISTS records (
    seq INTEGER PRIMARY KEY AUTOINCREMENT,  -- never reused, so a reader can follow the log
    key TEXT NOT NULL UNIQUE,
    folder TEXT NOT NULL,
    listener TEXT,
    body TEXT NOT NULL,                     -- the record as one line of JSON
    shard TEXT                              -- the file on the Hub that it was read back from
);
CREATE INDEX IF NOT EXISTS records_by_listener ON records (listener, folder);
CREATE INDEX IF NOT EXISTS records_by_shard ON records (shard);

CREATE TABLE IF NOT EXISTS shards (
    path TEXT PRIMARY KEY,
    blob TEXT NOT NULL,
    size INTEGER NOT NULL,
    problem TEXT NOT NULL,
    stale INTEGER NOT NULL DEFAULT 0
);

CREATE TRIGGER IF NOT EXISTS shard_gone AFTER DELETE ON shards BEGIN
    UPDATE records SET shard = NULL WHERE shard = old.path;
END;

CREATE TRIGGER IF NOT EXISTS withdrawal_removes AFTER INSERT ON records WHEN new.folder = 'withdrawals' BEGIN
    UPDATE shards SET stale = 1
    WHERE path IN (SELECT shard FROM records WHERE listener = new.listener AND folder != 'withdrawals');
    DELETE FROM records WHERE listener = new.listener AND folder != 'withdrawals';
END;

CREATE TRIGGER IF NOT EXISTS withdrawal_keeps_out BEFORE INSERT ON records
WHEN new.folder != 'withdrawals'
    AND EXISTS (SELECT 1 FROM records WHERE listener = new.listener AND folder = 'withdrawals')
BEGIN
    UPDATE shards SET stale = 1 WHERE path = new.shard;
    SELECT RAISE(IGNORE);
END;

PRAGMA user_version = 1;
COMMIT;
