import { expect, test } from "bun:test";
import { findCredentials } from "../../src/core/secrets/credentials.ts";
import { SEED, seeded } from "../support/random.ts";

const random = seeded(SEED);
const from = (alphabet) => (length) =>
  Array.from({ length }, () => alphabet[Math.floor(random() * alphabet.length)]).join("");
const upper = from("ABCDEFGHIJKLMNOPQRSTUVWXYZ234567");
const mixed = from("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789");
const hex = from("0123456789abcdef");

test.each([
  ["private key", () => `-----BEGIN OPENSSH ${"PRIVATE"} KEY-----\n${mixed(60)}`],
  ["private key", () => `{"private_key": "-----BEGIN ${"PRIVATE"} KEY-----\\n${mixed(60)}"}`],
  ["AWS access key", () => `AKIA${upper(16)}`],
  ["AWS secret key", () => `aws_secret_access_key = ${mixed(40)}`],
  ["GitHub token", () => `ghp_${mixed(36)}`],
  ["GitHub token", () => `github_pat_${mixed(22)}_${mixed(59)}`],
  ["GitLab token", () => `glpat-${mixed(20)}`],
  ["Slack token", () => `xoxb-1234567890-${mixed(24)}`],
  ["Stripe key", () => `sk_live_${mixed(24)}`],
  ["Anthropic API key", () => `sk-ant-api03-${mixed(80)}`],
  ["OpenAI API key", () => `sk-proj-${mixed(48)}`],
  ["Google credential", () => `AIza${mixed(35)}`],
  ["npm token", () => `npm_${mixed(36)}`],
  ["JSON Web Token", () => `eyJ${mixed(20)}.eyJ${mixed(40)}.${mixed(43)}`],
  ["password in a URL", () => `postgres://shop:a1${mixed(10)}@db.example.com/shop`],
  ["authorization header", () => `curl -H "Authorization: Bearer ${mixed(40)}"`],
  ["password", () => `DB_PASSWORD=a1${mixed(10)}`],
  ["password", () => `the admin password is "a1${mixed(8)}!"`],
  ["secret key or token", () => `"apiKey": "${hex(32)}"`],
  ["secret key or token", () => `export CLIENT_SECRET=${mixed(32)}`],
  ["password", () => `**Password:** a1${mixed(10)}`],
  ["password", () => `<password>a1${mixed(10)}</password>`],
  ["password", () => `password: "P@ss$${mixed(6)}"`],
  ["password", () => 'password = "correct-horse-battery-staple"'],
  ["password", () => `CREATE USER app WITH PASSWORD 'X1k2${mixed(12)}9';`],
  ["password", () => `psql --password X1k2${mixed(12)}9`],
  ["password on a command line", () => `mysql -u root -pa1${mixed(10)} app`],
  ["password on a command line", () => `docker login -u bob -p a1${mixed(10)} example.com`],
  ["password on a command line", () => `curl -u admin:a1${mixed(10)} https://example.com`],
  ["AWS secret key", () => `aws configure set aws_secret_access_key ${mixed(40)}`],
  ["secret key or token", () => `SECRET_KEY = 'django-insecure-k2#9x!v@${mixed(30)}(e)^y'`],
  ["secret key or token", () => `STRIPE_KEY=${hex(32)}`],
  ["secret key or token", () => `token \`${hex(32)}\``],
  ["secret key or token", () => `Cookie: sessionid=${hex(32)}`],
])("finds a %s", (kind, make) => {
  for (let round = 0; round < 50; round++) {
    const text = `Use ${make()} for staging.`;
    expect([text, findCredentials(text).next().value?.kind]).toEqual([text, kind]);
  }
});

test.each([
  "Set GITHUB_TOKEN in CI; tokens that start with ghp_ are the classic kind.",
  "The file must start with -----BEGIN PRIVATE KEY----- and not with the RSA header.",
  `export API_KEY=$STAGING_API_KEY and password=\${DB_PASSWORD}`,
  "postgres://postgres:postgres@localhost:5432/test and redis://:<password>@cache",
  "https://user:$TOKEN@git.example.com and http://localhost:8080/@scope/name",
  `ghp_${"x".repeat(36)} is the placeholder in the docs`,
  "password = process.env.DB_PASSWORD2; token: getAccessTokenFromCacheV2",
  "The password is required, and the password is base64-encoded in the secret.",
  "The password is SHA-256 hashed.",
  "secret: prod/payments/stripe-api-key-v2",
  "Fixed in commit 3f786850e387550fdab836ed7e6dc881de23001b; request 550e8400-e29b-41d4-a716-446655440000",
  "Use Basic authentication/authorization only behind the proxy.",
  "task-management-and-scheduling-service-v2 runs risk-assessment-pipeline-nightly",
  "token: base64UrlEncodedJwt; postgres://app:app_dev@localhost/app",
  "Send idempotency_key=550e8400-e29b-41d4-a716-446655440000 again.",
  "mysql -p < dump.sql asks for the password interactively; docker run -u 1000:1000 -p 127.0.0.1:8080:80 app",
  "password = getpass.getpass() or os.environ['PW2']; password rotation2024 is over",
])("lets %j be", (text) => {
  expect([...findCredentials(text)]).toEqual([]);
});
