// The uses of a repository's own names, as its compiler resolves them: { path, line, column, name, isField, defined }.
import { existsSync, readFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { must, PEERS } from "../zikaron.ts";

/** The last release whose checker can be called in the same process. */
const TYPESCRIPT = "5.9.3";

export function goUses(root) {
  const program = join(PEERS, "go-uses");
  must("go", "build", "-o", program, join(import.meta.dir, "go-uses.go"));
  return JSON.parse(Bun.spawnSync([program], { cwd: root, env: { ...process.env, CGO_ENABLED: "0" } }).stdout);
}

function loadTypeScript() {
  const prefix = join(PEERS, "typescript");
  const main = join(prefix, "node_modules/typescript/lib/typescript.js");
  if (!existsSync(main)) must("npm", "install", "--ignore-scripts", "--prefix", prefix, `typescript@${TYPESCRIPT}`);
  return require(main);
}

/** Dependencies are not installed, so a workspace's packages are pointed at their sources. */
function pathsOf(ts, root, files) {
  const paths = {};
  for (const file of files.filter((one) => /(?:^|\/)package\.json$/.test(one))) {
    const source = join(root, dirname(file), "src");
    const { name } = JSON.parse(readFileSync(join(root, file), "utf8"));
    if (name) Object.assign(paths, { [name]: [source], [`${name}/*`]: [`${source}/*`] });
  }
  for (const file of files.filter((one) => /(?:^|\/)tsconfig\.json$/.test(one))) {
    const { baseUrl = ".", paths: own = {} } =
      ts.readConfigFile(join(root, file), ts.sys.readFile).config?.compilerOptions ?? {};
    for (const [alias, places] of Object.entries(own))
      paths[alias] = [...(paths[alias] ?? []), ...places.map((place) => join(root, dirname(file), baseUrl, place))];
  }
  return paths;
}

export function typeScriptUses(root, files) {
  const ts = loadTypeScript();
  const own = files.filter((file) => /\.tsx?$/.test(file)).map((file) => join(root, file));
  const options = { target: "esnext", module: "preserve", jsx: "preserve", strict: true, types: [] };
  const program = ts.createProgram(own, {
    ...ts.convertCompilerOptionsFromJson(options, root).options,
    paths: pathsOf(ts, root, files),
  });
  const checker = program.getTypeChecker();
  const placeOf = (node) => {
    const file = node.getSourceFile();
    const { line, character } = file.getLineAndCharacterOfPosition(node.getStart());
    return { path: relative(root, file.fileName), line: line + 1, column: character + 1 };
  };
  const isOutside = (node) =>
    !ts.findAncestor(
      node.parent,
      (above) => ts.isFunctionLike(above) || ts.isBlock(above) || ts.isIterationStatement(above, false),
    );
  const isField = (node) => ts.isPropertySignature(node) || ts.isPropertyDeclaration(node) || ts.isEnumMember(node);
  const KINDS = ["Function", "Class", "Interface", "TypeAlias", "Enum", "Variable", "Method"].map(
    (kind) => ts[`is${kind}Declaration`],
  );
  const counts = (node) =>
    node.name &&
    (isField(node) || ts.isMethodSignature(node) || ts.isAccessor(node) || KINDS.some((is) => is(node))) &&
    isOutside(node);
  const uses = [];
  function symbolOf(node) {
    const { parent } = node;
    if (ts.isShorthandPropertyAssignment(parent)) return checker.getShorthandAssignmentValueSymbol(parent);
    if ((ts.isPropertyAssignment(parent) || ts.isJsxAttribute(parent)) && parent.name === node)
      return checker.getContextualType(parent.parent)?.getNonNullableType().getProperty(node.text);
    const symbol = checker.getSymbolAtLocation(node);
    return symbol && symbol.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol;
  }
  function visit(node) {
    ts.forEachChild(node, visit);
    if (!ts.isMemberName(node)) return;
    const declared = (symbolOf(node)?.declarations ?? []).filter(
      (one) => counts(one) && !placeOf(one).path.startsWith(".."),
    );
    if (declared.length === 0 || declared.some(({ name }) => name === node)) return;
    uses.push({
      ...placeOf(node),
      name: node.text,
      isField: declared.every(isField),
      defined: declared.map(({ name }) => placeOf(name)),
    });
  }
  for (const file of own) visit(program.getSourceFile(file));
  return uses;
}
