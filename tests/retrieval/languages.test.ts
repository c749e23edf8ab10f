import { Database } from "bun:sqlite";
import { expect, test } from "bun:test";
import fc from "fast-check";
import { languagesOf } from "../../src/core/retrieval/languages.ts";
import { prepareSearch } from "../../src/core/retrieval/search.ts";
import { splitStems, withStems } from "../../src/core/retrieval/stems.ts";
import { indexTermsOf } from "../../src/core/retrieval/terms.ts";
import { TextIndex } from "../../src/core/retrieval/text-index.ts";
import { anyText, holds } from "../support/property.ts";
import { ROOT, Sandbox } from "../support/sandbox.ts";

// No word of a query stands in its text in that form.
const CASES = [
  ["ru", "Письма клиентам не отправляются без адреса", "письмо клиенту"],
  ["uk", "Рахунки клієнтам надсилаються вночі", "клієнту"],
  ["el", "Οι πελάτες πληρώνουν με κάρτα", "πελάτη"],
  ["ar", "يتم إرسال الرسائل إلى المستخدمين", "مستخدم"],
  ["hi", "ग्राहकों को बिल रात में भेजे जाते हैं", "ग्राहक"],
  ["de", "Die Rechnungen werden nur an Kunden verschickt", "Rechnung"],
  ["fr", "Les journaux sont envoyés après la nuit", "envoyer journal"],
  ["es", "Las migraciones se ejecutan antes del despliegue", "ejecutar"],
  ["pt", "As configurações não são lidas sem reiniciar", "configuração"],
  ["it", "Le fatture non vengono spedite di notte", "fattura"],
  ["nl", "De bestellingen worden niet zonder adres verstuurd", "bestelling"],
  ["sv", "Fakturorna skickas inte utan att köerna töms", "faktura"],
  ["fi", "Laskut ei lähde ilman palvelimen osoitetta", "laskuja"],
  ["tr", "Faturalar için önce bir adres gerekir", "faturaları"],
];

function indexOf(texts) {
  return new TextIndex(new Database(":memory:"), () =>
    texts.map((title, owner) => ({ owner, title, body: "", archived: false })),
  );
}
const hitsIn = async (index, query) =>
  (await prepareSearch(index, undefined, query, { depth: 20, withArchived: false, thorough: true }))().hits;

test.each(CASES)("%s is found by another form of its words, among all the others", async (language, text, query) => {
  const texts = CASES.map(([, one]) => one);
  expect(languagesOf(text)).toEqual([language]);
  const hits = await hitsIn(indexOf(texts), query);
  expect(hits.map(({ owner, holdsAll }) => [texts[owner], holdsAll])).toEqual([[text, true]]);
});

test("a word that matches both as it stands and by stem counts once", async () => {
  const index = indexOf(["Die Rechnungen werden verschickt"]);
  const [[exact], [inflected]] = [await hitsIn(index, "Rechnungen"), await hitsIn(index, "Rechnung")];
  expect(inflected.signals).toEqual(exact.signals);
});

test("English notes and code get no stems", async () => {
  const texts = ["import os\nfor el in items: print(el)", "open(my $fh, $path) or die", "MIT licence, de facto"];
  for (const set of ["devices", "retail", "mobile"]) {
    const memories = Bun.JSONL.parse(await Bun.file(`${ROOT}/tests/bench/data/memory-${set}/memories.jsonl`).text());
    texts.push(...memories.map(({ gist, content }) => `${gist}\n${content}`).filter((text) => /\bthe\b/.test(text)));
  }
  expect(texts.filter((text) => languagesOf(text).length > 0)).toEqual([]);
});

test("a passage's usual terms are the same beside any stems, and no stem is query syntax", () => {
  const text = fc.tuple(anyText, fc.constantFrom(...CASES.map(([, one]) => one)), anyText).map((all) => all.join(" "));
  holds(
    fc.property(anyText, text, (title, body) => {
      const [terms, stems] = splitStems(withStems(indexTermsOf(body), title, body));
      expect(terms).toBe(indexTermsOf(body));
      for (const stem of stems?.terms ?? []) expect(stem).toMatch(/^[a-z]{2}_[\p{L}\p{M}]*$/u);
    }),
  );
});

test("the binary finds memories and documents by stem", async () => {
  await using box = new Sandbox({ model: false });
  await box.json(["memory", "remember", "Письма клиентам не отправляются", "Задайте адрес в настройках."]);
  expect((await box.json(["memory", "search", "письмо клиенту"])).results).toHaveLength(1);
  box.write("docs/a.md", "# Versand\n\nDie Rechnungen werden nur nachts verschickt.\n");
  box.write("docs/b.md", "# Lager\n\nDer Bestand wird nicht gezählt.\n");
  await box.json(["knowledge", "add", "docs", "--path", "docs", "--description", "Handbuch"]);
  await box.run(["knowledge", "refresh", "docs", "--wait"]);
  const { results } = await box.json(["knowledge", "search", "Rechnung"]);
  expect(results.map(({ file }) => file)).toEqual(["docs/a.md"]);
});
