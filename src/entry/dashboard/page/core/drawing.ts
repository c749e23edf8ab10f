// A view is drawn in steps, as its answers come. Scrolling and moving the focus must wait for the last of them.
import { useLayoutEffect } from "preact/hooks";

let awaited = 0;
let steps: (() => void)[] = [];

/** In a later task, since what was just drawn may ask for more. */
function runSoon(): void {
  setTimeout(() => {
    if (awaited === 0) for (const step of steps.splice(0)) step();
  });
}

/** It is dropped if the person does something first. */
export function whenDrawn(step: () => void): void {
  steps.push(step);
  runSoon();
}

export function useAwaited(isPending: boolean): void {
  useLayoutEffect(() => {
    if (!isPending) return;
    awaited++;
    return () => {
      awaited--;
      runSoon();
    };
  }, [isPending]);
}

function dropSteps(): void {
  steps = [];
}

for (const input of ["keydown", "pointerdown", "wheel"])
  addEventListener(input, dropSteps, { capture: true, passive: true });
