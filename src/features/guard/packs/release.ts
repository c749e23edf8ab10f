import type { Run } from "../../../core/shell/effects.ts";
import { gitRuns } from "../../../core/shell/git-runs.ts";
import { Options } from "../../../core/shell/options.ts";
import { isAmong } from "../../../core/shell/table.ts";
import { isRehearsal, quoted, type Uses, useOf } from "../../../core/shell/uses.ts";
import { ASK_THE_USER, firstRun, onUses, type Pack, type Rule, type Subject } from "../rule.ts";
import { forcePush, PUSH_SYNTAX } from "./force-push.ts";
import { type ForgeChange, requestTo } from "./forge.ts";

const PUBLISH_USES: Uses = {
  "npm pnpm yarn bun deno jsr":
    "publish|unpublish|deprecate, npm publish, workspace * publish, workspaces ... publish, dist-tag add|rm",
  "lerna changeset nx poetry uv hatch flit pdm rye maturin vsce ovsx melos dart flutter":
    "publish !-n, release, pub publish",
  "semantic-release release-it np": "!-d|--no-npm|--print|--release-version|--changelog",
  "auto release-plz cargo-release jreleaser": "shipit|release|full-release|publish",
  "gh-pages electron-builder": "-d|--dist, --publish=always|--publish=onTag",
  "ko jfrog jf conan cabal stack luarocks anaconda swift": "publish|upload, rt upload|u, package-registry publish",
  cargo: "publish !-n, workspaces|ws publish, yank, release -x|--execute",
  "twine hf huggingface-cli": "upload",
  fastlane: "... beta|pilot|deliver|supply|upload_to_*",
  "python python3": "setup.py ... upload",
  "gem nuget pod helm oras crane buf": "push|yank, trunk push",
  "dotnet mix": "nuget push, hex.publish",
  "mvn mvnw mvnd":
    "... deploy|deploy:*|site-deploy|release:perform|release:prepare|jib:build|com.google.cloud.tools:jib-maven-plugin:build|docker:push|nexus-staging:deploy|nexus-staging:release|central-publishing:publish",
  "lein mkdocs mike": "deploy clojars|releases, deploy --push, gh-deploy",
  "docker podman buildah docker-compose":
    "push, image|manifest|compose push, build|buildx --push, buildx imagetools create",
  goreleaser: "release !--snapshot|--skip-publish|--skip=publish*, publish",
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
  yarn: "deploy",
};

const MERGE_USES: Uses = {
  gh: "pr merge !--disable-auto",
  "glab tea hub gt": "mr merge|accept, pr|pulls merge",
  az: "repos pr update completed",
};

const REPOSITORY_USES: Uses = {
  gh: "repo edit --visibility|--default-branch|--enable-*|--delete-branch-on-merge|--allow-*, repo rename|archive, repo sync --force, repo deploy-key add|delete, repo create --public --push, secret set",
  glab: "repo archive|transfer, repo update --archive|--defaultBranch",
};

/** The names of the tasks that a build tool is asked for, without a Gradle project's path. */
function tasksOf({ program, args }: Run): string[] {
  if (isAmong(program, "tox nox")) return new Options(args, { valued: "-e -s" }).values("-e -s");
  if (isAmong(program, "bazel bazelisk")) return args[0] === "run" ? args.map((arg) => arg.replace(/.*[:.]/, "")) : [];
  const isScript = isAmong(program, "npm pnpm yarn bun deno composer");
  if (!isScript && !isAmong(program, "make gmake just task mise rake gradle gradlew sbt turbo invoke mage")) return [];
  const options = new Options(args, {
    valued: "-C -f -x -p -w -F --exclude-task --filter --workspace --prefix --cwd",
    attached: "DP",
  });
  if (isRehearsal(args) || options.has("-n -m -h --list --summary --show")) return [];
  const words = options.operands.slice(0, options.beforeDashes);
  if (/^(?:help|tasks)$/.test(words[0] ?? "")) return [];
  if (!isScript)
    return program.startsWith("gradle")
      ? words.map((task) => task.replace(/.*:/, ""))
      : words.map((task) => task.replace(/^\+/, ""));
  return /^(?:run|run-script|task)$/.test(words[0] ?? "")
    ? words.slice(1, 2)
    : isAmong(program, "npm deno")
      ? []
      : words.slice(0, 1);
}

const ONLY_PREPARES =
  /(?:[:_-](?:local|dry|check|lint|notes|changelog|plan|diff|status|prepare|verify|validate|help)\b|Local|M2$)/;

const hasTask = (run: Run, names: RegExp): boolean =>
  tasksOf(run).some((task) => names.test(task) && !ONLY_PREPARES.test(task));

/** To make, `release` is as often a kind of build. */
const publishing = (run: Run): boolean =>
  hasTask(
    run,
    /^(?:publish(?:$|[A-Z:_-])|upload$|.*[_-]and[_-](?:publish|push)$|(?:docker|image|npm|pypi|gem|ci|changeset)[:_-](?:push|publish|release)$|push(?:[:_-](?:docker|images?))?$|appDistributionUpload|release[:_-](?:major|minor|patch|prod|publish|npm)|semantic-release$|uploadArchives$|closeAndRelease|sonatype\w*Release|(?:artifactory|bintray)(?:Publish|Upload)$|jib$|dockerPush)/,
  ) ||
  (run.program === "goreleaser" && run.args.every((arg) => arg === "--clean" || arg === "--rm-dist")) ||
  (!run.program.endsWith("make") && hasTask(run, /^release$/));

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
  const isByName =
    isDeployScript ||
    (!isAmong(run.program, "npm pnpm yarn bun") && hasTask(run, /^deploy(?:$|[:_-])|[_-]and[_-]deploy$/)) ||
    (run.program === "gh" && /^workflow run \S*(?:deploy|release|publish)/i.test(run.args.join(" ")));
  const use = isByName ? quoted(run.program, run.args) : useOf(run, DEPLOY_USES);
  return use && !useOf(run, VERCEL_LOOKS) ? `${use} would change a live environment.` : undefined;
}

function pushes(subject: Subject): Options[] {
  return gitRuns(subject)
    .filter(({ verb }) => verb === "push")
    .map(({ args }) => new Options(args, PUSH_SYNTAX))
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

function onUsesOrRequests(
  uses: Uses,
  change: ForgeChange,
  harm: string,
  advice = ASK_THE_USER,
  also?: (run: Run) => boolean,
): Pick<Rule, "judge"> {
  const { judge } = onUses(
    uses,
    harm,
    advice,
    (run) => also?.(run) && `${quoted(run.program, run.args)} would ${harm}.`,
  );
  return {
    judge(subject) {
      const request = requestTo(change, subject);
      return request ? { what: `${request} would ${harm}.`, advice: ASK_THE_USER } : judge(subject);
    },
  };
}

const REHEARSE = `Rehearse it with its dry run, where it has one. ${ASK_THE_USER}`;

export const release: Pack = {
  name: "release",
  rules: [
    forcePush,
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
      ...onUsesOrRequests(PUBLISH_USES, "publish", "publish, which cannot be taken back", REHEARSE, publishing),
    },
    {
      name: "deploy",
      summary: "Deploying, or applying infrastructure.",
      level: "ask",
      judge: (subject) => firstRun(subject, deploying, REHEARSE),
    },
    {
      name: "merge-pr",
      summary: "Merging a pull request, by command or through an API.",
      level: "ask",
      ...onUsesOrRequests(MERGE_USES, "merge", "merge a pull request"),
    },
    {
      name: "change-repository",
      summary: "Changing a hosted repository's settings, access or shared branches, by command or through an API.",
      level: "ask",
      ...onUsesOrRequests(REPOSITORY_USES, "change", "change the hosted repository for everyone"),
    },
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
