// The files and lessons of a small web shop, invented for the dashboard's tests and screenshots.

const MODULES = {
  cart: "cart coupons discounts line-items storage tax totals",
  payments: "capture gateway ledger refunds retry webhooks",
  api: "auth errors orders pagination rate-limit routes",
  web: "address-form basket checkout receipt summary",
};

export const modulesOf = (name) => MODULES[name].split(" ").map((module) => `packages/${name}/${module}.ts`);

export const sourceOf = (path, revision = 1) => `// ${path}\nexport const revision = ${revision};\n`;

const testOf = (title, claim) =>
  `import { expect, test } from "bun:test";\ntest("loads", () => expect(1).toBe(1));\ntest("${title}", async () => ${claim});\n`;

const RULES = `
[guardrails.no-console]
check = "text-ban"
on = "packages/"
pattern = 'console\\.log'
message = "Use the logger."

[guardrails.use-pnpm]
check = "ban-commands"
commands = ["npm install|i", "yarn"]
message = "Run pnpm install."

[guardrails.no-new-dependency]
check = "ban-commands"
commands = ["pnpm add"]
level = "warn"
message = "Say why the dependency is needed."

[guardrails.no-jquery]
check = "text-ban"
on = "legacy/"
pattern = 'jQuery'
message = "Use the DOM."

[breadcrumbs.migrations]
at = "touch"
on = "db/"
text = "A released migration is never edited."
`;

const CHECKS = Object.keys(MODULES).map(
  (name) => `[checks.${name}]\nrun = "bun test"\ndir = "packages/${name}"\ninputs = "packages/${name}/"\n`,
);

export const FILES = {
  ".rutter/config.toml": [...CHECKS, RULES].join("\n"),
  ...Object.fromEntries(
    Object.keys(MODULES)
      .flatMap(modulesOf)
      .map((path) => [path, sourceOf(path)]),
  ),
  "packages/cart/tax.ts": "export const roundTax = (cents) => Math.round(cents);\n",
  "packages/cart/cart.test.ts": testOf("rounds tax per line", "expect(Math.round(19.5)).toBe(20)"),
  "packages/api/api.test.ts": testOf("pages orders", "expect([1, 2]).toHaveLength(2)"),
  "packages/web/web.test.ts": testOf("submits the form in time", "expect(process.env.SLOW_BROWSER).toBeUndefined()"),
  "packages/payments/payments.test.ts": testOf(
    "refunds once",
    'expect((await import("./refunds.ts")).revision).toBe(1)',
  ),
  "tools/codemod.sh": "echo 'console.log(order);' >> packages/api/orders.ts\n",
  "db/0041_orders.sql": "CREATE TABLE orders (id INTEGER);\n",
  "docs/refunds.md": `# Refunds

## Partial refunds

A refund is booked against the capture that it reverses, never against the order.
Partial refunds are rounded per line, as tax is, so that the ledger still balances.
The gateway allows ten for one capture.

## Retries

Every request carries an idempotency key, made of the capture's id and the line.
A refund that times out is retried with the same key, so the customer is paid once.
After five tries it goes to the finance queue.
`,
  "docs/webhooks.md": `# Webhooks

The gateway delivers each event at least once, and in no set order.
A refund's event can arrive before its capture's: park it, and retry in a minute.
Signatures are checked against the raw body, before it is parsed.
`,
  "docs/deploys.md": "# Deploys\n\nStaging follows main. Production is promoted by hand, after the smoke test.\n",
  "docs/diagram.png": "\0",
};

export const LESSONS = {
  tax: [
    "Invoice totals are off by a cent unless tax is rounded per line.",
    "Finance reconciles line by line, so `roundTax` must run before summing.",
    "--file",
    "packages/cart/tax.ts",
  ],
  database: [
    "Integration tests hang when the local Postgres container is down; start it with make db-up.",
    "The pool retries for ever and prints nothing. Run `make db-up`, then `pnpm test:integration`.",
  ],
  deploy: [
    "Deploys to staging fail while an earlier Helm release is stuck in pending-upgrade.",
    "The error is: another operation (install/upgrade/rollback) is in progress. Run `helm rollback shop` first. Deleting the release loses its volume.",
  ],
  webhooks: [
    "The gateway signs the raw webhook body, so verify it before parsing.",
    "The JSON middleware reorders keys, and the signature then never matches.",
    "--file",
    "packages/payments/webhooks.ts",
  ],
  cents: [
    "Money is kept as whole cents, never as floats.",
    "Floats drifted in the totals of large orders, and the gateway takes cents anyway.",
    "--kind",
    "decision",
  ],
  coupons: [
    "Coupon codes are compared without case, but stored as typed.",
    "Marketing prints them in capitals. The unique index is on lower(code).",
  ],
  sandbox: [
    "The gateway's sandbox declines every amount that ends in 13 cents.",
    "It is a documented test trigger. Choose other prices in fixtures.",
  ],
  node: ["The web build needs Node 18.", "Newer versions break the image plugin."],
};

export const PROMPTS = [
  "the integration tests hang, is the Postgres container down?",
  "invoice totals are off by a cent, check how tax is rounded",
  "the gateway's sandbox declines an amount that ends in 13 cents",
];

/** Strings for the guard to judge. None is ever run. */
export const RISKY_COMMANDS = [
  "git push --force origin main",
  "npm install stripe",
  "sed -i 's/Refund/Reversal/g' packages/payments/ledger.ts",
  "pnpm add date-fns",
  "git reset --hard origin/main",
  "sed -i 's/cents/amount/g' packages/cart/totals.ts #RUTTER-FORCE #Reason: one rename in 40 places",
  "terraform destroy",
  "git commit --no-verify -m 'Fix totals'",
];
