import { sha256 } from "../../core/base/digest.ts";
import { covers } from "../../core/base/globs.ts";
import { once } from "../../core/base/once.ts";
import type { EventOf, ToolCall } from "../../core/call/event.ts";
import { commandOf } from "../../core/call/event.ts";
import type { Facts } from "../../core/call/facts.ts";
import type { Decision } from "../../core/decision/decision.ts";
import { inert } from "../../core/operation/frame.ts";
import { uncheckedSection } from "../../core/project/config-files.ts";
import { logFailure } from "../../core/project/log.ts";
import { realOf } from "../../core/shell/disk.ts";
import { isRegenerable } from "../../core/shell/file-kinds.ts";
import { fixedPart, withStars } from "../../core/shell/paths.ts";
import { WHOLE_TREE } from "./checks/inputs.ts";
import type { Claim } from "./claims/recorded.ts";
import { openClaim } from "./claims/recorded.ts";
import { hasLedger } from "./ledger/ledger.ts";

/** As long as a harness lets a hook take, less what the rest needs. */
const PATIENCE_MS = 8000;

const runs = once(() => import("./started-runs.ts"));

/** Only the ledger's own salted digest is kept of what a call asks. */
function digestOf({ tools, input }: ToolCall): object {
  const salt = crypto.randomUUID().slice(-12);
  return { tool: tools.join().slice(0, 200), salt, digest: sha256(salt + (JSON.stringify(input) ?? "")) };
}

function scopeWarning({ subject, facts: { scope }, spec }: Claim, facts: Facts): string | undefined {
  const { root } = facts.atWork().project;
  const { writes, deletes } = facts.effects();
  const own = [...writes, ...deletes].filter(({ remote }) => !remote).map((effect) => realOf(effect.path, false));
  const outside = new Set(
    own
      .filter((whole) => whole.startsWith(`${root}/`) && fixedPart(whole) !== root)
      .map((whole) => withStars(whole.slice(root.length + 1)))
      .filter((file) => covers(WHOLE_TREE, file) && !covers(scope, file) && !isRegenerable(`/${file}`)),
  );
  if (outside.size === 0) return undefined;
  const files = [...outside].slice(0, 5).join(", ");
  return inert(
    `Rutter: ${files} is outside the scope of your claim ${subject} (${spec?.scope_path.join(" ")}). If the work needs it, lock the claim again with a wider scope.`,
  );
}

/** Whether a command holds the longest word of any of these, as it must to be one of them. */
const mentionsAny = (command: string, others: unknown[]): boolean =>
  others.some((other) => {
    const [word] =
      String(other)
        .match(/[\w-]+/g)
        ?.sort((a, b) => b.length - a.length) ?? [];
    return word !== undefined && command.includes(word);
  });

export async function beforeCall({ call }: EventOf<"before-tool">, facts: Facts): Promise<Decision> {
  const context = facts.atWork();
  const { project } = context;
  const [command, mayChange] = [commandOf(call), facts.mayChangeFiles()];
  const claim = (command || mayChange) && hasLedger(project) ? openClaim(context) : undefined;
  const configured = command
    ? Object.values(uncheckedSection(project, "checks")).flatMap((check) => Object(check).run ?? [])
    : [];
  const isNamed = mentionsAny(command, [
    ...configured,
    ...(claim?.spec?.falsifiers ?? []),
    ...(claim?.spec?.must_not_break ?? []),
  ]);
  const started =
    command && (mayChange || isNamed)
      ? await (await runs())
          .startedRuns(command, isNamed, facts)
          .catch((error) => void logFailure(project, "hook before-tool", error))
      : undefined;
  return {
    note: { call: digestOf(call) },
    context: claim && mayChange ? scopeWarning(claim, facts) : undefined,
    watch:
      mayChange || started
        ? { patienceMs: PATIENCE_MS, outsideGit: true, note: started, editsNothing: started?.onlyTests }
        : undefined,
  };
}
