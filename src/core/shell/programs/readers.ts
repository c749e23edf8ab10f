// Programs that print or filter the files they are given.

import type { Call, Program } from "../call.ts";
import { DOWNLOADED, NOTHING, printed, type Stream, UNKNOWN } from "../effects.ts";
import { Options } from "../options.ts";
import { hasWildcard } from "../paths.ts";
import { listing, type Programs, reading } from "./row.ts";
import { awkOutputs, type ScriptOutputs, sedOutputs } from "./scripts.ts";

const contentOf = (call: Call, files: string[], recursive = false): Stream =>
  files.length > 0 ? call.read(files, recursive) : call.input;

/** Still of the same origin, but no longer text that can be told. */
function altered({ text, origin }: Stream): Stream {
  return { text: text.includes(DOWNLOADED) ? DOWNLOADED : UNKNOWN, origin: origin === "nothing" ? "program" : origin };
}

/** Prints some of its input's lines, so all of them stand for its output. */
const selecting =
  (valued: string): Program =>
  (call) =>
    contentOf(call, new Options(call.args, { valued }).operands);

const altering =
  (valued: string): Program =>
  (call) =>
    altered(contentOf(call, new Options(call.args, { valued }).operands));

/** Where `-o` names a file that takes the output. */
const withOutput =
  (valued: string, change = (content: Stream): Stream => content): Program =>
  (call) => {
    const options = new Options(call.args, { valued: `-o --output ${valued}` });
    const content = change(contentOf(call, options.operands));
    call.doubt(options, "--compress-program");
    call.outputTo(options, "-o --output", content);
    return options.has("-o --output") ? NOTHING : content;
  };

/** Where a second operand takes the output. A wildcard may stand for two. */
function fromFirstToSecond(
  call: Call,
  [from, to = "-"]: string[],
  change = (content: Stream): Stream => content,
): Stream {
  const content = change(contentOf(call, from === undefined ? [] : [from]));
  call.mayWrite = hasWildcard(from ?? "");
  if (to === "-") return content;
  call.pour([to], content, false);
  return NOTHING;
}

function xxd(call: Call): Stream {
  // Its long options have one dash, so they cannot be read as clusters.
  const takesValue = /^--?(?:[cglsonR]|cols|groupsize|len|seek|offset|name)$/;
  const operands = call.args.filter((arg, at) => !/^-./.test(arg) && !takesValue.test(call.args[at - 1] ?? ""));
  return fromFirstToSecond(call, operands, altered);
}

function pager(call: Call): Stream {
  const logs = "-o -O --log-file --LOG-FILE";
  const options = new Options(call.args, { valued: logs });
  // After a plus come keys to press, which can save or run anything.
  call.mayWrite = options.operands.some((operand) => /^\+.*[!|sv]/.test(operand));
  call.doubt(options, "--pager");
  call.outputTo(options, logs, altered(call.input));
  return contentOf(call, options.operands);
}

/** The first operand is a pattern or a script, unless an option gives one. */
function filesAfterScript(options: Options, scriptOptions: string): string[] {
  return options.operands.slice(options.has(scriptOptions) ? 0 : 1);
}

function filterOrEdit(call: Call, files: string[], inPlace: boolean): Stream {
  if (!inPlace) return altered(contentOf(call, files));
  call.write(files.length > 0 ? files : [UNKNOWN], "in-place");
  return NOTHING;
}

function runScript(call: Call, { files, isUnsure }: ScriptOutputs, output: Stream): Stream {
  call.mayWrite ||= isUnsure;
  for (const { name, append } of files) call.pour([name], altered(output), append);
  return output;
}

function grep(call: Call): Stream {
  const valued = "-e -f -m -A -B -C -d --regexp --file --include --exclude --exclude-dir --max-count --context";
  const isGrep = call.program.endsWith("grep");
  const options = new Options(call.args, {
    valued: isGrep ? valued : `${valued} -g -t -T -r -j --glob --type --replace`,
  });
  if (!isGrep) call.doubt(options, "--pre --hostname-bin --pager");
  const named = filesAfterScript(options, "-e -f --regexp --file --files");
  const recursive = isGrep ? options.has("-r -R --recursive") : named.length > 0 || call.input.origin === "nothing";
  const roots = named.length === 0 && recursive ? ["."] : named;
  const names = options.values("--include -g --glob").filter((glob) => !glob.startsWith("!"));
  const files =
    names.length > 0 && recursive ? roots.flatMap((root) => names.map((name) => `${root}/**/${name}`)) : roots;
  // These say only whether something matches, or where.
  if (options.has("-l -L --files-with-matches --files")) return printed(`${files.join("\n")}\n`);
  if (options.has("-q --quiet -c --count")) return printed();
  const content = contentOf(call, files, recursive);
  return options.has("-o") ? altered(content) : content;
}

function sed(call: Call): Stream {
  // BSD sed takes its backup suffix as a word of its own.
  const args = call.args.filter((arg, at) => !((arg === "" || arg === ".bak") && call.args[at - 1]?.endsWith("i")));
  const options = new Options(args, { valued: "-e -f -l --expression --file", attached: "iI" });
  const files = filesAfterScript(options, "-e -f --expression --file");
  const script = options.has("-e -f --expression --file")
    ? options.values("-e --expression")
    : options.operands.slice(0, 1);
  call.doubt(options, "-f --file --in-place");
  call.mayWrite ||= options.mayHide("--expression");
  const output = filterOrEdit(call, files, options.has("-i -I --in-place") && !options.has("--help"));
  return runScript(call, sedOutputs(script.join("\n")), output);
}

function awk(call: Call): Stream {
  const options = new Options(call.args, {
    valued: "-f -v -F -i -e --include --file --assign --field-separator",
    inOrder: true,
  });
  const files = filesAfterScript(options, "-f -e --file").filter((operand) => !operand.includes("="));
  const script = options.has("-f -e --file") ? options.values("-e") : options.operands.slice(0, 1);
  // Its other options load code, or write a profile.
  call.mayWrite = !options.hasOnly("-v -F -e --assign --field-separator --posix");
  for (const [, source = "", more] of script.join("\n").matchAll(/\bsystem\(\s*"([^"]*)"\s*([^)\s])?/g))
    call.shellAside(more ? `${source}"$UNKNOWN"` : source);
  const inPlace = options.values("-i --include").some((name) => name.startsWith("inplace"));
  return runScript(
    call,
    awkOutputs(script.join("\n"), options.values("-v --assign")),
    filterOrEdit(call, files, inPlace),
  );
}

function jq(call: Call): Stream {
  const args = call.args.filter(
    (_, at) => ![1, 2].some((back) => /^--(arg|argjson)$/.test(call.args[at - back] ?? "")),
  );
  const options = new Options(args.slice(["e", "eval", "ea", "eval-all"].includes(args[0] ?? "") ? 1 : 0), {
    valued: "-f -o -p --indent",
  });
  if (call.program !== "jq") call.doubt(options, "-s --split-exp --split-exp-file --inplace --in-place");
  return filterOrEdit(call, filesAfterScript(options, "-f"), options.has("-i --inplace --in-place"));
}

function diff(call: Call): Stream {
  const options = new Options(call.args, { valued: "-U -x -I -o --exclude --output" });
  if (!options.has("-q --brief")) call.read(options.operands, options.has("-r"));
  if (call.program === "sdiff") call.outputTo(options, "-o --output");
  return printed();
}

export const READERS: Programs = {
  "grep egrep fgrep zgrep rg ag ack": reading(grep),
  "sed gsed": reading(sed),
  "cat tac zcat": reading(selecting("")),
  "head tail": reading(selecting("-n -c")),
  "less more most bat batcat": reading(pager),
  view: selecting(""),
  nl: reading(altering("-b -w -s -v -i")),
  "awk gawk mawk nawk": reading(awk),
  "jq yq tomlq": reading(jq),
  sort: reading(withOutput("-k -t -S -T")),
  shuf: reading(withOutput("-n -i")),
  uniq: reading((call) =>
    fromFirstToSecond(
      call,
      new Options(call.args, { valued: "-f -s -w --skip-fields --skip-chars --check-chars" }).operands,
    ),
  ),
  tr: listing(({ input }) => (input.text.includes("\n") ? input : altered(input))),
  "cut paste column fold fmt pr rev expand unexpand join comm envsubst": reading(altering("-d -f -c -b -w -t")),
  "od hexdump hd strings": reading(altering("-n -l -s -w -t")),
  "iconv base64 base32 basenc uuencode": reading(withOutput("-f -t -w", altered)),
  xxd: reading(xxd),
  "diff sdiff colordiff": reading(diff),
  vimdiff: diff,
};
