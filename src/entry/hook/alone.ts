// A hook that has had no answer from the service.

import { Resources } from "../../core/operation/context.ts";
import { hasState } from "../../core/project/state.ts";
import type { Output } from "../../harness/harness.ts";
import { spawnService } from "../service/client.ts";
import type { HookCall } from "../service/protocol.ts";
import { answer, isTrial } from "./answer.ts";

export async function answerAlone(
  call: HookCall,
  print: (output: Output) => Promise<void>,
  isAbsent: boolean,
): Promise<void> {
  using held = new DisposableStack();
  await answer(call, {
    async enter(project) {
      // Last, so that its start does not compete with this answer.
      if (isAbsent && !isTrial()) held.defer(() => void (hasState(project) && spawnService(project, "hooks")));
      return held.use(new Resources(project));
    },
    deliver: (output) =>
      print(output).then(
        () => true,
        () => false,
      ),
  });
}
