import { Failure } from "../base/failure.ts";
import { counted } from "../base/words.ts";
import type { Feature } from "../operation/component.ts";
import { Config } from "../project/config.ts";
import { isTrusted } from "../project/trust.ts";
import { startSpooling } from "../store/spool.ts";
import { BUNDLE_COMMANDS } from "./bundle-commands.ts";
import { CHECK_COMMANDS } from "./checks/commands.ts";
import { trustItemOf, Workspace } from "./checks/workspace.ts";
import { CLAIM_COMMANDS } from "./claims/commands.ts";
import { EVENT_COMMANDS } from "./events.ts";
import { guide } from "./guide.ts";
import { LEDGER_COMMANDS } from "./ledger/commands.ts";
import { hasLedger, ledgerOf } from "./ledger/ledger.ts";
import { allDamage } from "./ledger/verify.ts";
import { preflight } from "./preflight.ts";
import { report } from "./report/command.ts";
import { SESSION_COMMANDS } from "./session-commands.ts";
import { CHECKS_SECTION, CLAIMS_SECTION } from "./settings.ts";

export { checkMerge, checkNames, unmetChecks } from "./for-tasks.ts";

export const feature: Feature = {
  name: "evidence",
  operations: [
    ...CHECK_COMMANDS,
    ...CLAIM_COMMANDS,
    report,
    preflight,
    ...SESSION_COMMANDS,
    ...LEDGER_COMMANDS,
    ...EVENT_COMMANDS,
    ...BUNDLE_COMMANDS,
    guide,
  ],
  sections: [CHECKS_SECTION, CLAIMS_SECTION],
  overview: async (context) => (await import("./overview.ts")).overviewOf(context),
  prepare: ({ project }) => startSpooling(project),
  hasState: hasLedger,

  async review({ project }) {
    const own = new Config(project).entries(CHECKS_SECTION).filter(({ isProject, value }) => isProject && value.run);
    return {
      problems: [],
      untrusted: own.map(({ key, value }) => trustItemOf(key, value)).filter((item) => !isTrusted(project, item)),
    };
  },

  async verify(context) {
    const ledger = ledgerOf(context);
    const [damage] = allDamage(ledger);
    if (damage)
      throw new Failure(
        "ledger_damaged",
        `${damage.detail} Run \`rutter ledger verify\`; to start afresh, move ledger.db and ledger.head out of ${context.project.stateDir}.`,
      );
    const checks = (await Workspace.of(context.project)).checks();
    return {
      summary: `${counted(checks.length, "check")}; the ledger's ${counted(ledger.last()?.seq ?? 0, "entry", "entries")} verify`,
      probes: { "session-start": "" },
    };
  },
};
