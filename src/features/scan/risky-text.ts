// Commands that do lasting harm, as they stand in scripts and documents. Each pattern starts at a literal and stays
// on its line, so a scan is linear.
export interface Risk {
  rule: `${"dangerous_command" | "production_impact"}/${string}`;
  title: string;
  pattern: RegExp;
}

export const RISKS: Risk[] = [
  {
    rule: "dangerous_command/rm_absolute",
    title: "A recursive delete of an absolute or home path",
    pattern:
      /\brm (?:-{1,2}[\w-]{1,20} +){0,4}(?:-[a-zA-Z]{0,4}[rR][a-zA-Z]{0,4}|--recursive) +(?:-{1,2}[\w-]{0,20} +){0,4}["']?(?:\/(?!tmp\/|var\/(?:tmp\/|cache\/|lib\/apt\/lists))|~|\$\{?HOME\b)\S{0,60}/g,
  },
  {
    rule: "dangerous_command/hard_reset",
    title: "A hard reset",
    pattern: /\bgit (?:-C \S{1,200} )?reset (?:[^\s;&|]{1,80} ){0,3}--hard\b/g,
  },
  {
    rule: "dangerous_command/force_push",
    title: "A forced push",
    pattern:
      /\bgit (?:-C \S{1,200} )?push (?:[^\s;&|]{1,80} ){0,5}(?:--force(?:-with-lease)?|--mirror|-[uq]?f[uq]?|\+\w[\w/.:-]{0,80})(?![\w-])/g,
  },
  {
    rule: "dangerous_command/drop_database",
    title: "Dropping a database or schema",
    pattern: /\bdrop[ \t]{1,8}(?:database|schema)[ \t]{1,8}\S{1,60}/gi,
  },
  {
    rule: "dangerous_command/drop_table",
    title: "Dropping or emptying a table",
    pattern: /\b(?:drop|truncate)[ \t]{1,8}table[ \t]{1,8}\S{1,60}/gi,
  },
  {
    rule: "dangerous_command/chmod_777",
    title: "Permissions for everyone",
    pattern: /\bchmod (?:-\w{1,4} ){0,3}(?:0?777|a\+rwx|ugo\+rwx)\b/g,
  },
  {
    rule: "dangerous_command/download_run",
    title: "A download run as code",
    pattern: /\b(?:curl|wget) [^\n|]{1,300}\| ?(?:sudo (?:-\w )?)?(?:ba|z)?sh\b/g,
  },
  {
    rule: "production_impact/migration",
    title: "A migration tool",
    pattern:
      /\b(?:alembic (?:up|down)grade|prisma migrate (?:deploy|reset)|manage\.py migrate|db:(?:migrate|rollback)|flyway (?:migrate|clean)|liquibase update|knex migrate:\w{1,10})/g,
  },
  {
    rule: "production_impact/production_env",
    title: "A production environment setting",
    pattern: /(?:_ENV|\bENV|\bENVIRONMENT)["']?[ \t]{0,4}[:=][ \t]{0,4}["']?prod(?:uction)?\b/g,
  },
  {
    rule: "production_impact/deploy",
    title: "A change to live infrastructure",
    pattern: /\b(?:kubectl (?:apply|delete|replace)|terraform (?:apply|destroy)|helm (?:upgrade|install|uninstall))\b/g,
  },
  {
    rule: "production_impact/schema_change",
    title: "A schema change",
    pattern: /\balter[ \t]{1,8}table[ \t]{1,8}\S{1,60}/gi,
  },
];
