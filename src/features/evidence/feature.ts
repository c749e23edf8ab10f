import { Failure } from "../../core/base/failure.ts";
import { counted } from "../../core/base/words.ts";
import type { Feature } from "../../core/operation/component.ts";
import { Config } from "../../core/project/config.ts";
import { isTrusted } from "../../core/project/trust.ts";
import { BUNDLE_COMMANDS } from "./bundle-commands.ts";
import { CHECK_COMMANDS } from "./checks/commands.ts";
import { trustItemOf, Workspace } from "./checks/workspace.ts";
import { CLAIM_COMMANDS } from "./claims/commands.ts";
import { EVENT_COMMANDS } from "./events.ts";
import { guide } from "./guide.ts";
import { LEDGER_COMMANDS } from "./ledger/commands.ts";
import { ledgerEraser } from "./ledger/erase.ts";
import { hasLedger, LEDGER_STORE, ledgerOf } from "./ledger/ledger.ts";
import { allDamage } from "./ledger/verify.ts";
import { preflight } from "./preflight.ts";
import { report } from "./report/command.ts";
import { SESSION_COMMANDS } from "./session-commands.ts";
import { CHECKS_SECTION, CLAIMS_SECTION } from "./settings.ts";

export { checkHistory } from "./checks/history.ts";
export { showEntry } from "./ledger/commands.ts";
export { CHECK_MEANINGS, CLAIM_MEANINGS, FILE_MEANINGS } from "./meanings.ts";
export { report };

const RECOVERY = "recovery";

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
  store: { ...LEDGER_STORE, eraserOf: (phrases, actor) => ledgerEraser([], phrases, actor) },
  scratch: [
    { folder: "evidence/" },
    { folder: "evidence/coverage", days: 30, megabytes: 256, mirrorsFiles: true },
    { folder: "evidence/inputs", days: 30, megabytes: 64, mirrorsFiles: true },
    { folder: "evidence/base-runs", days: 7 },
  ],
  tidy: (context) => void ledgerOf(context).catchUp(),

  afterLoss(context) {
    const ledger = ledgerOf(context);
    if (!ledger.last()) return undefined;
    // With no note of its end it also records a break.
    ledger.append([{ kind: "erasure", actor: context.actor, subject: RECOVERY, facts: { seqs: [] } }]);
    return "No pass from before now counts, so run the checks again.";
  },
  overview: async (context) => (await import("./overview.ts")).overviewOf(context),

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
    const recoveredAt = ledger.about("erasure", RECOVERY, 1)[0]?.seq ?? 0;
    const damage = allDamage(ledger).find(({ seq }) => seq > recoveredAt);
    if (damage)
      throw new Failure(
        "ledger_damaged",
        `${damage.detail} Run \`rutter ledger verify\`, and go back to a backup with \`rutter restore NAME --only evidence\`. To start afresh, move ledger.db, ledger.head and written/ledger.db out of ${context.project.stateDir}.`,
      );
    const checks = (await Workspace.of(context)).checks();
    return {
      summary: `${counted(checks.length, "check")}; the ledger is sound, with ${counted((ledger.last()?.seq ?? 0) - recoveredAt, "entry", "entries")}${recoveredAt ? " since its recovery" : ""}`,
      probes: { "session-start": "" },
    };
  },
};
