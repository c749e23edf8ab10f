import docs from "./docs.toml" with { type: "text" };
import git from "./git.toml" with { type: "text" };
import justfile from "./justfile.toml" with { type: "text" };
import loop from "./loop.toml" with { type: "text" };
import node from "./node.toml" with { type: "text" };
import prose from "./prose.toml" with { type: "text" };
import pureCore from "./pure-core.toml" with { type: "text" };
import python from "./python.toml" with { type: "text" };
import review from "./review.toml" with { type: "text" };
import roles from "./roles.toml" with { type: "text" };
import rules from "./rules.toml" with { type: "text" };
import secrets from "./secrets.toml" with { type: "text" };
import tdd from "./tdd.toml" with { type: "text" };
import typescript from "./typescript.toml" with { type: "text" };

/** The text of each pack that comes with Rutter. */
export const STOCK_PACKS: Record<string, string> = {
  rules,
  git,
  secrets,
  node,
  typescript,
  tdd,
  "pure-core": pureCore,
  justfile,
  docs,
  roles,
  python,
  prose,
  review,
  loop,
};
