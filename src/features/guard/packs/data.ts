// Loss of data that lives outside the working tree: in history, databases, containers, clusters and clouds.
import { type Run, UNKNOWN } from "../../../core/shell/effects.ts";
import { absolute, isScratch } from "../../../core/shell/paths.ts";
import { isAmong } from "../../../core/shell/table.ts";
import type { Uses } from "../../../core/shell/uses.ts";
import { ASK_THE_USER, onUses, type Rule, type Subject } from "../rule.ts";

const HISTORY_USES: Uses = {
  git: "filter-branch|filter-repo !--analyze, reflog expire|delete|drop, gc --prune=now|--prune=all, prune !-n, update-ref -d",
  "git-filter-repo bfg": "!--analyze",
};

const DATABASE_USES: Uses = {
  "dropdb dropuser pg_dropcluster": "*",
  "mysqladmin mariadb-admin": "drop",
  pg_restore: "-c|--clean",
  mongorestore: "--drop",
  "redis-cli valkey-cli": "flushall|flushdb|FLUSHALL|FLUSHDB",
  prisma: "migrate reset, db push --force-reset|--accept-data-loss",
  "rails rake": "... db:drop*|db:reset|db:purge|db:schema:load|db:migrate:reset|db:truncate_all",
  "python python3": "manage.py|./manage.py flush|reset_db",
  "django-admin manage.py": "flush|reset_db",
  php: "artisan migrate:fresh|migrate:reset|migrate:refresh|db:wipe",
  mix: "ecto.drop|ecto.reset",
  "gradle gradlew": "... flywayClean",
  alembic: "downgrade base",
  "flyway liquibase": "clean|drop-all|dropAll",
  "supabase turso": "db reset|destroy",
  "sequelize sequelize-cli typeorm dbmate": "db:drop|schema:drop|drop",
  dotnet: "ef database drop",
  etcdctl: "del --prefix",
  "kafka-topics kafka-topics.sh": "--delete",
};

const CONTAINER_USES: Uses = {
  "docker podman nerdctl":
    "system prune|reset, volume prune|rm|remove, image prune -a|--all, container prune, compose down -v|--volumes, stack rm, service rm, swarm leave",
  "docker-compose podman-compose": "down -v|--volumes",
  "kubectl oc": "delete, drain, replace --force, scale --replicas=0",
  helm: "uninstall|delete|del",
  "kind minikube k3d eksctl kops argocd flux": "delete|uninstall, * delete",
  "vagrant virsh": "destroy|undefine",
};

const CLOUD_USES: Uses = {
  "terraform tofu terragrunt": "destroy, run-all destroy, apply -destroy, state rm, workspace delete, force-unlock",
  "pulumi cdk cdktf": "destroy|down, stack rm",
  "serverless sls sst sam": "remove|delete",
  aws: "s3 rm|rb, s3 sync --delete, * delete*|terminate*|purge*|deregister*|batch-delete*|schedule-key-deletion",
  "gcloud az doctl oci hcloud linode-cli": "... delete|delete-batch|purge|terminate|rm",
  "gsutil bq s3cmd": "rm|rb|del, rsync -d",
  rclone: "purge|delete|sync",
  gh: "repo|release|issue|secret delete, api DELETE",
  glab: "repo|release delete",
  heroku: "apps:destroy|destroy|pg:reset|addons:destroy",
  "fly flyctl": "destroy, * destroy|delete",
  "vercel netlify railway wrangler firebase":
    "remove|rm|delete|sites:delete|firestore:delete|database:remove, * delete, * * delete",
};

const DATABASE_CLIENTS =
  "psql pgcli mysql mariadb mycli sqlite3 duckdb sqlcmd sqlplus cqlsh clickhouse clickhouse-client cockroach snowsql bq mongo mongosh wrangler turso";

function destructiveStatement(sql: string): string | undefined {
  const mongo = /\.(dropDatabase|drop)\(\)|\.(deleteMany|remove)\(\s*(\{\s*\})?\s*\)/.exec(sql)?.[0];
  const bare = sql.replace(/'[^']*'|--\s.*|\/\*[^*]*\*\//g, " ").replace(/^--?[\w-]+=/, "");
  const statement = bare.split(";").find((text) => {
    const isUnbounded = /^\s*(delete\s+from|update\s+\S+\s+set)\b/i.test(text) && !/\bwhere\b/i.test(text);
    return (
      isUnbounded ||
      /^\s*(drop\s+(database|schema|table|keyspace|owned|user|role)|truncate|alter\s+table\s+\S+\s+drop\s+column)\b/i.test(
        text,
      )
    );
  });
  return mongo ?? statement?.trim().replace(/\s+/g, " ").slice(0, 80);
}

function queryHarm(run: Run, { surroundings }: Subject): string | undefined {
  if (!isAmong(run.program, DATABASE_CLIENTS)) return undefined;
  const isThrowaway = (arg: string): boolean =>
    arg === ":memory:" || (!arg.includes(" ") && isScratch(absolute(arg, run.cwd), surroundings));
  if (isAmong(run.program, "sqlite3 duckdb") && run.args.some(isThrowaway)) return undefined;
  const statement = [...run.args, run.input].map(destructiveStatement).find(Boolean);
  return statement && `${run.program} would run \`${statement}\`, which destroys data.`;
}

/** Removing containers by the list that another command prints. */
function removesAllContainers({ program, args }: Run): string | false {
  const removes = isAmong(program, "docker podman") && args.some((arg) => arg === "rm" || arg === "rmi");
  return (
    removes &&
    !args.includes("run") &&
    !args.includes("exec") &&
    args.includes(UNKNOWN) &&
    `\`${program} rm\` would remove every container or image that is listed.`
  );
}

const LOOK_FIRST = `Look first, with the command's dry run or a listing. ${ASK_THE_USER}`;

export const DATA_RULES: Rule[] = [
  {
    name: "git-history",
    summary: "Rewriting history, or expiring what lets it be recovered.",
    level: "ask",
    ...onUses(HISTORY_USES, "rewrite history, or remove the means to recover it", LOOK_FIRST),
  },
  {
    name: "database",
    summary: "Dropping, truncating or resetting a database, and DELETE or UPDATE without WHERE.",
    level: "ask",
    ...onUses(DATABASE_USES, "destroy a database's data", LOOK_FIRST, queryHarm),
  },
  {
    name: "containers",
    summary: "Removing volumes, pruning, and deleting from a cluster.",
    level: "ask",
    ...onUses(CONTAINER_USES, "remove volumes, containers or cluster resources", LOOK_FIRST, removesAllContainers),
  },
  {
    name: "cloud",
    summary: "Destroying cloud resources, buckets or hosted repositories.",
    level: "ask",
    ...onUses(CLOUD_USES, "destroy remote resources", LOOK_FIRST),
  },
];
