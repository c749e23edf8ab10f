// Whether a secret is still in what a filter makes of it.
import type { Run } from "../../../core/shell/effects.ts";
import { Options } from "../../../core/shell/options.ts";
import { isAmong } from "../../../core/shell/table.ts";
import type { Secret } from "./flow.ts";
import { grepOf, printedOf, printsNoLines } from "./grep.ts";
import { isSecretLine, isSecretVariable } from "./lines.ts";

/** What they print is made of what they read. */
export const FILTERS =
  "cat tac head tail less more bat nl sort uniq tr cut paste column fold fmt rev sed gsed awk gawk mawk grep egrep fgrep rg jq yq base64 base32 xxd od hexdump strings envsubst comm diff json.tool";

/** Stand-ins for those that the hook cannot see: a shell's profile may export more than the harness has. */
const TYPICAL = ["API_KEY", "TOKEN", "SECRET", "PASSWORD", "CREDENTIALS", "DATABASE_URL"];
/** Whoever looks for a service's variables finds its key among them. */
const SERVICES =
  "AWS AZURE GCP GOOGLE GEMINI OPENAI ANTHROPIC OPENROUTER STRIPE SUPABASE FIREBASE CLOUDFLARE VERCEL GITHUB GITLAB GH SLACK DISCORD TWILIO SENDGRID SMTP SENTRY DATADOG VAULT DB PG POSTGRES MYSQL MONGO REDIS";
const STAND_IN = "q7".repeat(12);
export const TYPICAL_LINES = TYPICAL.map((name) => `${name}=${STAND_IN}`);

/** Whether it drops all that follows the first `=` of each line. */
function keepsNames({ program, args }: Run): boolean {
  if (program === "cut") {
    const options = new Options(args, { valued: "-d -f --delimiter --fields" });
    return (
      options.value("-d --delimiter") === "=" && options.value("-f --fields") === "1" && !options.has("--complement")
    );
  }
  if (program.endsWith("awk")) {
    const options = new Options(args, { valued: "-F -v" });
    const [script = ""] = options.operands;
    const actions = script.replace(/length\(\$\d\)|\$\d\s*[!=]=\s*""|\$\d\s*\?/g, "").match(/\{.*\}/s)?.[0] ?? "";
    return (
      options.value("-F") === "=" &&
      actions.includes("$1") &&
      !/\$(?!1\b)|print\s*[;}]/.test(actions) &&
      script.trimEnd().endsWith("}")
    );
  }
  // The value is replaced by a text that refers to nothing but the name.
  const dropsValue =
    /(?:^|;)\s*s([/|#])(?:\^?\\?\((?:\^?\[[^\]]+\][*+]?)+=?\\?\)=?|=|\\?\(=\\?\))\.(?:\*|\\?\+)\$?\1(?:(?!\1|&|\\[2-9]).)*\1[gp]*\s*(?:;|$)/;
  return program.endsWith("sed") && args.some((arg) => arg.length < 200 && arg.includes("=") && dropsValue.test(arg));
}

function showsLittle({ program, args }: Run): boolean {
  if (isAmong(program, "jq yq"))
    return args.some((arg) =>
      /(?:^|\|)\s*(?:keys(?:_unsorted)?(?:\[\])?|length|type|has\([^)]*\))\s*$|^[.\w[\]]*\.metadata\.name$/.test(arg),
    );
  return isAmong(program, "head tail cut") && /(?:^| )-c ?(?:1?-)?[1-8](?: |$)/.test(args.join(" "));
}

export function filtered(secret: Secret, run: Run): Secret | undefined {
  const { lines, isListing } = secret;
  if (showsLittle(run)) return undefined;
  const masksAddress = run.program === "sed" && run.args.some((arg) => /\]\\?[*+]@|\.\*@/.test(arg));
  if (masksAddress && /^\$\w*(?:UR[LI]|DSN)$/.test(secret.name)) return undefined;
  // A line with no name, such as a key's second, would be printed whole.
  if (lines && keepsNames(run))
    return lines.some((line) => isSecretLine(line.split("=")[0] ?? "")) ? secret : undefined;
  const grep = grepOf(run);
  if (grep && printsNoLines(grep)) return undefined;
  if (!grep || !lines)
    return isAmong(run.program, "cat sort uniq head tail tr strings")
      ? secret
      : { ...secret, lines: isListing ? lines : undefined };
  const { options, patterns } = grep;
  if (options.has("-o --only-matching")) {
    const leaks = (given: string[]): boolean =>
      printedOf(grep, given)?.some((part) => /=.|q7q7/.test(part) || isSecretLine(part)) ?? true;
    return leaks([...lines, ...TYPICAL_LINES]) || /=.*[.[\\]/.test(patterns.join()) ? secret : undefined;
  }
  const sought = patterns
    .flatMap((pattern) => pattern.toUpperCase().match(/\w+/g) ?? [])
    .filter((name) => isSecretVariable(name, undefined) || (isListing && isAmong(name.replace(/_$/, ""), SERVICES)));
  const kept = printedOf(
    grep,
    isListing ? [...lines, ...sought.flatMap((name) => [`${name}=${STAND_IN}`, `${name}_KEY=${STAND_IN}`])] : lines,
  );
  if (!kept) return secret;
  const isPlain = (line: string): boolean => /^[^=]+=/.test(line) && !isSecretLine(line);
  // Of a file, only settings that are seen to be harmless pass.
  const isHarmless = isListing ? kept.length === 0 : kept.length > 0 && kept.every(isPlain) && sought.length === 0;
  return isHarmless ? undefined : { ...secret, lines: kept };
}
