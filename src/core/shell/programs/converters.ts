// Programs that make one file out of another, and replace whatever has its name.

import type { Call } from "../call.ts";
import { Options } from "../options.ts";
import type { Programs } from "./row.ts";

const replacing = (call: Call, files: string[]): undefined =>
  call.overlay(files.flatMap((file) => call.filesAt(call.locate(file).path)));

export const CONVERTERS: Programs = {
  // What the output replaces is most often an earlier run's, unless it is the input too.
  "ffmpeg convert magick pandoc": (call) => {
    const output = new Options(call.args, { valued: "-o" }).value("-o") ?? call.args.at(-1) ?? "";
    if (call.program === "ffmpeg" && !call.args.includes("-y")) return;
    if (call.args.indexOf(output) < call.args.lastIndexOf(output)) replacing(call, [output]);
    else call.remove([output], false, false, "output");
  },
  "mogrify sips": (call) =>
    call.args.some((arg) => /^(?:-path|-format|--out|-o|-g|--getProperty)$/.test(arg))
      ? undefined
      : replacing(call, new Options(call.args).operands),
  "gunzip bunzip2 unxz unzstd": (call) => {
    const options = new Options(call.args);
    if (options.has("-c --stdout")) return call.read(options.operands) && undefined;
    const unpacked = options.operands.map((file) => file.replace(/\.\w+$/, ""));
    return options.has("-f --force") ? replacing(call, unpacked) : undefined;
  },
};
