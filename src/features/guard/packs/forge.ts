// What a call does to a hosted repository through its API: by gh, glab, an HTTP client or an MCP server's tool.
import type { ToolCall } from "../../../core/call/event.ts";
import type { Run } from "../../../core/shell/effects.ts";
import { Options } from "../../../core/shell/options.ts";
import { isAmong } from "../../../core/shell/table.ts";
import { quoted } from "../../../core/shell/uses.ts";
import type { Subject } from "../rule.ts";
import { isSharedBranch } from "./force-push.ts";

export type ForgeChange = "merge" | "publish" | "change";

const BODY_OPTIONS =
  "-f -F -d -T --field --raw-field --input --data --data-raw --data-binary --data-urlencode --json --form --upload-file --post-data --body-data";

/** The part of an address after the repository, at GitHub, Gitea, Bitbucket and GitLab. */
const IN_REPOSITORY =
  /(?:^\/?|\/)(?:(?:repos|repositories)\/(?:\0(?=$|\/(?:pulls|merges|branches|git|releases|contents|rulesets)\b)|[^/]+\/[^/?]+)|(?<=^\/?|v4\/|\0\/)projects\/[^/?]+)(?:\/([^?]*))?(?:\?|$)/;
const SETTINGS =
  /^$|^(?:branches\/.+\/(?:protection|rename)|branch_protections|branch-restrictions|protected_(?:branches|tags)|rulesets|collaborators|members|keys|deploy_keys|hooks|transfer|archive|environments|pages|variables|actions\/(?:secrets|variables|permissions)|vulnerability-alerts)/;

function changeAt(path: string, method: string, body: string): ForgeChange | undefined {
  if (/^(?:(?:pulls|pullrequests|merge_requests)\/[^/]+\/merge|merges)$/.test(path)) return "merge";
  if (
    /^(?:releases(?!\/generate-notes)|deployments$|actions\/workflows\/[^/]*(?:deploy|release|publish)[^/]*\/dispatches)/.test(
      path,
    )
  )
    return "publish";
  if (/^(?:contents\/|repository\/(?:files|commits$))/.test(path))
    return isSharedBranch(/\bbranch"?\s*[=:]\s*"?([^\s",]+)/.exec(body)?.[1] ?? "default") ? "change" : undefined;
  const movesRef = /^(?:git\/refs|repository\/(?:branches|tags))\//.test(path) && method !== "POST";
  return movesRef || SETTINGS.test(path) ? "change" : undefined;
}

/** For the names of GraphQL's mutations and of MCP tools, without their underscores. */
function changeNamed(name: string): ForgeChange | undefined {
  if (/(?:merge|accept)(?:pullrequest|mergerequest|branch|pr$)|enable\w*automerge|enqueuepullrequest/.test(name))
    return "merge";
  if (/(?:create|publish)release/.test(name)) return "publish";
  return /(?:update|delete|archive|transfer|create(?=branchprot|repositoryrule))(?:repo|branchprotection|refs?\b)|delete(?:branch|release|tag)|addcollaborator/.test(
    name,
  )
    ? "change"
    : undefined;
}

function changeBy({ program, args, input }: Run): ForgeChange | undefined {
  if (/^(?:python|node$|bun$|ruby)/.test(program)) {
    const code = [...args, input].join("\n");
    return /\bput\b/i.test(code) && /api\.github\.com\/repos\/\S+\/pulls\/[^/\s]+\/merge\b/.test(code)
      ? "merge"
      : undefined;
  }
  const isCli = isAmong(program, "gh glab") && args[0] === "api";
  const isHttpie = isAmong(program, "http https xh");
  if (!isCli && !isHttpie && !isAmong(program, "curl wget")) return undefined;
  const options = new Options(args, {
    valued: `${program === "curl" ? BODY_OPTIONS.replace("-f ", "") : BODY_OPTIONS} -X -H -u -q -o --method --request --header --jq`,
  });
  const hasBody = options.values(BODY_OPTIONS).some(Boolean) && !options.has("-G --get");
  const named = isHttpie
    ? options.operands.find((word) => /^[A-Z]+$/.test(word))
    : options.value("-X --method --request");
  const method = named?.toUpperCase() ?? (hasBody ? "POST" : "GET");
  if (method === "GET" || method === "HEAD") return undefined;
  const body = [...args, input].join("\n");
  for (const address of options.operands) {
    if (!isCli && !/github|gitlab|bitbucket|\/api\/v[134]\/|^\0/.test(address)) continue;
    if (/^(?:\w+:\/\/)?(?:localhost|127\.|:)/.test(address)) continue;
    if (address.endsWith("graphql") && /\bmutation\b/.test(body))
      return (body.match(/\w+(?=\s*\(\s*input\b)/g) ?? []).map((name) => changeNamed(name.toLowerCase())).find(Boolean);
    if (/(?:^|\/)orgs\/[^/]+\/(?:members|teams|rulesets|actions\/secrets)/.test(address)) return "change";
    const found = IN_REPOSITORY.exec(address);
    if (found) return changeAt(found[1] ?? "", method, body);
  }
  return undefined;
}

function changeByTool({ tools: [tool = ""], input }: ToolCall): ForgeChange | undefined {
  if (!tool.startsWith("mcp__")) return undefined;
  const { repo, project_id, branch } = Object(input);
  if (!repo && !project_id && !/github|gitlab|gitea|bitbucket/i.test(tool)) return undefined;
  const name = (tool.split("__").at(-1) ?? "").replace(/[_-]/g, "").toLowerCase();
  // A commit to a feature branch is no more than a push.
  if (/^(?:pushfiles|createorupdatefile|(?:create|update|delete)file)$/.test(name))
    return (repo || branch) && isSharedBranch(String(branch || "default")) ? "change" : undefined;
  return changeNamed(name);
}

/** The name of the request that would make this change. */
export function requestTo(change: ForgeChange, { runs, call }: Subject): string | undefined {
  if (changeByTool(call) === change) return call.tools[0];
  const run = runs.find((one) => changeBy(one) === change);
  // A client's arguments often hold a token.
  return run && (run.args[0] === "api" ? quoted(run.program, run.args) : `This request by ${run.program}`);
}
