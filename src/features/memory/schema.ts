import type { DatabaseStore } from "../../core/store/durable.ts";

const KIND_AND_ANCHORS = ["kind TEXT NOT NULL DEFAULT 'lesson'", "pinned INTEGER NOT NULL DEFAULT 0"].concat(
  ["files", "commands"].map((name) => `${name} TEXT NOT NULL DEFAULT '[]'`),
);

const MIGRATIONS = [
  `CREATE TABLE memory (
       seq INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, key TEXT, created_at TEXT NOT NULL,
       version INTEGER NOT NULL, tier TEXT NOT NULL, state TEXT NOT NULL, superseded_by TEXT, reason TEXT,
       author TEXT NOT NULL, updated_at TEXT NOT NULL, gist TEXT NOT NULL, content TEXT NOT NULL
     ) STRICT;
     CREATE INDEX memory_by_time ON memory (updated_at, seq, state, tier);
     CREATE INDEX memory_by_replacement ON memory (superseded_by) WHERE superseded_by IS NOT NULL;
     CREATE TABLE memory_history (
       id TEXT NOT NULL,
       version INTEGER NOT NULL, tier TEXT NOT NULL, state TEXT NOT NULL, superseded_by TEXT, reason TEXT,
       author TEXT NOT NULL, updated_at TEXT NOT NULL, gist TEXT NOT NULL, content TEXT NOT NULL,
       PRIMARY KEY (id, version)
     ) STRICT;
     CREATE TABLE unfinished_erasure (id TEXT NOT NULL) STRICT`,
  // An anchor's holder is a memory's id, or the digest of a team note: one content of one shared file. One with a
  // space in it is an earlier text of a memory.
  `${["memory", "memory_history"].flatMap((table) => KIND_AND_ANCHORS.map((column) => `ALTER TABLE ${table} ADD ${column};`)).join("")}
   CREATE INDEX memory_opening ON memory (updated_at) WHERE state = 'live' AND (pinned OR kind = 'decision');
   CREATE TABLE anchor (
     holder TEXT NOT NULL, id TEXT NOT NULL, kind TEXT NOT NULL, pattern TEXT NOT NULL,
     paths TEXT NOT NULL, baselines TEXT NOT NULL, PRIMARY KEY (holder, kind, pattern)
   ) STRICT;
   CREATE INDEX anchor_paths ON anchor (kind, paths, holder, id);
   CREATE TABLE anchor_todo (holder TEXT PRIMARY KEY, inherits TEXT NOT NULL DEFAULT '[]') STRICT;
   INSERT INTO anchor_todo (holder) SELECT id FROM memory;
   CREATE TABLE shared (id TEXT PRIMARY KEY, path TEXT NOT NULL, since TEXT NOT NULL) STRICT;
   CREATE TABLE team_note (
     seq INTEGER PRIMARY KEY AUTOINCREMENT, digest TEXT NOT NULL UNIQUE, id TEXT NOT NULL, opens INTEGER NOT NULL,
     note TEXT NOT NULL
   ) STRICT;
   CREATE TABLE team_file (
     worktree TEXT NOT NULL, name TEXT NOT NULL, signature TEXT NOT NULL, digest TEXT, problem TEXT,
     PRIMARY KEY (worktree, name)
   ) STRICT;
   CREATE TABLE consolidation_run (id INTEGER PRIMARY KEY AUTOINCREMENT, holder TEXT NOT NULL, expires_at INTEGER NOT NULL) STRICT;
   CREATE TABLE consolidation_group (
     id INTEGER PRIMARY KEY AUTOINCREMENT, run INTEGER NOT NULL, anchor TEXT, shard TEXT NOT NULL,
     members TEXT NOT NULL, served TEXT NOT NULL DEFAULT '{}', serves INTEGER NOT NULL DEFAULT 0,
     is_done INTEGER NOT NULL DEFAULT 0
   ) STRICT;
   CREATE TABLE consolidation_step (
     id INTEGER PRIMARY KEY AUTOINCREMENT, run INTEGER NOT NULL, verb TEXT NOT NULL, at TEXT NOT NULL,
     changes TEXT NOT NULL, is_undone INTEGER NOT NULL DEFAULT 0
   ) STRICT`,
  // An observed lesson's id follows from its error, so one that was erased would otherwise be learned again.
  "CREATE TABLE erased (hash TEXT PRIMARY KEY) STRICT",
];

export const MEMORY_STORE: DatabaseStore = {
  name: "memory",
  nouns: ["memory", "memories"],
  database: { file: "memory.db", migrations: MIGRATIONS, patienceMs: 5000, counted: "memory" },
};
