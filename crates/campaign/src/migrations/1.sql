-- The record of play. See chain.rs for the columns.
CREATE TABLE journal (
    id INTEGER PRIMARY KEY,
    time INTEGER NOT NULL,
    clock INTEGER NOT NULL,
    actor INTEGER NOT NULL,
    kind TEXT NOT NULL,
    about INTEGER,
    request TEXT,
    shown TEXT NOT NULL,
    account TEXT NOT NULL,
    workings TEXT NOT NULL,
    salt TEXT NOT NULL,
    hash TEXT NOT NULL
) STRICT;
CREATE UNIQUE INDEX journal_requests ON journal (actor, request) WHERE request IS NOT NULL;
CREATE INDEX journal_about ON journal (about) WHERE about IS NOT NULL;

-- Finds entries by their words and tags: the referee's in the first two columns, the players' in the others.
CREATE VIRTUAL TABLE search USING fts5 (
    words, tags, shown_words, shown_tags, content = '', columnsize = 0, detail = column
);

-- Every version of every file of the books, by its SHA-256.
CREATE TABLE texts (hash TEXT PRIMARY KEY, text TEXT NOT NULL) STRICT;

-- What the journal adds up to.
CREATE TABLE sheets (id INTEGER PRIMARY KEY, kind TEXT NOT NULL, fields TEXT NOT NULL) STRICT;
CREATE TABLE summary (id INTEGER PRIMARY KEY CHECK (id = 1), head INTEGER NOT NULL, hash TEXT NOT NULL, rest TEXT NOT NULL) STRICT;

-- Kept out of the journal, so that no reveal or export holds a link.
CREATE TABLE links (player INTEGER PRIMARY KEY, token TEXT NOT NULL) STRICT;
CREATE TABLE preferences (name TEXT PRIMARY KEY, value TEXT NOT NULL) STRICT;
