import { Database } from "bun:sqlite";
import { afterAll, beforeAll, describe, expect, test } from "bun:test";
import { addDocument, analyse } from "../../src/features/knowledge/documents.ts";
import { parseText } from "../../src/features/knowledge/formats/text.ts";
import { KnowledgeIndex } from "../../src/features/knowledge/knowledge-index.ts";
import { roleOf } from "../../src/features/knowledge/roles.ts";
import { adoptModel, embedSome } from "../../src/features/knowledge/vectors.ts";
import { CorpusBox } from "../support/corpus.ts";

const routines = (names, body = "return state") =>
  names.map((name) => `function ${name}(state)\n  ${body}\nend\n`).join("\n");
const numbered = (stem, count) => Array.from({ length: count }, (_, at) => `${stem}_${at}`);
const THROTTLING = "-- throttle requests when the bucket is empty: request throttling\n  return state";

const PROJECT = {
  "src/throttle.lua": routines(["take_token", "refill", "reject_request"], "return state.bucket"),
  "tests/limits_spec.lua": routines(numbered("check", 3), THROTTLING),
  "examples/shop.lua": routines(numbered("show", 3), THROTTLING),
  "vendor/other/limits.lua": routines(numbered("limit", 3), THROTTLING),
  "CHANGELOG.md":
    "# Changes\n\n- Refill the bucket before rejecting a request\n- Signal handlers are kept after a fork\n",
  "README.md":
    "# Gate\n\nA proxy.\n\n## Turning off the throttle\n\nSet the rate to zero.\n\n## Supported platforms\n\nLinux and FreeBSD.\n",
  "src/realip.lua": routines(["first", "last", "trusted"], "return state.address -- the ip of the real client"),
  "src/headers.lua": routines(["copy", "drop", "merge"], "return state.address -- the ip of the real client"),
  "src/session/init.lua": routines(["open", "close", "renew"], "return state.cookie"),
  "src/cookies.lua": routines(["sign", "verify", "expire"], "return state.cookie -- or session"),
  "src/ledger.lua": `-- Gives customers their money back after a return.\n${routines(["credit", "refund", "settle"])}`,
  "src/context.ts": "export class Context {}\n",
  "src/server.ts": `export class Server {\n  Context() {\n    return this.context.context;\n  }\n}\n`,
  ...Object.fromEntries(
    numbered("src/part", 10).map((path) => [`${path}.lua`, routines(numbered("step", 50), "return state.queue")]),
  ),
};

describe.each([
  ["by words alone", false],
  ["with vectors", true],
])("in a project, %s", (_, model) => {
  let box: CorpusBox;
  beforeAll(async () => {
    box = await CorpusBox.with(PROJECT, { model });
    if (model) await box.json(["service", "start"]);
  });
  afterAll(() => box[Symbol.asyncDispose]());

  test.each([
    ["bucket for throttling requests", "src/throttle.lua"],
    ["tests for request throttling", "tests/limits_spec.lua"],
    ["an example of throttling requests", "examples/shop.lua"],
    ["how do I turn the throttle off?", "README.md"],
    ["which platforms are supported", "README.md"],
    ["Refill the bucket before rejecting a request", "src/throttle.lua"],
    ['"Refill the bucket before rejecting a request"', "CHANGELOG.md"],
    ["changelog on the bucket", "CHANGELOG.md"],
    ["real IP address", "src/realip.lua"],
    ["session cookie renewal", "src/session/init.lua"],
    ["Context", "src/context.ts"],
    ["headers: trust the ip of the real client", "src/headers.lua"],
  ])("%s finds %s first", async (query, path) => {
    expect((await box.find(query))[0].path).toBe(path);
  });

  test("a file found by its name is quoted where it holds the query", async () => {
    const [first] = await box.find("throttle refill");
    expect([first.path, first.heading]).toEqual(["src/throttle.lua", "refill"]);
  });

  test("other files come before a second part of one", async () => {
    const results = await box.find("queue state", { flags: ["--limit", "10"] });
    expect(new Set(results.map(({ path }) => path)).size).toBe(10);
  });

  test.each(["zxqvj wqpzk", "shader pipeline state for rendering translucent meshes"])(
    "%s finds nothing, and says so",
    async (query) => {
      expect(await box.find(query)).toEqual([]);
      expect((await box.run(["knowledge", "search", query])).stdout).toContain("Nothing");
    },
  );

  test("a change may speak of what is not there yet", async () => {
    expect((await box.find("Add Prometheus histograms and Grafana panels to the throttle"))[0].path).toBe(
      "src/throttle.lua",
    );
  });

  test("a deleted source file is no longer found", async () => {
    box.write("docs/src/wombat.lua", routines(["dig", "graze", "sleep"]));
    expect((await box.find("wombat grazing"))[0].path).toBe("src/wombat.lua");
    await Bun.file(`${box.repo}/docs/src/wombat.lua`).delete();
    expect(await box.find("wombat grazing")).toEqual([]);
  });

  if (model)
    test("a module is found by the meaning of its summary", async () => {
      expect((await box.find("Fix reimbursements"))[0].path).toBe("src/ledger.lua");
    });

  if (!model)
    test("a module waits for one vector, however many definitions it has", async () => {
      const { chunks, chunks_without_vectors, files_indexed } = await box.status();
      expect(chunks).toBeGreaterThan(500);
      expect(chunks_without_vectors).toBeLessThan(files_indexed + 5);
    });
});

test("prose is embedded first, then source, then the rest", async () => {
  const index = new KnowledgeIndex(new Database(":memory:"), "");
  for (const [path, text, format] of [
    ["guide.md", "Prose.", "markdown"],
    ["src/gate.lua", routines(["a", "b", "c"]), "code"],
    ["tests/gate.lua", routines(["d", "e", "f"]), "code"],
  ]) {
    addDocument(index, path, analyse(path, parseText(text, format)));
  }
  const read = [];
  const embedder = {
    model: { id: "recorder" },
    async passage(_, body) {
      read.push(body);
      return { whole: Float32Array.of(1) };
    },
  };
  adoptModel(index, "recorder");
  while (await embedSome(index, embedder, 32, "newest"));
  expect(read).toEqual(["Prose.", "src gate:  a, b, c", "tests gate:  d, e, f"]);
});

test("among documents too, letters that are no word find nothing", async () => {
  await using box = await CorpusBox.with({ "keys.md": "# Keys\n\nqzx wvk jjq xqz kpw zzv" });
  await box.json(["service", "start"]);
  expect(await box.find("zxqvj wqpzk")).toEqual([]);
});

test.each([
  ["lib/plug/test.ex", "source"],
  ["src/main/java/com/example/App.java", "source"],
  ["src/history.ts", "source"],
  ["src/commonTest/kotlin/Flags.kt", "test"],
  ["src/Serilog.Tests/Support.cs", "test"],
  ["_examples/rest/main.go", "example"],
  ["api/user.pb.go", "copy"],
  ["docs/release-notes/2.0.md", "changelog"],
  ["docs/testing.md", "prose"],
  ["NOTES", "prose"],
  ["config/app.yaml", "data"],
])("%s is %s", (path, role) => {
  expect(roleOf(path, false)).toBe(role);
});

test.each([
  ["defmodule Plug.Conn do", "Conn"],
  ["  defmacrop match(path) do", "match"],
  ["final case class Route(path: String)", "Route"],
  ["  private[http] implicit def toRoute[A](a: A): Route =", "toRoute"],
  ["inline fun <T> Option<T>.convert(block: () -> T) {", "convert"],
  ["@MainActor public final class Session: Sendable {", "Session"],
  ["public typealias Handler = () -> Void", "Handler"],
  ["newtype Parser a = Parser (String -> a)", "Parser"],
  ["checkScript :: Spec -> IO Result", "checkScript"],
  ["function M.git.blame(file)", "blame"],
  ["M.setup = function(options)", "setup"],
  ["pub const Response = struct {", "Response"],
  ["git-prompt() {", "git-prompt"],
  ["(defn parse-line [line]", "parse-line"],
])("%s defines %s", (line, name) => {
  expect(parseText(line, "code").chunks.flatMap(({ defines }) => defines)).toEqual([name]);
});

test.each([
  ['  @doc """\n  Halts.\n  """\n  def halt(conn) do\n    conn\n  end', "halt"],
  ["-- | Halts.\nhalt :: Conn -> Conn\nhalt conn = conn", "halt"],
])("a definition stays with what stands above it: %j", (text, name) => {
  expect(parseText(text, "code").chunks.map(({ headings }) => headings)).toEqual([[name]]);
});
