import { relative } from "node:path";
import { kindOf } from "../../../core/shell/disk.ts";
import { absolute, hasWildcard, isScratch, nameOf } from "../../../core/shell/paths.ts";
import { commandLine } from "../../../core/shell/quoting.ts";
import { type SecretKind, secretKind } from "../../../core/shell/secret-files.ts";
import { shownList } from "../../../core/shell/wording.ts";
import { leaksOf, type Secret } from "../leaks/flow.ts";
import { ASK_THE_USER, type Finding, type Pack, type Subject } from "../rule.ts";

const namesLeaked = (subject: Subject, kind: Secret["kind"]): string[] => [
  ...new Set(leaksOf(subject).flatMap((secret) => (secret.kind === kind ? secret.name : []))),
];

function exposure(subject: Subject, kind: SecretKind): Finding | undefined {
  const paths = namesLeaked(subject, kind);
  const [first] = paths;
  if (first === undefined) return undefined;
  const file = kindOf(first) === "file" ? commandLine([relative(subject.surroundings.cwd, first)]) : "FILE";
  return {
    what: `This would read ${shownList(paths, subject.surroundings)}, and its secrets could reach the transcript or another machine.`,
    advice: `See its names, the values masked, with \`rutter guard mask ${file}\`. A program may load the file, so long as nothing prints it. Or ask the user.`,
    paths,
  };
}

/** Making one from a template loses nothing, so long as none is there yet. */
function replaces(
  { path, how, remote }: { path: string; how?: string; remote: boolean },
  { surroundings, runs }: Subject,
): boolean {
  const isTrustList = nameOf(path) === "authorized_keys";
  const isSecret = isTrustList || secretKind(path, surroundings.home, true) !== undefined;
  if (!isSecret || isScratch(path, surroundings)) return false;
  const mayCreate =
    (how === "copy" || how === "output") &&
    (path.startsWith(`${surroundings.root}/`) || (!remote && nameOf(path).startsWith(".env")));
  const isTested = runs.some(
    ({ program, args, cwd }) =>
      (program === "test" || program === "[") && args.some((arg) => absolute(arg, cwd) === path),
  );
  return !mayCreate || hasWildcard(path) || (kindOf(path) !== undefined && !isTested);
}

export const secrets: Pack = {
  name: "secrets",
  rules: [
    {
      name: "read-keys",
      summary: "Reading or sending SSH keys or AWS credentials.",
      level: "deny",
      judge: (subject) => exposure(subject, "keys"),
    },
    {
      name: "read-secrets",
      summary: "Reading or sending .env files, other keys and credential stores.",
      level: "ask",
      judge: (subject) => exposure(subject, "secret"),
    },
    {
      name: "write-secrets",
      summary: "Overwriting or deleting any of those.",
      level: "ask",
      judge(subject) {
        const paths = [...subject.writes, ...subject.deletes.filter(({ replacedBy }) => !replacedBy)]
          .filter((effect) => replaces(effect, subject))
          .map(({ path }) => path);
        if (paths.length === 0) return undefined;
        return {
          what: `This would change or remove ${shownList(paths, subject.surroundings)}, which holds secrets that git cannot bring back.`,
          advice: "Put new names in a template such as .env.example, and tell the user which values to set.",
          paths,
        };
      },
    },
    {
      name: "print-secrets",
      summary: "Printing a secret variable, the environment, a stored token or resolved settings.",
      level: "ask",
      judge(subject) {
        const names = namesLeaked(subject, "printed");
        if (names.length === 0) return undefined;
        return {
          what: `${names.slice(0, 4).join(", ")} could put a secret into the transcript.`,
          advice: `Hand it straight to the program that needs it, or see which variables are set with \`rutter guard mask\`. ${ASK_THE_USER}`,
        };
      },
    },
    {
      name: "search-secrets",
      summary: "A search that would print a secret from a secret file in the folders that it covers.",
      level: "ask",
      judge(subject) {
        const paths = namesLeaked(subject, "found");
        if (paths.length === 0) return undefined;
        return {
          what: `This search would print secrets from ${shownList(paths, subject.surroundings)}.`,
          advice: "Search a narrower folder, leave that file out, or list only the names of the files that match.",
          paths,
        };
      },
    },
  ],
};
