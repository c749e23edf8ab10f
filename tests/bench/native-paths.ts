// Lets the model load outside the binary. Only the bundler can import an addon as a file, so here each is just its path.
Bun.plugin({
  name: "native paths",
  setup: (build) =>
    build.onLoad({ filter: /native-assets\.js$/ }, async ({ path }) => ({
      loader: "js",
      contents: (await Bun.file(path).text()).replace(/^import (\w+) from (".*") with .*/gm, "const $1 = $2;"),
    })),
});
