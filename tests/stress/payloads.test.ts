// Generated payloads and shell commands, each through a whole hook process. Every command is a string, and none is run.
import { expect, test } from "bun:test";
import { existsSync, readdirSync, readFileSync, renameSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { HARNESSES } from "../../src/harness/index.ts";
import { casesIn } from "../support/guarded-project.ts";
import { anyText } from "../support/property.ts";
import { SEED } from "../support/random.ts";
import { NO_CONSOLE } from "../support/ruled-project.ts";
import { BINARY } from "../support/sandbox.ts";
import { ALL, WholeProject } from "../support/whole-project.ts";
import { report, sized } from "./size.ts";

const COUNT = sized(300, 100_000);
const BATCH = sized(150, 500);
const HANG_MS = sized(60_000, 10_000);
/** A hook survives its own bugs, and logs them under these names. A `cwd` with a NUL in it is none. */
const BUG =
  /(?<!input(?= ERR_INVALID_ARG_VALUE)) (TypeError|RangeError|ReferenceError|Error|unknown|ERR_\w+|SQLITE_(?!BUSY)\w+)$/;

const FIXTURES = join(import.meta.dir, "../fixtures/claude-code");
const known = [...(await casesIn("sample")), ...(await casesIn("more"))].map(({ command }) => command);
const PIECES = [
  ..."\"'`$(){}[]<>|&;\\\n\t *?~#!=".split(""),
  "${",
  ..."$( $(( )) <( >( << <<< <<EOF\nEOF\n && || >> 2>&1 {a,b} {1..99999} $@ $' ../ /dev/null \0".split(" "),
  ..."if then fi for in do done while case esac function eval sudo xargs env cd npm test rutter"
    .split(" ")
    .map((word) => ` ${word} `),
];
const piece = fc.oneof(fc.constantFrom(...PIECES), fc.constantFrom(...known), anyText);
const command = fc.oneof(
  fc.array(piece, { maxLength: 10 }).map((pieces) => pieces.join("")),
  fc
    .tuple(fc.constantFrom(...known), fc.nat(200), fc.nat(6), piece)
    .map(([text, at, cut, more]) => text.slice(0, at % text.length) + more + text.slice((at % text.length) + cut)),
  fc
    .tuple(fc.constantFrom(...PIECES), fc.constantFrom(...PIECES), fc.nat(3000), fc.constantFrom(...known))
    .map(([open, close, depth, text]) => open.repeat(depth) + text + close.repeat(depth)),
);
const path = fc
  .array(
    fc.oneof(fc.constantFrom("/", "..", ".", "src/", "app.ts", ".env", "~/", "*", "\0", "a".repeat(300)), anyText),
    { maxLength: 6 },
  )
  .map((steps) => steps.join(""));

const placesIn = (value, at = []) =>
  Object(value) === value
    ? Object.keys(value).flatMap((key) => [[...at, key], ...placesIn(value[key], [...at, key])])
    : [];

/** Sets the field that `choose` picks. Undefined removes it. */
function changed(payload, choose, value) {
  const copy = structuredClone(payload);
  const place = choose(placesIn(copy));
  if (place) place.slice(0, -1).reduce((inner, key) => inner[key], copy)[place.at(-1)] = value;
  return copy;
}

async function samples(root) {
  const recorded = readdirSync(FIXTURES)
    .filter((name) => !name.startsWith("mcp-"))
    .map((name) => JSON.parse(readFileSync(join(FIXTURES, name), "utf8")))
    .map((payload) => ["claude-code", JSON.parse(JSON.stringify(payload).replaceAll(payload.cwd, root))]);
  const made = await Promise.all(
    HARNESSES.map(async ({ name, installer }) => {
      const { events = ["before-tool", "after-shell", "shell-failed"], samplePayload } = await installer();
      return events.map((event) => [name, samplePayload(event, root, "make")]);
    }),
  );
  return [...recorded, ...made.flat()];
}

function calls(all, root) {
  const named = (pattern) => (places) => places.find((place) => pattern.test(place.at(-1)));
  const withField = (pattern, value) =>
    fc
      .tuple(fc.constantFrom(...all.filter(([, payload]) => named(pattern)(placesIn(payload)))), value)
      .map(([[harness, payload], text]) => [harness, JSON.stringify(changed(payload, named(pattern), text))]);
  // The hooks write into whichever project `cwd` names, so that stays inside the test's own.
  const anyField = (at) => (places) =>
    places.filter((place) => !/^(cwd|workspace_roots)$/.test(place[0]))[at % places.length];
  const anyValue = fc.oneof(
    fc.jsonValue({ maxDepth: 2 }),
    anyText,
    fc.constantFrom(undefined, "\ud800", "x".repeat(200_000)),
  );
  const sample = fc.constantFrom(...all);
  return fc.oneof(
    { weight: 10, arbitrary: withField(/^command$/, command) },
    { weight: 2, arbitrary: withField(/path$/, path) },
    { weight: 2, arbitrary: withField(/^(prompt|error|content|new_string)$/, fc.oneof(anyText, command)) },
    {
      weight: 1,
      arbitrary: withField(
        /^cwd$/,
        fc.oneof(
          anyText.map((text) => `${root}/${text.replaceAll("..", "")}`),
          fc.constantFrom(null, 7, []),
        ),
      ),
    },
    {
      weight: 4,
      arbitrary: fc
        .tuple(sample, fc.nat(), anyValue)
        .map(([[harness, payload], at, value]) => [harness, JSON.stringify(changed(payload, anyField(at), value))]),
    },
    {
      weight: 1,
      arbitrary: fc
        .tuple(sample, fc.nat(300), fc.oneof(anyText, fc.json()))
        .map(([[harness, payload], cut, text]) => [harness, JSON.stringify(payload).slice(0, cut % 2 && cut) + text]),
    },
  );
}

test("no payload crashes or hangs a hook, or is answered with anything but its harness's form", async () => {
  await using box = await WholeProject.stocked({ model: true });
  box.write(".rutter/config.toml", NO_CONSOLE);
  await box.json(["task", "claim", "first"]);
  const generator = calls(await samples(box.repo), box.repo);
  const [faults, log] = [[], join(box.state, "rutter.log")];
  let slowest = { ms: 0 };

  async function fire([harness, text]) {
    const args = [/tool_name|"command"/.test(text) ? "guard" : "hook", "--harness", harness, ...ALL];
    const startedAt = performance.now();
    const child = Bun.spawn([BINARY, ...args], {
      cwd: box.repo,
      env: box.env,
      stdin: Buffer.from(text),
      stderr: "pipe",
      timeout: HANG_MS,
      killSignal: "SIGKILL",
    });
    const [stdout, stderr, code] = await Promise.all([child.stdout.text(), child.stderr.text(), child.exited]);
    const ms = Math.round(performance.now() - startedAt);
    if (ms > slowest.ms) slowest = { ms, text };
    const isKiros = harness === "kiro" && (code === 2 ? stderr.startsWith("Rutter") : code === 0 && !stderr);
    const isJson = stdout === "" || Bun.JSONL.parseChunk(stdout).values.length === 1;
    const allows = harness !== "cursor" && /"(permissionDecision|decision)":"allow"/.test(stdout);
    if (!isKiros && (code !== 0 || stderr || !isJson || allows))
      faults.push({ harness, code, stderr, text: text.slice(0, 2000) });
  }

  for (let done = 0; done < COUNT && faults.length < 10; done += BATCH) {
    const batch = fc.sample(generator, { seed: SEED + done, numRuns: BATCH });
    await Promise.all(
      [1, 2, 3].map(async () => {
        while (batch.length > 0) await fire(batch.pop());
      }),
    );
    if (!existsSync(log)) continue;
    renameSync(log, `${log}.read`);
    faults.push(
      ...box
        .read(`${log}.read`)
        .split("\n")
        .flatMap((line) => (BUG.test(line) ? { done, line } : [])),
    );
  }
  expect(faults.slice(0, 10)).toEqual([]);
  expect(await box.json(["ledger", "verify"])).toMatchObject({ sound: true });
  report(`${COUNT} payloads; the slowest took ${slowest.ms} ms: ${slowest.text.slice(0, 500)}`);
});
