import { Failure } from "./failure.ts";
import { decodeText, readText } from "./files.ts";
import { readStdin } from "./stdin.ts";

const LIMIT = 32 * 1024 * 1024;

/** From a file, or with none or `-` from standard input. A parser's own message would quote the text. */
export async function readJsonInput(file: string | undefined): Promise<unknown> {
  const text =
    file && file !== "-" ? readText(file, { limit: LIMIT }) : decodeText(await readStdin(LIMIT), "Standard input");
  if (text === undefined) throw new Failure("not_found", `${file} does not exist.`);
  try {
    return JSON.parse(text);
  } catch {
    throw new Failure("not_json", "it is not one JSON value.");
  }
}
