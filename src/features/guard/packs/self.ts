import { fitsGlob } from "../../../core/base/globs.ts";
import { userConfigDir, userStateDir } from "../../../core/base/user-dirs.ts";
import { absolute, asGlob, hasWildcard, isWithin } from "../../../core/shell/paths.ts";
import { type Uses, useOf } from "../../../core/shell/uses.ts";
import { shownList } from "../../../core/shell/wording.ts";
import { ASK_THE_USER, firstRun, type Pack, type Subject } from "../rule.ts";
import { skipGate } from "./gate.ts";
import { CLAUDE_HOOK_FILES, OTHER_HOOK_FILES } from "./hook-files.ts";

const OWN_USES: Uses = {
  rutter:
    "trust|install|uninstall !--print-only, memory learn !--print-only, memory|ledger erase --yes, knowledge remove past-sessions|past-commits --yes, undo restore|drop, restore --yes, rules from-memory --write",
  claude: "mcp remove rutter",
};

const OTHER_HARNESSES = [
  ...OTHER_HOOK_FILES,
  ".codex/config.toml",
  ".github/copilot/settings.json",
  ".github/copilot/settings.local.json",
  ".copilot/hooks/rutter.json",
  ".copilot/settings.json",
  ".config/opencode/plugins/rutter.js",
  ".pi/agent/extensions/rutter.js",
];

const AGENT_FOLDER =
  /\/(?:\.(?:claude|codex|gemini|cursor|kiro|copilot|opencode|pi)|\.config\/opencode|\.github\/hooks)(?:\/(?:agent|hooks|plugins|extensions))*$/;

/** Rutter's own files, and the harness files that hold or can switch off its hooks. */
function guardedPaths({ project, surroundings: { root: atWork, home, env } }: Subject): string[] {
  const inProject = [".rutter", ...CLAUDE_HOOK_FILES, ...OTHER_HARNESSES];
  return [
    ...[...new Set([project.root, project.mainRoot, atWork])].flatMap((root) =>
      inProject.map((path) => `${root}/${path}`),
    ),
    `${env.CLAUDE_CONFIG_DIR || `${home}/.claude`}/settings.json`,
    `${env.CLAUDE_CONFIG_DIR || home}/.claude.json`,
    ...OTHER_HARNESSES.map((path) => `${home}/${path}`),
    project.stateDir,
    userConfigDir(),
    userStateDir(),
    process.execPath,
  ];
}

function touched(subject: Subject): string[] {
  const databases = subject.runs.filter(({ program, args }) => program === "sqlite3" && !args.includes("-readonly"));
  const changes = [
    ...subject.writes,
    ...subject.deletes,
    ...databases.flatMap(({ args, cwd }) => args.map((arg) => ({ path: absolute(arg, cwd) }))),
  ];
  if (changes.length === 0) return [];
  const guarded = guardedPaths(subject);
  return changes
    .filter((change) => {
      const { path } = change;
      // A glob counts where it spells out a hidden folder, since a shell's star passes over those.
      const isAimed =
        hasWildcard(path) && /\/\.(claude|rutter|codex|gemini|cursor|kiro|github|copilot|opencode|pi)/.test(path);
      const holds = (own: string): boolean => "recursive" in change && isWithin(own, path) && AGENT_FOLDER.test(path);
      return guarded.some((own) => isWithin(path, own) || holds(own) || (isAimed && fitsGlob(own, asGlob(path))));
    })
    .map(({ path }) => path);
}

export const self: Pack = {
  name: "self",
  rules: [
    {
      name: "own-settings",
      summary: "Changing Rutter's config, hooks, trust or state.",
      level: "ask",
      judge(subject) {
        const paths = touched(subject);
        if (paths.length === 0)
          return firstRun(subject, (run) =>
            useOf(run, OWN_USES)?.concat(" would change how Rutter guards this project, or what it keeps."),
          );
        return {
          what: `This would change ${shownList(paths, subject.surroundings)}, which Rutter's guards or memory depend on.`,
          advice: ASK_THE_USER,
          paths,
        };
      },
    },
    {
      name: "own-approval",
      summary: "An agent approves its own call.",
      level: "deny",
      judge: (subject) =>
        firstRun(subject, (run) =>
          useOf(run, { rutter: "guard approve" })?.concat(" is for a person, in their own terminal."),
        ),
    },
    skipGate,
  ],
};
