// Programs whose output holds secrets of its own.
import type { Run } from "../../../core/shell/effects.ts";
import { isAmong } from "../../../core/shell/table.ts";
import { type Uses, useOf } from "../../../core/shell/uses.ts";

const TOKEN_USES: Uses = {
  "gh glab": "auth token, auth status -t|--show-token, config get oauth_token|token",
  aws: "configure get aws_secret_access_key|aws_session_token, configure export-credentials, secretsmanager get-secret-value|batch-get-secret-value, ssm get-parameter* --with-decryption, sts get-session-token|assume-role*|get-federation-token, ecr|ecr-public get-login*|get-authorization-token, iam create-access-key, eks get-token, codeartifact get-authorization-token, rds generate-db-auth-token, sso get-role-credentials, kms decrypt",
  "aws-vault": "export, exec --json",
  gcloud:
    "auth ... print-access-token|print-identity-token|print-refresh-token, secrets versions access, config config-helper",
  az: "account get-access-token, keyvault secret show, ... keys list, ... credential show|reset, ... show-connection-string|list-keys|list-publishing-credentials|create-for-rbac",
  "kubectl oc": "config view --raw|--flatten, create token, whoami -t|--show-token, view-secret *",
  security: "find-generic-password|find-internet-password -w|-g, dump-keychain",
  "secret-tool keyring": "lookup|search|get",
  "gpg gpg2": "--export-secret-keys|--export-secret-subkeys",
  "vault bao": "kv get, read, print token, token create|lookup",
  op: "read !-o|--out-file, item get --reveal, inject !-o|--out-file",
  "bw lpass rbw": "get|show|export, list items",
  "pass gopass": "show !-c|--clip",
  sops: "decrypt !--output|-i|--in-place, -d|--decrypt !--output|-i|--in-place",
  "ansible-vault": "view",
  git: "credential fill, credential-store|credential-osxkeychain|credential-manager get",
  "docker-credential-desktop docker-credential-osxkeychain docker-credential-pass": "get",
  "heroku fly flyctl": "auth:token|pg:credentials:url|redis:credentials, auth token, tokens create",
  "rails rake": "credentials:show|secrets:show",
  "npm firebase": "token create, login:ci|functions:secrets:access",
  pulumi: "--show-secrets",
  "terraform tofu terragrunt": "state pull",
};

/** Settings, of which only some are secrets. */
const CONFIG_USES: Uses = {
  "docker podman":
    "compose config|convert !-q|--quiet|--services|--volumes|--images|--profiles|--networks|--hash|--no-interpolate|-o|--output",
  "docker-compose podman-compose": "config !-q|--quiet|--services|--volumes|--images|--profiles|--no-interpolate",
  heroku: "config|releases:info, run env|printenv",
  "fly flyctl": "ssh console env|printenv",
  "npm pnpm yarn": "run env",
  "vercel vc": "env pull /dev/stdout",
  "stripe wp": "config --list, config list",
  "python python3": "manage.py diffsettings",
  "railway netlify ntl": "variables !--set, run env|printenv, env:list --plain|--json",
  "doppler infisical chamber": "secrets download|get, export|env",
  "dotenv dotenvx": "list, get, decrypt --stdout",
  "direnv mise": "export|dump|env",
  helm: "get values|all|manifest",
  "terraform tofu terragrunt": "show -json",
  aws: "lambda get-function-configuration|get-function !--query",
  az: "webapp|functionapp config appsettings|connection-string list",
  "supabase rclone": "projects api-keys, status -o|--output, config show|dump",
  php: "artisan config:show",
  "systemctl launchctl tmux": "show-environment|export",
};

/** These print the one value that they are asked for. */
const LOOKUP_USES: Uses = {
  "heroku netlify ntl": "config:get|env:get",
  "npm pnpm yarn aws": "config|configure get",
  "terraform tofu terragrunt": "output *, output -json",
  "launchctl dotenv dotenvx": "getenv|get *",
  "doppler infisical": "secrets get",
  git: "config --get",
};

function printsClusterSecret({ program, args }: Run): boolean {
  const format = isAmong(program, "kubectl oc") && /(?:^| )(?:-o|--output)[= ]?(.+)/.exec(args.join(" "))?.[1];
  return (
    !!format &&
    args.includes("get") &&
    args.some((arg) => /(?:^|,)secrets?(?:[/,]|$)/.test(arg)) &&
    (/^(?:yaml|json)\b/.test(format) || format.includes(".data"))
  );
}

export function printedBy(run: Run, isSecretName: (name: string) => boolean): "secret" | "settings" | undefined {
  const { program, args } = run;
  const words = args.filter((arg) => !arg.startsWith("-"));
  const isAllOutputs = words.join() === "output";
  if (useOf(run, LOOKUP_USES) && !isAllOutputs) return words.slice(1).some(isSecretName) ? "secret" : undefined;
  if (useOf(run, TOKEN_USES) || printsClusterSecret(run)) return "secret";
  if (program === "pass" && words.length === 1 && args[0]?.includes("/")) return "secret";
  if (isAmong(program, "docker podman") && args.includes("inspect"))
    return [run, ...(run.pipedTo ?? [])].some((one) => /\benv\b/i.test(one.args.join(" "))) ? "secret" : undefined;
  const isListing =
    isAmong(program, "doppler infisical") &&
    words[0] === "secrets" &&
    words.length === 1 &&
    !args.includes("--only-names");
  return isListing || useOf(run, CONFIG_USES) || useOf(run, LOOKUP_USES) ? "settings" : undefined;
}

/** Whether it prints every variable with its value. */
export function dumpsEnvironment({ program, args, wraps }: Run): boolean {
  if (program === "env")
    return !wraps && !args.some((arg) => /^(?:-i?|--(?:ignore-environment|help|version))$/.test(arg));
  if (program === "printenv") return args.every((arg) => arg === "-0" || arg === "--null");
  if (program === "jq") return args.includes("-n") && args.some((arg) => arg === "env" || arg === "$ENV");
  if (isAmong(program, "pwsh powershell")) return /\b(?:get-childitem|gci|dir|ls) env:\\?\*?\s*$/i.test(args.join(" "));
  if (program === "ps") return /^[auxw]*e[auxwe]*$/.test(args[0] ?? "") || args.includes("-E");
  return program === "set" && args.length === 0;
}
