// Programs that run a command on another machine or in a container.

import type { Call } from "../call.ts";
import type { Stream } from "../effects.ts";
import { Options } from "../options.ts";
import { absolute } from "../paths.ts";
import type { ShellState } from "../scope.ts";
import { isAmong } from "../table.ts";
import { transfer } from "./copies.ts";
import { cloudCopy } from "./network.ts";
import { type Programs, unless, verbs } from "./row.ts";

const away = (cwd = "/remote"): Partial<ShellState> => ({
  remote: true,
  cwd,
  variables: new Map(),
  functions: new Map(),
  mounts: [],
});

function ssh(call: Call): Stream {
  const valued = "-i -p -l -o -F -J -L -R -D -b -c -E -S -W";
  const afterHost = new Options(call.args, { valued, inOrder: true }).operands.slice(1);
  const { operands } = new Options(afterHost, { valued, inOrder: true });
  return call.shell(operands.length > 0 ? operands.join(" ") : call.input.text, away("/home/remote"));
}

const RUN_OPTIONS =
  "-v -w -e -p -u -h -l -m --volume --workdir --env --env-file --publish --user --name --network --mount --entrypoint --platform --memory --label --add-host --restart --gpus";

function container(call: Call): Stream | undefined {
  const verbAt = call.args.findIndex((arg) => arg === "run" || arg === "exec" || arg === "cp");
  if (verbAt < 0) return undefined;
  const options = new Options(call.args.slice(verbAt + 1), { valued: RUN_OPTIONS, inOrder: true });
  if (call.args[verbAt] === "cp") return void transfer(call, options.operands.slice(0, 1), options.operands[1] ?? "");
  const mounts = options.values("-v --volume").flatMap((volume): ShellState["mounts"] => {
    const [outside = "", inside] = volume.split(":");
    return inside && /^[./]/.test(outside) ? [[inside, absolute(outside, call.scope.cwd)]] : [];
  });
  const disposable =
    call.args[verbAt] === "run" &&
    !call.args.includes("compose") &&
    options.values("-v --volume --mount").length === mounts.length;
  const argv = [...options.values("--entrypoint"), ...options.operands.slice(1)];
  return call.run(argv, { ...away(options.value("-w --workdir")), mounts, disposable });
}

export const ELSEWHERE: Programs = {
  ssh,
  "gcloud vagrant fly flyctl": (call) => {
    const source = new Options(call.args, { valued: "-c -C --command" }).value("-c -C --command");
    return source && call.args.includes("ssh") ? call.shell(source, away("/home/remote")) : cloudCopy(call);
  },
  ansible: (call) => {
    const options = new Options(call.args, { valued: "-m -a -i -u" });
    const [module, source = ""] = [options.value("-m") ?? "command", options.value("-a")];
    const absent = source.includes("state=absent") && /\b(?:path|dest)=(\S+)/.exec(source)?.[1];
    if (absent) return call.run(["rm", "-r", absent], away());
    return /(?:shell|command|raw)$/.test(module) ? call.shell(source, away("/home/remote")) : undefined;
  },
  "heroku ddev lando adb": (call) => {
    const verbAt = call.args.findIndex((arg) => isAmong(arg, "run exec shell"));
    const { operands } = new Options(call.args.slice(verbAt + 1), { valued: "-a --app", inOrder: true });
    // These two also run a tool by its bare name.
    return verbAt < 0 && !isAmong(call.program, "ddev lando") ? undefined : call.shell(operands.join(" "), away());
  },
  "docker podman nerdctl docker-compose": {
    follow: container,
    onlyReads: verbs("(?:(?:compose|container|image|volume|network) )?(?:ps|ls|images|logs|inspect|version|info)"),
  },
  "kubectl oc": {
    follow: (call) =>
      call.args[0] === "cp"
        ? container(call)
        : call.args.includes("--")
          ? call.run(call.args.slice(call.args.indexOf("--") + 1), away())
          : unless("--profile --cache-dir --log-file")(call),
    onlyReads: verbs("get|describe|logs|top|explain|version"),
  },
};
