// Keeps a command in a linked worktree from running another checkout's code, which an editable install or a variable may name.

import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import type { Variables } from "../../base/environment.ts";
import { readOwn } from "../../base/files.ts";
import type { Project } from "../../project/project.ts";
import { kindOf } from "../../shell/disk.ts";
import { isBorrowedFrom } from "./python.ts";
import { Redirect } from "./redirect.ts";

const NAMES_PATHS = /PATH$|^(?:VIRTUAL_ENV|GOWORK|BUNDLE_GEMFILE|RUBYLIB|PERL5LIB|UV_PROJECT)$/;

/** Every Python loads it at its start, in whatever environment, once the editable installs are in place. */
const startupModule = ({ own, roots }: Redirect): string => `
import atexit, os, sys
OWN, ROOTS, HERE = ${JSON.stringify(own)}, ${JSON.stringify(roots)}, os.path.dirname(__file__)

def within(path, folder):
    return (path + "/").startswith(folder + "/")

def own(path):
    for root in ROOTS:
        if within(path, root):
            installed = "-packages/" in path + "/" or any(within(path, p) and within(p, root) for p in (sys.prefix, sys.base_prefix))
            return path if installed else OWN + path[len(root):]
    return path

def is_foreign(path):
    return own(path) != path and os.path.exists(own(path))

def installed_copies():
    for folder in filter(os.path.isdir, (p for p in sys.path if str(p).endswith("-packages"))):
        for name in os.listdir(folder):
            note = os.path.join(folder, name, "direct_url.json")
            if name.endswith(".dist-info") and os.path.exists(note):
                import json, urllib.parse
                with open(note) as file:
                    about = json.load(file)
                if not about.get("dir_info", {"editable": True}).get("editable") and is_foreign(urllib.parse.unquote(about["url"][7:])):
                    with open(os.path.join(folder, name, "RECORD")) as file:
                        yield from (os.path.join(folder, line.split(",")[0]) for line in file)

@atexit.register
def report():
    modules = [module for module in list(sys.modules.values()) if type(module) is type(sys)]
    loaded = {path for path in (module.__dict__.get("__file__") for module in modules) if isinstance(path, str)}
    foreign = [*filter(is_foreign, loaded), *loaded.intersection(installed_copies())]
    if foreign and os.path.isdir(HERE):
        with open(os.path.join(HERE, "foreign"), "w") as file:
            file.write(min(foreign))

sys.path[:] = [own(path) if is_foreign(path) else path for path in sys.path if path != HERE]
for name, module in list(sys.modules.items()):
    if name.startswith("__editable__") and hasattr(module, "MAPPING"):
        module.MAPPING.update({key: own(path) for key, path in module.MAPPING.items()})
        for paths in getattr(module, "NAMESPACES", {}).values():
            paths[:] = map(own, paths)

import importlib.machinery
hidden = importlib.machinery.PathFinder.find_spec("sitecustomize")
if hidden:
    import importlib.util
    hidden.loader.exec_module(importlib.util.module_from_spec(hidden))
`;

export interface Isolation extends Disposable {
  env: Variables;
  /** Once the command has ended: a file of the project's that it loaded from somewhere else all the same. */
  foreignFile(): string | undefined;
}

function redirected(env: Variables, redirect: Redirect): Variables {
  const ownIfThere = (path: string): string => (kindOf(redirect.path(path)) ? redirect.path(path) : path);
  const lists = Object.entries(env).filter(([name, value]) => value && NAMES_PATHS.test(name));
  const own = Object.fromEntries(lists.map(([name, value = ""]) => [name, value.split(":").map(ownIfThere).join(":")]));
  const environment = `${redirect.own}/.venv`;
  const isLent = env.VIRTUAL_ENV && isBorrowedFrom(env.VIRTUAL_ENV, environment);
  return { ...env, ...own, ...(isLent && { VIRTUAL_ENV: environment, PATH: `${environment}/bin:${own.PATH}` }) };
}

export function isolate(project: Project, env: Variables): Isolation {
  if (project.gitDir === project.commonDir) return { env, foreignFile: () => undefined, [Symbol.dispose]() {} };
  const redirect = new Redirect(project);
  const own = redirected(env, redirect);
  const folder = mkdtempSync(`${tmpdir()}/rutter-isolation-`);
  writeFileSync(`${folder}/sitecustomize.py`, startupModule(redirect));
  return {
    env: {
      ...own,
      PYTHONPATH: [folder, own.PYTHONPATH].filter(Boolean).join(":"),
      // uv would install this worktree into the environment that the others use.
      ...(env.UV_PROJECT_ENVIRONMENT?.startsWith("/") && { UV_PROJECT_ENVIRONMENT: ".venv" }),
      // Cargo would take another worktree's build for this one's.
      ...(env.CARGO_TARGET_DIR && { CARGO_TARGET_DIR: `${project.root}/target` }),
    },
    foreignFile: () => readOwn(`${folder}/foreign`),
    [Symbol.dispose]: () => rmSync(folder, { recursive: true, force: true }),
  };
}
