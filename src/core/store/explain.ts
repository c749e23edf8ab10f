import { codeOf, Failure, messageOf } from "../base/failure.ts";
import { redact } from "../secrets/redaction.ts";
import { isBusy, isDamage } from "./database.ts";

/** Turns any error into one that names its cause and the fix. Its message may quote what was given. */
export function explain(error: unknown, stateDir = "Rutter's state folder"): Failure {
  const failure = failureOf(error, stateDir);
  failure.message = redact(failure.message);
  return failure;
}

function failureOf(error: unknown, stateDir: string): Failure {
  if (error instanceof Failure) return error;
  const code = codeOf(error);
  const place = error instanceof Error && "path" in error ? String(error.path) : stateDir;

  if (isDamage(error)) {
    return new Failure(
      "store_damaged",
      `A database in ${stateDir} is damaged, and was left as it is. Run \`rutter doctor --fix\`, which keeps it and recovers what it can.`,
    );
  }
  if (isBusy(error)) return new Failure("store_busy", "Another process is holding the store. Try again.");
  if (/^(SQLITE_FULL|SQLITE_IOERR_(SHMSIZE|WRITE)|ENOSPC|EDQUOT|EFBIG)$/.test(code)) {
    return new Failure("disk_full", `Cannot write to ${place}: the disk is full. Free some space and try again.`);
  }
  if (/^(SQLITE_READONLY|SQLITE_CANTOPEN|EROFS$|EACCES$|EPERM$)/.test(code)) {
    return new Failure("read_only", `${place} is read-only or closed to this process. Check its permissions.`);
  }
  return new Failure("unexpected", `${messageOf(error)} (${code}). Run \`rutter doctor\` to look for the cause.`);
}
