import { Database } from "bun:sqlite";
import { expect, test } from "bun:test";
import fc from "fast-check";
import { splitPassages } from "../../src/core/retrieval/passages.ts";
import { prepareSearch } from "../../src/core/retrieval/search.ts";
import { termsOf } from "../../src/core/retrieval/terms.ts";
import { TextIndex } from "../../src/core/retrieval/text-index.ts";
import { anyText, holds } from "../support/property.ts";

test.each([
  ["The tests were failing", ["test", "fail"]],
  ["DB_POOL_MAX", ["_dbpoolmax", "db", "pool", "max"]],
  ["parseHTTPHeader", ["_parsehttpheader", "parsehttphead", "pars", "http", "header"]],
  ["src/user_id.ts", ["_srcuseridts", "_useridts", "_userid", "src", "user", "id", "ts"]],
  ["it doesn’t Café ＡＢＣ", ["cafe", "abc"]],
  ["发票字体 in ＰＤＦ", ["发票", "票字", "字体", "pdf"]],
])("%j has the terms %j", (text, terms) => {
  expect(termsOf(text)).toEqual(terms);
});

test("passages join up to the text, and none is long", () => {
  const long = fc
    .array(fc.tuple(anyText, fc.nat(60)), { maxLength: 6 })
    .map((parts) => parts.map(([text, times]) => text.repeat(times)).join(""));
  holds(
    fc.property(long, (text) => {
      const passages = splitPassages(text);
      expect(passages.join("")).toBe(text);
      for (const passage of passages) expect(passage.replace(/\s/g, "").length).toBeLessThanOrEqual(170 * 7);
    }),
  );
});

test("any text that has a term finds itself, and no text is a syntax error", async () => {
  const index = new TextIndex(new Database(":memory:"), () => []);
  await holds(
    fc.asyncProperty(anyText, async (text) => {
      index.put({ owner: 1, title: text, body: "", archived: false });
      const { hits } = (
        await prepareSearch(index, undefined, text, { depth: 5, withArchived: false, thorough: true })
      )();
      expect(hits.map(({ owner }) => owner)).toEqual(termsOf(text).length > 0 ? [1] : []);
      for (const hit of hits) expect(hit.score).toBeFinite();
    }),
  );
});
