import { snapshot } from "../store/database.ts";
import type { Embedder } from "./embedder.ts";
import { prepareSearch } from "./search.ts";
import type { TextIndex } from "./text-index.ts";

const ROUNDS = 60;

/** Searches for a few stored titles. The first real prompt then meets compiled code. */
export async function rehearse(index: TextIndex, embedder: Embedder): Promise<void> {
  const titles = index.db.query("SELECT title FROM passage ORDER BY id DESC LIMIT ?").values(ROUNDS / 4);
  for (const [title] of titles) {
    // Real requests get their turn in between.
    await Bun.sleep(1);
    const search = await prepareSearch(index, embedder, String(title), {
      depth: 20,
      withArchived: false,
      thorough: false,
    });
    for (let again = 0; again < 4; again++) snapshot(index.db, search);
  }
}
