import { version } from "./version.ts";

export interface SarifFinding {
  rule: string;
  /** What the rule is about. */
  title: string;
  level: "error" | "warning" | "note";
  message: string;
  /** From the project's root, or absolute. */
  path: string;
  line?: number;
}

const uriOf = (path: string): string =>
  path.startsWith("/")
    ? Bun.pathToFileURL(path).href
    : path.toWellFormed().split("/").map(encodeURIComponent).join("/");

/** SARIF 2.1.0, as code scanning services take it. Braces and brackets in a message would be read as markup. */
export function sarifOf(findings: SarifFinding[], { isComplete = true, notes = [] as string[] } = {}): string {
  const plain = (text: string): { text: string } => ({ text: text.replace(/[{}]/g, "$&$&").replace(/[[\]]/g, "\\$&") });
  const rules = [...new Map(findings.map(({ rule, title }) => [rule, title]))].map(([id, text]) => ({
    id,
    shortDescription: { text },
  }));
  const results = findings.map(({ rule, level, message, path, line = 1 }) => ({
    ruleId: rule,
    level,
    message: plain(message),
    locations: [{ physicalLocation: { artifactLocation: { uri: uriOf(path) }, region: { startLine: line } } }],
  }));
  const invocation = {
    executionSuccessful: isComplete,
    toolExecutionNotifications: notes.map((note) => ({ level: "warning", message: plain(note) })),
  };
  const run = { tool: { driver: { name: "Rutter", version: version(), rules } }, invocations: [invocation], results };
  return `${JSON.stringify({ $schema: "https://json.schemastore.org/sarif-2.1.0.json", version: "2.1.0", runs: [run] }, null, 2)}\n`;
}
