import { kindOf } from "../../../core/shell/disk.ts";
import { absolute, hasWildcard, isScratch, nameOf } from "../../../core/shell/paths.ts";
import { type SecretKind, secretKind } from "../../../core/shell/secret-files.ts";
import { type Uses, useOf } from "../../../core/shell/uses.ts";
import { shownList } from "../../../core/shell/wording.ts";
import { ASK_THE_USER, type Finding, firstRun, type Pack, type Subject } from "../rule.ts";

const PRINTING_USES: Uses = {
  gh: "auth token, auth status -t|--show-token",
  aws: "configure get aws_secret_access_key|aws_session_token, configure export-credentials, secretsmanager get-secret-value, ssm get-parameter* --with-decryption",
  gcloud: "auth ... print-access-token|print-identity-token, secrets versions access",
  az: "account get-access-token, keyvault secret show",
  "kubectl oc": "get secret|secrets|secret/* -o|-o*|--output, config view --raw",
  security: "find-generic-password|find-internet-password -w|-g, dump-keychain",
  "gpg gpg2": "--export-secret-keys|--export-secret-subkeys",
  vault: "kv get, read",
};

function exposure(subject: Subject, kind: SecretKind): Finding | undefined {
  const { home } = subject.surroundings;
  const paths: string[] = [];
  for (const { path, recursive } of subject.reads) {
    // A scratch copy is judged when it is made.
    if (secretKind(path, home, recursive) === kind && !isScratch(path, subject.surroundings)) paths.push(path);
  }
  if (paths.length === 0) return undefined;
  return {
    what: `This would read ${shownList(paths, subject.surroundings)}, and its secrets could reach the transcript or another machine.`,
    advice: "Read a template such as .env.example for the names, test for a file with `test -e FILE`, or ask the user.",
    paths,
  };
}

/** Making one from a template loses nothing, so long as none is there yet. */
function replaces({ path, how }: { path: string; how?: string }, { surroundings, runs }: Subject): boolean {
  const isTrustList = nameOf(path) === "authorized_keys";
  const isSecret = isTrustList || secretKind(path, surroundings.home, true) !== undefined;
  if (!isSecret || isScratch(path, surroundings)) return false;
  const mayCreate = (how === "copy" || how === "output") && path.startsWith(`${surroundings.root}/`);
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
      summary: "A command whose output is a stored token or key.",
      level: "ask",
      judge: (subject) =>
        firstRun(
          subject,
          (run) => run.isShown && useOf(run, PRINTING_USES)?.concat(" would print a secret into the transcript."),
          `Hand it straight to the program that needs it. ${ASK_THE_USER}`,
        ),
    },
  ],
};
