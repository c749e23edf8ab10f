// The action's steps, run as a runner would: with each step's own `run` and `env` from action.yml.
import { beforeAll, expect, test } from "bun:test";
import { join } from "node:path";
import action from "../../action.yml";
import { version } from "../../package.json";
import { ROOT, Sandbox } from "../support/sandbox.ts";
import { builtRelease, servedUncompressed } from "./served-release.ts";

let baseUrl = "";

beforeAll(async () => {
  await builtRelease();
  baseUrl = servedUncompressed();
});

function pullRequest() {
  const box = new Sandbox({ model: false });
  box.write(".rutter/config.toml", '[checks.sum]\nrun = "sh sum.sh"\n');
  box.git("add", ".");
  box.git("commit", "--quiet", "--message", "Add a check");
  box.git("update-ref", "refs/remotes/origin/trunk", "HEAD");
  box.git("switch", "--quiet", "--create", "change");
  return box;
}

function commit(box, file, text) {
  box.write(file, text);
  box.git("add", file);
  box.git("commit", "--quiet", "--message", "Change");
}

async function use(box, given) {
  const inputs = { version, "base-url": baseUrl, ...given };
  const inputIn = (text) => {
    const name = /inputs\.([\w-]+)/.exec(text)?.[1];
    return name ? (inputs[name] ?? action.inputs[name].default) : "";
  };
  const [path, output, summary] = ["path", "output", "summary"].map((name) => box.write(join(box.home, name), ""));
  const runner = {
    RUNNER_TEMP: box.home,
    GITHUB_ACTION_PATH: ROOT,
    GITHUB_BASE_REF: "trunk",
    GITHUB_PATH: path,
    GITHUB_OUTPUT: output,
    GITHUB_STEP_SUMMARY: summary,
  };
  let code = 0;
  for (const step of action.runs.steps.filter(({ run }) => run)) {
    expect(code).toBe(0);
    const own = Object.fromEntries(Object.entries(step.env).map(([name, text]) => [name, inputIn(text)]));
    const PATH = box.read(path).replace("\n", ":") + box.env.PATH;
    ({ code } = await box.run(["-c", step.run], { binary: Bun.which("bash"), env: { ...runner, ...own, PATH } }));
  }
  return { code, output: box.read(output), summary: box.read(summary) };
}

test("a report fails until a trusted check has passed", async () => {
  await using box = pullRequest();
  commit(box, "sum.sh", "test $((1 + 1)) = 2\n");
  const report = { command: "report", "fail-on": "unverified" };
  expect(await use(box, report)).toMatchObject({ code: 1, summary: expect.stringContaining("sum.sh") });
  expect((await use(box, { command: "check", trust: "false" })).code).not.toBe(0);
  expect(await use(box, { command: "check" })).toMatchObject({ code: 0 });
  expect(await use(box, { ...report, sarif: "report.sarif" })).toMatchObject({ code: 0 });
  expect(JSON.parse(box.read("report.sarif")).version).toBe("2.1.0");
});

test("a scan that finds a secret fails, and still names its SARIF", async () => {
  await using box = pullRequest();
  commit(box, "app.js", "export const port = 80;\n");
  expect(await use(box, { command: "scan" })).toMatchObject({ code: 0, output: "" });
  commit(box, "app.js", `export const token = "${["ghp", "q8Zr3LkV0xNw7TbYh2MdC5sJf9GuAe1PoRi4"].join("_")}";\n`);
  expect(await use(box, { command: "scan", sarif: "scan.sarif" })).toMatchObject({
    code: 1,
    output: `sarif=${box.path("scan.sarif")}\n`,
  });
  expect(JSON.parse(box.read("scan.sarif")).runs[0].results).toHaveLength(1);
});
