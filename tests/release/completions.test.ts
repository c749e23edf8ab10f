import { expect, test } from "bun:test";
import { Sandbox } from "../support/sandbox.ts";

/** Each prints what the shell would offer for the line, which is its last argument. */
const DRIVERS = {
  bash: `source ./script; read -ra COMP_WORDS <<<"$0."; COMP_CWORD=$((\${#COMP_WORDS[@]} - 1))
    COMP_WORDS[COMP_CWORD]=\${COMP_WORDS[COMP_CWORD]%.}; _rutter; printf '%s\\n' "\${COMPREPLY[@]}"`,
  // zsh completes only at a terminal, so its three functions are stood in for.
  zsh: `compdef() { :; }; _files() { :; }; compadd() { shift; print -l -- \${(M)@:#$PREFIX*}; }
    line=$0; source ./script; words=("\${(@s: :)line}"); CURRENT=$#words; PREFIX=$words[-1]; _rutter`,
  fish: "source ./script; complete -C $argv[1]",
};

for (const [shell, driver] of Object.entries(DRIVERS)) {
  const binary = Bun.which(shell);
  test.skipIf(!binary)(`${shell} completes nouns, verbs, flags and choices`, async () => {
    await using box = new Sandbox({ model: false, git: false });
    box.write("script", (await box.run(["completions", shell])).stdout);
    const offers = async (line) => {
      const { stdout, stderr } = await box.run(["-c", driver, line], { binary });
      expect(stderr).toBe("");
      return stdout.split("\n").filter(Boolean).sort();
    };
    expect(await offers("rutter mem")).toEqual(["memory"]);
    expect(await offers("rutter --json service st")).toEqual(["start", "status", "stop"]);
    expect(await offers("rutter scan --st")).toEqual(["--staged", "--strict"]);
    expect(await offers("rutter scan --format ")).toEqual(["json", "sarif", "text"]);
    expect(await offers("rutter completions ")).toEqual(["bash", "fish", "zsh"]);
    expect(await offers("rutter check -- sta")).not.toContain("status");
  });
}
