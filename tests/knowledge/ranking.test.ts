import { afterAll, beforeAll, expect, test } from "bun:test";
import { CorpusBox } from "../support/corpus.ts";

const many = (count, file) => Object.fromEntries(Array.from({ length: count }, (_, at) => file(at)));
const FILLER = "The weekly report lists every open ticket by team and by age. ".repeat(9);

let box: CorpusBox;
beforeAll(async () => {
  box = await CorpusBox.with({
    "refunds.md": "# Refunds\n\nCustomers get their money back within five days of a return.",
    "garden.md": `# Gardening\n\n${FILLER}\n\nAlways drain the queue before you restart a worker.\n\n${FILLER} So ends one chunk with marmalade\n\nand toast begins the following one. ${FILLER}`,
    "tuning.md": `# Tuning\n\n${FILLER} Raise max\\_open\\_files when needed.`,
    "files.md": "# Max open files\n\nThe max open files limit: max files open, open files max.",
    "stop.md": `# Play\n\n${FILLER} To be, or not? To be or not to be.`,
    "error.md": `# Errors\n\n${FILLER} Cannot find module "left-pad" means a bad install.`,
    "pad.md": "# left-pad\n\nThe left-pad module: you cannot find a smaller module than left-pad.",
    "数据.md": "# 部署\n\n数据库迁移之前必须先停止服务。",
    ...many(60, (at) => [
      `queue-${at}.md`,
      `# Restart a worker, drain the queue\n\nWorker ${at}: restart the worker before the queue can drain. Marmalade toast chunk ends, following begins.`,
    ]),
  });
  box.writeAll(
    {
      "config.ts": `// Reads settings.\nexport function parseConfig(text) {\n  return JSON.parse(text);\n}\n`,
      "config.test.ts": `function parseConfig(text) {\n  return text;\n}\nexpect(parseConfig("a")).toBe(parseConfig("a"));\n`,
      "web/server.go": "func (s *Server) Close() error {\n\treturn s.shutDownEverything()\n}\n",
      ...many(50, (at) => [
        `web/body${at}.go`,
        `// Close is as Server.Close in server.go\nfunc (b body${at}) Close() error {\n}\n`,
      ]),
      "dates.py": 'def is_leap(year):\n    """Whether February has 29 days."""\n    return year % 4 == 0\n',
      ...many(60, (at) => [`use${at}.ts`, `parseConfig(parseConfig(config${at})); // parseConfig\n`]),
    },
    "src",
  );
  await box.add("code", "src");
});
afterAll(() => box[Symbol.asyncDispose]());

test.each([
  ["how long until a shopper is reimbursed", "refunds.md"],
  ["python check for a leap year", "dates.py"],
  ["drain the queue before you restart a worker", "garden.md"],
  ["Drain the queue, before", "garden.md"],
  ['"always drain"', "garden.md"],
  ["ends one chunk with marmalade and toast begins the following", "garden.md"],
  ["to be or not to be", "stop.md"],
  ['Cannot find module "left-pad"', "error.md"],
  ["Server.Close", "web/server.go"],
  ["server.go", "web/server.go"],
  ["max_open_files", "tuning.md"],
  ["数据库迁移", "数据.md"],
  ["parseConfig", "config.ts"],
  ["parseConfig()", "config.ts"],
  ["where is parseConfig defined?", "config.ts"],
  ["parse_config", "config.ts"],
])("%s finds %s first", async (query, path) => {
  expect((await box.find(query))[0].path).toBe(path);
});

test("one list holds both corpora, in order, and one can be chosen", async () => {
  const results = await box.find("refunds in a leap year", { flags: ["--limit", "4"] });
  expect(new Set(results.map(({ knowledge_base }) => knowledge_base))).toEqual(new Set(["docs", "code"]));
  expect(results.map(({ score }) => score)).toEqual(results.map(({ score }) => score).sort((a, b) => b - a));
  const chosen = await box.find("restart a worker in a leap year", { flags: ["--knowledge-base", "CODE"] });
  expect(chosen[0].path).toBe("dates.py");
  expect(chosen.every(({ knowledge_base }) => knowledge_base === "code")).toBe(true);
});

test("no query is syntax", async () => {
  for (const query of [
    '"',
    "a AND (b",
    "NEAR(x y)",
    "*",
    "'; DROP TABLE chunk; --",
    "\\",
    "the",
    "🙂",
    "x ".repeat(20_000),
  ]) {
    expect(await box.find(query)).toBeArray();
  }
});
