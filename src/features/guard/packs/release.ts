import type { Run } from "../../../core/shell/effects.ts";
import { gitRuns } from "../../../core/shell/git-runs.ts";
import { Options } from "../../../core/shell/options.ts";
import { isRehearsal, quoted, type Uses, useOf } from "../../../core/shell/uses.ts";
import { ASK_THE_USER, firstRun, onUses, type Pack, type Rule, type Subject } from "../rule.ts";

const PUBLISH_USES: Uses = {
  "npm pnpm yarn bun deno jsr":
    "publish|unpublish|deprecate, npm publish, workspace * publish, workspaces ... publish, dist-tag add|rm, run|run-script publish|release",
  "lerna changeset nx poetry uv hatch flit pdm rye maturin vsce ovsx melos dart flutter":
    "publish !-n, release, pub publish",
  "semantic-release release-it np": "!-d|--no-npm",
  cargo: "publish !-n, yank, release -x|--execute",
  twine: "upload",
  "python python3": "setup.py ... upload",
  "gem nuget pod helm oras crane buf": "push|yank, trunk push",
  "dotnet mix": "nuget push, hex.publish",
  "mvn mvnw": "... deploy|release:perform",
  "gradle gradlew sbt": "... publish|publishPlugins|publishToSonatype|publishSigned|publishAll*",
  "docker podman buildah docker-compose": "push, image|manifest|compose push, build|buildx --push",
  goreleaser: "release !--snapshot|--skip-publish|--skip=publish",
  "gh glab": "release create|upload|edit",
};

const DEPLOY_USES: Uses = {
  "vercel vc": "deploy|promote|rollback|redeploy, --prod !--environment",
  "netlify ntl wrangler fly flyctl firebase serverless sls sst cdk cdktf sam eb kamal amplify dokku deployctl surge":
    "deploy|publish, * deploy|publish",
  "railway pulumi azd": "up|deploy",
  "terraform tofu terragrunt": "apply !-destroy, run-all apply",
  "kubectl oc": "apply|replace, set image, rollout restart|undo",
  "helm helmfile": "install|upgrade|rollback|apply|sync",
  "gcloud az": "* deploy, * * deploy, * * * deploy, deploy releases create|promote, deployment * create, webapp up",
  aws: "cloudformation deploy|create-stack|update-stack, lambda update-function-code, ecs update-service, deploy create-deployment",
  "ansible-playbook": "* !-C|--list-tasks|--list-hosts",
  "argocd skaffold": "app sync, run|deploy",
  "heroku eas supabase": "container:release|releases:rollback|submit|update, db push, functions deploy",
  "cap mina fastlane": "... deploy|release",
  "npm pnpm yarn bun": "run|run-script deploy|deploy:*, deploy:*",
  "make just task": "deploy|deploy-*|publish !-n",
};

const VERCEL_LOOKS: Uses = { "vercel vc": "build|pull|ls|list|env|logs|inspect|dev" };

function deploying(run: Run): string | undefined {
  const script =
    run.program.endsWith("sh") && !run.program.includes(".")
      ? run.args.find((arg) => !arg.startsWith("-"))
      : run.program;
  const isDeployScript =
    script?.endsWith(".sh") &&
    /(^|\/)(deploy|publish|release)\.sh$/.test(script) &&
    !isRehearsal(run.args) &&
    !run.args.includes("-n");
  const use = isDeployScript ? quoted(run.program, run.args) : useOf(run, DEPLOY_USES);
  return use && !useOf(run, VERCEL_LOOKS) ? `${use} would change a live environment.` : undefined;
}

function pushes(subject: Subject): Options[] {
  return gitRuns(subject)
    .filter(({ verb }) => verb === "push")
    .map(({ args }) => new Options(args, { valued: "-o --push-option --repo" }))
    .filter((options) => !options.has("-n --dry-run"));
}

/** The texts that a commit or a pull request would carry. */
function messagesOf(subject: Subject): { text: string; isCommit: boolean }[] {
  const commits = gitRuns(subject)
    .filter(({ verb }) => verb === "commit")
    .map(({ args, input }) => {
      const options = new Options(args, { valued: "-m -F --message --file --trailer" });
      const paragraphs = options.value("-F --file") === "-" ? [input] : options.values("-m --message");
      return { text: [...paragraphs, ...options.values("--trailer")].join("\n\n"), isCommit: true };
    });
  const requests = subject.runs.filter(({ program, args }) => program === "gh" && args.includes("pr"));
  return [...commits, ...requests.map(({ args, input }) => ({ text: [...args, input].join("\n"), isCommit: false }))];
}

const confirming = (name: string, summary: string, uses: Uses, level: Rule["level"], harm: string): Rule => ({
  name,
  summary,
  level,
  ...onUses(uses, harm),
});

const REHEARSE = `Rehearse it with its dry run, where it has one. ${ASK_THE_USER}`;

export const release: Pack = {
  name: "release",
  rules: [
    {
      name: "force-push",
      summary: "A forced or mirroring push, with a lease or without.",
      level: "deny",
      judge: (subject) =>
        pushes(subject).some(
          (push) =>
            push.has("-f --force --force-with-lease --force-if-includes --mirror") ||
            push.operands.some((ref) => ref.startsWith("+")),
        )
          ? {
              what: "A forced push would overwrite commits on the remote, other people's too.",
              advice:
                "Bring the remote's commits in with `git pull --no-rebase` and push as usual, or push to a new branch.",
            }
          : undefined,
    },
    {
      name: "delete-remote",
      summary: "A push that deletes a remote branch or tag.",
      level: "ask",
      judge: (subject) =>
        pushes(subject).some(
          (push) => push.has("-d --delete --prune") || push.operands.some((ref) => ref.startsWith(":") && ref !== ":"),
        )
          ? { what: "This push would delete a branch or tag on the remote.", advice: ASK_THE_USER }
          : undefined,
    },
    {
      name: "publish",
      summary: "Publishing a package, an image or a release.",
      level: "ask",
      ...onUses(PUBLISH_USES, "publish, which cannot be taken back", REHEARSE),
    },
    {
      name: "deploy",
      summary: "Deploying, or applying infrastructure.",
      level: "ask",
      judge: (subject) => firstRun(subject, deploying, REHEARSE),
    },
    confirming(
      "merge-pr",
      "Merging a pull request.",
      { gh: "pr merge !--disable-auto", glab: "mr merge" },
      "ask",
      "merge a pull request",
    ),
    confirming("commit", "Every commit.", { git: "commit" }, "off", "make a commit"),
    confirming("push", "Every push.", { git: "push !-n" }, "off", "push"),
    confirming(
      "change-pr",
      "Opening, editing or closing a pull request.",
      { gh: "pr create|edit|close|reopen|ready", glab: "mr create|update|close|reopen" },
      "off",
      "change a pull request",
    ),
    confirming(
      "rebase",
      "Starting a rebase.",
      { git: "rebase !--abort|--continue|--skip|--quit, pull --rebase|-r" },
      "off",
      "rebase",
    ),
    {
      name: "commit-subject",
      summary: "A commit subject that is not a Conventional Commit.",
      level: "off",
      judge: (subject) =>
        messagesOf(subject).some(
          ({ text, isCommit }) =>
            isCommit &&
            /^[^\0]/.test(text) &&
            !/^(?:(?:feat|fix|refactor|docs|style|test|build|chore|ci|perf|revert)(?:\([^)\n]+\))?!?: \S|Merge |Revert |(?:fixup|squash)! )/.test(
              text,
            ),
        )
          ? {
              what: "The commit's subject is not in this project's style.",
              advice: 'Start it with a type, as in `git commit -m "fix(api): retry on timeout"`.',
            }
          : undefined,
    },
    {
      name: "attribution",
      summary: "An AI attribution in a commit or pull request.",
      level: "off",
      judge: (subject) =>
        messagesOf(subject).some(({ text }) =>
          /(?:co-authored-by[:=]|generated (?:with|by))[^\n]{0,40}\b(?:claude|anthropic|copilot|codex|openai|chatgpt|gemini|cursor|kiro)\b/i.test(
            text,
          ),
        )
          ? { what: "The message credits an AI tool, which this project does not do.", advice: "Leave that line out." }
          : undefined,
    },
  ],
};
