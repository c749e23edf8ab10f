// The caller's end of a request. Every hook loads this.

import type { Socket } from "bun";
import type { Environment } from "../../core/base/environment.ts";
import type { Job, Reply, ServiceRequest } from "./protocol.ts";

/** Only an absent service is worth starting. */
export type Answer = Reply | "late";

/** A socket takes only so much at a time. Returns the step to take when it has room again. */
export function sending(socket: Socket<unknown>, text: string): () => void {
  // Written before it is copied, since the other end is waiting.
  const taken = Math.max(0, socket.write(text));
  let rest = Buffer.from(text).subarray(taken);
  return () => {
    if (rest.length > 0) rest = rest.subarray(Math.max(0, socket.write(rest)));
  };
}

/** Gathers bytes until a line is whole. */
export function lineReader(): (bytes: Buffer) => string | undefined {
  const pieces: Buffer[] = [];
  return (bytes) => {
    pieces.push(bytes);
    if (bytes[bytes.length - 1] !== 10) return undefined;
    return (pieces.length > 1 ? Buffer.concat(pieces) : bytes).toString();
  };
}

/**
 * Connects while the job is being made ready, and says nothing if none comes. `pass` is given a result that awaits a
 * receipt, ahead of the answer.
 */
export function ask(
  unix: string,
  pending: Promise<Job | undefined>,
  patienceMs: number,
  pass?: (result: unknown) => Promise<unknown>,
  environment: Environment = { variables: process.env, cwd: process.cwd(), parentPid: process.ppid },
): Promise<Answer> {
  const { promise, resolve } = Promise.withResolvers<Answer>();
  let read = lineReader();
  let [connection, more]: [Socket?, (() => void)?] = [];
  const end = (answer: Answer): void => {
    clearTimeout(timer);
    resolve(answer);
    connection?.terminate();
  };
  const [sentAt, timer] = [Date.now(), setTimeout(end, patienceMs, "late")];
  Bun.connect({
    unix,
    socket: {
      async open(socket) {
        connection = socket;
        const job = await pending;
        if (!job) return end("declined");
        const request: ServiceRequest = { job, environment, pid: process.pid, sentAt };
        more = sending(socket, `${JSON.stringify(request)}\n`);
      },
      drain: () => more?.(),
      async data(socket, bytes) {
        timer.refresh();
        const line = more && read(bytes);
        if (!line) return;
        const reply: Reply = JSON.parse(line);
        if (typeof reply === "string" || !reply.awaitsReceipt) return end(reply);
        read = lineReader();
        await pass?.(reply.result);
        socket.write("\n");
      },
      close: () => end("absent"),
      error: () => end("absent"),
    },
  }).catch(() => end("absent"));
  return promise;
}
