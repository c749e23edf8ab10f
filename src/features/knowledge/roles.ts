// What a file is for, by its path. Someone who asks about a project mostly wants the source that does the thing.
import { formatOf, isTest } from "./formats/kinds.ts";

export type Role = "source" | "test" | "example" | "copy" | "changelog" | "prose" | "data";

const folder = (names: string): RegExp => new RegExp(`(?:^|/)[._]*(?:${names})_*/`, "i");

const TESTS =
  /(?:^|[/._-])(?:[Tt]ests?|[Ss]pecs?)(?:[._-][^/]*)?\/|[a-z]Tests?\/|(?:^|\/)tests\.\w+$|(?:_spec|_tests|[a-z](?:Spec|Suite))\.\w+$|\.bats$/;
const EXAMPLES = folder(
  String.raw`(?:[\w.]+[-_])?(?:examples?|samples?|demos?|bench|benches|benchmarks?)|docs?(?:[-_]\w+)?|website|www|playground|fuzz\w*`,
);
/** A Java package may be called `example`. */
const PACKAGE = /(?<=\/)(?:com|org|net|io)\/.*/;
const COPIES = folder(
  "vendor(?:ed)?|third[-_]?party|3rdparty|deps|bundled|node_modules|generated|dist|single_include|legacy|deprecated",
);
const GENERATED = /[._](?:pb|pb2|gen|generated|g|designer)\.\w+$/i;
const CHANGELOG = /(?:^|\/)(?:change(?:s|log)|history|news|release[-_ ]?notes)(?:[-_.][^/]*)?(?:$|\/)/i;
const DATA =
  /\.(?:json[c5l]?|ya?ml|toml|xml|csv|tsv|ini|cfg|conf|properties|snap|gradle|cmake|cabal|\w+proj|css|scss|less)$|(?:^|\/)\.[^/]+$/i;

export function roleOf(path: string, isCode: boolean): Role {
  const format = formatOf(path);
  if (format !== "code" && CHANGELOG.test(path)) return "changelog";
  if (format !== "code" && format !== "text") return "prose";
  if (COPIES.test(path) || GENERATED.test(path)) return "copy";
  if (isTest(path) || TESTS.test(path)) return "test";
  if (format === "text" && DATA.test(path)) return "data";
  if (format === "text" && !isCode) return "prose";
  return EXAMPLES.test(path.replace(PACKAGE, "")) ? "example" : "source";
}
