/** `npm run stress` runs the full form, and `npm test` a short one. */
export const IS_FULL = process.env.RUTTER_STRESS === "full";

export const sized = (short, full) => (IS_FULL ? full : short);

export function report(line) {
  if (IS_FULL) console.log(line);
}
