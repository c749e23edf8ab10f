// Loss of data that lives outside the working tree: in history, databases, containers, clusters and clouds.
import { type Run, UNKNOWN } from "../../../core/shell/effects.ts";
import { isAmong } from "../../../core/shell/table.ts";
import { isRehearsal, quoted, type Uses, useOf } from "../../../core/shell/uses.ts";
import { ASK_THE_USER, onUses, type Rule } from "../rule.ts";
import { queryHarm } from "./queries.ts";

const HISTORY_USES: Uses = {
  git: `filter-branch|filter-repo !--analyze, reflog expire|delete|drop, gc --prune=now|--prune=all, prune !-n, update-ref -d|--stdin, -c gc.pruneExpire=now|gc.reflogExpire=now gc, lfs migrate import|export, tag ${UNKNOWN}* -d|--delete, repack --unpack-unreachable=now|--cruft-expiration=now`,
  "git-filter-repo bfg": "!--analyze",
  jj: "util gc",
};

const RAILS =
  "... db:drop*|db:reset*|db:purge*|db:schema:load|db:structure:load|db:migrate:reset|db:truncate_all|db:seed:replant|db:setup|db:fixtures:load, db:migrate VERSION=0";
const DJANGO = "flush|reset_db|reset_schema";
const ARTISAN = "migrate:fresh|migrate:reset|migrate:refresh|db:wipe";
const DOCTRINE = "doctrine:database:drop|doctrine:schema:drop|d:d:d";
const under = (script: string): string =>
  `${script} ${DOCTRINE}, ${script} doctrine:fixtures:load|d:f:l !--append, ${script} doctrine:schema:update --force`;

const DATABASE_USES: Uses = {
  "dropdb dropuser pg_dropcluster pg_resetwal": "*",
  "mysqladmin mariadb-admin": "drop",
  pg_restore: "-c|--clean",
  mongorestore: "--drop",
  mongoimport: "--drop",
  "redis-cli valkey-cli keydb-cli": `flushall|flushdb|FLUSHALL|FLUSHDB|FlushAll, del|DEL|unlink|UNLINK ${UNKNOWN}*, cluster|CLUSTER reset|RESET`,
  prisma: "migrate reset, db push --force-reset|--accept-data-loss, migrate diff --shadow-database-url",
  "drizzle-kit": "push* --force, drop",
  "rails rake": RAILS,
  "python python3": `manage.py|./manage.py ${DJANGO}, manage.py|./manage.py migrate * zero`,
  "django-admin manage.py": `${DJANGO}, migrate * zero`,
  php: `artisan ${ARTISAN}, ${under("bin/console")}`,
  sail: `artisan ${ARTISAN}`,
  "ddev lando": "delete|destroy",
  artisan: ARTISAN,
  symfony: under("console"),
  console: under(""),
  mix: "... ecto.drop*|ecto.reset*, ecto.rollback --all",
  "gradle gradlew mvn mvnw": "... flywayClean|flyway:clean|liquibase:dropAll|dropAll",
  alembic: "downgrade base",
  flask: "db downgrade base",
  "flyway liquibase": "clean|drop-all|dropAll",
  "supabase turso": "db reset|destroy, stop --no-backup, projects|branches delete, storage rm",
  "sequelize sequelize-cli typeorm typeorm-ts-node-commonjs typeorm-ts-node-esm dbmate mikro-orm":
    "db:drop|schema:drop|schema:fresh|migration:fresh|drop|db:migrate:undo:all|db:seed:undo:all",
  hasura: "migrate apply --down, metadata clear",
  dbt: "run|build|seed --full-refresh",
  knex: "migrate:rollback --all",
  "goose migrate": "... reset|drop, ... down-to 0, ... down -all|--all",
  "diesel sqlx sea-orm-cli": "database|db|migrate reset|drop|fresh|refresh, migration revert|redo --all",
  atlas: "schema clean, schema apply --auto-approve, ... delete",
  dotnet: "ef database drop, ef database update 0",
  wp: "db reset|drop|clean|import, site empty",
  drush: "sql-drop|sql:drop|site:install|si",
  convex: "import --replace|--replace-all",
  etcdctl: "del --prefix|--from-key",
  "kafka-topics kafka-topics.sh kafka-consumer-groups kafka-consumer-groups.sh": "--delete, --reset-offsets --execute",
  rabbitmqctl: "reset|force_reset|purge_queue|delete_*",
  "neo4j-admin": "... load --overwrite-destination|--force",
};

const CONTAINER_USES: Uses = {
  "docker podman nerdctl":
    "system prune|reset, volume prune|rm|remove, image prune -a|--all, container prune, compose down -v|--volumes, compose rm -v, compose up -V|--renew-anon-volumes, rm -v|--volumes, container rm -v|--volumes, stack rm, service rm, secret rm, swarm leave, machine rm|reset",
  "docker-compose podman-compose": "down -v|--volumes, rm -v, up -V|--renew-anon-volumes",
  "kubectl oc k":
    "delete, drain, replace --force, scale --replicas=0, scale --replicas ... 0, apply --prune|--force, config delete-*",
  "helm helmfile": "uninstall|delete|del|un|destroy",
  "kind minikube k3d eksctl kops argocd flux velero istioctl": "delete|uninstall, * delete",
  "kubeadm talosctl microk8s": "reset",
  "vagrant virsh": "destroy|undefine|vol-delete|pool-delete|snapshot-revert",
  "colima limactl multipass orb orbctl lxc incus tart": "delete|purge|reset|factory-reset",
  "VBoxManage vboxmanage": "unregistervm|closemedium --delete",
  wsl: "--unregister",
  nomad: "... stop -purge",
  adb: "uninstall !-k, ... pm clear",
  pm: "clear",
  simctl: "erase, delete all",
  fastboot: "erase|flash|flashall|format, -w",
};

const REMOVING = "delete|destroy|remove|rm|purge|terminate";

const CLOUD_USES: Uses = {
  "terraform tofu terragrunt":
    "destroy, run-all destroy, run ... destroy, apply -destroy|-replace, state rm|push, workspace delete, force-unlock",
  "pulumi cdk cdktf": "destroy|down, stack rm, state delete",
  "serverless sls sst sam amplify eb azd copilot": "remove|delete|terminate|down, * delete",
  aws: "s3 rm|rb, s3 sync --delete, s3 mv --recursive, * delete*|terminate*|purge*|deregister*|batch-delete*|admin-delete*|schedule-key-deletion|disable-key|close-account|stop-instances|stop-db-*|release-address|revoke-*|remove-*|detach-*|empty-*",
  "gcloud az doctl oci hcloud linode-cli scw vultr-cli ibmcloud openstack databricks confluent":
    "... delete|delete-batch|bulk-delete|destroy|purge|terminate|rm, ... rsync|sync --delete-*, sql backups restore, ... remove-iam-policy-binding|set-iam-policy|deallocate, services disable",
  "gsutil bq s3cmd s5cmd mc azcopy b2":
    "rm|rb|del|remove, rsync -d, sync --delete*, mirror --remove, load|query --replace",
  rclone: "purge|delete|deletefile|sync|cleanup",
  gh: "repo|release|issue|secret|variable|label|gist|project|codespace|ssh-key|gpg-key delete, release delete-asset, api DELETE, api -XDELETE|--method=DELETE",
  "glab hub": "repo|release|variable delete, delete, api DELETE",
  heroku:
    "apps:destroy|destroy|pg:reset|addons:destroy|pg:backups:restore|pg:backups:delete|pg:copy|pg:push|config:unset",
  "fly flyctl": "destroy, * destroy|delete, secrets unset, scale count 0",
  "vercel netlify railway wrangler firebase":
    "remove|rm|delete|down|sites:delete|firestore:delete|database:remove|functions:delete|hosting:disable|env:unset, * delete|rm, * * delete",
  "neon neonctl pscale render modal dokku nats rpk influx temporal vault consul doppler op stripe hf huggingface-cli wandb": `... ${REMOVING}|apps:destroy, branches reset, secrets disable`,
  "restic borg kopia": "... forget|prune|delete",
  "hdfs hadoop": "-rm|-rmr|-format",
};

/** Removing containers by the list that another command prints. */
function removesAllContainers({ program, args }: Run): string | false {
  const verb = args.find((arg) => isAmong(arg, "rm rmi kill stop"));
  return (
    isAmong(program, "docker podman") &&
    verb !== undefined &&
    !args.includes("run") &&
    !args.includes("exec") &&
    (args.includes(UNKNOWN) || (program === "podman" && args.some((arg) => /^(?:-f?af?|--all)$/.test(arg)))) &&
    `\`${program} ${verb}\` would take every container or image that is listed.`
  );
}

/** What a request asks for may stand in its document, and not in its verb. */
const HARMFUL_REQUEST =
  /"Action":\s*"DELETE"|"finalizers":\s*(?:null|\[\])|"replicas":\s*0\b|^(?:--acl=)?public-read|\ballUsers\b|^Complete$|^--no-deletion-protection$/;

const harmsByRequest = ({ program, args }: Run): string | false =>
  isAmong(program, "aws gcloud gsutil az kubectl oc") &&
  args.some((arg) => HARMFUL_REQUEST.test(arg)) &&
  !isRehearsal(args) &&
  `${quoted(program, args)} would remove remote resources, or what protects them.`;

/** Redis also takes commands from a pipe, and from a script. */
const flushesByPipe = ({ program, args, input }: Run): string | false =>
  isAmong(program, "redis-cli valkey-cli nc") &&
  (/^flush_?(?:all|db)\b/im.test(input) || args.some((arg) => /call\(.(?:del|unlink).*call\(.keys/i.test(arg))) &&
  `${quoted(program, args)} would empty the store.`;

export const isKnownToDestroy = (run: Run): boolean =>
  [DATABASE_USES, CONTAINER_USES, CLOUD_USES].some((uses) => useOf(run, uses) !== undefined);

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
    ...onUses(
      DATABASE_USES,
      "destroy a database's data",
      LOOK_FIRST,
      (run, subject) => queryHarm(run, subject) ?? flushesByPipe(run),
    ),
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
    ...onUses(CLOUD_USES, "destroy remote resources", LOOK_FIRST, harmsByRequest),
  },
];
