// Programs that pack files, or unpack them over what is there.

import type { Call } from "../call.ts";
import { kindOf } from "../disk.ts";
import { printed, type Stream, UNKNOWN } from "../effects.ts";
import { Options } from "../options.ts";
import { absolute, nameOf } from "../paths.ts";
import type { Programs } from "./row.ts";

/** `chosen` are the members that were asked for, and `strip` how many of their folders are left off. */
function unpack(call: Call, archive: string, folder = ".", chosen: string[] = [], strip = 0): undefined {
  const [{ path }, into] = [call.locate(archive), call.locate(folder).path];
  const isRemade = call.effects.writes.some((write) => write.path === path);
  const { membersOf } = require("../archive-members.ts") as typeof import("../archive-members.ts");
  const members = chosen.length > 0 ? chosen : isRemade ? undefined : membersOf(path);
  if (members) {
    const paths = members.map((member) => absolute(`./${member.split("/").slice(strip).join("/")}`, into));
    return call.overlay(chosen.length > 0 ? paths : paths.filter((one) => kindOf(one) === "file"));
  }
  // A release, which has its version in its name, brings a folder of its own.
  const name = nameOf(archive === "-" ? (call.effects.urls.at(-1) ?? "") : archive);
  const isRelease = !/backup|snapshot|dump|export/i.test(name) && /\d\.\d+\.|(?:linux|darwin)[-_]/i.test(name);
  return isRelease && strip === 0 ? undefined : call.overlay([folder]);
}

function tar(call: Call): Stream {
  const [first = "", ...rest] = call.args;
  const options = new Options([first.startsWith("-") ? first : `-${first}`, ...rest], {
    valued: "-f -C -T -X --file --directory --exclude --strip-components",
  });
  const folder = options.value("-C --directory");
  const spares = "-k -O --keep-old-files --skip-old-files --to-stdout --one-top-level --backup";
  if (options.has("-x --extract --get") && !options.has(spares)) {
    const strip = Number(options.value("--strip-components --strip") ?? 0);
    unpack(call, options.value("-f --file") ?? "-", folder, options.operands, strip);
  }
  if (!options.has("-c -r -u --create")) return printed(call.input.text || UNKNOWN);
  const members = options.operands.map((member) =>
    folder && !member.startsWith("/") ? `${folder}/${member}` : member,
  );
  call.read(members, true);
  // With the archive's name left out, the first file is taken for it.
  call.overlay(options.values("-f --file").filter((file) => !/\.(?:t\w{2,3}|gz|bz2|xz|zst|zip)$/.test(file)));
  call.write(options.values("-f --file"), "output");
  if (options.has("--remove-files")) call.remove(members, true, true);
  return printed();
}

function zip(call: Call): Stream {
  const options = new Options(call.args.slice(0, call.args.includes("-x") ? call.args.indexOf("-x") : undefined), {
    attached: "o",
  });
  const [verb, archive = ""] = options.operands;
  if (call.program !== "zip" && (verb === "x" || verb === "e") && /(^| )-(y|aoa|o\+)( |$)/.test(call.args.join(" ")))
    unpack(call, archive, options.value("-o")?.replace("+", "") || options.operands[2]);
  call.read(options.operands.slice(call.program === "zip" ? 1 : 2), true);
  return printed();
}

export const ARCHIVES: Programs = {
  "tar gtar bsdtar": tar,
  "zip 7z 7za 7zz unrar": zip,
  unzip: (call) => {
    const options = new Options(call.args, { valued: "-d -x -P" });
    const [archive = "", ...chosen] = options.operands;
    // Otherwise it asks before it replaces a file.
    const replaces = (options.has("-o") || call.input.origin !== "nothing") && !options.has("-l -t -p -n");
    return replaces ? unpack(call, archive, options.value("-d"), chosen) : undefined;
  },
  "zipfile tarfile": (call) => {
    const options = new Options(call.args, { valued: "-e --extract" });
    const archive = options.value("-e --extract");
    return archive ? unpack(call, archive, options.operands[0]) : undefined;
  },
  jar: (call) =>
    /^-?x/.test(call.args[0] ?? "") ? unpack(call, call.args[1] ?? "", ".", call.args.slice(2)) : undefined,
  cpio: (call) => {
    const options = new Options(call.args, { valued: "-D -F" });
    return options.has("-i") && options.has("-u") ? call.overlay([options.value("-D") ?? "."]) : undefined;
  },
};
