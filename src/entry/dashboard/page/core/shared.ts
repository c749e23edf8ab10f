import { useLayoutEffect, useState } from "preact/hooks";

/** A value that lives outside any component, and redraws those that use it. */
export class Shared<Value> {
  private readonly listeners = new Set<() => void>();

  constructor(public value: Value) {}

  set(value: Value): void {
    if (value === this.value) return;
    this.value = value;
    for (const listener of this.listeners) listener();
  }

  /** Returns the way to stop. */
  listen(listener: () => void): () => void {
    this.listeners.add(listener);
    return () => void this.listeners.delete(listener);
  }
}

export function useShared<Value>(shared: Shared<Value>): Value {
  const [, redraw] = useState({});
  useLayoutEffect(() => shared.listen(() => redraw({})), [shared]);
  return shared.value;
}
