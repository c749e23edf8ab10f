import { resolve } from "node:path";

export const ROOT = resolve(import.meta.dir, "..");

/** Runs a build tool to its end and returns what it printed. Its warnings are shown only if it fails. */
export async function run(command: string[], cwd = ROOT, env = process.env): Promise<Buffer<ArrayBuffer>> {
  const child = Bun.spawn(command, { cwd, env, stderr: "pipe" });
  const [output, errors, code] = await Promise.all([
    new Response(child.stdout).arrayBuffer(),
    child.stderr.text(),
    child.exited,
  ]);
  if (code !== 0) throw new Error(`${errors}${command.slice(0, 2).join(" ")} failed (${child.signalCode ?? code}).`);
  return Buffer.from(output);
}
