// Follows a script as a shell would, taking every branch.

import { Call, type Machine } from "./call.ts";
import {
  DOWNLOADED,
  type Effects,
  joined,
  LIMITS,
  NOTHING,
  PastLimit,
  printed,
  type Run,
  type Stream,
  type Surroundings,
  typed,
  UNKNOWN,
} from "./effects.ts";
import { absolute, nameOf } from "./paths.ts";
import { describe, programNamed } from "./programs/index.ts";
import { ShellState, Trace } from "./scope.ts";
import {
  type AndOr,
  type Assignment,
  type Command,
  type CompoundList,
  parseShell,
  type Redirection,
  requireWhole,
  type Script,
  type SyntaxNode,
  type While,
} from "./syntax.ts";
import { Expander } from "./words.ts";

function expander(scope: ShellState, input: Stream): Expander {
  return new Expander(scope, (script, inner) => sequence(requireWhole(script), inner, input));
}

function deeper(scope: ShellState): void {
  if (scope.depth >= LIMITS.nesting) throw new PastLimit("it is nested too deeply");
}

const mayEndWell = ({ program, args: [first = ""] }: Run): boolean =>
  program === "exec" ? first !== "" : (program === "exit" || program === "return") && !(Number(first) % 256 > 0);

/** After `||` it passes the failure on. */
const isPlainExit = (node: SyntaxNode | undefined): boolean =>
  node?.type === "Command" &&
  /^(?:exit|return)$/.test(node.name?.value ?? "") &&
  node.args.every((arg) => arg.type === "Word" && arg.text === "$?");

const machine: Machine = {
  run(argv, scope, input, typedAs) {
    const [name = "", ...args] = argv;
    // `$(<file)` is the file's content.
    if (name === "") return scope.captured ? input : NOTHING;
    scope.trace.step();
    deeper(scope);
    const program = programNamed(nameOf(name));
    const run: Run = {
      program,
      path: name.includes("/") ? name : undefined,
      args,
      cwd: program === "git" ? scope.realCwd() : scope.cwd,
      input: input.text,
      ...typedAs,
      isShown: !scope.captured,
      remote: scope.remote,
      decides: !scope.masked && !scope.captured && !scope.trace.mayHaveEnded,
      previous: scope.trace.lastSucceeded,
      isConditional: scope.conditional,
      depth: scope.depth,
      variables: scope.variables.size > 0 ? new Map(scope.variables) : undefined,
      onlyReads: false,
    };
    if (!scope.captured) scope.trace.lastSucceeded = run;
    const { runs, reads } = scope.trace.effects;
    const [runCount, readCount] = [runs.push(run), reads.length];
    const call = new Call(program, args, scope, input, machine);
    if (call.runsDownload(name)) return NOTHING;
    const output = describe(call, run, name);
    scope.trace.mayHaveEnded ||= !scope.captured && mayEndWell(run);
    run.inputFrom = (input.from ?? []).concat(reads.slice(readCount).filter(({ by }) => by === program));
    const from = run.wraps ? [run, ...(output?.from ?? runs.slice(runCount))] : [run];
    // Whatever a program makes of a download, such as unpacking it, is still the download.
    return { ...(output ?? printed(input.text.includes(DOWNLOADED) ? DOWNLOADED : UNKNOWN)), from };
  },
  shell(source, scope, input) {
    deeper(scope);
    scope.depth++;
    const output = sequence(parseShell(scope.trace.spend(source)), scope, input);
    scope.depth--;
    return output;
  },
};

/** Whether `set -e` ends the shell however this fails. A list or a group may fail by a part that is only tested. */
const stopsShell = (node: SyntaxNode): boolean =>
  node.type === "Redirected" ? stopsShell(node.command) : node.type !== "AndOr" && node.type !== "BraceGroup";

function sequence({ commands }: Script | CompoundList, scope: ShellState, input: Stream): Stream {
  let output = NOTHING;
  for (const [at, { command, background }] of commands.entries()) {
    const from = scope.cwd;
    const endsOnFailure =
      at === commands.length - 1 || (scope.variables.has("-e") && !scope.isTested && stopsShell(command));
    const own = background ? scope.child({ forked: true }) : scope;
    output = joined(
      output,
      own.masking(!endsOnFailure || background === true, () => walk(command, own, input)),
    );
    if (background) scope.trace.effects.leavesRunning = true;
    if (scope.cwd !== from) scope.noteMove(from);
  }
  return output;
}

function assign({ name, value, append }: Assignment, words: Expander, scope: ShellState): void {
  const before = append ? scope.lookUp(name) : [];
  if (value.type === "Word") scope.variables.set(name, [before.join("") + words.text(value)]);
  else scope.variables.set(name, [...before, ...value.elements.flatMap((element) => words.fields(element))]);
  scope.trace.assignedFrom.set(name, words.takeSources());
}

/** Runs `body` with its input and output redirected. */
function redirected(
  redirects: readonly Redirection[],
  by: string,
  scope: ShellState,
  input: Stream,
  body: (input: Stream) => Stream,
): Stream {
  if (redirects.length === 0) return body(input);
  const words = expander(scope, input);
  // The files are opened where the command starts, whatever folder it moves to.
  const call = new Call(by, [], scope.child(), input, machine);
  const outputs: { target: string; isStdout: boolean; append: boolean }[] = [];
  const firstRead = scope.readsBefore ?? scope.trace.effects.reads.length;
  let [given, errors]: [Stream, string?] = [input];
  for (const redirect of redirects) {
    if (redirect.type === "HereDoc") {
      const text = redirect.body.parts ? words.quoted(redirect.body.parts) : redirect.body.text;
      given = { ...typed(text), from: words.takeSources() };
      continue;
    }
    const target = redirect.target ? words.text(redirect.target) : "";
    const { operator, descriptor } = redirect;
    const number = descriptor?.type === "FileDescriptor" ? descriptor.value : undefined;
    const isDescriptor = operator.endsWith("&") && (target === "-" || Number.isInteger(Number(target)));
    if (number === 2) errors = isDescriptor && target !== "-" ? undefined : target;
    if (operator === "<<<") given = { ...typed(`${target}\n`), from: words.takeSources() };
    else if (operator === "<") given = call.read([target]);
    else if (!isDescriptor)
      outputs.push({ target, isStdout: (number ?? 1) === 1, append: operator.endsWith(">>") || operator === "<>" });
  }

  const { runs, reads } = scope.trace.effects;
  const first = runs.length;
  const output = body(given);
  const file = outputs.findLast(({ isStdout }) => isStdout);
  // What is appended stands behind what an earlier run left.
  const outputFile = file && (file.append ? UNKNOWN : absolute(file.target, call.scope.cwd));
  for (const run of file || errors ? runs.slice(first) : []) {
    run.outputFile ??= outputFile;
    run.errorFile ??= errors;
  }
  for (const { target, isStdout, append } of outputs) {
    // The shell empties the file before the program reads it.
    const path = absolute(target, call.scope.cwd);
    if (!append && reads.slice(firstRead).some((read) => read.path === path)) call.remove([target]);
    call.pour([target], isStdout && by !== "exec" ? output : printed(), append);
  }
  return outputs.some(({ isStdout }) => isStdout) ? NOTHING : output;
}

function callFunction(argv: string[], body: SyntaxNode, scope: ShellState, input: Stream): Stream {
  const [name = ""] = argv;
  const { parameters, activeFunctions, forked } = scope;
  if (activeFunctions.includes(name)) {
    if (forked) scope.trace.effects.forkBomb = true;
    return printed();
  }
  Object.assign(scope, { parameters: argv, activeFunctions: [...activeFunctions, name], forked: false });
  const output = walk(body, scope, input);
  Object.assign(scope, { parameters, activeFunctions, forked });
  return output;
}

function simple(command: Command, scope: ShellState, input: Stream): Stream {
  const words = expander(scope, input);
  const argv = command.name ? words.fields(command.name) : [];
  for (const arg of command.args) {
    if (arg.type === "Assignment") assign(arg, words, scope);
    else for (const field of words.fields(arg)) argv.push(field);
  }
  const [name = "", argsFrom] = [argv[0], words.takeSources()];
  const assigns = command.args.some(({ type }) => type === "Assignment");
  const assignments = command.prefix.length > 0 ? command.prefix.filter((item) => item.type === "Assignment") : [];
  // Assignments before a program hold for it alone.
  const own = assignments.length > 0 && name !== "" && name !== "read" ? scope.child() : scope;
  for (const assignment of assignments) assign(assignment, words, own);
  const body = scope.functions.get(name);
  return redirected(command.redirects, nameOf(name), scope, input, (given) =>
    body ? callFunction(argv, body, own, given) : machine.run(argv, own, given, { argsFrom, assigns }),
  );
}

function branches(choices: (SyntaxNode | undefined)[], scope: ShellState, input: Stream): Stream {
  let output = NOTHING;
  const outcomes = choices.map((choice) => {
    const branch = scope.child();
    if (choice)
      output = joined(
        output,
        branch.masking(true, () => walk(choice, branch, input)),
      );
    return branch;
  });
  scope.settle(outcomes);
  return output;
}

function chain({ commands, operators }: AndOr, scope: ShellState, input: Stream): Stream {
  const lastWayOut = operators.lastIndexOf("||");
  function link(at: number, own: ShellState): Stream {
    const { isTested } = own;
    own.isTested ||= at < commands.length - 1;
    const output = own.masking(lastWayOut >= 0 && at <= lastWayOut + 1, () =>
      walk(commands[at] as SyntaxNode, own, input),
    );
    own.isTested = isTested;
    return output;
  }
  let output = link(0, scope);
  const certain = new Map(scope.variables);
  const outcomes = [scope];
  for (let at = 1; at < commands.length; at++) {
    // What follows `||` is the way out, and leaves the state of the usual way alone.
    const own = operators[at - 1] === "||" ? scope.child() : scope;
    if (own !== scope) outcomes.push(own);
    const { mayHaveEnded } = scope.trace;
    output = joined(output, link(at, own));
    if (own !== scope && isPlainExit(commands[at])) scope.trace.mayHaveEnded = mayHaveEnded;
  }
  // Afterwards there is no telling whether a later link, which gave a variable another value, ran.
  for (const [name, value] of certain) {
    if (name !== "OLDPWD" && outcomes.some(({ variables }) => variables.get(name) !== value))
      scope.variables.set(name, [UNKNOWN]);
  }
  return output;
}

/** Once for each line of its input, since `while read` is how a list is walked. */
function loop({ clause, body }: While, scope: ShellState, input: Stream): Stream {
  const lines = new Set(input.text.split("\n").filter(Boolean));
  const reads = clause.commands.some(({ command }) => command.type !== "Command" || command.name?.value === "read");
  let output = NOTHING;
  for (const line of reads && lines.size > 0 ? lines : [input.text]) {
    scope.masking(true, () => sequence(clause, scope, { ...input, text: line }));
    output = joined(output, sequence(body, scope, NOTHING));
  }
  return output;
}

function walk(node: SyntaxNode, scope: ShellState, input: Stream): Stream {
  scope.trace.step();
  switch (node.type) {
    case "Command":
      return simple(node, scope, input);
    case "AndOr":
      return chain(node, scope, input);
    case "Pipeline": {
      let flowing = input;
      const isNegated = node.prefixes.some(({ type }) => type === "Negation");
      const { runs } = scope.trace.effects;
      const [first, readsBefore] = [runs.length, scope.trace.effects.reads.length];
      for (const stage of node.commands) {
        const earlier = runs.slice(first);
        const own =
          node.commands.length > 1
            ? scope.child({ forked: true, readsBefore: stage.type === "Command" ? readsBefore : undefined })
            : scope;
        const isHidden = stage !== node.commands.at(-1) && !scope.variables.has("-o pipefail");
        flowing = own.masking(isNegated || isHidden, () => walk(stage, own, flowing));
        const readers = runs.slice(first + earlier.length);
        for (const run of earlier.filter(({ outputFile }) => !outputFile)) {
          run.pipedTo ??= [];
          for (const reader of readers) run.pipedTo.push(reader);
        }
      }
      return flowing;
    }
    case "Redirected":
      return redirected(node.redirects, "", scope, input, (given) => walk(node.command, scope, given));
    case "CompoundList":
      return sequence(node, scope, input);
    case "Subshell":
      return sequence(node.body, scope.child(), input);
    case "BraceGroup":
      return walk(node.body, scope, input);
    default: {
      const was = scope.conditional;
      scope.conditional = true;
      const output = scope.masking(true, () => conditional(node, scope, input));
      scope.conditional = was;
      return output;
    }
  }
}

/** What may run many times, or not at all. */
function conditional(node: SyntaxNode, scope: ShellState, input: Stream): Stream {
  switch (node.type) {
    case "Coproc":
      return walk(node.body, scope, input);
    case "If":
      for (const { clause } of [node, ...node.elif]) scope.masking(true, () => sequence(clause, scope, input));
      return branches([node.then, ...node.elif.map((elif) => elif.then), node.else], scope, input);
    case "Case":
      expander(scope, input).visit(node.word);
      return branches([...node.items.map((item) => item.body), undefined], scope, input);
    case "For":
    case "Select": {
      const words = expander(scope, input);
      const items = node.wordlist?.flatMap((word) => words.fields(word)) ?? scope.lookUp("@");
      scope.trace.assignedFrom.set(node.name.value, words.takeSources());
      let output = NOTHING;
      for (const item of items.length > 0 ? new Set(items) : [UNKNOWN]) {
        scope.variables.set(node.name.value, [item]);
        output = joined(output, sequence(node.body, scope, input));
      }
      return output;
    }
    case "ArithmeticFor":
      return sequence(node.body, scope, input);
    case "While":
      return loop(node, scope, input);
    case "Function":
      scope.functions.set(node.name.value, node.body);
      return NOTHING;
    default:
      expander(scope, input).visit(node);
      return NOTHING;
  }
}

/** Never throws: what cannot be followed to its end is marked incomplete. */
export function analyse(command: string, surroundings: Surroundings): Effects {
  const trace = new Trace(surroundings);
  try {
    machine.shell(command, new ShellState(trace, surroundings.cwd), NOTHING);
  } catch (error) {
    trace.effects.incomplete = error instanceof PastLimit ? error.message : "it could not be followed to its end";
  }
  return trace.effects;
}
