import { explain } from "../../core/store/explain.ts";

export interface Diagnosis {
  name: string;
  level: "ok" | "fixed" | "warn" | "fail";
  detail: string;
  fix?: string;
}

export type Result = Omit<Diagnosis, "name">;

export const passed = (detail: string): Result => ({ level: "ok", detail });
export const warned = (detail: string, fix: string): Result => ({ level: "warn", detail, fix });
export const failed = (detail: string, fix: string): Result => ({ level: "fail", detail, fix });

/** An error fails the check. Every message is a cause and then a fix, so it parts at its first full stop. */
export async function check(
  name: string,
  look: () => Result | Result[] | Promise<Result | Result[]>,
  stateDir?: string,
): Promise<Diagnosis[]> {
  try {
    return [await look()].flat().map((verdict) => ({ name, ...verdict }));
  } catch (error) {
    const [cause = "", ...fix] = explain(error, stateDir).message.split(/(?<=\.) (?=[A-Z])/);
    return [{ name, ...failed(cause, fix.join(" ") || "Correct that, then run `rutter doctor` again.") }];
  }
}
