// Follows secrets through a command, from files, variables and the tools that print them, to where they would leak.
import { isRead, type Read, type Run, type Source, UNKNOWN } from "../../../core/shell/effects.ts";
import { gitCommand } from "../../../core/shell/git-command.ts";
import { gitRuns } from "../../../core/shell/git-runs.ts";
import { isScratch, nameOf } from "../../../core/shell/paths.ts";
import { type SecretKind, secretKind } from "../../../core/shell/secret-files.ts";
import { isAmong } from "../../../core/shell/table.ts";
import { quoted, type Uses, useOf } from "../../../core/shell/uses.ts";
import { shown } from "../../../core/shell/wording.ts";
import { worktreeRootOf } from "../../../core/worktree/repository.ts";
import type { Subject } from "../rule.ts";
import { grepOf } from "./grep.ts";
import { dumpsEnvironment, printedBy } from "./printers.ts";

export interface Secret {
  /** A file that the call names, one that a search comes upon, or what a program or a variable holds. */
  kind: SecretKind | "found" | "printed";
  /** A file's path, or words for the rest. */
  name: string;
  /** Where it is a list of settings, for a filter to choose among. */
  lines?: string[];
  /** The lines are only the secret ones, and some stand for what cannot be seen. */
  isListing?: boolean;
}

// Most calls meet no secret, and load none of these.
const lines = (): typeof import("./lines.ts") => require("./lines.ts");
const filters = (): typeof import("./filters.ts") => require("./filters.ts");
const searches = (): typeof import("./searches.ts") => require("./searches.ts");
const scripts = (): typeof import("./scripts.ts") => require("./scripts.ts");

const SHOW_NOTHING = "source . eval read mapfile export test [ true : wc md5sum sha1sum sha256sum shasum cmp ssh-add";
const SENDERS = "curl wget http https xh nc gh glab mail";
const INTERPRETER = /^(?:python|node|bun$|deno$|tsx$|ruby|perl|php|g?awk$)/;
const LOGIN_USES: Uses = { "docker podman helm oras gh": "--password-stdin|--with-token" };
/** Not secret files, unless someone has put a secret in. */
const MAY_ASSIGN = /\/\.(?:(?:ba|z)shrc|zshenv|(?:bash_|z)?profile|npmrc|git\/config)$/;
const isTerminal = (path: string): boolean => /^\/dev\/(?:stdout|stderr|tty|fd\/[12])$/.test(path);

class Flow {
  readonly leaks = new Set<Secret>();
  private readonly carried = new Map<Source, Secret[]>();
  private readonly taken = new Set<Source>();
  /** The lines of the secret files that the command has read so far, which it may have made variables. */
  private readonly loaded: string[] = [];
  private readonly wrappers: { depth: number; secrets: Secret[] }[] = [];
  private isTraced = false;

  constructor(private readonly subject: Subject) {
    const { runs, reads } = subject;
    for (const { inputFrom = [], argsFrom = [] } of runs)
      for (const one of [...inputFrom, ...argsFrom]) this.taken.add(one);
    for (const read of reads)
      if (read.path.startsWith("/dev/fd/")) for (const one of read.from ?? []) this.taken.add(one);
    for (const run of runs) this.follow(run);
    for (const read of reads)
      if (!this.taken.has(read)) this.leak(this.secretsOf(read).filter(({ kind }) => kind !== "printed"));
  }

  private leak(secrets: Secret[]): void {
    for (const secret of secrets) this.leaks.add(secret);
  }

  private secretsOf(source: Source): Secret[] {
    return this.carried.getOrInsertComputed(source, () =>
      typeof source === "string" ? this.inVariable(source) : isRead(source) ? this.inFile(source) : [],
    );
  }

  private secretsIn(sources: Source[] = []): Secret[] {
    return [...new Set(sources.flatMap((source) => this.secretsOf(source)))];
  }

  private inVariable(name: string): Secret[] {
    if (name === "*") return [this.listing("The environment")];
    if (name === UNKNOWN) return [{ kind: "printed", name: "A variable whose name is known only when it runs" }];
    const set = this.loaded.findLast((line) => line.replace(/^export /, "").startsWith(`${name}=`));
    const isSecret = set
      ? lines().isSecretLine(set)
      : lines().isSecretVariable(name, this.subject.surroundings.env[name]);
    return isSecret ? [{ kind: "printed", name: `$${name}` }] : [];
  }

  private listing(name: string): Secret {
    const { isSecretLine, isSecretVariable } = lines();
    const own = Object.entries(this.subject.surroundings.env)
      .filter(([variable, value]) => value && isSecretVariable(variable, value))
      .map((pair) => pair.join("="));
    return {
      kind: "printed",
      name,
      isListing: true,
      lines: [...own, ...this.loaded.filter(isSecretLine), ...filters().TYPICAL_LINES],
    };
  }

  private inFile({ path, recursive, from, remote }: Read): Secret[] {
    const { surroundings } = this.subject;
    const kind = secretKind(path, surroundings.home, recursive);
    const assigned = !remote && MAY_ASSIGN.test(path) ? lines().secretAssignmentsIn(path) : [];
    if (!kind && assigned.length > 0)
      return [{ kind: "printed", name: shown(path, surroundings), lines: assigned, isListing: true }];
    // A scratch copy is judged when it is made.
    if (!kind || isScratch(path, surroundings)) return this.secretsIn(from);
    if (path.startsWith("/proc/")) return [{ ...this.listing(path), kind }];
    const isEnvFile = /^\.env|\.env$|^\.dev\.vars/.test(nameOf(path));
    const own = (remote ? undefined : lines().linesOf(path)) ?? (isEnvFile ? [] : undefined);
    if (isEnvFile) for (const line of own ?? []) this.loaded.push(line);
    const isSettings = isEnvFile || own?.every((line) => /^\s*(?:[#;[]|[^\s=]+\s*=|$)/.test(line));
    return [{ kind, name: path, lines: isSettings ? own : undefined }];
  }

  /** Git's settings hold a secret only where a token was put in an address or a header. */
  private inGitSettings(run: Run): Secret[] {
    const { verb, args } = gitCommand(run.args, run.cwd);
    const asked = `${verb} ${args.join(" ")}`;
    const isRemotes = /^remote (?:-v|--verbose|get-url|show)|^config (?:--get )?remote\.\S+\.url$/.test(asked);
    if (!isRemotes && !/^config .*(?:-l\b|\blist\b|--get-regexp)/.test(asked)) return [];
    const { project, surroundings } = this.subject;
    const files = [
      args.includes("--global") ? [] : `${project.commonDir}/config`,
      isRemotes || args.includes("--local") ? [] : `${surroundings.home}/.gitconfig`,
    ];
    const found = files
      .flat()
      .flatMap((file) => lines().linesOf(file) ?? [])
      .filter((line) => (isRemotes ? /^\s*(?:push)?url\b/ : /:\/\/[^/]*@|token|password|extraheader/i).test(line))
      .filter((line) => !/^\s*helper/.test(line) && lines().isSecretLine(line));
    return found.length > 0 ? [{ kind: "printed", name: quoted("git", run.args), lines: found, isListing: true }] : [];
  }

  /** The secrets that it prints without being handed any. */
  private madeBy(run: Run): Secret[] {
    const { program, args } = run;
    // Past the limits, what a wrapper starts may not have been seen.
    if (dumpsEnvironment(run) && !this.subject.incomplete) return this.secretsOf("*");
    if (program === "printenv") return this.secretsIn(args);
    if (isAmong(program, "export declare typeset")) {
      const names = args.filter((arg) => !arg.startsWith("-"));
      if (run.assigns || args.some((arg) => /^-.*[fF]/.test(arg))) return [];
      return this.secretsIn(names.length === 0 ? ["*"] : args.includes("-p") ? names : []);
    }
    if (INTERPRETER.test(program) && /env|settings/i.test(args.join() + run.input))
      return this.secretsIn(scripts().variablesPrintedBy(run));
    if (program === "envsubst") {
      const templates = run.inputFrom?.flatMap((source) => (isRead(source) && lines().linesOf(source.path)) || []);
      return this.secretsIn([...(templates ?? []), run.input].join("\n").match(/(?<=\$\{?)[A-Z_]\w*/g) ?? []);
    }
    const grep = run.remote ? undefined : grepOf(run);
    if (grep) {
      const files = searches().secretFilesShownBy(grep, this.subject, run.input !== "");
      return files.map((name) => ({ kind: "found", name, lines: lines().linesOf(name) }));
    }
    const printed = printedBy(run, (name) =>
      lines().isSecretVariable(name.toUpperCase().replace(/\W/g, "_"), undefined),
    );
    if (printed === "settings") return [this.listing(quoted(program, args))];
    if (printed) return [{ kind: "printed", name: quoted(program, args) }];
    return program === "git" && !run.remote ? this.inGitSettings(run) : [];
  }

  /** What it prints of those that it reads. A program that is not known may do anything with a file. */
  private passedOn(run: Run, read: Secret[]): Secret[] {
    const { program, args, wraps } = run;
    if (read.length === 0 || isAmong(program, SHOW_NOTHING) || useOf(run, LOGIN_USES)) return [];
    if (isAmong(program, filters().FILTERS)) return read.flatMap((secret) => filters().filtered(secret, run) ?? []);
    const isHandedOn = wraps && !INTERPRETER.test(program) && program !== "ssh";
    const isKeptSecret =
      isAmong(program, "cp mv") && read.every(({ kind }) => kind !== "keys") && this.copiesToSecretFiles(run);
    if (!isHandedOn && !isKeptSecret) this.leak(read.filter(({ kind }) => kind !== "printed" && kind !== "found"));
    if (isAmong(program, SENDERS)) this.leak(read.filter(({ isListing }) => isListing && !args.includes("secret")));
    return program === "tee" ? read : [];
  }

  /** As for a backup, or for another worktree. The copy is then guarded as the original is. */
  private copiesToSecretFiles({ program }: Run): boolean {
    const { writes, surroundings } = this.subject;
    const addsWorktree = gitRuns(this.subject).some(({ verb }) => verb === "worktree");
    const copies = writes.filter(({ by }) => by === program);
    const isGuarded = (path: string): boolean =>
      nameOf(path).startsWith(".env") &&
      !isScratch(path, surroundings) &&
      !/\/(?:public|static|dist)\//.test(path) &&
      !!secretKind(path, surroundings.home, false);
    return (
      copies.length > 0 &&
      copies.every(({ path, remote }) => !remote && isGuarded(path) && (addsWorktree || worktreeRootOf(path)))
    );
  }

  /** A secret in an argument is being used, unless the program shows it or sends a file's content off. */
  private handedTo({ program, args }: Run, given: Secret[]): Secret[] {
    if (given.length === 0) return given;
    if (this.isTraced || (program === "curl" && args.some((arg) => /^(?:-[a-zA-Z]*v[a-zA-Z]*|--verbose)$/.test(arg))))
      this.leak(given);
    const isContent = (arg: string, at: number): boolean =>
      arg.includes(UNKNOWN) &&
      !/^(?:-H|-u|--header|--user)$/.test(args[at - 1] ?? "") &&
      !arg.startsWith("Authorization");
    const sends = isAmong(program, SENDERS) && args.some(isContent);
    if (isAmong(program, "echo printf print")) return given;
    this.leak(given.filter(({ kind, isListing }) => kind === "keys" || (sends && (kind === "secret" || isListing))));
    return [];
  }

  private follow(run: Run): void {
    const { program, args, depth, outputFile } = run;
    while ((this.wrappers.at(-1)?.depth ?? -1) >= depth) this.wrappers.pop();
    // Looking at a variable costs something, and most programs would only use it.
    const mayShow = this.isTraced || run.wraps || isAmong(program, `echo printf print ${SENDERS}`);
    const sources = run.argsFrom?.filter((source) => mayShow || typeof source !== "string");
    const { env } = this.subject.surroundings;
    const isInArgs = ({ name }: Secret): boolean => args.some((arg) => arg.includes(env[name.slice(1)] || UNKNOWN));
    const given = [
      ...this.secretsIn(sources),
      ...(sources?.length ? [] : (this.wrappers.at(-1)?.secrets.filter(isInArgs) ?? [])),
    ];
    const read = this.secretsIn(run.inputFrom);
    if (run.wraps) this.wrappers.push({ depth, secrets: program === "xargs" ? [...given, ...read] : given });
    if (isAmong(program, "set bash sh zsh") && /^[-+][a-z]*x/.test(args[0] ?? "")) this.isTraced = args[0]?.[0] === "-";
    if (this.isTraced && isAmong(program, "source .")) this.leak(read);

    const output = [...this.handedTo(run, given), ...this.passedOn(run, read), ...this.madeBy(run)];
    this.carried.set(run, output);
    if (outputFile === undefined || isTerminal(outputFile)) {
      if (run.isShown && !this.taken.has(run)) this.leak(output);
    } else if (outputFile !== "/dev/null") this.leak(output.filter(({ kind }) => kind === "keys" || kind === "secret"));
  }
}

const known = new WeakMap<Subject, Secret[]>();

export function leaksOf(subject: Subject): Secret[] {
  return known.getOrInsertComputed(subject, () => {
    const isSearch = subject.call.actions.some((action) => "search" in action);
    const found = isSearch ? searches().secretFilesShownByTool(subject) : [];
    return [...new Flow(subject).leaks, ...found.map((name): Secret => ({ kind: "found", name }))];
  });
}
