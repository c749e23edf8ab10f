// The least that a service can do: parse the command, and leave a line on disk. It judges nothing.
import { writeFileSync } from "node:fs";
import { parse } from "unbash";

const [unix, folder] = process.argv.slice(2);
Bun.listen({
  unix,
  socket: {
    data(socket, bytes) {
      const { tool_use_id, tool_input } = JSON.parse(JSON.parse(bytes.toString()).payload);
      writeFileSync(`${folder}/${tool_use_id}`, `${parse(tool_input.command).commands.length}`);
      socket.write("\n");
    },
  },
});
console.log("ready");
