import * as v from "valibot";
import { oneLine, someText } from "../../core/operation/schemas.ts";

export const TIERS = ["journal", "long_term"] as const;
export const KINDS = ["lesson", "decision"] as const;
export const STATES = ["live", "superseded", "retired"] as const;

/** The author of a lesson that Rutter drew from failures, until someone else changes it. */
export const OBSERVER = "observed";

/** One state of a memory. Every change makes a new version and keeps the one before. */
export interface Version {
  version: number;
  tier: (typeof TIERS)[number];
  state: (typeof STATES)[number];
  kind: (typeof KINDS)[number];
  pinned: boolean;
  gist: string;
  /** For a decision, its rationale. */
  content: string;
  /** The anchors that it names: paths and globs from the project's root, and the first words of commands. */
  files: string[];
  commands: string[];
  superseded_by: string | null;
  reason: string | null;
  author: string;
  updated_at: string;
}

export interface Memory extends Version {
  id: string;
  /** The label that it had in an imported file. */
  key: string | null;
  created_at: string;
  /** The file in this worktree that holds it, if it is shared. */
  shared?: string;
  /** It is in the person's own store, for all their projects. */
  personal?: true;
}

/** An anchored file that has changed materially, or is gone, since the memory was written or confirmed. */
export interface Drift {
  path: string;
  state: "changed" | "gone";
}

export type Summary = Omit<Memory, "content" | "reason" | "author" | "files" | "commands">;
export type Marked<T> = T & {
  stale: Drift[];
  /** Of a pin in a list: the start of a session has no room for it. */
  left_out?: boolean;
};

export function summaryOf(memory: Summary): Summary {
  const { id, key, version, tier, state, kind, pinned, gist, superseded_by, created_at, updated_at, shared } = memory;
  const { personal } = memory;
  return { id, key, version, tier, state, kind, pinned, gist, superseded_by, created_at, updated_at, shared, personal };
}

/** All that a version says, whoever wrote it and when. */
export function substanceOf({
  gist,
  content,
  state,
  superseded_by,
  tier,
  kind,
  pinned,
  files,
  commands,
}: Version): string {
  return JSON.stringify([gist, content, state, superseded_by, tier, kind, pinned, files, commands]);
}

// No i, l, o or u, which are misread. A letter comes first, so that an id is never taken for a number.
const ID_LETTERS = "abcdefghjkmnpqrstvwxyz";
const ID_CHARACTERS = `0123456789${ID_LETTERS}`;
export const ID_PATTERN = /^[a-z][a-z\d]{7}$/;

/** Random, or always the same for one source. */
export function newId(source?: string): string {
  const bytes = source
    ? Bun.CryptoHasher.hash("sha256", source).subarray(0, 8)
    : crypto.getRandomValues(new Uint8Array(8));
  const pick = (byte: number, at: number): string | undefined =>
    at === 0 ? ID_LETTERS[byte % ID_LETTERS.length] : ID_CHARACTERS[byte % ID_CHARACTERS.length];
  return Array.from(bytes, pick).join("");
}

export function firstVersion(given: Pick<Version, "gist" | "content" | "author"> & Partial<Memory>): Memory {
  const now = new Date().toISOString();
  const fresh = { version: 1, tier: "journal", state: "live", superseded_by: null, reason: null } as const;
  const plain = { kind: "lesson" as const, pinned: false, files: [], commands: [] };
  return { id: newId(), key: null, ...fresh, ...plain, created_at: now, updated_at: now, ...given };
}

export const GIST_WORD_LIMIT = 64;

export const GistSchema: v.GenericSchema<string> = v.pipe(
  oneLine(1024),
  v.check(
    (gist) => gist.split(/ +/).length <= GIST_WORD_LIMIT,
    `must be at most ${GIST_WORD_LIMIT} words; details belong in the content`,
  ),
);
export const ContentSchema = someText(200_000);
export const ReasonSchema = oneLine(1024);

const anchors = (item: v.GenericSchema<string>): v.GenericSchema<string[]> =>
  v.pipe(
    v.array(v.string()),
    // An empty word is how a shell gives an empty list.
    v.transform((items) => [...new Set(items.filter((one) => one.trim()))]),
    v.array(item),
    v.maxLength(50, "must be at most 50"),
  );

export const ProjectPathSchema: v.GenericSchema<string> = v.pipe(
  oneLine(512),
  v.transform((path) => path.replace(/^\.\//, "")),
  v.check((path) => !/^[/~]|(^|\/)\.\.(\/|$)|\0/.test(path), "must be a path or glob inside the project"),
);
export const FilesSchema = anchors(ProjectPathSchema);
export const CommandsSchema = anchors(oneLine(256));

export const ANCHOR_FIELDS = { files: v.optional(anchors(oneLine(512))), commands: v.optional(CommandsSchema) };
export const ANCHOR_FLAGS = { files: "file", commands: "command" };
export const ANCHOR_HELP = {
  files: "A file, folder or glob that it is about; repeatable",
  commands: "The first words of a command that it is about; repeatable",
};

export const ID_HELP = "An id, or its first four or more characters";

/** Takes an id as it is shown too: `[k3f9x2ab]`. */
export const IdSchema: v.GenericSchema<string> = v.pipe(
  oneLine(64),
  v.transform((id) => id.replace(/^\[|\]$/g, "").toLowerCase()),
);
