import { readFileSync, readlinkSync } from "node:fs";
import { codeOf } from "../base/failure.ts";
import { once } from "../base/once.ts";

/** Where a process runs. Locks and shared memory reach across one kernel, and a process id means something in one namespace. */
export interface Whereabouts {
  /** Empty where a sandbox hides it. */
  kernel: string;
  namespace: string;
  pid: number;
}

export const here = once((): Whereabouts => {
  const { pid, platform } = process;
  try {
    if (platform === "darwin") {
      const { macBootId }: typeof import("./mac-boot-id.ts") = require("./mac-boot-id.ts");
      return { kernel: macBootId().slice(0, 8), namespace: platform, pid };
    }
    const kernel = readFileSync("/proc/sys/kernel/random/boot_id", "latin1").slice(0, 8);
    return { kernel, namespace: readlinkSync("/proc/self/ns/pid").replace(/\D/g, ""), pid };
  } catch {
    return { kernel: "", namespace: "", pid };
  }
});

export const isOtherKernel = ({ kernel }: Whereabouts): boolean =>
  kernel !== "" && here().kernel !== "" && kernel !== here().kernel;

/** Undefined where its id says nothing here. */
export function isAlive({ kernel, namespace, pid }: Whereabouts): boolean | undefined {
  if (!kernel || kernel !== here().kernel || namespace !== here().namespace) return undefined;
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return codeOf(error) !== "ESRCH";
  }
}
