import { ARCHIVES } from "./archives.ts";
import { CONVERTERS } from "./converters.ts";
import { COPIES } from "./copies.ts";
import { ELSEWHERE } from "./elsewhere.ts";
import { FINDERS } from "./finders.ts";
import { GIT } from "./git.ts";
import { INTERPRETERS } from "./interpreters.ts";
import { NETWORK } from "./network.ts";
import { type Programs, unless, verbs } from "./row.ts";
import { SCAFFOLDS } from "./scaffolds.ts";
import { WINDOWS_SHELLS } from "./windows-shells.ts";
import { WRAPPERS } from "./wrappers.ts";
import { WRITERS } from "./writers.ts";

export const OTHERS: Programs = {
  ...INTERPRETERS,
  ...GIT,
  ...FINDERS,
  ...WRITERS,
  ...COPIES,
  ...CONVERTERS,
  ...ARCHIVES,
  ...SCAFFOLDS,
  ...WINDOWS_SHELLS,
  ...WRAPPERS,
  ...NETWORK,
  ...ELSEWHERE,
  go: {
    onlyReads: (run) =>
      verbs("doc|list|version|env|vet|help")(run) &&
      !run.args.some((arg) => /^(?:\0|--?(?:w|u|fix|mod|modfile|vettool|toolexec)(?:=|$))/.test(arg)),
  },
  "pip pip3": { follow: unless("--log --log-file --local-log"), onlyReads: verbs("list|show|freeze|check") },
  // Known so far that `--version` is safe.
  "cargo rustc make cmake gcc clang java tsc pytest terraform helm": {},
};
