// The columns of the table of programs.
import type { Call, Program } from "../call.ts";
import type { Run } from "../effects.ts";
import { Options } from "../options.ts";

export type Condition = boolean | ((run: Run) => boolean);

export interface Row {
  follow?: Program;
  /** It leaves what files hold as it is, unless `follow` finds that it may write. */
  onlyReads?: Condition;
  /** It shows nothing of what is in the files that it is handed. */
  showsNoContent?: Condition;
  /** It chooses the files that a command acts on, so that the command's paths say only where to look. */
  picksFiles?: boolean;
  /** It changes the files and folders that it is handed: always, or given one of these words. */
  rewrites?: true | string;
}

/** A function alone is a row with nothing but `follow`. */
export type Programs = Record<string, Row | Program>;

export const reading = (follow?: Program): Row => ({ follow, onlyReads: true });

export const listing = (follow?: Program): Row => ({ follow, onlyReads: true, showsNoContent: true });

/** What it starts follows as runs of their own. If none does, what it starts was not seen. */
export const starting = (follow: Program): Row => ({ follow, onlyReads: ({ wraps }) => wraps === true });

/** Whether the arguments start with one of these verbs, which are a regular expression. */
export const verbs =
  (source: string) =>
  ({ args }: Pick<Run, "args">): boolean =>
    new RegExp(`^(?:${source})(?: |$)`).test(args.slice(0, 3).join(" "));

/** For a program that writes only under the `unsure` options, or to the file that one of `outputs` names. */
export const unless =
  (unsure: string, outputs = ""): Program =>
  (call: Call) => {
    const options = new Options(call.args, { valued: outputs });
    call.doubt(options, unsure);
    return void call.outputTo(options, outputs);
  };
