// Programs that edit or delete the files they are given.

import type { Call } from "../call.ts";
import { NOTHING, printed, type Stream, UNKNOWN } from "../effects.ts";
import { Options } from "../options.ts";
import { type Programs, reading } from "./row.ts";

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
  if (!call.args.some((arg) => /notrunc|append/.test(arg))) call.remove(setting("of"), false, false, "copy");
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

export const WRITERS: Programs = {
  "rm grm unlink rimraf del-cli del premove srm": (call) => {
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
  ln: (call) => {
    const options = new Options(call.args);
    if (!options.has("-f --force") || options.operands.length !== 2) return NOTHING;
    call.remove(options.operands.slice(1), false, false, "copy");
    call.write(options.operands.slice(1), "copy");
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
