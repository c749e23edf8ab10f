import type { Scene } from "./stage.ts";

const LESSONS = [
  {
    gist: "Integration tests hang when the local Postgres container is down; start it first with make db-up.",
    content: "The pool retries for ever and prints nothing. Run `make db-up`, then `npm run test:integration`.",
  },
  {
    gist: "Deploys to staging fail while an earlier Helm release is stuck in pending-upgrade.",
    content: "Run `helm rollback shop` first. Deleting the release loses its volume.",
  },
];

const PROMPTS = ["the integration tests just hang, can you look?", "make the footer links blue"];

const FAILURES = [
  "helm upgrade shop .\nError: UPGRADE FAILED: the Helm release is stuck in pending-upgrade",
  "hlem upgrade shop .\nbash: hlem: command not found",
];

export const memoryScene: Scene = async (stage) => {
  stage.say("A person installs Rutter into a project.");
  stage.command("install");

  stage.say("An agent learns two things the hard way, and records them through MCP.");
  await using agent = await stage.agent();
  const remember = async (lesson: { gist: string; content: string }): Promise<string> => {
    const { text } = await agent.call("memory_remember", lesson);
    stage.show(`memory_remember: ${lesson.gist}`, text);
    return text;
  };
  const replies: string[] = [];
  for (const lesson of LESSONS) replies.push(await remember(lesson));

  stage.say("A lesson that holds a credential is refused.");
  await remember({
    gist: "The staging database is reached by this URL.",
    content: "postgres://shop:Tr0ub4dor-3@staging/shop",
  });

  stage.say("In later sessions the hook runs on each prompt, before the model acts.");
  for (const prompt of PROMPTS) {
    const { context, ms } = stage.hook("prompt", prompt);
    stage.show(`> ${prompt}   (hook: ${ms} ms)`, context || "(nothing is relevant, so nothing is added)");
  }

  stage.say("When a command fails, the lesson arrives beside the error. A typing slip brings nothing.");
  for (const failure of FAILURES)
    stage.show(`$ ${failure}`, stage.hook("shell-failed", failure).context || "(nothing)");

  stage.say("A lesson that names a file comes when the file is touched, and is marked once the file has changed.");
  await stage.write("pool.ts", "export const POOL_SIZE = 10;\n");
  await agent.call("memory_remember", {
    gist: "Keep POOL_SIZE at ten.",
    content: "The proxy drops any more.",
    files: ["pool.ts"],
  });
  await stage.write("pool.ts", "export const POOL_SIZE = 50;\n");
  stage.show("$ cat pool.ts", stage.hook("before-tool", "cat pool.ts").context);

  stage.say("People use the same memory from the shell.");
  stage.command("memory", "search", "--limit", "1", "staging deploy is stuck");
  stage.command("memory", "fetch", /\[(\w+)\]/.exec(replies[1] ?? "")?.[1] ?? "");
};
