"""The tables of the index. A change here rebuilds every index, and needs no migration."""

TABLES = """
CREATE TABLE meta (key TEXT PRIMARY KEY, value) WITHOUT ROWID;

-- `fault` says why a graph could not be read. Its row keeps its catalogue entries in use.
CREATE TABLE papers (
    id INTEGER PRIMARY KEY, iri TEXT UNIQUE NOT NULL, digest TEXT, title TEXT, authors TEXT,
    date TEXT, url TEXT, code TEXT, sha256 TEXT, results INTEGER, fault TEXT
);
CREATE TABLE paper_keys (key TEXT, paper INTEGER, PRIMARY KEY (key, paper)) WITHOUT ROWID;
CREATE INDEX keys_of_paper ON paper_keys (paper);
-- `body` is the stored record as compressed JSON.
CREATE TABLE records (
    paper INTEGER, position INTEGER, source TEXT, software TEXT, model TEXT, time TEXT,
    changes TEXT, body BLOB, PRIMARY KEY (paper, position)
);
-- An IRI that starts with a slash goes on from the paper's, and any other from the base.
CREATE TABLE results (
    paper INTEGER, score TEXT, board INTEGER, short_id INTEGER, model TEXT, model_key TEXT,
    model_iri TEXT, value TEXT, printed TEXT, spread TEXT, unit TEXT, conditions TEXT, split TEXT,
    role TEXT, kind TEXT, citation TEXT, page INTEGER, "table" TEXT, imported_from TEXT,
    confidence REAL, reviewed INTEGER, listing TEXT, PRIMARY KEY (paper, score)
) WITHOUT ROWID;
CREATE INDEX results_on_board ON results (board);
CREATE INDEX results_by_id ON results (short_id);
CREATE INDEX results_of_model ON results (model_key);
-- `role_doubt` is the greatest chance that a row which is not ranked should be.
CREATE TABLE paper_tables (
    paper INTEGER, label TEXT, page INTEGER, kind TEXT, checked INTEGER, numbers INTEGER,
    scores INTEGER, repeats INTEGER, role_doubt REAL
);
CREATE INDEX tables_of_paper ON paper_tables (paper);
-- `paper` is empty for a correction of leaderboards.
CREATE TABLE corrections (
    id TEXT PRIMARY KEY, number INTEGER, action TEXT, reviewer TEXT, time TEXT, summary TEXT,
    note TEXT, paper TEXT, change TEXT
);
CREATE INDEX corrections_of_paper ON corrections (paper);
CREATE INDEX corrections_in_order ON corrections (number);

CREATE TABLE entries (id INTEGER PRIMARY KEY, key TEXT UNIQUE, board INTEGER, body TEXT);
CREATE INDEX entries_of_board ON entries (board);
-- The paper 0 stands for the corrections.
CREATE TABLE uses (entry INTEGER, paper INTEGER, PRIMARY KEY (entry, paper)) WITHOUT ROWID;
CREATE INDEX uses_of_paper ON uses (paper);
-- The entries of users' catalogues, which add to the registry.
CREATE TABLE additions (body TEXT, paper INTEGER, PRIMARY KEY (body, paper)) WITHOUT ROWID;
CREATE INDEX additions_of_paper ON additions (paper);
-- Names are folded. `ranking`, `family` and `data` are those of the registry's `Ranking`.
-- `stamp` changes with the results.
CREATE TABLE boards (
    id INTEGER PRIMARY KEY, path TEXT UNIQUE, task TEXT, dataset TEXT, metric TEXT,
    dataset_key TEXT, benchmark TEXT, ranking TEXT, family TEXT, data TEXT, split TEXT,
    has_one_split INTEGER, is_complement INTEGER, head TEXT, direction TEXT, stamp INTEGER,
    statements TEXT
);
CREATE INDEX boards_of_task ON boards (task);
CREATE INDEX boards_of_dataset ON boards (dataset_key);
CREATE INDEX boards_of_benchmark ON boards (benchmark);
CREATE INDEX boards_of_ranking ON boards (ranking);
CREATE INDEX boards_of_family ON boards (family);
CREATE INDEX boards_of_data ON boards (data);
CREATE TABLE statements (
    kind TEXT, key TEXT, body TEXT, uses INTEGER, PRIMARY KEY (kind, key, body)
) WITHOUT ROWID;
-- What the statements on a task, dataset or metric come to.
CREATE TABLE names (
    kind TEXT, key TEXT, name TEXT, aliases TEXT, broader TEXT, PRIMARY KEY (kind, key)
) WITHOUT ROWID;
CREATE INDEX narrower_names ON names (broader);

-- What search finds: sums over the papers' tallies. A leaderboard's key is the id of its ranking.
CREATE TABLE tallies (paper INTEGER PRIMARY KEY, body BLOB);
CREATE TABLE things (
    id INTEGER PRIMARY KEY, kind TEXT, key TEXT, papers INTEGER, results INTEGER,
    reviewed INTEGER, known INTEGER, UNIQUE (kind, key)
);
CREATE TABLE marks (
    thing INTEGER, facet TEXT, value TEXT, uses INTEGER, PRIMARY KEY (thing, facet, value)
) WITHOUT ROWID;
CREATE VIRTUAL TABLE words USING fts5 (
    names, texts, keys, tokenize = ascii, detail = column, columnsize = 0
);
CREATE VIRTUAL TABLE vocabulary USING fts5vocab (words, col);
"""
