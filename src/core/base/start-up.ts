const SETTLED_AFTER_MS = 1000;

/** Code that runs once is not worth compiling. A long loop still is, a little later. */
export const deferCompiling = (): void => Bun.unsafe.setJITPolicy(16);

/** For a process that stays. It gives back the memory that its start left behind, and compiles as usual from then on. */
export function endStartUp(): void {
  setTimeout(() => {
    Bun.unsafe.setJITPolicy(1);
    Bun.shrink();
    Bun.gc(true);
  }, SETTLED_AFTER_MS).unref();
}
