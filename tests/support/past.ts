// Transcripts as each agent writes them, placed in a sandbox's home.
import { appendFileSync, mkdirSync } from "node:fs";
import { dirname, join } from "node:path";

export const jsonLines = (records) => records.map((record) => `${JSON.stringify(record)}\n`).join("");

export const claudeFolder = (home, cwd) => join(home, ".claude/projects", cwd.replace(/[^a-zA-Z0-9]/g, "-"));

/** What a person's yes leaves in the state. */
export function agree(box) {
  for (const name of ["sessions", "commits"]) box.write(join(box.state, `history/${name}.on`), "");
}

const timeOf = (start, at) => new Date(Date.parse(start) + at * 1000).toISOString();

/** A step is `{prompt}`, `{reply}`, `{shell, output, exitCode}` or `{edit}`. */
export function claudeRecords(steps, { cwd, session = "s", branch = "main", start = "2026-03-04T10:00:00Z", ...more }) {
  return steps.flatMap(({ prompt, reply, shell, output = "", exitCode = 0, edit }, at) => {
    const id = `${session}-${start}-${at}`;
    const record = (type, content) => ({
      ...{ type, uuid: `${id}-${type}`, timestamp: timeOf(start, at), cwd, gitBranch: branch, sessionId: session },
      ...{ message: { role: type, content }, ...more },
    });
    if (prompt !== undefined) return record("user", prompt);
    if (reply !== undefined) return record("assistant", [{ type: "text", text: reply }]);
    const use = edit ? { name: "Edit", input: { file_path: edit } } : { name: "Bash", input: { command: shell } };
    const result = { content: exitCode ? `Exit code ${exitCode}\n${output}` : output, is_error: exitCode > 0 };
    return [
      record("assistant", [{ type: "tool_use", id, ...use }]),
      record("user", [{ type: "tool_result", tool_use_id: id, ...result }]),
    ];
  });
}

export function codexRecords(steps, { cwd, session = "s", branch = "main", start = "2026-03-04T10:00:00Z" }) {
  const items = steps.flatMap(({ prompt, reply, shell, output = "", exitCode = 0, edit }, at) => {
    const call_id = `${session}-${at}`;
    if ((prompt ?? reply) !== undefined)
      return {
        type: "message",
        role: prompt === undefined ? "assistant" : "user",
        content: [{ text: prompt ?? reply }],
      };
    const patch = `*** Begin Patch\n*** Add File: ${edit}\n+x\n*** End Patch\n`;
    const call = edit
      ? { type: "custom_tool_call", name: "apply_patch", input: patch }
      : { type: "function_call", name: "exec_command", arguments: JSON.stringify({ cmd: shell }) };
    const text = `Process exited with code ${exitCode}\nOutput:\n${edit ? "Success." : output}`;
    return [
      { ...call, call_id },
      { type: `${call.type}_output`, call_id, output: text },
    ];
  });
  return [
    { timestamp: start, type: "session_meta", payload: { id: session, cwd, git: { branch } } },
    ...items.map((payload, at) => ({ timestamp: timeOf(start, at), type: "response_item", payload })),
  ];
}

export function geminiRecords(steps, { session = "s", start = "2026-03-04T10:00:00Z" }) {
  const messages = steps.flatMap(({ prompt, reply, shell, output = "", exitCode = 0, edit }, at) => {
    const message = { id: `${session}-${at}`, timestamp: timeOf(start, at), type: "gemini", content: reply ?? "" };
    if (prompt !== undefined) return { ...message, type: "user", content: [{ text: prompt }] };
    if (reply !== undefined) return [message, message];
    const call = edit
      ? { name: "write_file", args: { file_path: edit } }
      : { name: "run_shell_command", args: { command: shell } };
    const text = `Output: ${output}${exitCode ? `\nExit Code: ${exitCode}` : ""}\nProcess Group PGID: 7`;
    const result = [{ functionResponse: { response: { output: text } } }];
    return [{ status: "scheduled" }, { status: "success", result }].map((state) => ({
      ...message,
      toolCalls: [{ id: `call-${message.id}`, ...call, ...state }],
    }));
  });
  return [{ sessionId: session, kind: "main" }, ...messages];
}

/** Adds to a session of Claude Code, and gives its file. */
export function claudeSession(box, session, steps, { cwd = box.repo, ...more } = {}) {
  const file = join(claudeFolder(box.home, cwd), `${session}.jsonl`);
  mkdirSync(dirname(file), { recursive: true });
  appendFileSync(file, jsonLines(claudeRecords(steps, { cwd, session, ...more })));
  return file;
}
