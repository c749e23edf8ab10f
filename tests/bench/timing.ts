import { join } from "node:path";
import { compileBinary } from "../../build/binary.ts";
import { ROOT } from "../support/sandbox.ts";

export function quantile(values, share) {
  return values.toSorted((a, b) => a - b)[Math.floor((values.length - 1) * share)];
}

export const median = (values) => quantile(values, 0.5);

export async function timed(work) {
  const startedAt = performance.now();
  await work();
  return performance.now() - startedAt;
}

/** Gives every input to each contender in turn, so that drift hits all alike. Returns their times by name. */
export async function interleaved(inputs, contenders) {
  const times = Object.fromEntries(Object.keys(contenders).map((name) => [name, []]));
  for (const input of inputs) {
    for (const [name, measure] of Object.entries(contenders)) times[name].push(await measure(input));
  }
  return times;
}

/** The floor for any hook: a compiled Bun program that only reads its input. */
export async function emptyBinary() {
  const [source, binary] = ["empty.ts", "empty"].map((name) => join(ROOT, ".cache/peers", name));
  await Bun.write(source, "await Bun.stdin.text();\n");
  const flags = [
    "--compile",
    "--bytecode",
    "--format=esm",
    "--no-compile-autoload-bunfig",
    "--no-compile-autoload-dotenv",
  ];
  Bun.spawnSync([process.execPath, "build", source, ...flags, `--outfile=${binary}`]);
  return binary;
}

/** One of the programs in `floors/`, compiled as Rutter is. */
export const floorBinary = (name) =>
  compileBinary(join(ROOT, ".cache/peers/floors", name), "0", { entry: `tests/bench/floors/${name}.js` });

/** From starting the server to holding its tool list. */
export async function timeToToolList({ box, server }) {
  const startedAt = performance.now();
  const child = Bun.spawn(server, { cwd: box.repo, env: box.env, stdin: "pipe", stderr: "ignore" });
  const send = (message) =>
    child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`) && child.stdin.flush();
  const params = { protocolVersion: "2025-11-25", capabilities: {}, clientInfo: { name: "bench", version: "0" } };
  send({ id: 0, method: "initialize", params });
  let received = "";
  let ms = Number.NaN;
  for await (const chunk of child.stdout) {
    const wasGreeted = received.includes("\n");
    received += Buffer.from(chunk).toString();
    if (!wasGreeted && received.includes("\n")) {
      send({ method: "notifications/initialized" });
      send({ id: 1, method: "tools/list" });
    } else if (received.includes('"inputSchema"') && received.endsWith("\n")) {
      ms = performance.now() - startedAt;
      break;
    }
  }
  child.kill();
  await child.exited;
  return ms;
}
