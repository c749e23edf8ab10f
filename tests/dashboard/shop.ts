// A project that has been lived in. All its state comes from the binary's commands and hooks.
import { TRUSTED } from "../support/checked-project.ts";
import { judged, toolCall } from "../support/guarded-project.ts";
import { TeamProject } from "../support/team-project.ts";
import { FILES, LESSONS, modulesOf, PROMPTS, RISKY_COMMANDS, sourceOf } from "./shop-files.ts";

const TASKS = [
  ["schema", "Add the refunds table", "db/refunds.sql"],
  ["refund-api", "Refund a single line", "packages/api/refunds", "schema"],
  ["gateway", "Retry with one key", "packages/payments/keys", "schema"],
  ["emails", "Email the customer", "packages/mail", "schema"],
  ["refund-ui", "Refund from an order", "packages/web/refunds", "refund-api"],
  ["reports", "Show refunds to finance", "packages/reports", "refund-api", "gateway"],
  ["launch", "Switch refunds on", "infra/flags", "refund-ui", "reports", "emails"],
  ["a11y", "Label the address form", "packages/web/labels"],
  ["node-22", "Move CI to Node 22", "infra/ci"],
];

export class Shop extends TeamProject {
  ids = {};

  constructor(env) {
    super(FILES, { name: "shop", env: { ...TRUSTED.env, ...env } });
  }

  async planWork() {
    for (const [id, title, scope, ...needs] of TASKS)
      await this.json([
        "task",
        "create",
        id,
        title,
        "--scope",
        scope,
        ...needs.flatMap((one) => ["--depends-on", one]),
      ]);
    const finish = async (session, id, file) => {
      const { workspace } = await this.as(session, "task", "claim", id, "--worktree");
      this.commitIn(workspace, { [file]: "-- done\n" });
      await this.as(session, "task", "complete", id);
      await this.json(["task", "integrate", "enqueue", id]);
    };
    await finish("7c1e09ab", "schema", "db/refunds.sql");
    await this.json(["task", "integrate", "run", "--advance"]);
    await finish("b82f4d10", "emails", "packages/mail/refund.txt");
    await this.as("3fa85f64", "task", "claim", "refund-api");
    await this.as("e4d909c2", "task", "claim", "gateway", "--lease-ms", "600000");
    await this.json(["task", "edit", "refund-api", "--note", "Round per line, as tax does."]);
  }

  async learn() {
    for (const [key, [gist, content, ...flags]] of Object.entries(LESSONS))
      this.ids[key] = (await this.json(["memory", "remember", "--gist", gist, "--content", content, ...flags])).id;
    const { tax, node, database, sandbox } = this.ids;
    await this.json(["memory", "retire", node, "--reason", "The plugin is gone."]);
    await this.json(["memory", "pin", database]);
    await this.json(["memory", "share", sandbox]);
    const content =
      "Finance reconciles line by line, so `roundTax` must run on each line before summing. Refunds round the same way.";
    await this.json(["memory", "amend", tax, "--content", content]);
    await this.json(["knowledge", "add", "docs", "--path", "docs", "--description", "Design notes and runbooks"]);
  }

  async beReminded(session_id) {
    await this.hook({ hook_event_name: "SessionStart", source: "startup", session_id });
    await this.toolHook(
      "PreToolUse",
      "Read",
      { file_path: this.path("packages/payments/webhooks.ts") },
      { session_id },
    );
    const error = "Exit code 1\nError: UPGRADE FAILED: another operation (install/upgrade/rollback) is in progress";
    await this.toolHook("PostToolUseFailure", "Bash", { command: "helm upgrade shop staging" }, { session_id, error });
    for (const prompt of PROMPTS) await this.push(prompt, { session_id });
  }

  async beStopped(session_id, commands = RISKY_COMMANDS) {
    for (const command of commands) await judged(this, toolCall(this.repo, "Bash", { command }, { session_id }));
  }

  /** The script writes what a rule forbids, so the hook after it puts the file back. */
  async haveWriteUndone() {
    await this.shell("sh tools/codemod.sh", { session_id: "3fa85f64" });
  }

  /** Leaves cart verified, payments failing, api stale, web flaky, and the rest dark. */
  async changeFiles(rounds) {
    this.commit();
    this.git("switch", "--quiet", "--create", "partial-refunds");
    await this.json([
      "claim",
      "lock",
      "--intent",
      "Refund single lines",
      "--scope-path",
      "packages",
      "--scope-path",
      "db",
      "--falsifier",
      "payments",
    ]);
    const touch = (paths, revision) => paths.map((path) => this.write(path, sourceOf(path, revision)));
    const mended = modulesOf("payments").filter((path) => !/refunds|webhooks/.test(path));
    touch([...modulesOf("api").slice(0, 5), ...mended.slice(0, 3)], 2);
    for (let round = 1; round <= rounds; round++) {
      touch([...modulesOf("cart"), ...modulesOf("web")], round + 1);
      if (round === rounds) touch(["packages/payments/refunds.ts"], 2);
      if (round === rounds || round % 7 === 3) await this.run(["check", "web"], { env: { SLOW_BROWSER: "1" } });
      await this.run(["check"]);
    }
    const apiTests = "packages/api/api.test.ts";
    this.write(apiTests, this.read(apiTests).replace('test("pages', 'test.skip("pages'));
    touch(["packages/api/routes.ts", "infra/flags.ts", "infra/alerts.ts", "db/0042_refunds.sql"], 3);
  }

  async liveIn({ checkRounds = 1 } = {}) {
    await Promise.all([this.planWork(), this.learn()]);
    await this.changeFiles(checkRounds);
    await this.haveWriteUndone();
    await Promise.all([this.beReminded("3fa85f64"), this.beStopped("e4d909c2")]);
    return this;
  }
}
