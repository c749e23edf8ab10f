// A new worktree has no ignored files. It borrows the main checkout's packages, with every link to the project's own
// code turned to point at the worktree: otherwise its checks would pass on code that is not its own.
import {
  copyFileSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  realpathSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { fieldsOf, git, SLOW } from "../project/git.ts";
import { bestEffort } from "../project/log.ts";
import type { Project } from "../project/project.ts";
import { kindOf, statOf } from "../shell/disk.ts";
import { isWithin } from "../shell/paths.ts";

const SCRIPT_LIMIT = 64 * 1024;

interface Roots {
  main: string;
  own: string;
}

/** Node looks upwards for what is missing, and so finds by itself the packages of a folder that `isAbove`. */
function lendPackages(folder: string, { main, own }: Roots, isAbove: boolean): void {
  for (const name of readdirSync(join(main, folder))) {
    const [from, to] = [join(main, folder, name), join(own, folder, name)];
    if (name.startsWith("@") || name === ".bin") lendPackages(join(folder, name), { main, own }, isAbove);
    if (/^[@.]/.test(name) || !existsSync(from) || kindOf(to)) continue;
    const real = realpathSync(from);
    const isProjects = isWithin(real, main) && !real.slice(main.length).includes("/node_modules/");
    if (isAbove && !isProjects) continue;
    mkdirSync(dirname(to), { recursive: true });
    symlinkSync(isProjects ? own + real.slice(main.length) : from, to);
  }
}

/** An environment of its own that reads the other's packages, so that installing in it changes nothing there. */
function overlayEnvironment(from: string, to: string, { main, own }: Roots): void {
  const [packages] = new Bun.Glob("lib/*/site-packages").scanSync({ cwd: from, onlyFiles: false });
  if (!packages || !kindOf(`${from}/pyvenv.cfg`) || kindOf(to)) return;
  const turned = (path: string): string =>
    readFileSync(path, "utf8").replace(
      new RegExp(`(${RegExp.escape(from)}|${RegExp.escape(main)})(?![\\w.-])`, "g"),
      (found) => (found === from ? to : own),
    );
  for (const folder of ["bin", packages]) mkdirSync(join(to, folder), { recursive: true });
  writeFileSync(`${to}/.gitignore`, "*\n");
  copyFileSync(`${from}/pyvenv.cfg`, `${to}/pyvenv.cfg`);
  for (const name of readdirSync(`${from}/bin`)) {
    const [source, target] = [`${from}/bin/${name}`, `${to}/bin/${name}`];
    const stats = statOf(source);
    if (stats?.isSymbolicLink()) symlinkSync(readlinkSync(source), target);
    else if (stats?.isFile() && stats.size < SCRIPT_LIMIT && !readFileSync(source).includes(0))
      writeFileSync(target, turned(source), { mode: stats.mode });
    else if (stats?.isFile()) copyFileSync(source, target);
  }
  for (const name of readdirSync(join(from, packages)).filter((one) => /\.pth$|^_+editable.*\.py$/.test(one)))
    writeFileSync(join(to, packages, name), turned(join(from, packages, name)));
  writeFileSync(join(to, packages, "!borrowed.pth"), `${join(from, packages)}\n`);
}

/** From the main checkout's copies, so that no network is used. */
function fillSubmodules({ main, own }: Roots): void {
  if (!kindOf(`${own}/.gitmodules`)) return;
  for (const entry of fieldsOf(
    git(own, ["config", "-z", "--file", ".gitmodules", "--get-regexp", "^submodule\\..*\\.path$"]).stdout,
  )) {
    const [key = "", path = ""] = entry.split("\n");
    const settings = [
      "protocol.file.allow=always",
      `${key.replace(/path$/, "url")}=${join(main, path)}`,
      `${key.replace(/path$/, "active")}=true`,
    ];
    if (kindOf(join(main, path, ".git")))
      git(
        own,
        [...settings.flatMap((one) => ["-c", one]), "submodule", "--quiet", "update", "--checkout", "--", path],
        SLOW,
      );
  }
}

/** Returns the variables under which the worktree's checks see only it. */
export function linkDependencies(project: Project, own: string, main = project.mainRoot): Record<string, string> {
  const roots = { main, own };
  bestEffort(project, "lent submodules", () => fillSubmodules(roots));
  const manifests = fieldsOf(git(own, ["ls-files", "-z", "--", "*package.json", "*pyproject.toml"], SLOW).stdout);
  const { VIRTUAL_ENV: active, PATH = "", PYTHONPATH } = process.env;
  if (active && kindOf(active)) overlayEnvironment(active, `${own}/.venv`, roots);
  for (const folder of new Set([".", ...manifests.map(dirname)])) {
    if (kindOf(join(main, folder, "node_modules")) === "folder")
      lendPackages(join(folder, "node_modules"), roots, folder === "." && isWithin(own, main));
    for (const name of [".venv", "venv"])
      if (kindOf(join(main, folder, name)) === "folder")
        overlayEnvironment(join(main, folder, name), join(own, folder, name), roots);
  }
  const turned = (path: string): string => (isWithin(path, main) ? own + path.slice(main.length) : path);
  return {
    ...(active &&
      kindOf(`${own}/.venv/pyvenv.cfg`) && { VIRTUAL_ENV: `${own}/.venv`, PATH: `${own}/.venv/bin:${PATH}` }),
    ...(PYTHONPATH && { PYTHONPATH: PYTHONPATH.split(":").map(turned).join(":") }),
  };
}

/** Sets them for the commands that this process starts, until it is disposed of. */
export function withVariables(variables: Record<string, string>): Disposable {
  const undo = new DisposableStack();
  for (const [name, value] of Object.entries(variables)) {
    const before = process.env[name];
    undo.defer(
      () => void (before === undefined ? delete process.env[name] : Object.assign(process.env, { [name]: before })),
    );
    process.env[name] = value;
  }
  return undo;
}
