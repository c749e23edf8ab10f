// The least that a hook can do: pass its payload and environment to a service, and end on the answer.
const payload = Bun.stdin.text();
void Bun.connect({
  unix: process.argv[2],
  socket: {
    async open(socket) {
      socket.write(JSON.stringify({ payload: await payload, variables: process.env, cwd: process.cwd() }));
    },
    data: () => process.exit(),
  },
});
// Never true. It makes this binary as large as Rutter's, which is part of what a start costs.
if (process.argv.length > 3) void import("../../../src/main.ts");
