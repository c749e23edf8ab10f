// Programs that fetch from other machines, or send files to them.

import type { Call } from "../call.ts";
import { DOWNLOADED, NOTHING, printed, type Stream } from "../effects.ts";
import { Options } from "../options.ts";
import { nameOf } from "../paths.ts";
import { isAmong } from "../table.ts";
import { isRemotePath, transfer } from "./copies.ts";
import { type Programs, reading, verbs } from "./row.ts";

function download(call: Call, urls: string[], files: string[]): Stream {
  call.effects.urls.push(...urls);
  const content = printed(DOWNLOADED);
  call.remove(
    files.filter((file) => file !== "-"),
    false,
    false,
    "output",
  );
  call.write(files, "output", content);
  return files.length === 0 || files.includes("-") || files.includes("/dev/stdout") ? content : NOTHING;
}

function sendFiles(call: Call, files: string[]): void {
  call.read(files.map((file) => call.withHome(file)));
}

/** `@file`, `name=@file` or `name=<file`. */
const attachments = (values: string[]): string[] =>
  values.flatMap((value) => /^(?:[\w[\]-]*=?@|[\w-]+=<)([^;]+)/.exec(value)?.[1] ?? []);

const CURL_DATA = "-d -F --data --data-binary --data-urlencode --data-ascii --form --json";
const CURL_LOGS = "-D -c --dump-header --cookie-jar --trace --trace-ascii --stderr --libcurl --etag-save";

function curl(call: Call): Stream {
  const valued = `${CURL_DATA} ${CURL_LOGS} -o -T -H -X -u -w -A -e -b -m -x -E -K --output --upload-file --header --request --user --url --data-raw --cert --key --cacert --max-time --retry --proto`;
  const options = new Options(call.args, { valued });
  sendFiles(call, [...attachments(options.values(CURL_DATA)), ...options.values("-T --upload-file")]);
  call.outputTo(options, CURL_LOGS);
  call.doubt(options, "-K --config --remote-name-all --hsts --alt-svc --ssl-sessions");
  call.mayWrite ||= call.args.some((arg) => arg.includes("%output{") || arg.startsWith("file:"));
  const urls = [...options.operands, ...options.values("--url")];
  return download(call, urls, options.has("-O --remote-name") ? urls.map(nameOf) : options.values("-o --output"));
}

function wget(call: Call): Stream {
  const options = new Options(call.args, {
    valued: "-O -P -o -T -t --output-document --post-file --body-file --header",
  });
  sendFiles(call, options.values("--post-file --body-file"));
  const named = options.values("-O --output-document");
  return download(
    call,
    options.operands,
    named.length > 0 ? named : options.operands.map((url) => `${options.value("-P") ?? "."}/${nameOf(url)}`),
  );
}

function copyAcross(call: Call, args: string[]): undefined {
  const options = new Options(args, {
    valued: `-e -F --exclude --include --profile${call.program === "scp" ? " -i -P -o" : ""}`,
  });
  const sources = [...options.operands];
  const target = sources.pop();
  if (target === undefined || options.has("-n --dry-run --dryrun --list-only")) return;
  transfer(call, sources, target, {
    keepsExisting: options.has("--ignore-existing"),
    // A cloud's tools copy what a folder holds, and not the folder.
    mergesContents: !isAmong(call.program, "scp rsync") && (!call.args.includes("cp") || options.has("--recursive")),
  });
  if (options.has("--remove-source-files")) {
    const moved = sources.filter((source) => !isRemotePath(source));
    call.remove(moved, true, true);
    for (const source of moved)
      call.scope.trace.movedFrom.set(call.locate(`${target}/${nameOf(source)}`).path, call.locate(source).path);
  }
  if (!args.some((arg) => arg.startsWith("--del"))) return;
  // Mirroring deletes whatever the source lacks.
  const isRemote = isRemotePath(target);
  const place = isRemote
    ? { path: `/${target.replace(/^[^/]+:\/*/, "")}`, by: call.program, remote: true }
    : call.locate(target);
  call.effects.deletes.push({ ...place, recursive: true, moved: false, order: call.effects.runs.length });
}

export function cloudCopy(call: Call): undefined {
  const verbAt = call.args.findIndex((arg) => ["cp", "sync", "mv", "copy", "rsync"].includes(arg));
  return verbAt < 0 ? undefined : copyAcross(call, call.args.slice(verbAt + 1));
}

function gh(call: Call): undefined {
  const [noun, verb] = call.args;
  const options = new Options(call.args.slice(2), {
    valued: "-d -f -b -t -F --desc --filename --body --title --body-file",
  });
  const uploads = (noun === "gist" && verb === "create") || (noun === "release" && verb === "upload");
  sendFiles(call, [
    ...(uploads ? options.operands : []),
    ...(noun === "api" ? attachments(call.args) : options.values("-F --body-file")),
  ]);
}

export const NETWORK: Programs = {
  curl: reading(curl),
  wget,
  "http https xh fetch": (call) => {
    sendFiles(call, attachments(call.args));
    return download(call, new Options(call.args).operands, []);
  },
  "nc ncat netcat telnet socat": (call) => download(call, call.args, []),
  "scp rsync": (call) => copyAcross(call, call.args),
  "aws gsutil rclone": cloudCopy,
  gh: {
    follow: gh,
    onlyReads: verbs(
      "api|search|status|auth status|(?:pr|issue|run|repo|release|workflow|label) (?:view|list|status|diff|checks|watch)|(?:pr|issue) (?:create|comment|edit|ready|review)",
    ),
  },
};
