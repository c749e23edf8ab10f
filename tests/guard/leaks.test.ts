// Every command here is a string in a payload. None is ever run.
import { afterAll, describe, expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { guardedProject, judged, toolCall } from "../support/guarded-project.ts";

const VALUE = "plum-orchard-lantern";
const KEY_LINE = "TWFkZSB1cCBmb3IgYSB0ZXN0LCBhbmQgbm8ga2V5IGF0IGFsbC4gMTIzNDU2Nzg5";
const ADDRESS = `https://shop:${VALUE}@example.com/shop`;

const box = guardedProject({ env: { GITHUB_TOKEN: `${VALUE}-1`, UPSTREAM: ADDRESS } });
afterAll(() => box[Symbol.asyncDispose]());
box.write("deploy.env", `DEPLOY_TOKEN=${VALUE}\n`);
box.git("add", "deploy.env");
box.write(".env", `# Local settings\nPORT=3000\nAPI_KEY=${VALUE}\nSIGNING=${KEY_LINE}\n`);
box.write(".env.multi", `CERT="first\n${KEY_LINE}\n"\n`);
box.write(join(box.home, ".zshrc"), `alias l=ls\nexport NPM_TOKEN=${VALUE}\n`);
box.write("config/secrets.yml", `db:\n  password: ${VALUE}\n`);

const rulesOn = async (tool, input) => (await judged(box, toolCall(box.repo, tool, input))).rules;

const lists = readFileSync(join(import.meta.dir, "../fixtures/guard-leaks.txt"), "utf8")
  .split("\n\n")
  .slice(1)
  .map((list) => list.trim().split("\n"));

test.each(lists.map(([heading, ...commands]) => [heading.slice(1, -1), commands]))("%s", async (rule, commands) => {
  const wrong = [];
  for (const command of commands) {
    const { rules, reason } = await judged(box, command);
    if (rule === "pass" ? rules.length > 0 : !rules.includes(rule)) wrong.push(`${command} => ${rules}`);
    expect(reason).not.toMatch(/orchard|could not check/);
  }
  expect(wrong).toEqual([]);
});

test("a search tool is stopped only where it would print a secret", async () => {
  const grep = (input) => rulesOn("Grep", { output_mode: "content", ...input });
  for (const input of [{ pattern: "password" }, { pattern: "PASSWORD", "-i": true }, { pattern: "^db", "-A": 1 }])
    expect([input, await grep(input)]).toEqual([input, ["search-secrets"]]);
  for (const input of [
    { pattern: "API_KEY" },
    { pattern: "^db" },
    { pattern: "password", path: "src" },
    { pattern: "password", glob: "*.ts" },
    { pattern: "password", output_mode: "files_with_matches" },
  ])
    expect([input, await grep(input)]).toEqual([input, []]);
});

test("an MCP tool is asked about when it merges, or commits to a shared branch", async () => {
  const at = { owner: "o", repo: "r" };
  expect(await rulesOn("mcp__github__merge_pull_request", { ...at, pullNumber: 1 })).toEqual(["merge-pr"]);
  expect(await rulesOn("mcp__github__push_files", { ...at, branch: "main" })).toEqual(["change-repository"]);
  expect(await rulesOn("mcp__github__push_files", { ...at, branch: "work" })).toEqual([]);
  for (const tool of ["create_pull_request", "get_merge_request", "update_pull_request_branch", "list_releases"])
    expect([tool, await rulesOn(`mcp__github__${tool}`, at)]).toEqual([tool, []]);
});

test("git's settings are kept back only when they hold a token", async () => {
  await using own = guardedProject();
  own.git("remote", "add", "origin", ADDRESS);
  for (const command of ["git remote -v", "git config --list"])
    expect((await judged(own, command)).rules).toEqual(["print-secrets"]);
  expect((await judged(own, "git config --list | grep user.name")).rules).toEqual([]);
});

test("a lease lets a push through to one's own feature branch, and to no other", async () => {
  await using own = guardedProject({ dirty: false });
  const decision = async (rest = "") => (await judged(own, `git push --force-with-lease ${rest}`)).decision;
  const pushed = (file, ...more) => {
    own.write(file, "text\n");
    own.git("add", file);
    own.git("commit", "--quiet", "--message", file, ...more);
    own.git("update-ref", "refs/remotes/origin/work", "HEAD");
    own.git("reset", "--quiet", "--hard", "HEAD~");
  };
  own.git("switch", "--quiet", "--create", "work");
  pushed("mine.txt");
  expect([await decision(), await decision('origin "$(git branch --show-current)"')]).toEqual(["pass", "pass"]);
  expect(await decision("origin $SOME_BRANCH")).toBe("ask");
  expect((await judged(own, "git checkout main && git push --force-with-lease")).decision).toBe("deny");
  pushed("theirs.txt", "--author", "Other <other@example.com>");
  expect(await decision()).toBe("deny");
  own.git("update-ref", "refs/remotes/origin/live", "HEAD");
  own.git("symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/live");
  expect(await decision("origin work:live")).toBe("deny");
});

test("a saved patch may be reversed in files that hold no uncommitted work", async () => {
  const reversing = async (file) => {
    const patch = box.write("../saved.diff", `--- a/${file}\n+++ b/${file}\n`);
    return (await judged(box, `git apply -R ${patch}`)).rules;
  };
  expect([await reversing(".gitignore"), await reversing("README.md")]).toEqual([[], ["reverse-patch"]]);
});

describe("guard mask", () => {
  test("is what a refused read offers", async () => {
    expect((await judged(box, "cat .env")).reason).toMatch(/`rutter guard mask '?\.env'?`/);
    expect((await box.run(["guard", "mask", ".env"])).stdout).toBe("PORT=***\nAPI_KEY=***\nSIGNING=***\n");
    expect((await box.run(["guard", "mask"])).stdout).toContain("GITHUB_TOKEN=***\n");
  });

  test.each([
    ["a.env", `# OLD=${VALUE}\nexport A="one\nplum=${VALUE}\n" # ${VALUE}\r\nB=\nC='\nplum=x'`, "A=***\nB=\nC=***"],
    [
      "b.env",
      `A=-----BEGIN X-----\nplum=\n-----END X-----\nB=x\\\nplum=1\n${KEY_LINE}=\nC="open\nplum=1`,
      "A=***\nB=***\nC=***",
    ],
    ["credentials", `; ${VALUE}\n[default]\nkey = ${VALUE}\n  plum=more\n`, "default.key=***"],
    ["c.json", JSON.stringify({ a: { b: [VALUE], c: "" }, [ADDRESS]: 1 }), "a.b.0=***\na.c=\n***=***"],
    ["d.yml", `# ${VALUE}\na:\n  b: |\n    plum: ${VALUE}\n`, "a.b=***"],
    ["e.toml", `[a]\nb = """\nplum = 1\n"""\n`, "a.b=***"],
    ["f.key", `${VALUE}\n`, "It holds no named values."],
  ])("shows only the names in %s", async (name, text, names) => {
    expect((await box.run(["guard", "mask", box.write(`../${name}`, text)])).stdout).toBe(`${names}\n`);
  });

  test("quotes nothing of a file that it cannot read", async () => {
    const { code, stdout, stderr } = await box.run(["guard", "mask", box.write("../bad.json", `{ ${VALUE}`)]);
    expect([code, `${stdout}${stderr}`.includes("plum")]).toEqual([1, false]);
  });
});

test("an override's reason is a field of its own, whatever follows it", async () => {
  await using own = guardedProject();
  await judged(own, `cat > README.md <<E #RUTTER-FORCE #Reason: a generated table\n${"row\n".repeat(900)}E`);
  await judged(own, `sed -i 's/${"a".repeat(900)}/b/' README.md #RUTTER-FORCE #Reason: ${"long ".repeat(60)}`);
  const { entries } = await own.json(["guard", "log"]);
  expect(entries.map(({ reason }) => reason)).toEqual(["long ".repeat(60).trim(), "a generated table"]);
  expect((await own.run(["guard", "log", "--match", "generated"])).stdout).toContain("Reason: a generated table\n");
});

test("where turns have no names, the reminder to reread comes again after a turn's end", async () => {
  await using own = guardedProject();
  const edit = async (file) => {
    const call = toolCall(own.repo, "Edit", { file_path: own.path(file) }, { hook_event_name: "PostToolUse" });
    return (await judged(own, call)).context !== "";
  };
  expect([await edit("README.md"), await edit("src/app.ts")]).toEqual([true, false]);
  await own.hook({ hook_event_name: "Stop", session_id: "s" }, { args: ["--components", "guards"] });
  expect([await edit("README.md"), await edit("src/app.ts")]).toEqual([true, false]);
});
