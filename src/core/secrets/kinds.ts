// Every pattern starts at a literal or a word's edge and bounds what may be retried, so a scan is linear.

export interface CredentialKind {
  kind: string;
  /** The secret is the group named `secret`, or else the whole match. */
  pattern: RegExp;
  /** For shapes that ordinary text can have too. */
  confirm?: (secret: string) => boolean;
}

const REFERENCE = /^[$%<{[(~/.@-]|\$[{(]|\{\{|^[\w.]+[([]|:\/\//;
const PLACEHOLDER =
  /^(my|your|the)[-_ ]|^arn:|^[a-z_-]*password$|example|placeholder|redacted|change[-_]?me|dummy|fake|sample|replace/i;
/** A label in a script without spaces, a cloud resource's path, or an account on a blockchain. */
const PROSE_OR_ADDRESS = /[\u0e00-\u0e7f\u3040-\u9fff\uac00-\ud7af]{3}|^projects\/[\w-]+\/|^0x[\da-f]{40}$/i;
const STOCK_PASSWORD =
  /^(my|your|db|test|dev)?[-_]?(pass(word|wd)?|pwd?|secret|token|postgres|root|admin|guest|test|user|dev|mysql|redis)$/i;
const VARIABLE_NAME = /^[A-Z][A-Z\d]*(_[A-Z\d]+)+$|^[A-Za-z_]\w*(\.[A-Za-z_]\w*)+$/;
// What a password is said to be, rather than the password: "base64-encoded", "SHA-256", "16-character".
const TECHNICAL_TERM = /^(?:(?:base|sha|md|utf|aes|argon|pbkdf|iso|rfc)-?\d+(?:id|url)?|\d{1,4}(?=-))(?:-[a-z]+)*$/i;
const WORDS_JOINED = /^(?:[A-Za-z][a-z]+|v?\d{1,4})(?:[-_/:.](?:[A-Za-z][a-z]*|v?\d{1,4}))+$/;

function isLiteral(value: string): boolean {
  return ![REFERENCE, PLACEHOLDER, PROSE_OR_ADDRESS, STOCK_PASSWORD, VARIABLE_NAME].some((pattern) =>
    pattern.test(value),
  );
}

const mixesLettersAndDigits = (value: string): boolean => /\d/.test(value) && /[A-Za-z]/.test(value);

/** Generated text changes between capitals, small letters and digits far more often than names do. */
function looksGenerated(value: string): boolean {
  const runs = value.match(/[A-Z][a-z]+|[A-Z]+|[a-z]+|\d+/g) ?? [];
  const inWords = runs
    .filter((run) => /^[A-Za-z][a-z]{2,}$/.test(run) && /[aeiouy]|^...$/i.test(run) && !/[^aeiouy]{4}/i.test(run))
    .join("").length;
  return isLiteral(value) && !WORDS_JOINED.test(value) && runs.length >= 5 && inWords < 0.8 * value.length;
}

function looksLikePassword(value: string): boolean {
  if (!isLiteral(value) || TECHNICAL_TERM.test(value)) return false;
  return mixesLettersAndDigits(value) || /\w[!#^&@$%]\w/.test(value) || looksGenerated(value);
}

const isStrong = (value: string): boolean =>
  looksLikePassword(value) && (looksGenerated(value) || /[!#@%^&]/.test(value));

const QUOTE = String.raw`\\?["'\x60]`;
const TYPED = String.raw`:[ ]?[&\w][\w<>|'&[\]. ]{0,24}=(?=[ ]?["'\x60])`;
/** Between a name and its value: `=`, `":`, `"] =`, `: Type =`, `:**`, `>`, `||` or "is". */
const ASSIGNED = String.raw`(?:${QUOTE}\]?|\*\*)?[ \t]{0,8}(?:${TYPED}|[:=]{1,2}>?|>|(?:\|\||\?\?)(?= ?["'\x60])|\bis\b:?)(?:\*\*)?[ \t]{0,8}(?:${QUOTE})?`;
/** As in `--password VALUE`, where prose could follow too. */
const BESIDE = String.raw`[ \t]{1,8}(?:${QUOTE})?`;
const PASSWORD_NAME = "(?:password|passwd|passphrase|_pass|_pwd|identified by)";
const PASSWORD = String.raw`(?<secret>[^\s"'\x60,;)<\\\]*]{6,127}[^\s"'\x60,;).<\\\]*])`;
// A session id that is a UUID or starts with a date is an agent's or a log's, unless it is written as a cookie.
const KEY_NAME =
  "(?:secret|token|(?<!idempotency|cache|primary|foreign|partition|public|sort|row|object)_key(?:_base)?|(?:api|access|auth|private|secret|signing|encryption|master|licen[cs]e)[ -]?key|session_?id(?![\\W]{1,6}(?<!id=)(?:[\\da-f]{8}-[\\da-f]{4}-|\\d{4}-\\d\\d-))|\\bauth)";
const KEY = String.raw`(?<secret>[\w+/=-]{16,256})`;

const anyCase = (source: string): RegExp => new RegExp(source, "gi");

export const KINDS: CredentialKind[] = [
  {
    kind: "private key",
    pattern:
      /-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----(?:(?:\r?\n|\\n)\s{0,40}[A-Za-z\d+/]{3}| ?[A-Za-z\d+/]{16})/g,
  },
  { kind: "AWS access key", pattern: /\b(?:AKIA|ASIA)[A-Z\d]{16}\b/g },
  {
    kind: "AWS secret key",
    pattern: anyCase(String.raw`secret[_ -]?access[_ -]?key(?:${ASSIGNED}|${BESIDE})(?<secret>[A-Za-z\d/+]{40})`),
  },
  { kind: "GitHub token", pattern: /\b(?:(?:ghp_|gho_|ghu_|ghs_|ghr_)[A-Za-z\d]{30,}|github_pat_\w{40,})/g },
  { kind: "GitLab token", pattern: /\b(?:glpat-|glrt-|gldt-|glptt-)[\w-]{20,}/g },
  { kind: "Slack token", pattern: /\b(?:xox[abeprs]|xapp)-\d[A-Za-z\d-]{10,}/g },
  { kind: "Slack webhook", pattern: /hooks\.slack\.com\/services\/T\w{5,20}\/B\w{5,20}\/\w{16,}/g },
  { kind: "Discord webhook", pattern: /discord(?:app)?\.com\/api\/webhooks\/\d{10,22}\/[\w-]{30,}/g },
  { kind: "Stripe key", pattern: /\b(?:[sr](?:k_live_|k_test_)|whsec_)[A-Za-z\d]{16,}/g },
  { kind: "Anthropic API key", pattern: /\bsk-ant-[\w-]{20,}/g },
  { kind: "OpenAI API key", pattern: /\bsk-(?:(?:proj|svcacct|admin|or-v1)-[\w-]{20,}|[A-Za-z\d]{32,})/g },
  { kind: "Google credential", pattern: /\b(?:AIza[\w-]{35}|ya29\.[\w-]{30,}|GOCSPX-[\w-]{20,})/g },
  { kind: "Azure key", pattern: /\b(?:AccountKey|SharedAccessKey)=(?<secret>[A-Za-z\d+/]{40,})/g },
  { kind: "npm token", pattern: /\bnpm_[A-Za-z\d]{36}\b/g },
  { kind: "PyPI token", pattern: /\bpypi-AgE[\w-]{40,}/g },
  { kind: "Hugging Face token", pattern: /\bhf_[A-Za-z\d]{34,}\b/g },
  { kind: "SendGrid key", pattern: /\bSG\.[\w-]{22}\.[\w-]{43}/g },
  { kind: "Vault token", pattern: /\b(?:hvs\.|hvb\.)[\w-]{24,}/g, confirm: mixesLettersAndDigits },
  { kind: "DigitalOcean token", pattern: /\bdo[por]_v1_[a-f\d]{64}/g },
  { kind: "Docker token", pattern: /\bdckr_pat_[\w-]{20,}/g },
  { kind: "Shopify token", pattern: /\bshp(?:at|ca|pa|ss)_[a-f\d]{32}/g },
  { kind: "age secret key", pattern: /\bAGE-SECRET-KEY-1[A-Z\d]{50,}/g },
  { kind: "JSON Web Token", pattern: /(?<![\w-])eyJ[\w-]{10,}\.eyJ[\w-]{10,}\.[\w-]{10,}/g },
  {
    kind: "password in a URL",
    // A password equal to the user name, as in `app:app@db`, is a default and no secret.
    pattern: /:\/\/(?<user>[^\s:/@]{0,64}):(?!\k<user>@)(?<secret>[^\s/@]{3,128})@(?!localhost\b|127\.)[\w[]/g,
    confirm: isLiteral,
  },
  { kind: "password in a URL", pattern: /:\/\/[^\s:/@]{0,64}:(?<secret>[^\s/@]{3,128})@/g, confirm: isStrong },
  {
    kind: "authorization header",
    pattern: /\b(?:Bearer|Basic|Authorization: Token) (?<secret>[\w+/.~-]{16,}=*)/gi,
    confirm: looksGenerated,
  },
  { kind: "password", pattern: anyCase(PASSWORD_NAME + ASSIGNED + PASSWORD), confirm: looksLikePassword },
  { kind: "password", pattern: anyCase(PASSWORD_NAME + BESIDE + PASSWORD), confirm: isStrong },
  {
    kind: "password",
    pattern: anyCase(String.raw`${PASSWORD_NAME}["']?[ \t]{0,8}[:=][ \t]{0,8}["'](?<secret>[^\s"']{12,128})["']`),
    confirm: isLiteral,
  },
  {
    kind: "password on a command line",
    pattern: new RegExp(
      String.raw`\b(?:mysql\w*|mariadb|mongo\w*|sshpass|redis-cli|login)\b(?:(?!&&|\bmkdir\b)[^\n]){0,120}? -[pa] ?["']?${PASSWORD}`,
      "g",
    ),
    confirm: looksLikePassword,
  },
  {
    kind: "password on a command line",
    pattern: new RegExp(String.raw` (?:-u|--user)[ =]["']?[\w.@-]{1,64}:${PASSWORD}`, "g"),
    confirm: looksLikePassword,
  },
  {
    kind: "password on a command line",
    pattern:
      /\b(?:echo|printf) (?:-n )?["']?(?<secret>[^\s"'|]{4,128})["']? ?\|[^\n|]{0,120}?(?:sudo -S|--password-stdin)/g,
    confirm: isLiteral,
  },
  {
    kind: "secret key or token",
    pattern: /(?:_authToken|:_auth|--from-literal[= ]["']?[\w.-]{1,64})=["']?(?<secret>[^\s"']{6,256})/g,
    confirm: looksLikePassword,
  },
  { kind: "secret key or token", pattern: anyCase(KEY_NAME + ASSIGNED + KEY), confirm: looksGenerated },
  {
    kind: "secret key or token",
    pattern: anyCase(String.raw`${KEY_NAME}${BESIDE}(?<secret>\w{20,256})`),
    confirm: looksGenerated,
  },
  {
    kind: "secret key or token",
    pattern: anyCase(String.raw`${KEY_NAME}${ASSIGNED}(?<=["'])(?<secret>[^\s"']{24,256})["']`),
    confirm: looksGenerated,
  },
];
