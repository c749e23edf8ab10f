/** Of export lines and shared files. */
export const FILE_FORMAT = 1;

/** A `format` that is no number, such as `markdown`, is some other tool's field. */
export const formatIn = (field: unknown): number | undefined =>
  typeof field === "number" || (typeof field === "string" && /^\d[\d.]*$/.test(field)) ? Number(field) : undefined;
