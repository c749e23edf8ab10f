import { expect, test } from "bun:test";
import { mkdirSync, symlinkSync } from "node:fs";
import { AWS_KEY, guardrail, RuledProject } from "../support/ruled-project.ts";

const RULE = guardrail("keys", 'check = "secrets"');
const base64 = (data) => Buffer.from(data).toString("base64");
const noise = (size) => Buffer.concat([...Array(size / 32).keys()].map((at) => Bun.SHA256.hash(String(at))));
const pem = (kind) => `-----BEGIN ${kind}-----\n${base64(noise(96))}\n-----END ${kind}-----\n`;
const KEY = base64(pem("PRIVATE KEY"));
const PASSWORD = ["tr0ub4", "dor&3x"].join("");
const TOKEN = noise(32).toString("hex");

async function scanned(box, ...args) {
  const { code, stdout } = await box.run(["scan", "--json", ...args]);
  const result = JSON.parse(stdout);
  return { code, ...result, found: result.findings.map(({ path, line, rule }) => `${path}:${line} ${rule.slice(7)}`) };
}

/** Each file is given with the finding that it must have. The scan and the gate must agree on them. */
async function expectFound(cases) {
  await using box = new RuledProject(RULE);
  await box.json(["rules", "init"]);
  box.git("add", ".");
  box.git("commit", "--quiet", "--no-verify", "--allow-empty", "--message", "Rules");
  const { isMade, said } = await box.commit(
    Object.fromEntries(Object.entries(cases).map(([name, [text]]) => [name, text])),
  );
  const expected = Object.entries(cases)
    .flatMap(([name, [, ...findings]]) => findings.map((one) => `${name}:${one}`))
    .sort();
  const places = expected.map((one) => one.split(" ")[0]);
  expect([isMade, [...new Set(said.match(/\S+:\d+(?= has a credential)/g))].sort()]).toEqual([false, places]);
  for (const scope of [".", "--staged"]) {
    const { coverage, found } = await scanned(box, scope);
    expect([coverage, found.sort()]).toEqual(["full", expected]);
  }
}

test("a secret is found on its line however the file was saved", () => {
  const text = `# Größe, 設定\r\n$key = "${AWS_KEY}"\r\n`;
  const wide = (given) => Buffer.from(given, "utf16le");
  const utf32 = Buffer.from(Uint32Array.from(`\ufeff# a\n${AWS_KEY}\n`, (one) => one.codePointAt(0)).buffer);
  const saved = {
    le: wide(`\ufeff${text}`),
    be: wide(`\ufeff${text}`).swap16(),
    "le-unmarked": wide(text),
    "be-unmarked": wide(text).swap16(),
    "after-japanese": wide(`\ufeff${"設定".repeat(3000)}${text}`),
    "32le": utf32,
    "32be": Buffer.from(utf32).swap32(),
    "wide-appended": Buffer.concat([Buffer.from("A=1\n"), wide(`B=${AWS_KEY}\r\n`)]),
    "wide-appended-late": Buffer.concat([Buffer.from(`A=${"1".repeat(9000)}\n`), wide(`B=${AWS_KEY}\r\n`)]),
    "narrow-appended": Buffer.concat([wide("\ufeffA=1\r\n"), Buffer.from(`BB=${AWS_KEY}\n`)]),
    "stray-nul": `const separator = "\0";\nconst key = "${AWS_KEY}";\n`,
  };
  return expectFound(
    Object.fromEntries(Object.entries(saved).map(([name, bytes]) => [name, [bytes, "2 aws_access_key"]])),
  );
});

test("a Kubernetes Secret is judged by what its values decode to", () => {
  const secret = { kind: "Secret", data: { user: base64("admin"), dsn: base64(`pg://app:${PASSWORD}@db/app`) } };
  const docker = JSON.stringify({ auths: { "ghcr.io": { auth: base64(`me:${PASSWORD}`) } } });
  const binary = base64(noise(32));
  const item = (kind) =>
    `- data:\n    blob: ${binary}\n  kind: ${kind}\n- kind: ${kind}\n  data:\n    blob: ${binary}\n`;
  return expectFound({
    "order.yaml": [
      `\ufeffdata:\r\n  tls.key: ${KEY}\r\n  tls.crt: ${base64(pem("CERTIFICATE"))}\r\nkind: "Secret"\r\n`,
      "2 private_key",
    ],
    "block.yaml": [
      `kind: Secret\ndata:\n  a: |\n${base64(`\n${pem("PRIVATE KEY")}`).replace(/.{1,60}/g, "    $&\n")}`,
      "3 private_key",
    ],
    "documents.yaml": [
      `kind: ConfigMap\ndata:\n  a: ${TOKEN}\n---\ndata:\n  # Made up.\n  a: ${base64(TOKEN)} # Too.\nkind: Secret\n`,
      "7 secret_key_or_token",
    ],
    "list.yaml": [
      `kind: List\nitems:\n${item("ConfigMap")}${item("Secret")}`,
      "10 secret_key_or_token",
      "14 secret_key_or_token",
    ],
    "flow.yaml": [`{kind: Secret, data: {a: ${base64(AWS_KEY)}}}`, "1 aws_access_key"],
    "pretty.json": [JSON.stringify(secret, null, 2), "5 password_in_a_url"],
    "tabs.json": [JSON.stringify(secret, null, "\t"), "5 password_in_a_url"],
    "line.json": [JSON.stringify({ kind: "List", items: [secret] }), "1 password_in_a_url"],
    "plain.yaml": [
      `kind: Secret\nstringData:\n  signing: ${TOKEN}\n  client-id: ${TOKEN}\n  region: eu-west-1\n`,
      "3 secret_key_or_token",
    ],
    "docker.yaml": [`kind: Secret\ndata:\n  .dockerconfigjson: ${base64(docker)}\n`, "3 password"],
    "script.sh": [`kubectl create -f - <<END\nkind: Secret\ndata:\n  a: ${base64(AWS_KEY)}\nEND\n`, "4 aws_access_key"],
    kubeconfig: [`users:\n- user:\n    client-key-data: ${KEY}\n`, "3 private_key"],
    "helm.yaml": [
      `kind: Secret\ndata:\n{{- if .Values.a }}\n  password: {{ .Values.a | b64enc | quote }}\n{{- else }}\n  password: {{ "${PASSWORD}" | b64enc }}\n{{- end }}\n`,
      "6 password",
    ],
    "directive.yaml": [`kind: Secret\ndata:\n  a: ${base64(AWS_KEY)}\n    {{- end }}\n`, "3 aws_access_key"],
    "placeholders.yaml": [
      `kind: Secret\ndata:\n  password: ${base64("changeme")}\n  token: \${TOKEN}\n  key: <base64 key>\n  empty: ""\n`,
    ],
  });
});

test("what was encrypted to be committed is no finding, and what was left in the clear beside it is", () => {
  const sealed = (size) => base64(Buffer.concat([Buffer.of(size >> 8, 0), noise(size + 32)]));
  const cipher = base64(noise(64));
  const envelopes = [
    `ENC[AES256_GCM,data:${cipher},iv:${cipher},tag:${cipher},type:str]`,
    `ENC[PKCS7,${cipher}]`,
    `ENC(${cipher})`,
    `"EJ[1:${cipher}:${cipher}:${cipher}]"`,
    `"encrypted:${cipher}"`,
    `"vault:v1:${cipher}"`,
    `'{cipher}${TOKEN}'`,
    sealed(256),
    sealed(512),
  ];
  const entries = envelopes.map((value, at) => `  a${at}_password: ${value}\n  b${at}_token: ${value}\n`).join("");
  return expectFound({
    "values.yaml": [`app:\n${entries}`],
    "sops.yaml": [`kind: Secret\nstringData:\n${entries}data:\n  a: ${envelopes[0]}\n`],
    "sealed.yaml": [
      `kind: SealedSecret\nspec:\n  encryptedData:\n    token: ${sealed(512)}\n    password: ${PASSWORD}\n`,
      "5 password",
    ],
  });
});

test("a binary file, a link, a pointer or another repository is listed, and coverage is then not full", async () => {
  await using box = new RuledProject("");
  box.write("logo.png", Buffer.concat([Buffer.from("\x89PNG\r\n\x1a\n\0\0\0\r", "latin1"), noise(64)]));
  box.write("big.csv", "version https://git-lfs.github.com/spec/v1\nsize 1\n");
  symlinkSync("src/app.ts", box.path("link"));
  mkdirSync(box.path("module"));
  box.git("update-index", "--add", "--cacheinfo", `160000,${box.git("rev-parse", "HEAD").trim()},module`);
  box.git("add", "logo.png", "big.csv", "link");
  const passedOver = ["big.csv", "link", "logo.png", "module"];
  for (const scope of [["."], ["--staged"], []])
    expect(await scanned(box, ...scope)).toMatchObject({ code: 0, coverage: "text_only", not_text: passedOver });
  box.git("init", "--quiet", "inner");
  box.write("inner/a", AWS_KEY);
  expect((await scanned(box)).not_text).toContain("inner/");
  expect((await scanned(box, ".")).found).toEqual(["inner/a:1 aws_access_key"]);
});
