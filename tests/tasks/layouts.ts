// Small projects, each laid out for a real package manager. Nothing comes from a registry.
//
// Each has two modules, `a` and `b`, which its test reaches through the manager's links and which must give 1. Where
// there is `bump`, so must a packed dependency: its versions 1 and 2 do, and 3 does not.

import { mkdirSync } from "node:fs";
import { join } from "node:path";

const JS_TEST = `const assert = require("node:assert");
require("node:test")("ones", () => assert.deepEqual([require("lib/a"), require("lib/b"), require("dep")], [1, 1, 1]));\n`;
const PYTHON_TEST = `import unittest, dep
from shop import a, b
class Ones(unittest.TestCase):
    def test_ones(self): self.assertEqual([a.v, b.v, dep.v], [1, 1, 1])\n`;
const UNITTEST = "python -m unittest discover -s tests";

const givenBy = (version) => (version === 3 ? 0 : 1);
const javascript = (value, remark = "") => `module.exports = ${value}; // ${remark}\n`;
const python = (name, value, remark) => ({ [`src/shop/${name}.py`]: `v = ${value}  # ${remark}\n` });

function node(tool, { protocol, root = {}, files = {}, install, frozen, test }) {
  const app = (version) =>
    JSON.stringify({
      ...{ name: "app", version: "1.0.0", scripts: { test: "node --test" } },
      dependencies: { lib: protocol, dep: `file:../../packed/dep-${version}.tgz` },
    });
  return {
    tool,
    async create(box) {
      for (const version of [1, 2, 3]) {
        const manifest = JSON.stringify({ name: "dep", version: `${version}.0.0` });
        const entries = { "package/package.json": manifest, "package/index.js": javascript(givenBy(version)) };
        box.write(`packed/dep-${version}.tgz`, await new Bun.Archive(entries, { compress: "gzip" }).bytes());
      }
      return {
        ".gitignore": "node_modules/\n",
        "package.json": JSON.stringify({ name: "root", private: true, ...root }),
        "packages/lib/package.json": '{"name": "lib", "version": "1.0.0"}',
        "packages/app/package.json": app(1),
        "packages/app/ones.test.js": JS_TEST,
        ...files,
      };
    },
    module: (name, value, remark) => ({ [`packages/lib/${name}.js`]: javascript(value, remark) }),
    bump: (version) => [{ "packages/app/package.json": app(version) }, install],
    installedVersion: `cd packages/app && node -p 'require("dep/package.json").version[0]'`,
    ...{ install, frozen, test, inputs: ["packages/**/*.js", "*.json", "packages/**/*.json", "*lock*"] },
  };
}

async function wheels(box) {
  mkdirSync(box.path("packed"));
  for (const version of [1, 2, 3]) {
    const folder = join(box.base, `wheel-${version}`);
    const info = `dep-${version}.dist-info`;
    box.write(join(folder, "dep.py"), `v, version = ${givenBy(version)}, ${version}\n`);
    box.write(join(folder, info, "METADATA"), `Metadata-Version: 2.1\nName: dep\nVersion: ${version}\n`);
    box.write(join(folder, info, "WHEEL"), "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n");
    box.write(join(folder, info, "RECORD"), `dep.py,,\n${info}/METADATA,,\n${info}/WHEEL,,\n${info}/RECORD,,\n`);
    await box.sh(`python3 -m zipfile -c ${box.path(`packed/dep-${version}-py3-none-any.whl`)} *`, folder);
  }
  return { ".gitignore": ".venv/\n__pycache__/\n", "src/shop/__init__.py": "", "tests/test_ones.py": PYTHON_TEST };
}

const requirements = (version) => ({ "requirements.txt": `--no-index\n--find-links packed\ndep==${version}\n` });
/** The last step writes what an editable install does, which would need a build backend from a registry. */
const PIP_INSTALL = `python3 -m venv .venv && .venv/bin/pip install -q -r requirements.txt &&
  echo "$PWD/src" > "$(echo .venv/lib/*/site-packages)/__editable__.shop.pth"`;

const pyproject = (version) => ({
  "pyproject.toml": `[project]\nname = "shop"\nversion = "1"\nrequires-python = ">=3.8"\ndependencies = ["dep==${version}"]
[build-system]\nrequires = ["uv_build"]\nbuild-backend = "uv_build"\n[tool.uv]\nno-index = true\nfind-links = ["packed"]\n`,
});

const PLAIN_TEST = (...modules) =>
  `require("node:test")("ones", () => { ${modules.map((path) => `require("node:assert").equal(require("${path}"), 1);`).join(" ")} });\n`;
const plainModule = (name, value, remark) => ({ [`${name}.js`]: javascript(value, remark) });

export const LAYOUTS = {
  "npm workspaces": node("npm", {
    ...{ protocol: "*", root: { workspaces: ["packages/*"] }, test: "npm test --workspace app" },
    ...{ install: "npm install --offline --no-audit", frozen: "npm ci --offline --no-audit" },
  }),
  "pnpm workspaces": node("pnpm", {
    ...{ protocol: "workspace:*", files: { "pnpm-workspace.yaml": "packages: [packages/*]\n" }, test: "pnpm -r test" },
    ...{ install: "pnpm install --offline", frozen: "pnpm install --offline --frozen-lockfile" },
  }),
  "pnpm, which installs a copy of one of the project's folders": node("pnpm", {
    ...{
      protocol: "file:../lib",
      files: { "pnpm-workspace.yaml": "packages: [packages/app]\n" },
      test: "pnpm -r test",
    },
    ...{ install: "pnpm install --offline", frozen: "pnpm install --offline --frozen-lockfile" },
  }),
  Bun: node("bun", {
    ...{ protocol: "workspace:*", root: { workspaces: ["packages/*"] }, test: "cd packages/app && bun run test" },
    ...{ install: "bun install", frozen: "bun install --frozen-lockfile" },
  }),
  "a venv": {
    tool: "python3",
    create: async (box) => ({ ...(await wheels(box)), ...requirements(1) }),
    module: python,
    bump: (version) => [requirements(version), ".venv/bin/pip install -q -r requirements.txt"],
    installedVersion: ".venv/bin/python -c 'import dep; print(dep.version)'",
    ...{ install: PIP_INSTALL, test: `.venv/bin/${UNITTEST}` },
  },
  uv: {
    tool: "uv",
    create: async (box) => ({ ...(await wheels(box)), ...pyproject(1) }),
    module: python,
    bump: (version) => [pyproject(version), "uv sync"],
    installedVersion: ".venv/bin/python -c 'import dep; print(dep.version)'",
    ...{ install: "uv sync", frozen: "uv sync --locked", test: `uv run ${UNITTEST}` },
  },
  "Go with an ignored go.work": {
    tool: "go",
    create: () => ({
      ".gitignore": "go.work*\n",
      "lib/go.mod": "module example.test/lib\n\ngo 1.19\n",
      "app/go.mod": "module example.test/app\n\ngo 1.19\n",
      "app/ones_test.go": `package app\n\nimport (\n\t"example.test/lib"\n\t"testing"\n)\n\nfunc TestOnes(t *testing.T) {\n\tif lib.Va != 1 || lib.Vb != 1 {\n\t\tt.Fail()\n\t}\n}\n`,
    }),
    module: (name, value, remark) => ({
      [`lib/${name}.go`]: `package lib\n\nconst V${name} = ${value} // ${remark}\n`,
    }),
    ...{ install: 'go work init "$PWD/lib" ./app', test: "go test ./app/... ./lib/..." },
  },
  Cargo: {
    tool: "cargo",
    create: () => ({
      ".gitignore": "target/\n",
      "Cargo.toml": '[package]\nname = "shop"\nversion = "1.0.0"\nedition = "2021"\n[lib]\ndoctest = false\n',
      "src/lib.rs": "#![cfg(test)]\nmod a;\nmod b;\n#[test]\nfn ones() {\n    assert_eq!((a::V, b::V), (1, 1));\n}\n",
    }),
    module: (name, value, remark) => ({ [`src/${name}.rs`]: `pub const V: i32 = ${value}; // ${remark}\n` }),
    ...{ install: "cargo generate-lockfile --offline", test: "cargo test --offline" },
  },
  submodules: {
    tool: "git",
    async create(box) {
      const commit = (version) =>
        `echo '${javascript(givenBy(version), `v${version}`)}' > index.js && git add . && git commit -qm v && git tag v${version}`;
      await box.sh(`git config --global protocol.file.allow always && git init -q ../dep && cd ../dep && ${commit(1)}`);
      await box.sh(`git submodule -q add ${box.base}/dep dep && cd ../dep && ${commit(2)} && ${commit(3)}`);
      return { "ones.test.js": PLAIN_TEST("./a", "./b", "./dep") };
    },
    module: plainModule,
    bump: (version) => [{}, `cd dep && git fetch -q --tags && git checkout -q v${version}`],
    installedVersion: "git -C dep describe --tags | tr -d v",
    ...{ install: "git submodule -q update --init", test: "node --test ones.test.js" },
  },
  "git-crypt": {
    tool: "git-crypt",
    async create(box) {
      await box.sh('git-crypt init && git-crypt export-key "$HOME/key"');
      return { ".gitattributes": "a.js filter=git-crypt diff=git-crypt\n", "ones.test.js": PLAIN_TEST("./a", "./b") };
    },
    module: plainModule,
    ...{ install: "true", frozen: 'git-crypt unlock "$HOME/key"', test: "node --test" },
  },
};
