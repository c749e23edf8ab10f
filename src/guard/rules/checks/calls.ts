// Checks on a tool call: its commands, and the policy.
import { dirname } from "node:path";
import { mayMatch } from "../../../base/needles.ts";
import { namesMatching } from "../../../shell/disk.ts";
import { UNKNOWN } from "../../../shell/effects.ts";
import { hasWildcard, isUnresolved, isWithin, withStars } from "../../../shell/paths.ts";
import { realOf } from "../../repository.ts";
import { isAnyOf, quoted } from "../../verbs.ts";
import { shown } from "../../wording.ts";
import type { OptionsOf } from "../format.ts";
import { covers, isAmongTools, regexOf } from "../matching.ts";
import type { Check, Fault, Guardrail, ToolCall } from "../model.ts";

const onCall =
  <Options>(judge: (rule: Guardrail<Options>, call: ToolCall) => string | false | undefined): Check<Options> =>
  (rule, _, { call }): Fault[] => {
    const detail = call && judge(rule, call);
    return detail ? [{ detail }] : [];
  };

export const banCommands = onCall<OptionsOf<"ban-commands">>(({ options, needles = [] }, { runs, command }) => {
  const run = runs.find((one) => {
    const words = [one.program, ...one.args].join(" ");
    const text = options.as_typed ? command : options.match_heredocs && one.input ? `${words}\n${one.input}` : words;
    return (
      mayMatch(needles, `${words} ${text}`.toLowerCase()) &&
      (options.commands.length === 0 || isAnyOf(one, options.commands)) &&
      (options.pattern.length === 0 || options.pattern.some((source) => regexOf(source).test(text)))
    );
  });
  return run && `This runs ${quoted(run.program, run.args)}`;
});

export const repeatedCall = onCall<OptionsOf<"repeated-call">>(
  ({ options }, { repeats }) => repeats >= options.times && `This same call has now been made ${repeats} times running`,
);

export const stepBudget = onCall<{ steps: number }>(
  ({ options }, { steps }) =>
    steps > options.steps && `This session has used its budget of ${options.steps} tool calls`,
);

export const tools = onCall<{ allowed?: string[]; asked?: string[] }>(
  ({ options: { allowed, asked = [] } }, { tool }) => {
    if (tool === "") return undefined;
    return allowed
      ? !isAmongTools(tool, allowed) && `${tool} is not an allowed tool`
      : isAmongTools(tool, asked) && `This uses ${tool}`;
  },
);

export const blockedPaths = onCall<unknown>((rule, { reads, writes, deletes, surroundings }) => {
  const { root } = surroundings;
  const forms = (path: string): string[] => [
    path.slice(1),
    ...(isWithin(path, root) ? [path.slice(root.length + 1)] : []),
  ];
  const isBlocked = (path: string, recursive: boolean): boolean => {
    // Inside the project, the names of the folders above it say nothing about a file.
    const own =
      isWithin(path, root) && rule.on.every((glob) => !isWithin(`/${glob}`, root)) ? forms(path).slice(1) : forms(path);
    const holdsOne = (form: string): boolean =>
      recursive && form !== "" && rule.on.some((glob) => glob.startsWith(`${form}/`));
    return own.some((form) => covers(rule, withStars(form)) || holdsOne(form));
  };
  for (const effect of [...reads, ...writes, ...deletes]) {
    const { path, remote } = effect;
    if (remote || isUnresolved(path)) continue;
    const matched =
      hasWildcard(path) && !path.includes(UNKNOWN) ? namesMatching(path).map((name) => `${dirname(path)}/${name}`) : [];
    const recursive = "recursive" in effect && effect.recursive;
    const blocked = [path, realOf(path, true), ...matched].find((one) => isBlocked(one, recursive));
    if (blocked) return `This would reach ${shown(blocked, surroundings)}, which the policy blocks`;
  }
  return undefined;
});

export const domains = onCall<{ domains: string[] }>(({ options }, { urls }) => {
  for (const url of urls) {
    const host = URL.parse(
      withStars(url.includes("://") ? url : `http://${url}`).replaceAll("*", "~"),
    )?.hostname.replace(/\.$/, "");
    if (!host || host.includes("~")) return "This reaches an address that is known only when it runs";
    const isListed = options.domains.some((domain) =>
      domain.startsWith("*.") ? host.endsWith(domain.slice(1)) : host === domain || host.endsWith(`.${domain}`),
    );
    if (!isListed && !/^(?:localhost|127\.\d+\.\d+\.\d+|\[::1\])$/.test(host))
      return `This reaches ${host}, which is not an allowed domain`;
  }
  return undefined;
});
