// Programs that print or filter the files they are given.
import type { Call, Program } from "../call.ts";
import { DOWNLOADED, NOTHING, printed, type Stream, UNKNOWN } from "../effects.ts";
import { Options } from "../options.ts";
import type { Table } from "../table.ts";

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

/** The first operand is a pattern or a script, unless an option gives one. */
function filesAfterScript(options: Options, scriptOptions: string): string[] {
  return options.operands.slice(options.has(scriptOptions) ? 0 : 1);
}

function filterOrEdit(call: Call, files: string[], inPlace: boolean): Stream {
  if (!inPlace) return altered(contentOf(call, files));
  call.write(files.length > 0 ? files : [UNKNOWN], "in-place");
  return NOTHING;
}

function grep(call: Call): Stream {
  const valued = "-e -f -m -A -B -C -d --regexp --file --include --exclude --exclude-dir --max-count --context";
  const isGrep = call.program.endsWith("grep");
  const options = new Options(call.args, {
    valued: isGrep ? valued : `${valued} -g -t -T -r -j --glob --type --replace`,
  });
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
  return filterOrEdit(call, files, options.has("-i -I --in-place") && !options.has("--help"));
}

function awk(call: Call): Stream {
  const options = new Options(call.args, { valued: "-f -v -F -i -e --include --file --assign", inOrder: true });
  const files = filesAfterScript(options, "-f -e --file").filter((operand) => !operand.includes("="));
  return filterOrEdit(
    call,
    files,
    options.values("-i --include").some((name) => name.startsWith("inplace")),
  );
}

function jq(call: Call): Stream {
  const args = call.args.filter(
    (_, at) => ![1, 2].some((back) => /^--(arg|argjson)$/.test(call.args[at - back] ?? "")),
  );
  const options = new Options(args.slice(["e", "eval", "ea", "eval-all"].includes(args[0] ?? "") ? 1 : 0), {
    valued: "-f -o -p --indent",
  });
  return filterOrEdit(call, filesAfterScript(options, "-f"), options.has("-i --inplace --in-place"));
}

function sort(call: Call): Stream {
  const options = new Options(call.args, { valued: "-o -k -t -S -T --output" });
  const content = contentOf(call, options.operands);
  const output = options.value("-o --output");
  if (output) call.pour([output], content, false);
  return output ? NOTHING : content;
}

export const READERS: Table<Program> = {
  "grep egrep fgrep zgrep rg ag ack": grep,
  "sed gsed": sed,
  "cat tac less more most bat batcat view zcat": selecting(""),
  "head tail uniq shuf": selecting("-n -c"),
  nl: altering("-b -w -s -v -i"),
  "awk gawk mawk nawk": awk,
  "jq yq tomlq": jq,
  sort,
  tr: ({ input }) => (input.text.includes("\n") ? input : altered(input)),
  "cut paste column fold fmt pr rev expand unexpand join comm iconv envsubst": altering("-d -f -c -b -w -t"),
  "xxd od hexdump hd strings base64 base32 basenc uuencode": altering("-n -l -s -w -t"),
  "diff sdiff colordiff vimdiff": (call) => {
    const options = new Options(call.args, { valued: "-U -x -I --exclude" });
    if (!options.has("-q --brief")) call.read(options.operands, options.has("-r"));
    return printed();
  },
};
