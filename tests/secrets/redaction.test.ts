import { afterEach, expect, test } from "bun:test";
import fc from "fast-check";
import { takeEnvironmentFrom } from "../../src/core/base/environment.ts";
import { mask, redact, redactedJson } from "../../src/core/secrets/redaction.ts";

const withVariables = (variables) => takeEnvironmentFrom(() => ({ variables, cwd: "/work/shopfront", parentPid: 1 }));
afterEach(() => takeEnvironmentFrom(() => undefined));

test.each([
  ["DB_PASSWORD", "swordfish"],
  ["PGPASSWORD", "two words here"],
  ["MYSQL_PWD", "12345678"],
  ["SECRET_KEY_BASE", "abcdefgh"],
  ["AWS_SECRET_ACCESS_KEY", "/starts+like/a/path"],
  ["npm_config__authToken", "abcdefgh"],
  ["SSH_KEY", 'line "one"\nline two'],
])("the value of %s is redacted, also as JSON and a URL spell it", (name, value) => {
  withVariables({ [name]: value });
  for (const form of [value, JSON.stringify(value).slice(1, -1), encodeURIComponent(value)])
    expect(redact(`cannot log in with ${form}!`)).toBe(`cannot log in with [${name}]!`);
});

test.each([
  ["POSTGRES_PASSWORD", "postgres"],
  ["POSTGRES_PASSWORD", "shopfront"],
  ["API_KEY", "short"],
  ["GIT_CONFIG_KEY_0", "safe.directory"],
  ["GOOGLE_APPLICATION_CREDENTIALS", "/etc/gcloud/key.json"],
  ["OLDPWD", "/somewhere/else"],
  ["TOKEN_FILE", "config/token.txt"],
  ["STRIPE_PUBLIC_KEY", "abcdefghij"],
  ["MAX_THINKING_TOKENS", "10000000"],
  ["BUILDKITE_STEP_KEY", "unit-tests"],
  ["SONAR_PROJECT_KEY", "payments-api"],
  ["CACHE_KEY", "node_modules"],
  ["GCM_CREDENTIAL_STORE", "keychain"],
  ["GITHUB_SECRET_SOURCE", "Dependabot"],
  ["CLAUDE_CODE_API_KEY_HELPER_TTL_MS", "86400000"],
  ["DB_SECRET", "/run/secrets/db"],
  ["GOOGLE_APPLICATION_CREDENTIALS", "config/account.json"],
  ["API_KEY", "test-key"],
])("%s=%s is no secret", (name, value) => {
  withVariables({ [name]: value });
  expect(redact(`about ${value}`)).toBe(`about ${value}`);
});

test("a password in a variable's URL, in a command's own variables and in a field is redacted", () => {
  withVariables({ DATABASE_URL: "postgres://app:swordfish@localhost/shop" });
  expect(redact("refused: swordfish")).toBe("refused: [DATABASE_URL]");
  expect(redact("DB_PASSWORD='open sesame' make && echo open sesame")).toBe(
    "DB_PASSWORD='[DB_PASSWORD]' make && echo [DB_PASSWORD]",
  );
  expect(redactedJson({ password: "opensesame", key: "3f9a1c77d2e4" })).toBe(
    '{"password":"[password]","key":"3f9a1c77d2e4"}',
  );
  for (const text of [
    "API_KEY=$OTHER_KEY make",
    "TOKEN=$(gh auth token)",
    "API_KEY=<your key>",
    "SECRET=process.env.SECRET",
  ])
    expect(redact(text)).toBe(text);
});

test("what a Kubernetes Secret holds in base64 is redacted, and its other lines stay", () => {
  const value = btoa("Zk3Qm9Tx7Lp2Vb8Nw4Rs");
  const safe = redact(`kind: Secret\ndata:\n  password: ${value}\ntype: Opaque\n`);
  expect([safe.includes(value), safe.endsWith("\ntype: Opaque\n")]).toEqual([false, true]);
});

test("redacting leaves no secret, changes nothing the second time, and keeps data and lines as they were", () => {
  const secrets = ["swordfish", ["ghp", "Zk3Qm9Tx7Lp2Vb8Nw4Rs6Yd1Hf5Jc0AaEeUu"].join("_")];
  withVariables({ DB_PASSWORD: secrets[0] });
  const piece = fc.oneof(fc.string(), fc.constantFrom(...secrets, "password=", "TOKEN=", '"', "\n"));
  fc.assert(
    fc.property(fc.array(piece), (pieces) => {
      const text = pieces.join(" ");
      const safe = redact(text);
      for (const secret of secrets) expect(safe + mask(text)).not.toContain(secret);
      expect(redact(safe)).toBe(safe);
      expect(JSON.parse(redactedJson({ all: [text] }))).toEqual({ all: [safe] });
      expect(
        mask(text)
          .split("\n")
          .map(({ length }) => length),
      ).toEqual(text.split("\n").map(({ length }) => length));
    }),
    { seed: 11, numRuns: 300 },
  );
});

test("an agent's session id and a later command's -p are no secrets, and a cookie is one", () => {
  const id = "79b891f0-6e3d-4c1a-9f27-5d0e8b3a41c6";
  for (const text of [
    `{"session_id":"${id}"}`,
    `SessionID: 2026-01-13-${id}`,
    "npm run test:login && cargo test -p shop2core",
    "gh auth login; mkdir -p build/v2/out",
  ])
    expect(redact(text)).toBe(text);
  expect(redact(`Cookie: sessionid=${id}`)).toBe("Cookie: sessionid=[secret key or token]");
});

test("a log that assigns a thousand secrets loses each, wherever it stands", () => {
  const values = Array.from({ length: 1000 }, (_, at) => `swordfish${at}`);
  expect(redact(values.map((value) => `PAGE_TOKEN=${value} got ${value}`).join("\n"))).toBe(
    values.map(() => "PAGE_TOKEN=[PAGE_TOKEN] got [PAGE_TOKEN]").join("\n"),
  );
});

test("a private key whose first line was cut off is redacted", () => {
  const end = "\n-----END RSA PRIVATE KEY-----\nall done";
  const text = `as it printed:\nx7Lp\n${"Zk3Qm9Tx7Lp2Vb8N".repeat(4)}\nw4Rs==${end}`;
  expect(JSON.parse(redactedJson([text]))).toEqual([`as it printed:\n[private key]${end}`]);
  expect(redact(`It\nends\nwith${end}`)).toBe(`It\nends\nwith${end}`);
});
