import { handOver } from "../../core/base/environment.ts";
import { namesIn } from "../../core/base/files.ts";
import { ageOf, startOf } from "../../core/base/words.ts";
import type { EventOf } from "../../core/call/event.ts";
import type { Decision } from "../../core/decision/decision.ts";
import { journalOf } from "../../core/journal/journal.ts";
import { sessionOf } from "../../core/operation/actors.ts";
import type { Context } from "../../core/operation/context.ts";
import { frame } from "../../core/operation/frame.ts";
import { Config } from "../../core/project/config.ts";
import { uncheckedSection } from "../../core/project/config-files.ts";
import type { Project } from "../../core/project/project.ts";
import { redact } from "../../core/secrets/redaction.ts";
import { DAY_MS } from "../../core/store/scratch.ts";
import { Evidence } from "./checks/standing.ts";
import { Workspace } from "./checks/workspace.ts";
import { sealClaim } from "./claims/claims.ts";
import { ownClaim, recentClaims, statusOf } from "./claims/recorded.ts";
import { ledgerOf } from "./ledger/ledger.ts";
import { CLAIMS_SECTION } from "./settings.ts";

const CLAIM_OFFERED_MS = 14 * DAY_MS;

const PROTOCOL =
  "Rutter records the checks and tests that you run. After your last edit, `rutter check --changed` runs those that are still needed.";

/** From the names at the root alone: a project whose checks lie deeper hears of them when a turn ends. */
const SIGN_OF_CHECKS =
  /^(?:(?:package|composer|tsconfig|deno)\.jsonc?|(?:pyproject|Cargo|\.?mise|.+\.checks)\.toml|(?:pytest|tox)\.ini|setup\.(?:py|cfg)|go\.(?:mod|work)|(?:GNU)?[Mm]akefile|\.?[Jj]ustfile|pom\.xml|build\.gradle.*|Gemfile|mix\.exs|CMakeLists\.txt|Package\.swift|.+\.(?:sln|csproj)|\.hyodo|tests?)$/;

const mayHaveChecks = (project: Project): boolean =>
  Object.keys(uncheckedSection(project, "checks")).length > 0 ||
  namesIn(project.root).some((name) => SIGN_OF_CHECKS.test(name));

/** This session's own, or the latest that an earlier one left open on this commit. */
function openClaimLine(context: Context): string | undefined {
  const claim =
    ownClaim(context) ??
    recentClaims(context, 1).find(({ at, facts }) => at > Date.now() - CLAIM_OFFERED_MS && !facts.from_prompt);
  const status = claim && statusOf(context, claim);
  if (!claim?.spec || status === "validated") return undefined;
  const whose =
    claim.actor === context.actor
      ? "Your claim"
      : `An earlier session's claim, from ${ageOf(new Date(claim.at).toISOString())},`;
  return `${whose} ${claim.subject} is still open (${status}): ${startOf(claim.spec.intent, 200)} Scope: ${startOf(claim.spec.scope_path.join(" "), 200)}`;
}

export function atSessionStart({ cause }: EventOf<"session-start">, context: Context): Decision {
  const { actor, model } = context;
  const text = [mayHaveChecks(context.project) && PROTOCOL, openClaimLine(context)].filter(Boolean).join("\n");
  return {
    context: text && frame("evidence", text),
    note: cause === "compacted" ? undefined : { session: { phase: "start", cause, agent: actor.split(":")[0], model } },
    record: () => ledgerOf(context).catchUp(),
  };
}

export function lockOnPrompt(prompt: string, context: Context): Decision | undefined {
  const { project, actor, isTrial } = context;
  // "Hello" and slash commands state no intent.
  if (isTrial || prompt.trim().length < 12 || /^\/\S+\s*$/.test(prompt)) return undefined;
  const wasPrompted =
    journalOf(context).count("session = ? AND notes ->> '$.evidence.prompted'", [sessionOf(actor)]) > 0;
  if (wasPrompted || !new Config(project).read(CLAIMS_SECTION).lock_on_prompt) return undefined;
  // It stores every uncommitted file's version, which is too slow for the service.
  handOver();
  return { note: { prompted: true }, settle: () => lock(prompt, context) };
}

/** Nothing is run: a hook has no time for that, and the falsifiers are seen to fail when the agent runs them. */
async function lock(prompt: string, context: Context): Promise<Decision | undefined> {
  const { falsifiers, must_not_break, scope_path } = new Config(context.project).read(CLAIMS_SECTION);
  const evidence = new Evidence(await Workspace.of(context), context);
  const { workspace } = evidence;
  const kept =
    falsifiers.length + must_not_break.length > 0 ? must_not_break : workspace.checks().map(({ name }) => name);
  if (falsifiers.length + kept.length === 0 || ownClaim(context)) return undefined;
  const intent = startOf(redact(prompt.slice(0, 4000)).replace(/\s+/g, " ").trim(), 300);
  const spec = { intent, scope_path: scope_path.length > 0 ? scope_path : ["."], falsifiers, must_not_break: kept };
  const { subject } = sealClaim(
    spec,
    falsifiers.map((text) => evidence.of(workspace.resolve(text)).outcome),
    workspace,
    context,
    true,
  );
  return {
    context: frame(
      "evidence",
      `The claim ${subject} is locked for this request, with the scope ${spec.scope_path.join(" ")}. If you change files, end with \`rutter claim settle\`.`,
    ),
  };
}
