import { expect, test } from "bun:test";
import { chmodSync } from "node:fs";
import fc from "fast-check";
import { strToU8, zipSync } from "fflate";
import { parseNotebook } from "../../src/features/knowledge/formats/notebook.ts";
import { parseWord } from "../../src/features/knowledge/formats/word.ts";
import { CorpusBox } from "../support/corpus.ts";
import { anyText, holds } from "../support/property.ts";

const TEXT_ONLY = { model: false };
const TOKEN = ["ghp", "k3Jd9Lq2Xw7Zr5Tb1Nc8Vm4Hs6Fy0Pa2Ue9G"].join("_");
const squeezed = (text) => text.replace(/\s/g, "");

const cell = (cell_type, text, more) => ({ cell_type, source: text.split(/(?<=\n)/), ...more });
const notebookOf = (cells, indent = 1) => JSON.stringify({ cells, nbformat: 4 }, null, indent);

const run = (text) => `<w:r><w:t>${Bun.escapeHTML(text)}</w:t></w:r>`;
const paragraph = (runs, style) => `<w:p>${style ? `<w:pPr><w:pStyle w:val="${style}"/></w:pPr>` : ""}${runs}</w:p>`;
const wordOf = (body, parts = {}) =>
  zipSync(
    Object.fromEntries(
      Object.entries({ document: body, ...parts }).map(([name, xml]) => [
        `word/${name}.xml`,
        strToU8(`<w:x>${xml}</w:x>`),
      ]),
    ),
  );

test("a notebook is found by cell, under its headings, without outputs, pictures or credentials", async () => {
  const picture = "QUJD".repeat(400_000);
  const cells = [
    cell("markdown", `# Sales\n\n## Revenue\n\nThe chart: ![a](data:image/png;base64,${picture})`),
    cell("code", 'plot(months, "wombat")\nshow()', {
      outputs: [{ data: { "image/png": picture, "text/plain": "numbat" } }],
    }),
    cell("code", `quokka = "${TOKEN}"`),
  ];
  await using box = await CorpusBox.with({ "a.ipynb": notebookOf(cells), "broken.ipynb": "[" }, TEXT_ONLY);
  const [result] = await box.find("wombat");
  expect(result).toMatchObject({ cell: 2, heading: "Sales > Revenue", text: 'plot(months, "wombat")\nshow()' });
  expect(result.snippet).toBe(
    box
      .read("docs/a.ipynb")
      .split("\n")
      .slice(result.start_line - 1, result.end_line)
      .join("\n"),
  );
  expect((await box.run(["knowledge", "search", "wombat"])).stdout).toContain(
    'cell 2 [docs] Sales > Revenue\n```\nplot(months, "wombat")\nshow()\n',
  );
  expect(await box.find("numbat")).toEqual([]);
  expect(JSON.stringify(await box.find("chart"))).not.toContain("QUJD");
  expect(await box.find("quokka")).toMatchObject([{ redacted: true, snippet: expect.not.stringContaining("ghp_") }]);
  expect((await box.status()).skipped_examples).toEqual({ unreadable: ["broken.ipynb"] });
});

test("a notebook's chunks hold each cell's text once, however its JSON is laid out", () => {
  const anyCell = fc.tuple(
    fc.constantFrom("markdown", "code", "raw"),
    fc.array(fc.oneof(anyText, fc.constantFrom("# A", "", "def f():"))),
    fc.boolean(),
  );
  holds(
    fc.property(fc.array(anyCell, { maxLength: 4 }), fc.constantFrom(0, 1), (given, indent) => {
      const texts = given.map(([, lines]) => lines.join("\n").replaceAll("\0", ""));
      const cells = given.map(([kind, , isWhole], at) => cell(kind, texts[at], isWhole && { source: texts[at] }));
      const json = notebookOf(cells, indent);
      const { chunks } = parseNotebook(json);
      const read = texts.map((_, at) =>
        chunks
          .filter(({ page }) => page === at + 1)
          .map(({ text }) => text)
          .join(""),
      );
      expect(read.map(squeezed)).toEqual(texts.map(squeezed));
      for (const { start_line, end_line, quote, text, truncated } of chunks)
        expect(quote).toBe(
          truncated
            ? text
            : json
                .split("\n")
                .slice(start_line - 1, end_line)
                .join("\n"),
        );
    }),
    100,
  );
});

test("a Word document is cut at its headings, in any language, with its tables and notes and without deleted text", async () => {
  const styles = '<w:style w:styleId="berschrift1"><w:name w:val="heading 1"/></w:style>';
  const row = ["Plan", "numbat"].map((text) => `<w:tc>${paragraph(run(text))}</w:tc>`).join("");
  const body = [
    paragraph(run("Refunds"), "berschrift1"),
    paragraph(`${run("The wom")}${run("bat & co")}<w:del><w:r><w:delText>never</w:delText></w:r></w:del>`),
    `<w:tbl><w:tr>${row}</w:tr></w:tbl>`,
    paragraph(run("Keys"), "berschrift1"),
    paragraph(run(`quokka ${TOKEN.slice(0, 9)}`) + run(TOKEN.slice(9))),
  ].join("");
  await using box = new CorpusBox(TEXT_ONLY);
  box.write(".gitattributes", "*.docx binary\n");
  box.writeAll({
    "a.docx": wordOf(body, { styles, footnotes: paragraph(run("A bilby.")) }),
    "bomb.docx": zipSync({ "word/document.xml": new Uint8Array(65 * 1024 * 1024) }, { level: 1 }),
    "deep.docx": wordOf("<w:p>".repeat(1000)),
    "no-zip.docx": "text",
    "~$a.docx": "Word's lock file",
  });
  const { skipped } = await box.add("docs", "docs");
  expect(skipped).toMatchObject({ unreadable: 3, denied_extension: 1 });
  expect(await box.find("wombat")).toMatchObject([
    { heading: "Refunds", start_line: 1, end_line: 3, snippet: "Refunds\nThe wombat & co\nPlan | numbat" },
  ]);
  expect(await box.find("bilby")).toMatchObject([{ heading: "Notes" }]);
  expect(await box.find("quokka")).toMatchObject([{ redacted: true, snippet: expect.not.stringContaining("ghp_") }]);
});

test("a Word document's chunks hold all its text once, and a damaged one is refused or read in part", () => {
  const anyParagraph = fc.tuple(
    anyText.map((text) => `a${text.replace(/[\0|]/g, "")}`),
    fc.constantFrom("", "Heading1", "Heading2"),
  );
  holds(
    fc.property(fc.array(anyParagraph), fc.nat(), (given, place) => {
      const bytes = wordOf(given.map(([text, style]) => paragraph(run(text), style)).join(""));
      const read = parseWord(bytes).chunks.map(({ text }) => text);
      expect(squeezed(read.join(""))).toBe(squeezed(given.map(([text]) => text).join("")));
      bytes[place % bytes.length] ^= 0x55;
      expect(() => parseWord(bytes)).not.toThrow();
    }),
    100,
  );
});

test("AsciiDoc is cut at headings outside its blocks, and UTF-16 and CR line ends read as any text", async () => {
  const markdown = "# Zoo\r\n\r\nDer Wombat gräbt.\r\n";
  const little = Buffer.from(`\ufeff${markdown}`, "utf16le");
  await using box = await CorpusBox.with(
    {
      "book.adoc":
        "= Handbook\n\nHello.\n\n[[backups]]\n== Backups\n\n[source,sh]\n----\n# no heading\n\nnumbat\n----\n\nOlder\n-----\n\nquokka\n",
      "little.md": little,
      "big.md": Buffer.from(little).swap16(),
      "mac.md": markdown.replaceAll("\n", ""),
      "log.txt": "10%\r99%\nbilby\n",
    },
    TEXT_ONLY,
  );
  expect(await box.find("numbat")).toMatchObject([{ heading: "Handbook > Backups", start_line: 5, end_line: 13 }]);
  expect(await box.find("quokka")).toMatchObject([{ heading: "Handbook > Older" }]);
  expect(await box.find("wombat")).toMatchObject(
    Array(3).fill({ heading: "Zoo", end_line: 3, snippet: "# Zoo\n\nDer Wombat gräbt." }),
  );
  expect(await box.find("bilby")).toMatchObject([{ end_line: 2 }]);
});

test("an ignored name with decomposed accents stays out where git lists it composed, as on macOS", async () => {
  await using box = new CorpusBox(TEXT_ONLY);
  const [decomposed, composed] = ["e\u0301", "\u00e9"];
  const shim = `#!/bin/bash\nset -o pipefail\n${Bun.which("git")} "$@" | perl -pe 's/${decomposed}/${composed}/g'\n`;
  chmodSync(box.write(`${box.home}/bin/git`, shim), 0o755);
  box.env.PATH = `${box.home}/bin:${box.env.PATH}`;
  box.write(".gitignore", "priv*\n");
  box.writeAll({
    [`priv${decomposed}.md`]: "wombat",
    [`priv${decomposed}s/a.md`]: "wombat",
    [`caf${decomposed}.md`]: "wombat",
    "kept.md": "wombat",
  });
  await box.add("docs", "docs", "--exclude", `caf${composed}.md`);
  expect(await box.holding("wombat")).toEqual(["kept.md"]);
});
