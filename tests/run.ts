// `npm test [-- FILTER | FLAG of bun test]...`: runs the files side by side, and counts the outcome.
import { existsSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { availableParallelism, tmpdir } from "node:os";
import { join } from "node:path";
import { DomUtils, parseDocument } from "htmlparser2";
import { ALLOWED_SKIPS } from "./allowed-skips.ts";
import { findChromium, NO_CHROMIUM } from "./support/chromium.ts";
import { primeModelCache } from "./support/sandbox.ts";

/** One more than the cores, since a test spends part of its time waiting. */
const WORKERS = availableParallelism() + 1;
/** Only ends a test that hangs. */
const TIMEOUT_MS = 300_000;

async function runTests(args) {
  const folder = mkdtempSync(join(tmpdir(), "rutter-report-"));
  const report = join(folder, "junit.xml");
  const flags = [
    `--parallel=${WORKERS}`,
    // A worker loads the modules that files share only once.
    "--no-isolate",
    `--timeout=${TIMEOUT_MS}`,
    // The longest files start first.
    `--timings=${join(import.meta.dir, "timings.json")}`,
    "--reporter=junit",
    "--reporter-junit-suites=flat",
    `--reporter-outfile=${report}`,
  ];
  const code = await Bun.spawn([process.execPath, "test", ...flags, ...args], {
    env: { ...process.env, RUTTER_MODEL_PRIMED: "1" },
    stdio: ["ignore", "inherit", "inherit"],
  }).exited;
  const xml = existsSync(report) ? readFileSync(report, "utf8") : "";
  rmSync(folder, { recursive: true });
  return { code, cases: DomUtils.getElementsByTagName("testcase", parseDocument(xml, { xmlMode: true })).map(caseOf) };
}

function caseOf({ attribs: { file, name }, children }) {
  const has = (tag) => children.some((child) => child.name === tag);
  return { file, name, outcome: has("failure") || has("error") ? "failed" : has("skipped") ? "skipped" : "passed" };
}

const maySkip = ({ file, name }) =>
  ALLOWED_SKIPS.some(
    (allowed) =>
      allowed.file === file && name.includes(allowed.test) && (allowed.on ?? process.platform) === process.platform,
  );

if (!process.env.RUTTER_MODEL_PRIMED) await primeModelCache();
const { code, cases } = await runTests(process.argv.slice(2));
const having = (outcome) => cases.filter((one) => one.outcome === outcome);

const isCi = !["", "0", "false"].includes(process.env.CI ?? "");
for (const one of having("skipped").filter((skipped) => isCi && !maySkip(skipped))) {
  console.error(`Skipped, which in CI is a failure unless tests/allowed-skips.ts lists it: ${one.file}: ${one.name}`);
  one.outcome = "failed";
}
if (!findChromium()) console.error(`\n${NO_CHROMIUM}\n`);

const [passed, skipped] = [having("passed").length, having("skipped").length];
// A run that crashed may have reported no test.
const failed = having("failed").length || Number(code !== 0);
console.log(`${passed} passed, ${failed} failed${skipped > 0 ? `, ${skipped} skipped` : ""}`);
process.exit(failed > 0 ? 1 : 0);
