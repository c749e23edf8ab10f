import { expect, test } from "bun:test";
import fc from "fast-check";
import * as v from "valibot";
import { parseImport } from "../../src/features/memory/importing/format.ts";
import { mergeLines } from "../../src/features/memory/importing/merge.ts";
import { ContentSchema, firstVersion, GistSchema } from "../../src/features/memory/record.ts";
import { openMemory } from "../../src/features/memory/store.ts";
import { anyText, holds } from "../support/property.ts";

// With no state folder, a store lives in memory.
const freshStore = () => openMemory({ stateDir: "/nonexistent/state" });
const dump = (store) => store.all().map((memory) => ({ ...memory, history: store.earlierVersions(memory.id) }));

const valid = (schema) =>
  anyText.filter((text) => v.safeParse(schema, text).success).map((text) => v.parse(schema, text));
const step = fc.record({
  action: fc.constantFrom("add", "add", "amend", "retire", "delete"),
  pick: fc.nat(),
  gist: valid(GistSchema),
  content: valid(ContentSchema),
});

test("after any changes the history, the index and an export all agree with what was written", () => {
  holds(
    fc.property(fc.array(step, { maxLength: 12 }), (steps) => {
      const store = freshStore();
      const written = new Map();
      for (const { action, pick, gist, content } of steps) {
        const current = store.get([...written.keys()][pick % written.size] ?? "");
        if (action === "add" || !current) {
          const memory = firstVersion({ gist, content, author: "test" });
          store.write(() => store.insert(memory));
          written.set(memory.id, [content]);
        } else if (action === "delete") {
          store.write(() => store.delete(current.id));
          written.delete(current.id);
        } else {
          const change = action === "amend" ? { gist, content } : { state: "retired" };
          written.get(current.id).push(store.write(() => store.revise(current, { ...change, author: "test" })).content);
        }
      }

      const records = dump(store);
      expect(records.map(({ id, history, content }) => [id, [...history.map((old) => old.content), content]])).toEqual([
        ...written,
      ]);
      const indexed = () =>
        store.db.query("SELECT owner, archived, title_terms, body_terms FROM passage ORDER BY owner, id").values();
      const kept = indexed();
      store.db.run("INSERT INTO passage_text (passage_text, rank) VALUES ('integrity-check', 1)");
      store.index.rebuild();
      expect(indexed()).toEqual(kept);

      const copy = freshStore();
      const { lines } = parseImport(records.map((record) => JSON.stringify(record)).join("\n"), "export");
      for (let again = 0; again < 2; again++) copy.write(() => mergeLines(copy, lines));
      expect(dump(copy)).toEqual(records);
    }),
    150,
  );
});

test("any line either imports or is refused by its number", () => {
  const fields = fc.dictionary(
    fc.constantFrom("gist", "content", "key", "id", "state", "history", "created_at", "__proto__"),
    fc.oneof(anyText, fc.jsonValue()),
  );
  holds(
    fc.property(
      fc.oneof(
        anyText,
        fc.json(),
        fields.map((value) => JSON.stringify(value)),
      ),
      (text) => {
        try {
          for (const line of parseImport(text, "file").lines) expect(line.gist).toMatch(/\S/);
        } catch (error) {
          expect(error.message).toMatch(/^file line \d+: .*Nothing was imported\.$/s);
        }
      },
    ),
  );
});
