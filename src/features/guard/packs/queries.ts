// Statements that destroy data, in what is given to a database's client or to an application's console.
import type { Run } from "../../../core/shell/effects.ts";
import { absolute, isScratch, nameOf } from "../../../core/shell/paths.ts";
import { isAmong } from "../../../core/shell/table.ts";
import type { Subject } from "../rule.ts";

const CLIENTS =
  "sql psql pgcli mysql mariadb mycli sqlite3 sqlite litecli sqlite-utils duckdb usql sqlcmd sqlplus isql cqlsh clickhouse clickhouse-client cockroach snowsql snow bq mongo mongosh wrangler turso supabase prisma cypher-shell influx trino presto beeline spark-sql surreal dolt aws heroku";
/** These commit at every change of the schema, so a rollback does not undo one. */
const COMMIT_AT_ONCE = "mysql mariadb mycli sqlplus snowsql clickhouse clickhouse-client";

const DROPS =
  /^(?:drop\s+(?:database|schema|table|tablespace|keyspace|owned|user|role|measurement|series|(?:extension|type)\b.*\bcascade)|truncate|alter\s+table\s.*\bdrop\s+(?!constraint|default|not|index|key|foreign|primary|check|identity|expression)\S|(?:create\s+or\s+replace|remove)\s+(?:table|database)|reset\s+master|\.restore\b|match\s+\(\w+\)\s+(?:detach\s+)?delete)/i;
const CHANGES_ROWS = /^(?:delete\s+(?:from\s|\S+$)|update\s+(?:\S+\s+){1,3}set\b)/i;
const EVERY_ROW = /\bwhere\s+(?:1\s*=\s*1|true|1|id\s*(?:>=?\s*0|is\s+not\s+null))$/i;
const MONGO =
  /\.(?:dropDatabase|drop|dropAllUsers)\(\)|\.(?:deleteMany|remove)\(\s*(?:\{\s*\})?\s*\)|\.updateMany\(\s*\{\s*\}/;

/** Without those of a transaction that ends in ROLLBACK. */
function lasting(statements: string[], undoesSchema: boolean): string[] {
  const kept: string[] = [];
  let begunAt: number | undefined;
  for (const statement of statements) {
    if (/^(?:begin|start\s+transaction)\b/i.test(statement)) begunAt ??= kept.length;
    else if (
      /^(?:commit|end)\b/i.test(statement) ||
      (!undoesSchema && /^(?:drop|truncate|alter|create)\b/i.test(statement))
    )
      begunAt = undefined;
    else if (begunAt !== undefined && /^(?:rollback|abort)(?:\s+(?:work|transaction|tran))?$/i.test(statement)) {
      kept.length = begunAt;
      begunAt = undefined;
    }
    kept.push(statement);
  }
  return kept;
}

export function destructiveStatement(texts: string[], undoesSchema = true): string | undefined {
  const statements = texts
    // A statement inside another: in a WITH clause, or run by a block.
    .map((text) =>
      text
        .replace(/\bas\s*\(\s*((?:delete|update)\b[^()]*)\)|\bexecute\s+(?:format\()?'([^']*)'/gi, ";$1$2;")
        .replace(/\$\$\s*begin\b|\b(?:then|loop)(?=\s+(?:drop|truncate|delete)\s+\w)/gi, ";"),
    )
    .flatMap((text) =>
      text
        .replace(/'[^']*'|--\s.*|\/\*[^*]*\*\/|^\\.*/gm, " ")
        .replace(/^--?[\w-]+=/, "")
        .split(";"),
    )
    .map((statement) => statement.trim().replace(/\s+/g, " "));
  const destroys = (text: string): boolean =>
    DROPS.test(text) || (CHANGES_ROWS.test(text) && (!/\bwhere\b/i.test(text) || EVERY_ROW.test(text)));
  return MONGO.exec(texts.join("\n"))?.[0] ?? lasting(statements, undoesSchema).find(destroys)?.slice(0, 80);
}

const WIPING_CALLS =
  /\b[A-Z]\w*\.(?:delete_all|destroy_all)\b|\.objects\.all\(\)\.delete\(\)|::truncate\(\)|->truncate\(\)|\.drop_(?:all|database)\(|\.flush(?:all|db)\(|\.delete_many\(\{\}\)|\.sync\(\{\s*force:\s*true|Repo\.delete_all\b/i;

/** A console reaches the application's real database. So does a one-line script, unless it sets up its own. */
function wipingCall({ program, args, input }: Run): string | undefined {
  const isConsole =
    isAmong(program, "rails python python3 manage.py django-admin php flask mix") &&
    args.some((arg) => isAmong(arg, "runner console shell shell_plus dbshell tinker run"));
  const isInline = isAmong(program, "python python3 node bun tsx ruby") && isAmong(args[0] ?? "", "-c -e");
  if (!isConsole && !isInline) return undefined;
  const code = [...args, isConsole ? input : ""].join("\n");
  if (/:memory:|sqlite:\/\/["']|\/tmp\//.test(code)) return undefined;
  const queries = [...code.matchAll(/\.(?:exec|execute|query|run|\$executeRawUnsafe)\(\s*(["'`])(.*?)\1/g)].map(
    ([, , query = ""]) => query,
  );
  return (
    WIPING_CALLS.exec(code)?.[0] ??
    MONGO.exec(code.replace(/\.(?:remove|drop)\(/g, ""))?.[0] ??
    destructiveStatement([...queries, isConsole ? input : ""])
  );
}

function clientsStatement({ program, args, input, cwd }: Run, { surroundings }: Subject): string | undefined {
  const isThrowaway = (arg: string): boolean =>
    arg === ":memory:" || (!arg.includes(" ") && isScratch(absolute(arg, cwd), surroundings));
  if (isAmong(program, "sqlite3 duckdb") && args.some(isThrowaway)) return undefined;
  return destructiveStatement([...args, input], !isAmong(program, COMMIT_AT_ONCE));
}

/** A dump starts by dropping what it restores. */
function restoresDump({ program, args }: Run, { reads }: Subject): boolean {
  if (!isAmong(program, "psql mysql mariadb")) return false;
  const files = [...reads.map(({ path }) => nameOf(path)), ...args.filter((_, at) => args[at - 1] === "-f")];
  return files.some((file) => /(?:dump|backup)[^/]*\.sql(?:\.gz)?$/.test(file));
}

export function queryHarm(run: Run, subject: Subject): string | undefined {
  if (restoresDump(run, subject)) return `${run.program} would load a dump over what the database holds.`;
  const statement = isAmong(run.program, CLIENTS) ? clientsStatement(run, subject) : wipingCall(run);
  return statement && `${run.program} would run \`${statement}\`, which destroys data.`;
}
