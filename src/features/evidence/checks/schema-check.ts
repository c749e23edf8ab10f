import { join } from "node:path";
import Ajv from "ajv";
import Ajv2019 from "ajv/dist/2019";
import Ajv2020 from "ajv/dist/2020";
import addFormats from "ajv-formats";
import { messageOf } from "../../../core/base/failure.ts";
import { fits, globsOf } from "../../../core/base/globs.ts";
import { counted } from "../../../core/base/words.ts";
import { textAt } from "../../../core/worktree/texts.ts";
import type { CheckSettings } from "../settings.ts";
import { concluded, type Observation } from "./runs.ts";
import type { Workspace } from "./workspace.ts";

function documentsIn(path: string): unknown[] {
  const text = textAt(path);
  if (text === undefined) throw new Error("it is missing, or is not text");
  if (text.trim() === "") throw new Error("it is empty");
  if (/\.(?:jsonl|ndjson)$/i.test(path))
    return text.split("\n").flatMap((line) => (line.trim() ? [JSON.parse(line)] : []));
  // Several documents in one file are parsed as a list.
  if (/\.ya?ml$/i.test(path) && /^[^#\s-][\s\S]*?^---\s*\n[^#\s]/m.test(text)) return [Bun.YAML.parse(text)].flat();
  return [
    /\.toml$/i.test(path)
      ? Bun.TOML.parse(text)
      : /\.ya?ml$/i.test(path)
        ? Bun.YAML.parse(text)
        : Bun.JSONC.parse(text),
  ];
}

/** A reference is followed to a file, and never over the network. */
async function validatorFor(path: string) {
  const schema = Object(documentsIn(path)[0]);
  const Draft = /2020-12/.test(schema.$schema ?? "2020-12") ? Ajv2020 : /2019-09/.test(schema.$schema) ? Ajv2019 : Ajv;
  const loadSchema = async (uri: string): Promise<object> => {
    if (!uri.startsWith("file:")) throw new Error(`it refers to ${uri}, which is not a file`);
    return Object(documentsIn(Bun.fileURLToPath(uri))[0]);
  };
  return addFormats(new Draft({ allErrors: true, strict: false, logger: false, loadSchema })).compileAsync({
    $id: Bun.pathToFileURL(path).href,
    ...schema,
  });
}

export async function validateFiles(
  { schema = "", files, dir }: CheckSettings,
  { project: { root }, tree }: Workspace,
): Promise<Omit<Observation, "ms">> {
  const schemaPath = join(root, dir, schema);
  const validate = await validatorFor(schemaPath).catch((error) => messageOf(error));
  if (typeof validate === "string") return concluded("unobserved", `The schema ${schema} cannot be used: ${validate}.`);
  const globs = globsOf(files);
  const paths = tree.paths().filter((path) => fits(path, globs) && join(root, path) !== schemaPath);
  if (paths.length === 0) return concluded("unobserved", `No file matches ${files.join(" ")}.`);
  const faults = paths.flatMap((path) => {
    try {
      return documentsIn(join(root, path)).flatMap((data) =>
        validate(data)
          ? []
          : (validate.errors ?? [])
              .slice(0, 20)
              .map(({ instancePath, message }) => `${path}: ${instancePath || "/"} ${message}`),
      );
    } catch (error) {
      return `${path} cannot be read: ${messageOf(error)}`;
    }
  });
  return faults.length > 0
    ? concluded(
        "failed",
        `${counted(faults.length, "fault")} in ${counted(paths.length, "file")}.`,
        faults.slice(0, 200).join("\n"),
      )
    : concluded("passed", `${counted(paths.length, "file")} valid.`);
}
