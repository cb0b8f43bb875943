-- Two hosts may make their first ledgers at once.
SELECT pg_advisory_xact_lock(hashtext('turnledger'), 0);

-- CREATE SCHEMA IF NOT EXISTS would need a privilege on the database even when the schema is there.
DO $$ BEGIN
    IF to_regnamespace('turnledger') IS NULL THEN CREATE SCHEMA turnledger; END IF;
END $$;

-- A writer locks its ledger's row while it decides. Only an erasure or a rise in the format updates it.
CREATE TABLE IF NOT EXISTS turnledger.ledgers (
    id integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    name text NOT NULL UNIQUE,
    format integer NOT NULL
);

-- The journal: records `first` to `last`, after the record whose hash is `previous`. Only an erasure changes a row.
CREATE TABLE IF NOT EXISTS turnledger.pages (
    first bigint NOT NULL,
    last bigint NOT NULL,
    writer bigint NOT NULL,
    ledger integer NOT NULL,
    previous bytea NOT NULL,
    frames bytea NOT NULL,
    PRIMARY KEY (ledger, last)
) WITH (toast_tuple_target = 8160);

-- Snapshots and sorted files, in pieces. They may be deleted at any time.
CREATE TABLE IF NOT EXISTS turnledger.caches (
    ledger integer NOT NULL,
    version text NOT NULL,
    name text NOT NULL,
    piece integer NOT NULL,
    bytes bytea NOT NULL,
    PRIMARY KEY (ledger, version, name, piece)
);
ALTER TABLE turnledger.caches ALTER bytes SET STORAGE EXTERNAL;
