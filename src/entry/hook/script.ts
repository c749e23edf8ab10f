// Calls a trusted script's default export with the JSON on standard input. Its answer is the last line printed.
import { messageOf } from "../../core/base/failure.ts";

export async function main([path = ""]: string[]): Promise<void> {
  try {
    const check = (await import(path)).default;
    if (typeof check !== "function") throw new Error("its default export is not a function");
    const answer = await check(await Bun.stdin.json());
    await Bun.write(Bun.stdout, `\n${JSON.stringify([answer ?? []].flat())}\n`);
    process.exit(0);
  } catch (error) {
    console.warn(messageOf(error).split("\n", 1)[0]);
    process.exit(1);
  }
}
