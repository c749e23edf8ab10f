// What the standard libraries' functions do to files, by the last part or two of their names.
import type { Call } from "../call.ts";
import { NOTHING, UNKNOWN } from "../effects.ts";
import { absolute, nameOf } from "../paths.ts";
import { isAmong, rowFor, type Table } from "../table.ts";

/** Each string that an expression may be. A list is its elements. */
export type Value = string[];

export interface Invocation {
  call: Call;
  /** The name before the function's own: `os` in `os.remove`. */
  owner: string;
  /** The value of what stands before the dot, such as a Path. */
  receiver: Value;
  args: Value[];
  named: Map<string, Value>;
}

type LibraryFunction = (invocation: Invocation) => Value | undefined;

export const ANYTHING: Value = [UNKNOWN];
const VARIANT_LIMIT = 32;

export function combined(left: Value, right: Value, join: (a: string, b: string) => string): Value {
  return left.flatMap((a) => right.map((b) => join(a, b))).slice(0, VARIANT_LIMIT);
}

export const joinPaths = (a: string, b: string): string => (b.startsWith("/") ? b : `${a}/${b}`);

const isKnown = (value: Value): boolean => value.some((one) => one !== UNKNOWN);
const first = ({ args, named }: Invocation): Value => args[0] ?? named.get("file") ?? named.get("path") ?? ANYTHING;
const homeOf = ({ call }: Invocation): Value => call.scope.lookUp("HOME");
const FILE_MODULES = "os fs fsp promises shutil File FileUtils Dir Deno Bun IO";

/** Perl's `open my $out, ">", $path`, or with the mode and path in one string. */
function openHandle({ call, args: [, modes = ANYTHING, paths] }: Invocation): undefined {
  const [, mode = "", inMode = ""] = /^\s*(\+?[<>]{0,2}|\|)(?::\S+)?\s*(.*)/s.exec(modes[0] ?? "") ?? [];
  if (mode.includes("|") || inMode.startsWith("&") || inMode.startsWith("-|")) return;
  if (mode.includes(">") || mode.includes("+")) call.write(paths ?? [inMode], "code");
  else call.read(paths ?? [inMode]);
}

function open(invocation: Invocation): Value | undefined {
  const { call, owner, receiver, args, named } = invocation;
  if (call.program.startsWith("perl")) return openHandle(invocation);
  if (isAmong(owner, "webbrowser Image tarfile shelve")) return undefined;
  const isMethod = isKnown(receiver) || (owner !== "" && args[0]?.every((mode) => /^[rwaxbt+]{1,3}$/.test(mode)));
  const paths = isMethod ? receiver : first(invocation);
  const [mode = "r"] = named.get("mode") ?? args[isMethod ? 0 : 1] ?? [];
  if (/^[rbt]*[wax+]/.test(mode)) call.write(paths, "code");
  else call.read(paths);
  return ANYTHING;
}

function runCommand({ call, args: [command = [], list] }: Invocation): undefined {
  if (command.length === 1 && !(list && list.length > 0 && isKnown(list)))
    call.shell(command[0] ?? "", undefined, NOTHING);
  else call.run(command.length > 1 ? command : [...command, ...(list ?? [])], undefined, NOTHING);
}

function temporary({ call, named }: Invocation): Value {
  const folders = named.get("dir") ?? call.scope.lookUp("TMPDIR");
  return folders.map((folder) => `${folder}/tmp.script`);
}

function copy({ call, args: [from = ANYTHING, to = ANYTHING] }: Invocation, moves: boolean): undefined {
  call.read(from, true);
  call.remove(to, false, false, "copy");
  call.write(to, "copy");
  if (moves) call.remove(from, true, true);
}

const removing =
  (recursive: boolean): LibraryFunction =>
  (invocation) =>
    invocation.call.remove(first(invocation), recursive || invocation.named.has("recursive"));

/** For a name that lists, strings and sets have too. */
const ofFileModule =
  (run: LibraryFunction): LibraryFunction =>
  (invocation) =>
    isAmong(invocation.owner, FILE_MODULES) ? run(invocation) : undefined;

const deleteAt: LibraryFunction = (invocation) =>
  void invocation.call.run(["curl", "-X", "DELETE", ...first(invocation)], undefined, NOTHING);

const writing: LibraryFunction = (invocation) => invocation.call.write(first(invocation), "code");
const reading: LibraryFunction = (invocation) => void invocation.call.read(first(invocation));

const FUNCTIONS: Table<LibraryFunction> = {
  "open fopen openSync": open,
  "write_text write_bytes": ({ call, receiver }) => call.write(receiver, "code"),
  "read_text read_bytes": ({ call, receiver }) => void call.read(receiver),
  "writeFile writeFileSync appendFile appendFileSync createWriteStream writeTextFile writeTextFileSync outputFileSync writeJsonSync truncateSync file_put_contents write_file":
    writing,
  "write binwrite": ofFileModule(writing),
  "readFile readFileSync createReadStream readTextFile readTextFileSync file_get_contents readfile read_file dotenv_values":
    reading,
  "read readlines foreach": ofFileModule(reading),
  // Data that a program saves replaces a file without editing it.
  "to_csv to_json to_excel to_markdown": (invocation) =>
    invocation.args[0] && invocation.call.write(first(invocation), "copy"),
  "input FileInput": (invocation) => {
    const isInPlace = invocation.named.has("inplace");
    return isInPlace
      ? invocation.call.write(invocation.named.get("files") ?? first(invocation), "in-place")
      : undefined;
  },
  file: ofFileModule(first),
  "text json bytes": ({ call, receiver }) => (isKnown(receiver) ? void call.read(receiver) : undefined),

  "rmtree rm_rf rm_r remove_tree remove_dir removeSync": removing(true),
  "rmSync rmdirSync unlinkSync": removing(false),
  "remove rm rm_f": ofFileModule(removing(false)),
  delete: (invocation) =>
    isAmong(invocation.owner, "requests httpx axios")
      ? deleteAt(invocation)
      : invocation.args.length === 0 && isKnown(invocation.receiver)
        ? invocation.call.remove(invocation.receiver)
        : ofFileModule(removing(false))(invocation),
  unlink: (invocation) =>
    invocation.call.remove(
      isKnown(invocation.receiver) || !invocation.args[0] ? invocation.receiver : first(invocation),
    ),
  "copyfile copy2 copytree copyFile copyFileSync cpSync": (invocation) => copy(invocation, false),
  "copy cp": ofFileModule((invocation) => copy(invocation, false)),
  "move rename replace mv": ofFileModule((invocation) => copy(invocation, true)),
  "extractall unpack_archive": ({ call, owner, args, named }) =>
    call.overlay(named.get("path") ?? named.get("extract_dir") ?? args[owner === "shutil" ? 1 : 0] ?? ["."]),
  renameSync: (invocation) => copy(invocation, true),

  "system popen Popen check_call check_output getoutput execSync execFileSync spawnSync shell_exec passthru":
    runCommand,
  "run call exec spawn": (invocation) =>
    isAmong(invocation.owner, "subprocess sp child_process cp Bun") ? runCommand(invocation) : undefined,
  "urlopen fetch get post Request": (invocation) => {
    if (isAmong(invocation.owner, "environ")) return invocation.call.scope.lookUp(first(invocation)[0] ?? "");
    if (invocation.named.get("method")?.[0]?.toUpperCase() === "DELETE") return deleteAt(invocation);
    invocation.call.effects.urls.push(...first(invocation).filter((url) => url.startsWith("http")));
    return undefined;
  },

  "Path PurePath Pathname str abspath realpath normpath expand_path resolve joinpath join sorted list": (
    invocation,
  ) => {
    const { owner, receiver, args } = invocation;
    const parts = isKnown(receiver) ? [receiver, ...args] : args;
    const isTextJoin = isKnown(receiver) && owner === "" && receiver.every((one) => one.length < 3);
    if (parts.length === 0 || isTextJoin) return isTextJoin ? ANYTHING : ["."];
    const paths = parts.reduce((left, right) =>
      combined(left, right, invocation.call.program.startsWith("py") ? joinPaths : (a, b) => `${a}/${b}`),
    );
    return paths.map((path) => path.replace(/^~(?=\/|$)/, homeOf(invocation)[0] ?? ""));
  },
  expanduser: (invocation) =>
    (invocation.args[0] ?? invocation.receiver).map((path) => path.replace(/^~/, homeOf(invocation)[0] ?? "")),
  "home homedir": homeOf,
  "getcwd cwd pwd": ({ call }) => [call.scope.cwd],
  chdir: ({ call, args }) => {
    call.scope.cwd = absolute(args[0]?.[0] ?? UNKNOWN, call.scope.cwd);
    return undefined;
  },
  getenv: (invocation) => invocation.call.scope.lookUp(first(invocation)[0] ?? ""),
  "tmpdir gettempdir sys_get_temp_dir": ({ call }) => call.scope.lookUp("TMPDIR"),
  "mkdtemp mkstemp mktemp mktmpdir NamedTemporaryFile TemporaryDirectory tempdir tempfile makeTempDir": temporary,
  mkdtempSync: (invocation) => first(invocation).map((prefix) => `${prefix}XXXXXX`),
  dirname: (invocation) => first(invocation).map((path) => `${path}/..`),
  basename: (invocation) => first(invocation).map(nameOf),
  "glob iglob globSync": (invocation) =>
    isKnown(invocation.receiver) ? combined(invocation.receiver, first(invocation), joinPaths) : first(invocation),
  rglob: (invocation) => combined(invocation.receiver, first(invocation), (folder, name) => `${folder}/**/${name}`),
  iterdir: ({ receiver }) => receiver.map((folder) => `${folder}/*`),
  slice: ({ owner, receiver }) => (owner === "argv" ? receiver : undefined),
  require: () => ANYTHING,
};

export const libraryFunction = (name: string): LibraryFunction | undefined => rowFor(FUNCTIONS, name);
