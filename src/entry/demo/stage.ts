import { Failure } from "../../core/base/failure.ts";
import type { EventKind } from "../../core/call/event.ts";
import type { Installer } from "../../harness/harness.ts";
import { connectServer, fireHook, type Place, type ToolServer } from "../setup/fire.ts";

export type Scene = (stage: Stage) => Promise<void>;

/** Runs this binary in the throwaway repository, and writes down what it really answers. */
export class Stage {
  readonly transcript: string[] = [];

  constructor(
    private readonly place: Place,
    private readonly installer: Installer,
  ) {}

  say(heading: string): void {
    this.transcript.push("", `# ${heading}`);
  }

  show(action: string, answer: string): void {
    this.transcript.push(action, answer.trim().replaceAll(this.place.cwd, ".").replace(/^/gm, "    "));
  }

  /** Standard error is the person's, so that a model download shows its progress. */
  run(...args: string[]): string {
    const result = Bun.spawnSync([process.execPath, ...args], { ...this.place, stderr: "inherit" });
    if (!result.success)
      throw new Failure("demo_failed", `\`rutter ${args.join(" ")}\` failed in the demo, as said above.`);
    return result.stdout.toString();
  }

  command(...args: string[]): string {
    const output = this.run(...args);
    this.show(`$ rutter ${args.map((arg) => (arg.includes(" ") ? `"${arg}"` : arg)).join(" ")}`, output);
    return output;
  }

  /** For a command whose answer may be no. */
  gate(...args: string[]): void {
    const { stdout, exitCode } = Bun.spawnSync([process.execPath, ...args], this.place);
    this.show(`$ rutter ${args.join(" ")}   (exit ${exitCode})`, stdout.toString());
  }

  async write(file: string, text: string): Promise<void> {
    await Bun.write(`${this.place.cwd}/${file}`, text);
  }

  /** What the hook tells the model, and how long the whole process took. */
  hook(event: EventKind, probe: string): { context: string; ms: number } {
    const payload = this.installer.samplePayload(event, this.place.cwd, probe);
    const { output, ms } = fireHook(
      [process.execPath, event === "before-tool" ? "guard" : "hook", "--components", "all"],
      payload,
      this.place,
    );
    const {
      additionalContext = "",
      permissionDecision,
      permissionDecisionReason,
    } = output ? JSON.parse(output).hookSpecificOutput : ({} as Record<string, string>);
    return {
      context: permissionDecision ? `${permissionDecision}: ${permissionDecisionReason}` : additionalContext,
      ms,
    };
  }

  agent(): Promise<ToolServer> {
    return connectServer([process.execPath, "mcp"], this.place);
  }
}
