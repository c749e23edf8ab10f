declare const RUTTER_VERSION: string;
declare const RUTTER_SOURCE_DIGEST: string;

/** Both are stamped in by the build, so they exist only in the compiled binary. */
export const version = (): string => RUTTER_VERSION;
export const buildId = (): string => `${RUTTER_VERSION}+${RUTTER_SOURCE_DIGEST}`;
