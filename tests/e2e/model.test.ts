import { Database } from "bun:sqlite";
import { expect, test } from "bun:test";
import { cpSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { LESSONS, PARAPHRASE } from "../support/lessons.ts";
import { MODEL_CACHE, Sandbox, until } from "../support/sandbox.ts";

const only = (folder) => join(folder, readdirSync(folder)[0]);
const realModel = () => only(join(MODEL_CACHE, "rutter/models"));
const FILLER = Array.from({ length: 40 }, (_, at) => ({
  gist: `Meeting room ${at} has a whiteboard.`,
  content: "Book it.",
}));

/** The real model's files, served as Hugging Face serves them. */
function hub(alter = (bytes) => bytes) {
  const requests = [];
  const server = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    async fetch(request) {
      const [, file] = /^\/Xenova\/all-MiniLM-L6-v2\/resolve\/[\da-f]{40}\/(.+)/.exec(new URL(request.url).pathname);
      requests.push(file);
      return new Response(alter(await Bun.file(join(realModel(), file)).bytes()));
    },
  });
  return {
    requests,
    env: { HF_HUB_OFFLINE: "", HF_ENDPOINT: server.url.origin },
    [Symbol.dispose]: () => server.stop(true),
  };
}

const caughtUp = (box) =>
  until(async () => (await box.json(["service", "status"])).backlog === 0, "the vectors have caught up");

test("the model is fetched once, with progress, and again only if it is damaged", async () => {
  using server = hub();
  await using box = new Sandbox({ model: false, env: server.env });
  expect((await box.run(["init"])).stderr).toMatch(/Fetching all-MiniLM-L6-v2 \(24 MB\) \[#+-+\] 50%/);
  await box.import(LESSONS);
  expect(server.requests).toHaveLength(3);

  const cache = join(box.home, ".cache/rutter");
  writeFileSync(join(only(join(cache, "models")), "tokenizer.json"), "{}");
  writeFileSync(only(only(join(cache, "native"))), "damaged");
  await box.json(["service", "start"]);
  expect(server.requests.slice(3)).toEqual(["tokenizer.json"]);
  expect((await box.search(PARAPHRASE))[0].key).toBe("currency");
});

test("the model's runtime keeps no device id and no telemetry", async () => {
  using server = hub();
  await using box = new Sandbox({ model: false, env: server.env });
  await box.import(LESSONS);
  await box.json(["service", "start"]);
  expect(readdirSync(box.home)).toEqual([".cache"]);
  expect(readdirSync(join(box.home, ".cache"))).toEqual(["rutter"]);
});

test("a download that fails its hash is never kept, and text search goes on", async () => {
  using server = hub((bytes) => bytes.with(1000, bytes[1000] ^ 1));
  await using box = new Sandbox({ model: false, env: server.env });
  expect((await box.import(LESSONS)).text_only).toContain("SHA-256");
  expect(await box.run(["service", "start"])).toMatchObject({ code: 1, stderr: expect.stringContaining("SHA-256") });
  expect([...new Bun.Glob("**/*.onnx*").scanSync({ cwd: box.home, dot: true })]).toEqual([]);
  expect((await box.search("postgres"))[0].key).toBe("database");
});

test("what was written without a model gets its vectors once the service has fetched one", async () => {
  using server = hub();
  await using box = new Sandbox({ model: false });
  await box.import([...FILLER, ...LESSONS]);
  await box.push("hello", {}, { env: server.env });
  await caughtUp(box);
  expect((await box.search(PARAPHRASE))[0].key).toBe("currency");
});

test("a named folder needs trust and no network, and its other model re-embeds everything", async () => {
  await using box = new Sandbox();
  await box.import([...FILLER, ...LESSONS]);
  const models = () => {
    using db = new Database(join(box.state, "memory.db"), { readonly: true });
    return db.query("SELECT model, count(*) FROM passage_vector GROUP BY model").values();
  };
  const [[before]] = models();
  const { pid } = await box.json(["service", "start"]);

  cpSync(realModel(), box.path("models/cased"), { recursive: true });
  const tokenizer = JSON.parse(box.read("models/cased/tokenizer.json"));
  tokenizer.normalizer.strip_accents = false;
  box.write("models/cased/tokenizer.json", JSON.stringify(tokenizer));
  box.write(".rutter/config.toml", '[embedding]\nmodel_dir = "models/cased"\n');
  const untrusted = await box.run(["service", "start", "--json"]);
  expect([JSON.parse(untrusted.stdout).pid, untrusted.stderr]).toEqual([
    pid,
    expect.stringContaining("embedding.model_dir"),
  ]);

  await box.json(["trust"]);
  await box.json(["service", "start"]);
  expect((await box.search("invoice totals"))[0].key).toBe("currency");
  await caughtUp(box);
  expect(models()).toEqual([[expect.not.stringMatching(before), 43]]);
  expect((await box.search(PARAPHRASE))[0].key).toBe("currency");
});

test("a named folder that holds no working model is named, and writes still commit", async () => {
  await using box = new Sandbox();
  box.write(join(box.home, ".config/rutter/config.toml"), '[embedding]\nmodel_dir = "~/model"\n');
  expect((await box.run(["service", "start"])).stderr).toContain(`${box.home}/model has no onnx/model_quantized.onnx`);
  cpSync(realModel(), join(box.home, "model"), { recursive: true });
  box.write(join(box.home, "model/onnx/model_quantized.onnx"), "not a model");
  expect((await box.run(["service", "start"])).stderr).toContain("does not load");
  const id = await box.remember("Postgres needs a restart.");
  expect(await box.search("postgres")).toMatchObject([{ id }]);
});
