import { expect, test } from "bun:test";
import fc from "fast-check";
import { parseHtml } from "../../src/features/knowledge/formats/html.ts";
import { parseText } from "../../src/features/knowledge/formats/text.ts";
import { counterOf, countTerms, packCounts } from "../../src/features/knowledge/term-counts.ts";
import { anyText, holds } from "../support/property.ts";

const outlineOf = (text, format) =>
  parseText(text, format).chunks.map(({ start_line, end_line, headings }) => [
    start_line,
    end_line,
    headings.join(" > "),
  ]);

const MARKS = [
  "",
  "# A",
  "## B",
  "```",
  "~~~",
  "---",
  "===",
  "== C",
  "----",
  "[#id]",
  "Four",
  "def f():",
  "    x = 1",
  "class C {",
  "}",
  "a::",
  "// c",
  "word ".repeat(300),
];
const anyFile = fc.array(fc.oneof(anyText, fc.constantFrom(...MARKS), fc.constantFrom(...MARKS)), { size: "medium" });

test.each(["markdown", "rst", "asciidoc", "code", "text"])(
  "%s chunks hold all the text once, and quote their own lines",
  (format) => {
    holds(
      fc.property(anyFile, (parts) => {
        const text = parts.join("\n");
        const lines = text.split("\n");
        const { chunks } = parseText(text, format);
        const squeezed = (value) => value.replace(/\s/g, "");
        expect(squeezed(chunks.map((chunk) => chunk.text).join(""))).toBe(squeezed(text));
        for (const { start_line, end_line, quote, truncated } of chunks) {
          const cited = lines.slice(start_line - 1, end_line).join("\n");
          if (truncated) expect(cited).toContain(quote);
          else expect(quote).toBe(cited);
        }
      }),
    );
  },
);

test("HTML chunks quote their own lines", () => {
  const tags = [
    "<p>",
    "</p>",
    "<h2>",
    "</h2>",
    "<pre>",
    "</pre>",
    "<script>",
    "</script>",
    "\n",
    "&amp;",
    "<b>",
    "word ".repeat(400),
  ];
  holds(
    fc.property(
      fc.array(fc.oneof(anyText, fc.constantFrom(...tags), fc.constantFrom(...tags)), { size: "medium" }),
      (parts) => {
        const text = parts.join("");
        for (const { start_line, end_line, quote, truncated } of parseHtml(text).chunks) {
          const cited = text
            .split("\n")
            .slice(start_line - 1, end_line)
            .join("\n");
          if (truncated) expect(cited).toContain(quote);
          else expect(quote).toBe(cited);
        }
      },
    ),
  );
});

test("Markdown is cut at headings, and never at what looks like one in a fence", () => {
  const text = [
    "---",
    "title: Manual",
    "---",
    "# Setup",
    '## On [Linux](x.md)<a name="l"></a>',
    "",
    "````sh",
    "# a comment",
    "",
    "```",
    "## more",
    "````",
    "",
    "Other",
    "-----",
    "text",
    "",
    "- item",
    "---",
    "# Use",
    "words",
  ].join("\n");
  expect(outlineOf(text, "markdown")).toEqual([
    [1, 3, ""],
    [4, 12, "Setup > On Linux"],
    [14, 19, "Setup > Other"],
    [20, 21, "Use"],
  ]);
  expect(parseText(text, "markdown").title).toBe("Manual");
});

test("a code block longer than a chunk stays whole", () => {
  const block = ["```js", ...Array.from({ length: 40 }, (_, at) => `const value${at} = compute(${at});\n`), "```"].join(
    "\n",
  );
  const { chunks } = parseText(`# T\n\n${"Words here. ".repeat(45)}\n\n${block}\n\nAfter.`, "markdown");
  expect(chunks.map(({ text }) => text)).toContain(block);
});

test("reStructuredText headings take their level from their order", () => {
  const text =
    "=====\nTitle\n=====\n\nIntro::\n\n  Not\n  ---\n\nPart\n~~~~\n\nOne\n\nDeep\n----\nTwo\n\nNext\n~~~~\nThree";
  expect(outlineOf(text, "rst")).toEqual([
    [1, 8, "Title"],
    [10, 13, "Title > Part"],
    [15, 17, "Title > Part > Deep"],
    [19, 21, "Title > Next"],
  ]);
});

test("code is cut at definitions, with their comments and decorators", () => {
  const text =
    "import os\n\n# Why\n@cached\ndef load(\n    path,\n):\n    def inner():\n        pass\n\nclass Store:\n    size = 1\n\n    def save(self):\n        pass\n\nmain()";
  expect(outlineOf(text, "code")).toEqual([
    [1, 1, ""],
    [3, 9, "load"],
    [11, 12, "Store"],
    [14, 15, "Store > save"],
    [17, 17, ""],
  ]);
});

test.each([
  ["export async function loadAll<T>(a: T) {", "loadAll"],
  ["export const loadAll = async (a) => {", "loadAll"],
  ["  private async loadAll(a: string): Promise<void> {", "loadAll"],
  ["  async loadAll(\n    a: string,\n  ): Promise<void> {", "loadAll"],
  ["func (s *Store) LoadAll(ctx context.Context) error {", "LoadAll"],
  ["pub(crate) async fn load_all<'a>(x: &'a str) -> Result<()> {", "load_all"],
  ["    public static List<Item> loadAll(int n) throws IOException {", "loadAll"],
  ["static int *load_all(const char *path)\n{", "load_all"],
  ["  def self.load_all(path)", "load_all"],
  ['  public User loadAll(@Param("id") String id) {', "loadAll"],
  ["  List<User> findActive(String tenant);", "findActive"],
  ["  handleClick = (event) => {", "handleClick"],
  ['  async fetchUser(id, mode = "fast") {', "fetchUser"],
  ['pub extern "C" fn ffi_open(path: *const u8) {', "ffi_open"],
  ["typedef struct {\n  int fd;\n} conn_state;", "conn_state"],
  ['const (\n\tRFC3339 = "2006"\n)', "RFC3339"],
  ["  return loadAll(a, b);", undefined],
  ["type Loader struct {", "Loader"],
  ["MAX_RETRIES: int = 3", "MAX_RETRIES"],
  ["CREATE TABLE IF NOT EXISTS user_events (", "user_events"],
  ["  if (loadAll(a)) {", undefined],
  ["  } catch (error) {", undefined],
  ["  return loadAll(a);", undefined],
  ['describe("loadAll", function () {', undefined],
  ["  loadAll(\n    a,\n  );", undefined],
  ["    class names are not unique", undefined],
])("%s defines %s", (line, name) => {
  expect(
    parseText(line, "code")
      .chunks.flatMap(({ defines }) => defines)
      .filter((one) => !one.includes(".")),
  ).toEqual(name ? [name] : []);
});

test("a file's term counts come back as they went in", () => {
  holds(
    fc.property(
      fc.array(fc.stringMatching(/^[a-d]{1,2}$/)),
      fc.array(fc.stringMatching(/^[a-e]{1,2}$/)),
      (terms, asked) => {
        const counts = counterOf(asked)(new Uint8Array(packCounts(countTerms(terms)).buffer));
        expect(counts).toEqual(asked.map((term) => terms.filter((other) => other === term).length));
      },
    ),
  );
});

test.each([
  [
    "markdown",
    "# A\n<!--\n# Old\n-->\n\n    ```\n\n## `**kwargs` and **more**\ntext\n",
    ["A", "A > **kwargs and more"],
  ],
  [
    "code",
    'class Foo:\n    def a(self):\n        x = """\ntext\n"""\n    def b(self):\n        pass',
    ["Foo", "Foo > a", "Foo > b"],
  ],
  [
    "code",
    "func (s *Server) Close() error {\n}\nimpl Drop for Conn {\n    fn drop(&mut self) {\n    }\n}",
    ["Server.Close", "Conn", "Conn > drop"],
  ],
])("%s keeps its headings through %j", (format, text, headings) => {
  expect(outlineOf(text, format).map(([, , heading]) => heading)).toEqual(headings);
});

test("a long HTML block is cited by the lines of each part, and a huge heading is not repeated whole", () => {
  const items = Array.from({ length: 400 }, (_, at) => `<b>item${at}x</b> = ${at}`);
  const { chunks } = parseHtml(`<h1>${"word ".repeat(5000)}</h1>\n<pre>${items.join("\n")}</pre>`);
  const chunk = chunks.find(({ text }) => text.includes("item350x"));
  expect(chunk.quote).toContain("<b>item350x</b>");
  expect(chunk.end_line - chunk.start_line).toBeLessThan(60);
  expect(chunk.headings[0]).toHaveLength(200);
  expect(parseHtml("<b>".repeat(6000))).toBeUndefined();
});

test("a credential that tags split is not quoted", () => {
  const page = "<pre><span>DB_PASSWORD</span><span>=</span><span>hunter2horse9Z</span></pre>";
  expect(JSON.stringify(parseHtml(page))).not.toContain("hunter2");
});
