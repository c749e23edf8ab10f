// Tells text from the rest, and reads it however it was saved.

/** As much as git looks at. */
export const SNIFFED_BYTES = 8000;

type Encoding = "utf-8" | "utf-16le" | "utf-16be";

const BYTE_ORDER_MARKS: Record<string, Encoding> = { fffe: "utf-16le", feff: "utf-16be" };
/** The NULs that widen ASCII into UTF-16 or UTF-32, as opposed to one that stands alone. */
const PADDING = /\0{1,3}(?=[^\0]\0)|(?<=\0[^\0])\0{1,3}/g;

const decoded = (bytes: Uint8Array, encoding: Encoding): string => new TextDecoder(encoding as "utf-8").decode(bytes);

/** Those that no text has. Backspaces and escapes are in logs. */
const hasControls = (text: string): boolean => /[^\b\s!-~\x80-\uffff]/.test(text.replaceAll("\x1b", ""));

/** What is not UTF-16 throughout is still read for its ASCII. */
function decodedNarrow(bytes: Uint8Array): string {
  const text = decoded(bytes, "utf-8");
  return text.includes("\0") ? text.replace(PADDING, "").replace(/^\0*\ufffd\ufffd/, "") : text;
}

function isWideText(start: Uint8Array, encoding: Encoding, isMarked: boolean): boolean {
  const text = decoded(start, encoding);
  if (isMarked) return !text.includes("\0");
  return /^[\s!-~]/.test(text) && !hasControls(text) && text.replace(/[^ -~]/g, "").length > text.length / 4;
}

/** It may have a NUL here and there, as source code and lists of variables do. */
function isNarrowText(start: Uint8Array): boolean {
  const text = decodedNarrow(start);
  const strays = text.replace(/[^\0\ufffd]/g, "").length;
  return strays <= text.length / 16 && !text.includes("\0\0\0\0") && !hasControls(text.replaceAll("\0", ""));
}

/** Undefined for binary data. */
function encodingOf(bytes: Uint8Array): Encoding | undefined {
  const start = bytes.subarray(0, SNIFFED_BYTES);
  const marked = (start[0] ?? 0) >= 0xfe ? BYTE_ORDER_MARKS[start.subarray(0, 2).toHex()] : undefined;
  if (!marked && !start.includes(0)) return "utf-8";
  const wide = marked ? [marked] : Object.values(BYTE_ORDER_MARKS);
  return wide.find((one) => isWideText(start, one, one === marked)) ?? (isNarrowText(start) ? "utf-8" : undefined);
}

export const isBinary = (bytes: Uint8Array): boolean => encodingOf(bytes) === undefined;

/** Undefined for binary data. One file can hold two encodings, since `>>` appends in the shell's own. */
export function decodeAny(bytes: Uint8Array): string | undefined {
  const encoding = encodingOf(bytes);
  if (!encoding) return undefined;
  const hasNarrowEnd = bytes.length % 2 === 1 || (bytes.at(-1) === 0x0a && bytes.at(-2) !== 0);
  return encoding === "utf-8" || hasNarrowEnd ? decodedNarrow(bytes) : decoded(bytes, encoding);
}
