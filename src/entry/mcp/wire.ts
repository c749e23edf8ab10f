import { Readable, type Writable } from "node:stream";
import { ErrorCode, JSONRPCMessageSchema } from "@modelcontextprotocol/sdk/types.js";

const MESSAGE_LIMIT = 8 * 1024 * 1024;
/** The end of a line is waited for this long, since its id may be there. */
const ENDLESS = 32 * MESSAGE_LIMIT;
const ID_WINDOW = 256;
const NEWLINE = 0x0a;

/** Clients put a request's id at its very start or its very end. */
function idOf(line: Buffer): unknown {
  const ID = String.raw`"id"\s*:\s*(0|[1-9]\d*|"[\w-]*")\s*`;
  const [beforeParams = ""] = line.subarray(0, ID_WINDOW).toString().split('"params"');
  const found =
    new RegExp(`${ID}[,}]`).exec(beforeParams) ?? new RegExp(`${ID}}\\s*$`).exec(line.subarray(-ID_WINDOW).toString());
  return found?.[1] === undefined ? null : JSON.parse(found[1]);
}

/**
 * Passes on the lines that are well-formed messages, and answers the rest with an error. The SDK's transport
 * would drop a malformed one in silence, and close the connection at a large one.
 */
export function wholeMessages(input: Readable, output: Writable): Readable {
  let refusing: Promise<Error | null | undefined> | undefined;

  function refuse(line: Buffer, code: number, message: string): void {
    const answer = JSON.stringify({ jsonrpc: "2.0", id: idOf(line), error: { code, message } });
    refusing = new Promise((resolve) => output.write(`${answer}\n`, resolve));
  }

  function isSound(line: Buffer, size: number): boolean {
    if (size > MESSAGE_LIMIT) {
      refuse(line, ErrorCode.InvalidRequest, "The message is over the limit of 8 MiB. Nothing was stored.");
      return false;
    }
    try {
      const text = line.toString();
      return text.trim() !== "" && Boolean(JSONRPCMessageSchema.parse(JSON.parse(text)));
    } catch (error) {
      const code = error instanceof SyntaxError ? ErrorCode.ParseError : ErrorCode.InvalidRequest;
      refuse(line, code, "The line is not a JSON-RPC 2.0 message.");
      return false;
    }
  }

  async function* lines(): AsyncGenerator<Buffer> {
    let parts: Buffer[] = [];
    let size = 0;
    for await (let chunk of input as AsyncIterable<Buffer>) {
      while (chunk.length > 0) {
        const part = chunk.subarray(0, chunk.indexOf(NEWLINE) + 1 || chunk.length);
        chunk = chunk.subarray(part.length);
        size += part.length;
        // Of a line that is too long, only the ends are kept.
        parts = size > MESSAGE_LIMIT ? [...parts.slice(0, 1), ...parts.slice(-1), part] : [...parts, part];
        if (part.at(-1) !== NEWLINE && size <= ENDLESS) continue;
        const line = Buffer.concat(parts);
        if (isSound(line, size)) yield line;
        // Refusals must not pile up for a client that does not read them, or has gone.
        else if (await refusing) return;
        if (size > ENDLESS) return;
        parts = [];
        size = 0;
      }
    }
  }

  return Readable.from(lines());
}
