import { Failure } from "../../../../core/base/failure.ts";
import type { InputOf, Name, OutputOf } from "../../allowlist.ts";
import { send } from "./connection.ts";
import { Shared } from "./shared.ts";

export type { InputOf, Name, OutputOf };

/** Goes up when this page has changed something, so that every view reads again. */
export const changes = new Shared(0);

export async function call<Called extends Name>(name: Called, input: InputOf<Called>): Promise<OutputOf<Called>> {
  const response = await send(name, input);
  if (!response) throw new Error("The dashboard's server cannot be reached.");
  if (response.ok) return response.json();
  const refusal = await response.json().catch(() => undefined);
  throw new Failure(
    refusal?.error.code,
    refusal?.error.message ?? `The server answered ${response.status} ${response.statusText}.`,
  );
}

export async function change<Called extends Name>(name: Called, input: InputOf<Called>): Promise<OutputOf<Called>> {
  try {
    return await call(name, input);
  } finally {
    changes.set(changes.value + 1);
  }
}
