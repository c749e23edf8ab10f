import { expect, test } from "bun:test";
import { existsSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { BINARY, Sandbox, until } from "../support/sandbox.ts";
import { SAMPLES } from "./source-samples.ts";

const SHOP = {
  ...SAMPLES.TypeScript,
  "src/other.ts": "export class Basket {\n  total(): number {\n    return 0;\n  }\n}\n",
  "src/main.ts": 'import { pay } from "./till";\n\nexport const main = (shop) => pay(shop);\n',
  "tests/main.test.ts": 'import { main } from "../src/main";\n\ntest("pays", () => main(1));\n',
  "tests/other.test.ts": 'import { Basket } from "../src/other";\n\ntest("sums", () => new Basket().total());\n',
};

function projectOf(files, options) {
  const box = new Sandbox(options);
  for (const [path, text] of Object.entries(files)) box.write(path, text);
  if (options?.git === false) return box;
  box.git("add", "--all");
  box.git("commit", "--quiet", "--message", "Add the code");
  return box;
}

const textOf = async (box, ...args) => (await box.run(["structure", ...args])).stdout;
const usesOf = async (box, ...args) =>
  (await box.json(["structure", ...args])).uses.map(
    ({ path, line, by_name }) => `${by_name ? "? " : ""}${path}:${line}`,
  );
const edit = (box, path, from, to) => box.write(path, box.read(path).replace(from, to));

test("a name gives its definition, uses and calls, alike through MCP", async () => {
  await using box = projectOf(SHOP);
  await using mcp = await box.mcp();
  const expected = `src/shop.ts:6-9 method Shop.total
  total(sum: number): number {
Uses:
  src/till.ts
    4 pay: return shop.total(1); // Not "shop.total(2)".
Calls:
  tax :1`;
  expect((await textOf(box, "Shop.total")).trim()).toBe(expected);
  expect((await mcp.call("structure", { of: "Shop.total" })).text.trim()).toBe(expected);
  edit(box, "src/shop.ts", "sum / 5", "sum / 4");
  expect((await mcp.call("structure", {})).text).toContain("src/shop.ts:1-3 function tax");
});

test("a use whose receiver is not known is marked", async () => {
  await using box = projectOf({ ...SHOP, "src/any.ts": "export const guess = (shop) => shop.total(3);\n" });
  expect(await usesOf(box, "Shop.total")).toEqual(["src/till.ts:4", "? src/any.ts:1"]);
  expect(await textOf(box, "Shop.total")).toContain("? is matched by name alone.");
});

test("a place chooses among namesakes, down to its column", async () => {
  const both = `import { Basket } from "./other";
import { Shop } from "./shop";
export const sum = (a: Shop, b: Basket) => a.total(1) + b.total();
`;
  await using box = projectOf({ ...SHOP, "src/both.ts": both });
  const nameAt = async (at) => (await box.json(["structure", "total", "--at", at])).definitions[0].name;
  expect(await nameAt("src/both.ts:3:46")).toBe("Shop.total");
  expect(await nameAt("src/both.ts:3:59")).toBe("Basket.total");
  expect(await nameAt("other.ts")).toBe("Basket.total");
});

test("imports are followed through aliases and renamed exports, and a parameter hides a name", async () => {
  await using box = projectOf({
    ...SHOP,
    "tsconfig.json": '{ // Aliases\n"compilerOptions": { "paths": { "@store": ["./src/index.ts"] } } }',
    "src/index.ts": 'export { tax as duty } from "./shop";\n',
    "app/a.ts": 'import { duty as toll } from "@store";\n\nexport const a = toll(1);\n',
    "app/b.ts": 'import { tax } from "elsewhere";\n\nexport const b = tax(1);\n',
    "app/c.ts": 'import { Shop } from "../src/shop";\n\nexport const c = (tax: number) => tax;\n',
  });
  expect(await usesOf(box, "tax")).toEqual(["src/shop.ts:8", "src/index.ts:1", "app/a.ts:3"]);
});

test("a field is followed through destructuring, collections, literals and JSX", async () => {
  await using box = projectOf({
    "item.tsx": `export interface Item { price: number }
export interface Decoy { price: number }
export interface Props { item: Item; all: Map<string, Item> }
export const Row = ({ item, all }: Props) => {
  const first = item.price;
  return first + all.get("a").price;
};
export const page = <Row item={{ price: 1 }} />;
`,
  });
  expect(await usesOf(box, "Item.price")).toEqual(["item.tsx:5", "item.tsx:6", "item.tsx:8"]);
  expect(await usesOf(box, "Decoy.price")).toEqual([]);
});

test("private members and types with no name resolve, and a guess at a holder decides its member", async () => {
  await using box = projectOf({
    "a.ts": `export class A {
  #count = 0;
  add = (options: { step: number }) => this.#count + options.step;
}
export interface Decoy { step: number; code: number }
export interface Reply { failure: Failure }
interface Failure { code: number }
export const codeOf = (reply) => reply.failure.code;
`,
  });
  expect(await usesOf(box, "A.#count")).toEqual(["a.ts:3"]);
  expect(await usesOf(box, "step", "--at", "a.ts:3:20")).toEqual(["a.ts:3"]);
  expect(await usesOf(box, "Failure.code")).toEqual(["? a.ts:8"]);
  expect([await usesOf(box, "Decoy.step"), await usesOf(box, "Decoy.code")]).toEqual([[], []]);
});

test("a getter is told from its private field, and a union's or a narrowed member keeps its uses", async () => {
  await using box = projectOf({
    "a.ts": `export class Context {
  #request = 1;
  get request() { return this.#request; }
}
interface Base { status: string }
interface Passed extends Base { status: "ok"; error?: never }
interface Failed extends Base { error: Error }
type Result = Passed | Failed;
export const of = (context: Context) => context.request;
export const why = (result: Result) => result.error;
export const how = (base: Base) => base.status;
interface Post { title: string }
interface Query<TData> { data: TData }
export const name = (query: Query<Post>) => query.data.title;
`,
  });
  expect([await usesOf(box, "Context.request"), await usesOf(box, "Context.#request")]).toEqual([
    ["a.ts:9"],
    ["a.ts:3"],
  ]);
  expect(await usesOf(box, "Failed.error")).toEqual(["a.ts:10"]);
  expect(await usesOf(box, "Passed.status")).toEqual(["? a.ts:11"]);
  expect(await usesOf(box, "Post.title")).toEqual(["? a.ts:14"]);
});

test.each(["\n", "\r\n"])("call signatures with no semicolons between them are read (%j)", async (lineEnd) => {
  const signature =
    "  <\n    P extends string = 'a',\n    I extends Input = Input,\n  >(\n    path: P\n  ): App<P, I>\n\n";
  const text = `export interface Route {\n${signature.repeat(6)}  <P>(path: P): App<P, P>\n}\nexport type Input = {}\n`;
  await using box = projectOf({ "a.ts": text.replaceAll("\n", lineEnd) });
  expect(await textOf(box, "a.ts")).toMatch(/1-45 .*Route[\s\S]*46 .*Input/);
  expect(await usesOf(box, "Input")).toHaveLength(6);
});

test("a definition is found behind more users than one answer may parse", async () => {
  const user = `import type { Shared } from "../z";\nexport const use = (one: Shared) => one;\n${`// ${"More. ".repeat(30)}\n`.repeat(2500)}`;
  const users = Object.fromEntries(Array.from({ length: 12 }, (_, at) => [`a/${at}.ts`, `// ${at}\n${user}`]));
  await using box = projectOf({ ...users, "z.ts": "export interface Shared {}\n" });
  const { definitions, unread, uses } = await box.json(["structure", "Shared"]);
  expect(definitions).toMatchObject([{ path: "z.ts" }]);
  expect(uses.length + unread).toBe(12);
});

test("overloads, embedded fields and fixtures resolve", async () => {
  await using box = projectOf({
    "A.java":
      "class A {\n  void add(int a) {}\n  void add(Map<A, A> a, int b) {}\n  void run() {\n    add(null, f(1, 2));\n  }\n}\n",
    "a.go":
      "package a\n\ntype Base struct{ size int }\ntype Big struct {\n\tBase\n}\n\nfunc f(b Big) int { return b.Base.size }\n",
    "conftest.py": "class Client:\n    def send(self):\n        pass\n\n\ndef client():\n    return Client()\n",
    "test_a.py": "def test_a(client):\n    client.send()\n",
  });
  expect(await usesOf(box, "add", "--at", "A.java:2")).toEqual([]);
  expect(await usesOf(box, "add", "--at", "A.java:3")).toEqual(["A.java:5"]);
  expect(await usesOf(box, "Base.size")).toEqual(["a.go:8"]);
  expect(await usesOf(box, "send")).toEqual(["test_a.py:2"]);
});

test("a path gives its outline and its importers, also outside git", async () => {
  await using box = projectOf(SHOP, { git: false });
  expect((await textOf(box, "src/shop.ts")).trim()).toBe(`src/shop.ts:
  1-3 exported function tax
  5-10 exported class Shop
    6-9 method total
Imported by:
  src/till.ts`);
  expect(await box.run(["structure"])).toMatchObject({ code: 2, stderr: expect.stringContaining("outside git") });
});

test("two names are joined by uses and two files by imports, in either order", async () => {
  await using box = projectOf(SHOP);
  expect(await textOf(box, "tax", "--to", "main")).toContain("By uses, main > pay > Shop.total > tax:");
  expect(await textOf(box, "src/main.ts", "--to", "shop.ts")).toContain(
    "By imports, src/main.ts > src/till.ts > src/shop.ts:",
  );
  expect(await box.json(["structure", "tax", "--to", "Basket"])).toMatchObject({ by: null, steps: [] });
});

test("the diff gives what changed, what uses it and the tests that reach it", async () => {
  await using box = projectOf(SHOP);
  expect(await textOf(box)).toBe("No definition has changed.\n");
  box.git("branch", "before");
  edit(box, "src/shop.ts", "sum + tax", "2 * sum + tax");
  const expected = {
    changed: [{ name: "Shop.total", change: "changed" }],
    dependents: [{ path: "src/till.ts", in: "pay", by_name: false }],
    tests: [{ path: "tests/main.test.ts", through: ["main", "pay", "Shop.total"], by_name: false }],
    partial: false,
  };
  expect(await box.json(["structure"])).toMatchObject(expected);
  expect(await box.json(["preflight", "--from-git"])).toMatchObject({ impact: expected });
  box.git("commit", "--quiet", "--all", "--message", "Charge more");
  expect(await box.json(["structure", "--base", "before"])).toMatchObject(expected);
  const report = (await box.run(["report", "--base", "before", "--format", "markdown"])).stdout;
  expect(report).toMatch(/What depends on the change.*src\/till\.ts:4.*tests\/main\.test\.ts:3/s);
  expect((await box.run(["preflight", "src/till.ts"])).stdout).toContain("tests/main.test.ts:3 main > pay");
});

test("what is removed and still named is listed", async () => {
  await using box = projectOf(SHOP);
  edit(box, "src/shop.ts", "function tax", "function duty");
  box.git("rm", "--quiet", "src/till.ts");
  const { removed } = await box.json(["structure"]);
  expect(Object.fromEntries(removed.map(({ name, uses }) => [name, uses.map(({ path }) => path)]))).toEqual({
    tax: ["src/shop.ts"],
    pay: ["src/main.ts", "src/main.ts"],
  });
});

test.each([
  [["nowhere"], 1, "No source file defines nowhere"],
  [["src/none.ts"], 1, "is no file of this project"],
  [["../../etc/passwd"], 1, "is no file of this project"],
  [["sum", "--at", "src/shop.ts:2"], 1, "is a local variable"],
  [["..."], 1, "No source file defines"],
  [["--to", "tax"], 2, "Give the name"],
  [["tax", "--base", "HEAD"], 2, "A base is for the diff"],
])("structure %j says what is wrong", async (args, code, message) => {
  await using box = projectOf(SHOP);
  expect(await box.run(["structure", ...args])).toMatchObject({ code, stderr: expect.stringContaining(message) });
});

test("no answer holds a credential, a secret file, an ignored one or a link's target", async () => {
  const token = ["ghp", "R8tq2LmX0vZk4NbW7yHc1JdF5sPa9EgU3oTi"].join("_");
  const use = 'import { tax } from "../src/shop";\nexport const hidden = tax(1);\n';
  await using box = projectOf({ ...SHOP, ".gitignore": "out/\n", "out/a.ts": use, ".ssh/a.ts": use, ".env": "A=1\n" });
  writeFileSync(join(box.base, "outside.ts"), use);
  symlinkSync(join(box.base, "outside.ts"), box.path("src/link.ts"));
  box.write(
    "src/key.ts",
    `import { tax } from "./shop";\nexport const key = tax("${token}");\nexport const ${token} = tax(1);\n`,
  );
  await using mcp = await box.mcp();
  const questions = [
    ["structure", "tax"],
    ["structure", "key"],
    ["structure", "src/key.ts"],
    ["structure"],
    ["preflight", "src/shop.ts"],
  ];
  const runs = await Promise.all(questions.flatMap((args) => [box.run(args), box.run(["--json", ...args])]));
  const answers = [...runs.map(({ stdout }) => stdout), (await mcp.call("structure", { of: "tax" })).text];
  for (const answer of answers) {
    expect(answer).toContain("src/key.ts");
    expect(answer).not.toContain(token.slice(4, 20));
    expect(answer).not.toContain("hidden");
  }
  for (const path of [".ssh/a.ts", ".env", "out/a.ts", "src/link.ts"])
    expect(await box.run(["structure", path])).toMatchObject({ code: 1, stdout: "" });
});

test("what is stored holds no text, follows edits, and is made again if damaged", async () => {
  await using box = projectOf(SHOP);
  const folder = join(box.state, "structure");
  // A file is stored only once it has been still for a moment.
  await until(async () => (await usesOf(box, "pay")) && existsSync(folder), "the words are stored");
  const stored = join(folder, readdirSync(folder)[0]);
  expect(readFileSync(stored, "latin1")).not.toContain("Basket");
  box.write("src/other.ts", 'import { pay } from "./till";\nexport const again = pay(1);\n');
  expect(await usesOf(box, "pay")).toEqual(["src/main.ts:3", "src/other.ts:2"]);
  writeFileSync(stored, readFileSync(stored).fill(0, 200));
  expect(await usesOf(box, "pay")).toEqual(["src/main.ts:3", "src/other.ts:2"]);
});

test("hooks and the terminal's report do not load the parser", async () => {
  await using box = projectOf(SHOP, { model: false });
  box.write(".rutter/config.toml", "[service]\nenabled = false\n");
  const args = ["--components", "memory,guards,evidence,tasks"];
  const call = {
    tool_name: "Edit",
    tool_input: { file_path: box.path("src/shop.ts"), old_string: "5", new_string: "4" },
  };
  await box.hook({ hook_event_name: "SessionStart" }, { args });
  await box.hook({ hook_event_name: "PreToolUse", ...call }, { args, binary: `${BINARY}-guard` });
  edit(box, "src/shop.ts", "5", "4");
  await box.hook({ hook_event_name: "PostToolUse", ...call }, { args, binary: `${BINARY}-guard` });
  await box.hook({ hook_event_name: "Stop" }, { args });
  await box.json(["report"]);
  // It can be loaded only once it is unpacked.
  const unpacked = () => [...new Bun.Glob("**/*ast-grep*").scanSync({ cwd: box.home, dot: true })].length;
  expect(unpacked()).toBe(0);
  await box.json(["structure"]);
  expect(unpacked()).toBe(1);
});

test("preflight and the report do without a parser that cannot be unpacked", async () => {
  await using box = projectOf(SHOP, { model: false });
  const env = { XDG_CACHE_HOME: box.write("../not-a-folder", "") };
  edit(box, "src/shop.ts", "5", "4");
  expect(await box.json(["preflight", "src/shop.ts"], { env })).not.toHaveProperty("impact");
  expect(await box.run(["report", "--format", "markdown"], { env })).toMatchObject({ code: 0 });
});
