// Which files hold secrets, going by their paths.
import { fitsGlob } from "../base/globs.ts";
import { asGlob, endingOf, hasWildcard, nameOf } from "./paths.ts";
import { isAmong } from "./table.ts";

const TEMPLATE_PARTS = "example sample template tmpl tpl dist defaults schema pub";
const CODE_ENDINGS = "ts tsx js jsx mjs cjs py go rs rb java kt c h cpp cs php swift sh md mdx rst html tf";
const SECRET_NAMES =
  ".envrc .dev.vars .netrc _netrc .pypirc .git-credentials .pgpass .my.cnf .vault-token .htpasswd .s3cfg .boto .credentials.json credentials.json credentials.tfrc.json client_secret.json application_default_credentials.json master.key kubeconfig terraform.tfstate secrets.json secrets.yml secrets.yaml secrets.toml";
const KEY_ENDINGS = "pem key p12 pfx jks keystore ppk p8 kdbx";
const HOME_SECRETS =
  ".kube/config .docker/config.json .npmrc .yarnrc.yml .config/gh/hosts.yml .cargo/credentials .cargo/credentials.toml .gem/credentials .m2/settings.xml .codex/auth.json .gemini/oauth_creds.json";
const HOME_SECRET_FOLDERS = [
  ".gnupg",
  ".azure",
  ".config/gcloud",
  ".password-store",
  "Library/Keychains",
  ".local/share/keyrings",
];
/** Where Rutter keeps copies of uncommitted files, secret ones among them. */
const KEPT_COPIES = /(?:\.git\/rutter|\.rutter\/state)\/(?:checkpoints|worktree\/copies)(?:\/|$)/;
/** What a glob is tried against. */
const TYPICAL_SECRETS = [
  ".env",
  ".env.local",
  ".env.production",
  "prod.env",
  "id_rsa",
  "id_ed25519",
  "server.pem",
  "server.key",
];

/** `keys` are SSH and AWS credentials, which open whole machines and accounts. */
export type SecretKind = "keys" | "secret";

function isSecretName(name: string): boolean {
  const parts = name.toLowerCase().split(".");
  const ending = parts.at(-1) ?? "";
  if (parts.length > 1 && isAmong(ending, KEY_ENDINGS))
    return !/cert|chain|(^|[._-])(ca|pub|public|csr|example|sample)([._-]|$)/.test(name);
  const isEnv = (parts[0] === "" && parts[1] === "env") || (parts.length > 1 && ending === "env");
  if (isEnv) return !parts.some((part) => isAmong(part, TEMPLATE_PARTS)) && !isAmong(ending, CODE_ENDINGS);
  return (
    isAmong(name, SECRET_NAMES) || (ending === "json" && name.includes("service") && /^service[-_]?account/.test(name))
  );
}

function underHome(path: string, home: string): string | undefined {
  if (path.startsWith(`${home}/`)) return path.slice(home.length + 1);
  const [, top, , ...rest] = path.split("/");
  return top === "root" ? path.slice("/root/".length) : top === "home" || top === "Users" ? rest.join("/") : undefined;
}

export function secretKind(path: string, home: string, recursive: boolean): SecretKind | undefined {
  const name = nameOf(path);
  const isWild = hasWildcard(name);
  const segments = path.split("/");
  const isFolderOrInside = (folder: string): boolean => segments.includes(folder) && (name !== folder || recursive);
  if (isFolderOrInside(".ssh") || (name.startsWith("id_") && /^id_(rsa|dsa|ecdsa|ed25519)/.test(name))) {
    return name.endsWith(".pub") || name.startsWith("known_hosts") || name === "config" || name === "authorized_keys"
      ? undefined
      : "keys";
  }
  if (KEPT_COPIES.test(path) && (recursive || !/(?:checkpoints|copies)$/.test(name))) return "secret";
  if (isFolderOrInside(".aws")) return name === "config" ? undefined : "keys";
  // A glob that could be anything, such as `*` or `*.json`, does not aim at secrets.
  const aims = isWild && /^\.|^\*?\.?\w/.test(name) && TYPICAL_SECRETS.some((secret) => fitsGlob(secret, asGlob(name)));
  if (aims || isSecretName(name)) return "secret";
  const isInVault = ["secrets", ".secrets", "secret", "credentials"].some((folder) => segments.at(-2) === folder);
  if (isInVault && !isWild && !isAmong(endingOf(name), `${CODE_ENDINGS} ${TEMPLATE_PARTS} gitkeep gitignore`))
    return "secret";
  if (
    path === "/etc/shadow" ||
    (segments[1] === "proc" && name === "environ") ||
    (name.startsWith("ssh_host_") && name.endsWith("_key"))
  )
    return "secret";

  const inHome = underHome(path, home);
  if (!inHome?.startsWith(".") && !inHome?.startsWith("Library")) return undefined;
  const holdsOne = (recursive || isWild) && isAmong(inHome.replace(/\/\*$/, ""), ".kube .docker .config/gh");
  return holdsOne ||
    isAmong(inHome, HOME_SECRETS) ||
    HOME_SECRET_FOLDERS.some((folder) => `${inHome}/`.startsWith(`${folder}/`))
    ? "secret"
    : undefined;
}
