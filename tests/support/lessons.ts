export const DATABASE = {
  key: "database",
  gist: "Integration tests hang when the local Postgres container is down; start it with make db-up.",
  content: "The pool retries for ever and prints nothing. Run `make db-up`, then `npm run test:integration`.",
};
export const DEPLOY = {
  key: "deploy",
  gist: "Deploys to staging fail while an earlier Helm release is stuck in pending-upgrade.",
  content: "Run `helm rollback shop` first. Deleting the release loses its volume.",
};
export const CURRENCY = {
  key: "currency",
  gist: "Invoice totals are off by a cent unless tax is rounded per line.",
  content: "Finance reconciles line by line, so `roundTax` must run before summing.",
};
export const LESSONS = [DATABASE, DEPLOY, CURRENCY];

export const ABOUT_DATABASE = "the integration tests just hang, can you look?";
/** Shares no word with any lesson, so only the model can tie it to CURRENCY. */
export const PARAPHRASE = "bill amounts differ by one penny because of VAT";

// Put together here, so that no scanner takes this repository for a leak.
export const GITHUB_TOKEN = ["ghp", "R4nd0mV4lu3Th4tIsN0tAR34lT0k3nAtAll1"].join("_");
