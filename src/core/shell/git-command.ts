import { Options } from "./options.ts";
import { absolute } from "./paths.ts";

/** Git's verb and its arguments, and the folder that git's own options move it to. */
export function gitCommand(args: string[], cwd: string): { verb: string; args: string[]; cwd: string } {
  const options = new Options(args, { valued: "-C -c --git-dir --work-tree --namespace", inOrder: true });
  const [verb = "", ...rest] = options.operands;
  return {
    verb,
    args: rest,
    cwd: options.values("-C --work-tree").reduce((from, folder) => absolute(folder, from), cwd),
  };
}
