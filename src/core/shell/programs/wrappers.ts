// Programs that run the command in their arguments.

import type { Call, Program } from "../call.ts";
import { printed, type Stream } from "../effects.ts";
import { Options } from "../options.ts";
import { absolute } from "../paths.ts";
import { commandLine } from "../quoting.ts";
import { isAmong } from "../table.ts";
import { type Programs, reading, starting, verbs } from "./row.ts";

const isAssignment = (word: string): boolean => /^[A-Za-z_]\w*=/.test(word);

function runWrapped(call: Call, words: string[], folder?: string): Stream | undefined {
  const variables = new Map(call.scope.variables);
  let first = 0;
  for (; words[first]?.includes("=") && isAssignment(words[first] as string); first++) {
    const [name = "", ...value] = (words[first] as string).split("=");
    variables.set(name, [value.join("=")]);
  }
  if (first === words.length) return undefined;
  return call.run(words.slice(first), { variables, cwd: absolute(folder ?? ".", call.scope.cwd) });
}

/** `skip` operands, such as a duration, stand before the command. */
const wrapping =
  (valued = "", skip = 0): Program =>
  (call) => {
    const options = new Options(call.args, { valued, inOrder: true });
    return runWrapped(call, options.operands.slice(skip), options.value("--chdir"));
  };

/** For a program whose `-c` holds a shell command. */
const withShellOption =
  (valued: string, skip: number): Program =>
  (call) => {
    const source = call.args.find((_, at) => /^(-[a-z]*c|--command|--run)$/.test(call.args[at - 1] ?? ""));
    return source === undefined || (call.program === "flock" && call.args.indexOf(source) > 3)
      ? wrapping(valued, skip)(call)
      : call.shell(source);
  };

const PACKAGE_OPTIONS =
  "-p -w -F -C -n -e --package --filter --workspace --dir --prefix --cwd --with --from --python --project --directory --env-file --extra --group --name --spec --node --scope";

function runPackage(call: Call, args: string[], folder?: string): Stream | undefined {
  const options = new Options(args, { valued: `${PACKAGE_OPTIONS} -c --call`, inOrder: true });
  const source = options.value("-c --call");
  if (source !== undefined) return call.shell(source);
  const [name, ...rest] = options.operands;
  // `vercel@latest` is vercel, and so is `@vercel/cli`. Some packages add a word to their program's name.
  return name === undefined
    ? undefined
    : runWrapped(
        call,
        [
          name
            .replace(/(?<=.)@[^/]*$/, "")
            .replace(/^@([\w-]+)\/cli$/, "$1")
            .replace(/(?<=^(?:firebase|netlify|eas))-(?:tools|cli)$/, ""),
          ...rest,
        ],
        options.value("--directory") ?? folder,
      );
}

/** A tool that runs a command after one of its verbs, as in `uv run` or `pnpm exec`. */
export const afterVerb =
  (verbs: string, otherwise?: Program): Program =>
  (call) => {
    const options = new Options(call.args, { valued: PACKAGE_OPTIONS.replace("-w ", ""), inOrder: true });
    const [verb = "", ...rest] = options.operands;
    // `npm create vite` runs create-vite.
    if (isAmong(verb, "create init") && isAmong(call.program, "npm pnpm yarn bun") && /^\w/.test(rest[0] ?? ""))
      return runPackage(call, [`create-${rest[0]}`, ...rest.slice(1)]);
    if (!isAmong(verb, verbs)) return otherwise?.(call);
    return runPackage(call, verb === "tool" ? rest.slice(1) : rest, options.value("-C --dir --cwd --directory"));
  };

/** A tool whose own arguments end at `--`. */
const afterDashes: Program = (call) =>
  call.args.includes("--") ? runWrapped(call, call.args.slice(call.args.indexOf("--") + 1)) : undefined;

export const WRAPPERS: Programs = {
  "sudo doas pkexec run0": {
    follow: wrapping("-u -g -h -p -C -D -R -T -U --user --group"),
    onlyReads: ({ wraps, args }) => wraps === true && !isAmong(args[0] ?? "", "-e --edit"),
  },
  "timeout gtimeout": starting(wrapping("-k -s --signal --kill-after", 1)),
  env: reading((call) => {
    const options = new Options(call.args, { valued: "-u -C -S --unset --chdir", inOrder: true });
    call.doubt(options, "--split-string");
    const split = options.value("-S")?.split(" ") ?? [];
    return runWrapped(call, [...split, ...options.operands], options.value("-C --chdir"));
  }),
  command: reading((call) => (/^-[vV]/.test(call.args[0] ?? "") ? printed(`${call.args[1]}\n`) : wrapping()(call))),
  // In this shell, so that `builtin cd` moves it.
  builtin: starting((call) => call.machine.run(call.args, call.scope, call.input)),
  "exec setsid busybox chronic unbuffer caffeinate cross-env noglob": starting(wrapping("-a")),
  "nohup xvfb-run corepack": wrapping("-a"),
  "shx toybox pkgx winpty proxychains torsocks fakeroot firejail unshare sandbox-exec env-cmd wsl":
    wrapping("-f -d -u --file"),
  arch: reading((call) => wrapping("-arch -d")(call)),
  xcrun: (call) =>
    new Options(call.args.slice(0, 1)).has("-f --find") ? undefined : wrapping("-sdk --sdk --toolchain")(call),
  "entr systemd-run": (call) => call.shellAside(commandLine(new Options(call.args, { inOrder: true }).operands)),
  hub: (call) => call.run(["git", ...call.args]),
  "concurrently hyperfine cross-env-shell": (call) => {
    const options = new Options(call.args, { valued: "-n -c -p -w -r --names --prepare --warmup --runs" });
    for (const source of [...options.values("--prepare"), ...options.operands]) call.shellAside(source);
    return undefined;
  },
  "tmux screen": (call) => {
    const verbAt = call.args.findIndex((arg) =>
      /^(?:new(?:-session|-window)?|send(?:-keys)?|split-window|-dmS)$/.test(arg),
    );
    const { operands } = new Options(call.args.slice(verbAt + Number(call.program === "tmux")), {
      valued: "-s -t -n -c -x -y -S",
      inOrder: true,
    });
    if (verbAt < 0 || operands.length === 0) return undefined;
    if (call.program === "screen") return call.shellAside(commandLine(operands));
    return call.shellAside(operands.filter((word) => !/^(?:Enter|C-\w)$/.test(word)).join(" "));
  },
  osascript: (call) => {
    for (const [, source = ""] of call.args.join("\n").matchAll(/do (?:shell )?script "((?:\\.|[^"\\])*)"/g))
      call.shellAside(source.replace(/\\(.)/g, "$1"));
    return undefined;
  },
  "git-reset git-clean git-checkout git-restore git-push": (call) =>
    call.run(["git", call.program.slice(4), ...call.args]),
  nix: (call) => {
    const [verb, flake = "", ...rest] = call.args.filter((arg) => arg !== "--");
    if (verb === "run") return runWrapped(call, [flake.replace(/^.*#/, ""), ...rest]);
    const at = call.args.findIndex((arg) => arg === "-c" || arg === "--command");
    return at < 0 ? undefined : runWrapped(call, call.args.slice(at + 1));
  },
  rtk: {
    // These verbs run the command after them. Any other is the program's own name.
    follow: (call) =>
      runWrapped(
        call,
        new Options(call.args, { inOrder: true }).operands.filter(
          (word, at) => at > 0 || !isAmong(word, "test err summary proxy"),
        ),
      ),
    onlyReads: ({ wraps }) => wraps === true,
  },
  "nice ionice stdbuf": starting(wrapping("-n -c -o -e -i -p")),
  "time strace ltrace": starting((call) => {
    const valued = "-n -c -f -o -e -i -p -s --output";
    const options = new Options(call.args, { valued, inOrder: true });
    call.outputTo(options, "-o --output", printed(), options.has("-a -A --append"));
    return wrapping(valued)(call);
  }),
  "taskset chroot chrt": starting(wrapping("", 1)),
  sshpass: starting(wrapping("-p -f")),
  watch: starting((call) =>
    call.shell(new Options(call.args, { valued: "-n --interval", inOrder: true }).operands.join(" ")),
  ),
  flock: withShellOption("-w -E", 1),
  "su runuser script nix-shell": withShellOption("", Number.POSITIVE_INFINITY),
  "npx pnpx bunx uvx": (call) => runPackage(call, call.args),
  "uv poetry pdm pipenv hatch rye pixi pipx conda mamba micromamba": afterVerb("run tool"),
  "devbox railway volta": afterVerb("run"),
  npm: {
    follow: afterVerb("exec x"),
    onlyReads: verbs("ls|list|view|info|show|outdated|explain|why|root|whoami|config get"),
  },
  "bundle composer asdf rbenv pyenv nodenv fnm lerna nx": afterVerb("exec x"),
  // These two also run an installed program by its bare name.
  "pnpm yarn": afterVerb("exec dlx", (call) => {
    const { operands } = new Options(call.args, { valued: PACKAGE_OPTIONS.replace("-w ", ""), inOrder: true });
    // In which of the workspaces is not known, so it is judged where it starts.
    if (isAmong(operands[0] ?? "", "workspace workspaces"))
      return runPackage(call, ["yarn", ...operands.slice(2)]) && undefined;
    if (operands[0] === "run" && isAmong(operands[1] ?? "", "rimraf shx del-cli prisma drizzle-kit")) operands.shift();
    const isOwnVerb = isAmong(operands[0] ?? "run", "run install rm unlink patch env link node add remove test");
    return isOwnVerb ? undefined : runPackage(call, operands) && undefined;
  }),
  rutter: (call) => {
    const options = new Options(call.args, { valued: "--project --falsifier --must-not-break --run" });
    for (const source of options.values("--falsifier --must-not-break --run")) call.shell(source);
    const command =
      options.operands[0] === "check" ? options.operands.slice(options.beforeDashes ?? options.operands.length) : [];
    return command.length === 1 ? call.shell(command[0] as string) : runWrapped(call, command);
  },
  direnv: (call) => (call.args[0] === "exec" ? runWrapped(call, call.args.slice(2)) : undefined),
  "dotenv dotenvx mise rtx op doppler aws-vault infisical chamber": afterDashes,
};
