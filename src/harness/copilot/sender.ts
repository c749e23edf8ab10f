import type { Fields } from "../payload.ts";

/** VS Code's own agent runs the same hooks as the CLI, with other tools and another form of answer. */
export const isFromEditor = ({ transcript_path }: Fields): boolean =>
  /github\.copilot-chat/i.test(String(transcript_path));
