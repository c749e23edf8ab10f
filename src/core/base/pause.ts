const STEPS = 500;

/** In a long loop, lets the service answer others now and then. */
export const pauseAt = (step: number): Promise<void> | undefined =>
  step % STEPS === STEPS - 1 ? new Promise(setImmediate) : undefined;

/** Undefined when the work takes longer, in which case it goes on unheeded. */
export async function within<Result>(limitMs: number, work: Promise<Result>): Promise<Result | undefined> {
  const { promise, resolve } = Promise.withResolvers<undefined>();
  const timer = setTimeout(resolve, limitMs);
  try {
    return await Promise.race([work, promise]);
  } finally {
    clearTimeout(timer);
  }
}
