/** A part of a file that is found and cited by itself. */
export interface Chunk {
  /** From 1. In a PDF they count within the page, and in a Word document they are paragraphs. */
  start_line: number;
  end_line: number;
  /** Of a PDF, or the cell of a notebook. */
  page?: number;
  /** The headings or definitions above it, outermost first. */
  headings: string[];
  /** What is indexed. */
  text: string;
  /** The file's own lines. */
  quote: string;
  /** The quote is only part of those lines, since they are very long. */
  truncated: boolean;
  /** The quote is HTML or a notebook's JSON, and the text is what it shows. */
  isMarkup?: boolean;
  isCode: boolean;
  defines: string[];
}

export interface Parsed {
  title: string | undefined;
  chunks: Chunk[];
  /** The file that this one describes, and that file's git blob id at the time. */
  source?: { path: string; blob: string | undefined };
}

/** Lines longer than this together are quoted in part. */
export const QUOTE_LIMIT = 3000;
