import { expect, test } from "bun:test";
import fc from "fast-check";
import { Question } from "../../src/features/knowledge/excerpts/question.ts";
import { CorpusBox } from "../support/corpus.ts";
import { anyText, holds } from "../support/property.ts";

const filler = (count) => Array.from({ length: count }, (_, at) => `    step${at} = other(${at})\n`).join("");
const caller = (name) => `def ${name}():\n${filler(6)}    return parse_config("${name}")\n\n\n`;
const FILES = {
  "config.py": `# Reads the settings.\ndef parse_config(path):\n${filler(25)}    raise Missing("the settings file is absent")\n`,
  "app.py": ["start", "reload", "check", "dump"].map(caller).join(""),
  "runbook.md": "# Backups\n\nA snapshot is taken every six hours. It is kept for a month.\n",
};

const printed = async (box, ...args) => (await box.run(["knowledge", "search", ...args])).stdout;

test("an identifier gets its definition and a line for each use, however it is spelt", async () => {
  await using box = await CorpusBox.with(FILES, { model: false });
  for (const query of ["parse_config", "parseConfig"]) {
    const text = await printed(box, query);
    expect(text).toMatch(
      /^1\. docs\/config.py:1-\d+ \[docs\] parse_config\n```\n1: # Reads the settings.\n2: def parse_config\(path\):\n/,
    );
    const uses = [...text.matchAll(/\b(\d+)(?: \[docs\] \w+)?: return parse_config\("(\w+)"\)$/gm)];
    expect(Object.fromEntries(uses.map(([, line, name]) => [name, Number(line)]))).toEqual({
      start: 8,
      reload: 18,
      check: 28,
      dump: 38,
    });
    expect(text).not.toContain("step20");
  }
  expect(await printed(box, "parse_config", "--limit", "1")).toContain("2 more uses: see `rutter structure`.");
});

test("a question gets the lines that matter, a short answer stands whole, and more can be had", async () => {
  await using box = await CorpusBox.with(FILES, { model: false });
  await using mcp = await box.mcp();
  const ask = async (query, full) => (await mcp.call("knowledge_search", { query, full, limit: 1 })).text;
  const brief = await ask("when the settings file is absent");
  expect(brief).toContain('raise Missing("the settings file is absent")');
  expect(brief).not.toContain("step20");
  expect(brief).toEndWith("For whole passages, pass full=true.");
  const [{ snippet, start_line, end_line }] = await box.find("when the settings file is absent");
  expect(snippet).toBe(
    FILES["config.py"]
      .split("\n")
      .slice(start_line - 1, end_line)
      .join("\n"),
  );
  expect(await ask("when the settings file is absent", true)).toEndWith(`${snippet}\n\`\`\``);
  expect(await ask("how often is a snapshot taken")).toEndWith(`${FILES["runbook.md"]}\`\`\``);
});

test("an excerpt keeps the one word that was asked for, and is short", () => {
  const anyLines = fc.array(fc.oneof(anyText, fc.constant("Plain words. ".repeat(30)), fc.constant("x ".repeat(300))));
  holds(
    fc.property(anyLines, anyLines, fc.boolean(), fc.boolean(), (before, after, isProse, isBest) => {
      const lines = `${before.join("\n")} wombat ${after.join("\n")}`.split("\n");
      const excerpt = new Question("wombats").excerptOf({ lines, firstLine: 1, isProse, defines: [] }, isBest);
      expect(excerpt).toContain("wombat");
      expect(excerpt.length).toBeLessThan(2000);
    }),
  );
});
