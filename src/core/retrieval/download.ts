import { sha256 } from "../base/digest.ts";
import { Failure, messageOf } from "../base/failure.ts";
import type { ModelFile, ModelProfile } from "./profiles.ts";

const STALL_LIMIT_MS = 20_000;

function unavailable(reason: string): Failure {
  return new Failure(
    "model_unavailable",
    `The model could not be fetched: ${reason}. Run \`rutter init\` when online, or name a folder that holds it ` +
      "with `model_dir` under [embedding] in the config.",
  );
}

async function receive(url: string, file: ModelFile, onBytes: (received: number) => void): Promise<Uint8Array> {
  const stalled = new AbortController();
  const timer = setTimeout(() => stalled.abort(new Error("the connection stalled")), STALL_LIMIT_MS);
  const chunks: Uint8Array[] = [];
  let received = 0;
  try {
    const response = await fetch(url, { signal: stalled.signal });
    if (!response.ok) throw new Error(`status ${response.status}`);
    for await (const chunk of response.body ?? []) {
      timer.refresh();
      chunks.push(chunk);
      received += chunk.length;
      if (received > file.bytes) break;
      onBytes(received);
    }
    return Buffer.concat(chunks);
  } catch (error) {
    throw unavailable(`${new URL(url).host}: ${messageOf(error).replace(/[.?]$/, "")}`);
  } finally {
    clearTimeout(timer);
  }
}

/** The file's bytes from Hugging Face, only if they are exactly those that the profile names. */
export async function download(
  profile: ModelProfile,
  file: ModelFile,
  onBytes: (received: number) => void,
): Promise<Uint8Array> {
  if (/^(1|true|yes|on)$/i.test(process.env.HF_HUB_OFFLINE ?? "")) throw unavailable("HF_HUB_OFFLINE is set");
  const hub = (process.env.HF_ENDPOINT || "https://huggingface.co").replace(/\/$/, "");
  for (let attempt = 0; attempt < 2; attempt++) {
    const bytes = await receive(`${hub}/${profile.repository}/resolve/${profile.revision}/${file.path}`, file, onBytes);
    if (sha256(bytes) === file.sha256) return bytes;
  }
  throw unavailable(`${file.path} failed its SHA-256 check twice`);
}
