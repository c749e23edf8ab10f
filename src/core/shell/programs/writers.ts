// Programs that copy, move, edit or delete the files they are given.

import type { Call } from "../call.ts";
import { kindOf, namesMatching } from "../disk.ts";
import { NOTHING, printed, type Stream, UNKNOWN } from "../effects.ts";
import { Options } from "../options.ts";
import { type Programs, reading } from "./row.ts";

/** `host:path`, or a URL. */
export const isRemotePath = (operand: string): boolean => /^[^/]+:/.test(operand);

export function transfer(
  call: Call,
  sources: string[],
  target: string,
  { recursive = true, keepsExisting = false } = {},
): void {
  const { path } = call.locate(target);
  const isLocal = !isRemotePath(target);
  const intoFolder =
    sources.length > 1 || target.endsWith("/") || call.scope.trace.madeFolders.has(path) || kindOf(path) === "folder";
  for (const source of sources) {
    const content = isRemotePath(source) ? printed() : call.read([source], recursive);
    const from = call.locate(source).path;
    const isContents = source.endsWith("/.") || (call.program === "rsync" && source.endsWith("/"));
    const names = intoFolder || isContents ? namesMatching(isContents ? `${from}/*` : from) : undefined;
    const destinations = names?.map((name) => `${target}/${name}`) ?? [target];
    if (!isLocal || keepsExisting) continue;
    call.remove(destinations, false, false, "copy");
    call.write(destinations, "copy", content);
    if (call.program === "mv") call.scope.trace.movedFrom.set(call.locate(destinations[0] ?? target).path, from);
  }
}

function copy(call: Call): Stream {
  const options = new Options(call.args, { valued: "-t -S -m -o -g --target-directory --suffix --mode" });
  const sources = [...options.operands];
  const folder = options.value("-t --target-directory");
  const target = folder ? `${folder}/` : sources.pop();
  if (target === undefined || (call.program === "install" && options.has("-d"))) return NOTHING;
  transfer(call, sources, target, { keepsExisting: options.has("-n --no-clobber") });
  if (call.program === "mv") call.remove(sources, true, target !== "/dev/null");
  return NOTHING;
}

/** The files that a diff names, or anything under the folder when the diff cannot be seen. */
export function patchedFiles(diff: string): string[] {
  const named = [...diff.matchAll(/^(?:\+\+\+ (?:b\/)?|\*\*\* (?:Update|Add) File: )([^\t\n]+)/gm)].map(
    (match) => match[1] as string,
  );
  return named.length > 0 ? named : ["."];
}

function patch(call: Call): undefined {
  const options = new Options(call.args, { valued: "-p -i -d -o -r --input --directory" });
  if (options.has("--dry-run -C --check -o --help --version")) return;
  const [file, diffFile] = options.operands;
  const source = options.value("-i --input") ?? diffFile;
  const files = file ? [file] : patchedFiles(source ? call.read([source]).text : call.input.text);
  const folder = options.value("-d --directory");
  call.write(folder ? files.map((name) => `${folder}/${name}`) : files, "in-place");
}

function dd(call: Call): Stream {
  const setting = (name: string): string[] =>
    call.args.filter((arg) => arg.startsWith(`${name}=`)).map((arg) => call.withHome(arg.slice(name.length + 1)));
  const content = setting("if").length > 0 ? call.read(setting("if")) : call.input;
  if (setting("of").length === 0) return content;
  call.write(setting("of"), content.origin === "typed" ? "typed" : "copy", content);
  return NOTHING;
}

/** An editor changes a file unseen only when it is given its commands. Otherwise it shows the file. */
function editor(call: Call): undefined {
  const options = new Options(call.args, { valued: "-c -S -u -p --cmd" });
  const files = options.operands.filter((operand) => !operand.startsWith("+"));
  const script = [
    ...options.values("-c --cmd"),
    ...options.operands.filter((operand) => operand.startsWith("+")),
    call.input.text,
  ];
  const saves =
    /(?:^|[\n|+:]) *(?:w|wq|x|wa|xa|write|update)!?(?:$|[\s|])|\0/.test(script.join("\n")) || options.has("-S");
  if (saves) call.write(files, "in-place");
  else call.read(files);
}

function archive(call: Call): Stream {
  const [first = "", ...rest] = call.args;
  const options = new Options([first.startsWith("-") ? first : `-${first}`, ...rest], {
    valued: "-f -C -T -X --file --directory --exclude",
  });
  if (!options.has("-c -r -u --create")) return printed(call.input.text || UNKNOWN);
  const folder = options.value("-C --directory");
  const members = options.operands.map((member) =>
    folder && !member.startsWith("/") ? `${folder}/${member}` : member,
  );
  call.read(members, true);
  call.write(options.values("-f --file"), "output");
  if (options.has("--remove-files")) call.remove(members, true, true);
  return printed();
}

export const WRITERS: Programs = {
  "rm unlink rimraf del-cli srm": (call) => {
    const options = new Options(call.args);
    if (!options.has("--help"))
      call.remove(
        options.operands,
        options.has("-r -R --recursive") || (!call.program.endsWith("rm") && call.program !== "unlink"),
      );
    return NOTHING;
  },
  shred: (call) => {
    const { operands } = new Options(call.args, { valued: "-n -s" });
    call.write(
      operands.filter((operand) => operand.startsWith("/dev/")),
      "output",
    );
    return call.remove(operands);
  },
  "cp mv install": copy,
  ln: (call) => {
    const options = new Options(call.args);
    if (options.has("-f --force") && options.operands.length === 2) call.write(options.operands.slice(1), "copy");
    return NOTHING;
  },
  "tee sponge": reading((call) => {
    const options = new Options(call.args);
    if (call.program === "sponge") call.write(options.operands, "in-place");
    else
      call.pour(options.operands, call.input.origin === "nothing" ? printed() : call.input, options.has("-a --append"));
    return call.input;
  }),
  truncate: (call) => {
    const options = new Options(call.args, { valued: "-s -r --size" });
    if (options.value("-s --size") === "0") call.pour(options.operands, NOTHING, false);
    else call.write(options.operands, "copy");
    return NOTHING;
  },
  dd,
  "patch gpatch": patch,
  apply_patch: (call) => call.write(patchedFiles(call.args[0] ?? call.input.text), "in-place"),
  "sd rpl fastmod replace-in-file": (call) => {
    const options = new Options(call.args, { valued: "-f -n" });
    const files = options.operands.slice(2);
    if (files.length === 0) return { ...call.input, text: UNKNOWN };
    return options.has("-p --preview --dry-run") ? call.read(files) : call.write(files, "in-place");
  },
  "ast-grep sg": (call) => {
    const options = new Options(call.args.slice(call.args[0] === "run" ? 1 : 0), {
      valued: "-p -r -l --pattern --rewrite --lang",
    });
    const rewrites = options.has("-U --update-all") && options.has("-r --rewrite");
    return rewrites ? call.write(options.operands.length > 0 ? options.operands : ["."], "in-place") : undefined;
  },
  "ed ex vi vim nvim nano emacs code": editor,
  "tar gtar bsdtar": archive,
  "zip 7z 7za": (call) => {
    const { operands } = new Options(
      call.args.slice(0, call.args.includes("-x") ? call.args.indexOf("-x") : undefined),
    );
    call.read(operands.slice(call.program === "zip" ? 1 : 2), true);
    return printed();
  },
  "gzip bzip2 xz zstd gpg age": (call) =>
    printed(
      call.read(new Options(call.args, { valued: "-o -r -i --output" }).operands).text || call.input.text || UNKNOWN,
    ),
  openssl: (call) => {
    const after = (flag: string): string[] => call.args.filter((_, at) => call.args[at - 1] === flag);
    // These print the public half, or nothing.
    if (
      !call.args.some((arg) => /^(x509|req|-pubout|-noout)$/.test(arg)) ||
      (call.args.includes("-text") && call.args[0] !== "x509")
    )
      call.read(after("-in"));
    return call.write([...after("-out"), ...after("-keyout")], "output");
  },
  "chmod black isort rustfmt": { rewrites: true },
  prettier: { rewrites: "-w --write" },
  biome: { rewrites: "--write --fix" },
  eslint: { rewrites: "--fix" },
  ruff: { rewrites: "format --fix" },
  "gofmt goimports shfmt": {
    onlyReads: ({ args }) => args.every((arg) => /^(?:-[ldse]$|[^-\0])/.test(arg)),
    rewrites: "-w",
  },
  "clang-format": { rewrites: "-i" },
  "ssh-keygen": (call) => {
    const options = new Options(call.args, { valued: "-f -t -b -N -C -R -F -E" });
    return options.has("-l -y -R -F -e") ? undefined : call.write(options.values("-f"), "output");
  },
};
