// What a path's name says about the file.
import type { Surroundings } from "../shell/effects.ts";
import { asGlob, hasWildcard, isWithin, nameOf } from "../shell/paths.ts";
import { isAmong } from "../shell/table.ts";

const BUILT_FOLDERS =
  "node_modules __pycache__ .pytest_cache .mypy_cache .ruff_cache .hypothesis .tox .nox .venv venv .cache Caches caches .npm .pnpm-store _cacache DerivedData .gradle .next .nuxt .turbo .parcel-cache .svelte-kit .vite .terraform .eggs htmlcov .nyc_output .ipynb_checkpoints";
/** Names that a source folder can have too, so they count only as the thing itself. */
const BUILT_NAMES = "build _build dist out target coverage tmp .coverage .DS_Store Thumbs.db nohup.out .eslintcache";
const BUILT_ENDINGS = "pyc pyo o class log tmp swp orig rej bak pid egg-info tsbuildinfo";

const endingOf = (name: string): string => name.slice(name.lastIndexOf(".") + 1);

/** As `isRegenerable`, but the project and the home folder are never output, whatever folder they lie in. */
export function isOutput(path: string, { root, home }: Surroundings, worktree = "/"): boolean {
  if (isWithin(root, path) || isWithin(home, path)) return false;
  const starts = [root, home, worktree].map((folder) => (folder !== "/" && isWithin(path, folder) ? folder.length : 0));
  return isRegenerable(path.slice(Math.max(...starts)));
}

/** Made by a tool, which will make it again. */
export function isRegenerable(path: string): boolean {
  const name = nameOf(path);
  if (
    isAmong(name, BUILT_NAMES) ||
    (name.includes(".") && isAmong(endingOf(name), BUILT_ENDINGS)) ||
    name.endsWith("~")
  )
    return true;
  return (
    /\/(\.m2\/repository|apt\/lists|go\/pkg\/mod)(\/|$)/.test(path) ||
    path.split("/").some((segment) => isAmong(segment, BUILT_FOLDERS))
  );
}

const TEMPLATE_PARTS = "example sample template tmpl tpl dist defaults schema pub";
const CODE_ENDINGS = "ts tsx js jsx mjs cjs py go rs rb java kt c h cpp cs php swift sh md mdx rst html tf";
const SECRET_NAMES =
  ".envrc .dev.vars .netrc _netrc .pypirc .git-credentials .pgpass .my.cnf .vault-token .htpasswd .s3cfg .boto .credentials.json credentials.json credentials.tfrc.json client_secret.json application_default_credentials.json master.key kubeconfig terraform.tfstate secrets.json secrets.yml secrets.yaml secrets.toml";
const KEY_ENDINGS = "pem key p12 pfx jks keystore ppk p8 kdbx";
const HOME_SECRETS =
  ".kube/config .docker/config.json .npmrc .yarnrc.yml .config/gh/hosts.yml .cargo/credentials .cargo/credentials.toml .gem/credentials .m2/settings.xml .codex/auth.json";
const HOME_SECRET_FOLDERS = [
  ".gnupg",
  ".azure",
  ".config/gcloud",
  ".password-store",
  "Library/Keychains",
  ".local/share/keyrings",
];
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
  if (isFolderOrInside(".aws")) return name === "config" ? undefined : "keys";
  // A glob that could be anything, such as `*` or `*.json`, does not aim at secrets.
  const aims =
    isWild && /^\.|^\*?\.?\w/.test(name) && TYPICAL_SECRETS.some((secret) => new Bun.Glob(asGlob(name)).match(secret));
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
