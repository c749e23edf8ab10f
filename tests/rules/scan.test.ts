import { expect, test } from "bun:test";
import { truncateSync, writeFileSync } from "node:fs";
import { AWS_KEY, CONFIG, RuledProject } from "../support/ruled-project.ts";

async function scanned(box, ...args) {
  const { code, stdout } = await box.run(["scan", "--json", ...args]);
  const result = JSON.parse(stdout);
  return { code, ...result, found: result.findings?.map(({ path, line, rule }) => `${path}:${line} ${rule}`) };
}

test("a diff is scanned for what it adds, untracked files and .github too, and a secret is never printed", async () => {
  await using box = new RuledProject("", { "old.sh": "chmod 777 a\nrm -rf /srv\n", ".gitignore": ".env\n" });
  box.git("branch", "base");
  expect(await scanned(box, "--strict")).toMatchObject({ code: 0, coverage: "full", found: [] });
  box.write("old.sh", "\ufeffecho\r\nchmod 777 a\r\ngit push origin main -f\r\ngit push -f\r\n");
  box.write(".github/ci.yml", `${"# padding\n".repeat(30_000)}run: KEY=${AWS_KEY} terraform apply\n`);
  box.write(".env", AWS_KEY);
  const expected = [
    "old.sh:3 dangerous_command/force_push",
    "old.sh:4 dangerous_command/force_push",
    ".github/ci.yml:30001 secret/aws_access_key",
    ".github/ci.yml:30001 production_impact/deploy",
  ];
  expect(await scanned(box)).toMatchObject({ code: 0, found: expected });
  for (const format of ["text", "json", "sarif"]) {
    const { code, stdout } = await box.run(["scan", "--strict", "--format", format]);
    expect([code, stdout.includes("aws_access_key"), stdout.includes(AWS_KEY)]).toEqual([1, true, false]);
  }
  expect((await scanned(box, "--staged")).found).toEqual([]);
  box.git("add", ".");
  await box.commit({});
  expect((await scanned(box, "--base", "base")).found.sort()).toEqual(expected.sort());
  expect((await scanned(box, ".")).found).toHaveLength(5);
  expect((await scanned(box, ".", "--include-ignored")).found).toContain(".env:1 secret/aws_access_key");
});

test("harmless look-alikes are not found", async () => {
  const lines = [
    "rm -rf build /tmp/x",
    "rm -rf /var/lib/apt/lists/*",
    "git push origin fix-f",
    "git push --follow-tags",
    "git reset --soft HEAD~",
    "chmod 755 a",
    "curl -s a | shasum",
    "drop the table",
    "NODE_ENV=productive",
  ];
  await using box = new RuledProject("", { "a.sh": lines.join("\n") });
  expect(await scanned(box, "a.sh")).toMatchObject({ scanned: 1, found: [] });
});

test("what was not read is never green", async () => {
  await using box = new RuledProject("", { "b.bin": "\0" });
  expect(await scanned(box, ".")).toMatchObject({ code: 0, coverage: "text_only", not_text: ["b.bin"] });
  expect(await scanned(box, ".", "--max-files", "1")).toMatchObject({ code: 2, coverage: "partial" });
  expect(await scanned(box, "b.bin")).toMatchObject({ code: 2, coverage: "unobserved" });
  expect([(await scanned(box, "absent")).code, (await scanned(box, "--base", "absent")).code]).toEqual([2, 2]);
  truncateSync(box.write("huge.log", "text\n".repeat(2000)), 33 * 1024 * 1024);
  expect(await scanned(box, ".")).toMatchObject({ code: 2, unread: [{ path: "huge.log" }] });
});

test("an exception needs its reason and trust, and then is in JSON but not in SARIF", async () => {
  const exception = '[[scan.exceptions]]\npath = "test data/"\nrule = "secret/*"\n';
  await using box = new RuledProject(exception, { "test data/é.txt": AWS_KEY });
  expect((await box.run(["scan", "."])).stderr).toContain("scan.exceptions.0.reason is required");
  box.write(CONFIG, `${exception}reason = "Made up."`);
  const upload = async () => {
    const { code, stdout } = await box.run(["scan", ".", "--strict", "--format", "sarif"]);
    return [code, JSON.parse(stdout).runs[0].results];
  };
  const physicalLocation = { artifactLocation: { uri: "test%20data/%C3%A9.txt" }, region: { startLine: 1 } };
  expect(await upload()).toMatchObject([1, [{ ruleId: "secret/aws_access_key", locations: [{ physicalLocation }] }]]);
  await box.json(["trust"]);
  expect(await upload()).toEqual([0, []]);
  expect((await box.json(["scan", "."])).excepted).toMatchObject([{ reason: "Made up." }]);
});

test("a secret that a later commit removed is still found, and so is one in a typed declaration", async () => {
  await using box = new RuledProject("");
  box.git("branch", "base");
  const value = '"9f8a7c6b5d4e3f2a1b0c9d8e7f6a5b4c"';
  const secret = [
    `const apiKey: string = ${value};`,
    `const API_KEY: &str = ${value};`,
    `environ["API_KEY"] = ${value}`,
    `env.API_KEY || ${value}`,
  ];
  const plain = [
    '"password": "パスワードを入力してください"',
    "secret: projects/123456/secrets/db/versions/1",
    'token: Kind = "refresh"',
  ];
  await box.commit({ "a.txt": [...secret, ...plain].join("\n") });
  expect((await scanned(box, "a.txt")).findings.map(({ line }) => line)).toEqual([1, 2, 3, 4]);
  await box.commit({ "a.txt": null });
  expect(await scanned(box, "--base", "base", "--strict")).toMatchObject({
    code: 1,
    found: ["a.txt:1 secret/secret_key_or_token"],
  });
});

test.if(process.platform === "linux")("a file whose name is not UTF-8 makes the scan partial", async () => {
  await using box = new RuledProject("");
  writeFileSync(Buffer.concat([Buffer.from(`${box.repo}/l`), Buffer.of(0xe9)]), AWS_KEY);
  expect([(await scanned(box)).code, (await scanned(box, ".")).code]).toEqual([2, 2]);
});
