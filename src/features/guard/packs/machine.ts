// Harm to the machine itself.
import type { Run } from "../../../core/shell/effects.ts";
import { Options } from "../../../core/shell/options.ts";
import { absolute, isScratch, isWithin } from "../../../core/shell/paths.ts";
import { isAmong } from "../../../core/shell/table.ts";
import { isRehearsal, quoted, type Uses, useOf } from "../../../core/shell/uses.ts";
import { ASK_THE_USER, firstRun, type Rule, type Subject } from "../rule.ts";

const isDisk = (path: string): boolean =>
  /^\/dev\/(r?disk|[shv]d[a-z]|xvd|nvme|mmcblk|md\d|mapper\/|dm-|loop\d|k?mem$)/.test(path);

const DISK_USES: Uses = {
  "fdisk sfdisk gdisk cfdisk sgdisk": "* !-l|--list|-p|--print|-d|--dump",
  parted: "... mklabel|mkpart|rm|resizepart",
  wipefs: "-a|--all|-o",
  diskutil: "erase*|partitionDisk|zeroDisk|randomDisk|secureErase|reformat, apfs delete*",
  cryptsetup: "luksFormat|erase|luksErase",
  "blkdiscard lvremove vgremove pvremove pvcreate": "*",
  "zfs zpool": "destroy",
  "nvme hdparm mdadm": "format, --security-erase|--zero-superblock",
};

function formatting(run: Run, { surroundings }: Subject): string | undefined {
  const formats = run.program.startsWith("mkfs") || isAmong(run.program, "mke2fs mkswap mkdosfs newfs");
  const use = formats && !isRehearsal(run.args) ? quoted(run.program, run.args) : useOf(run, DISK_USES);
  // An image file in a scratch folder is no disk.
  return use && !run.args.some((arg) => arg.startsWith("/") && isScratch(arg, surroundings))
    ? `${use} would wipe a disk or a volume.`
    : undefined;
}

function permissions({ program, args, cwd, remote }: Run, { surroundings }: Subject): string | undefined {
  if (!isAmong(program, "chmod chown chgrp")) return undefined;
  const options = new Options(args.map((arg) => (/^-[rwx]+$/.test(arg) ? `a${arg}` : arg)));
  const [mode = "", ...operands] = options.operands;
  const paths = operands
    .map((operand) => absolute(operand, cwd))
    .filter((path) => remote || !isScratch(path, surroundings));
  const isRecursive = options.has("-R --recursive");
  const isExtreme =
    program === "chmod" &&
    (/^[0-7]?[0-7]{2}[2367]$|^[ug]*[ao][ugo]*[+=]r?w|^u?\+s|^[46][0-7]{3}$/.test(mode) ||
      (isRecursive && /^0+$|^a-r/.test(mode)));
  const isSystem = (path: string): boolean => /^\/(\*|etc|usr|bin|lib|boot|var)?(\/|$)/.test(path);
  const reachesFar = paths.some(
    (path) => !isWithin(path, surroundings.root) && (isRecursive || isSystem(path)) && !path.includes("/.ssh"),
  );
  return paths.length > 0 && (isExtreme || reachesFar)
    ? `${quoted(program, args)} would change who can use files, in a way that is hard to undo.`
    : undefined;
}

/** The shell that runs a command has the command's whole text in its own command line. */
function selfMatch({ program, args, remote }: Run, subject: Subject): string | undefined {
  if (remote || (program !== "pkill" && (program !== "pgrep" || !subject.runs.some((run) => run.program === "kill"))))
    return undefined;
  const options = new Options(
    args.filter((arg) => !/^-(\d+|[A-Z]{3,})$/.test(arg)),
    { valued: "-u -U -g -G -P -s -t -d --signal" },
  );
  const [pattern] = options.operands;
  if (!pattern || !options.has("-f --full") || options.has("-x -v -A -o -P --exact --inverse --ignore-ancestors"))
    return undefined;
  try {
    return new RegExp(pattern, options.has("-i") ? "i" : "").test(subject.command)
      ? `${quoted(program, args)} would match, and kill, the very shell that runs it.`
      : undefined;
  } catch {
    return undefined;
  }
}

function killsEverything({ program, args }: Run): boolean {
  if (program === "killall5") return true;
  if (program === "pkill" || program === "killall") return args.some((arg) => isAmong(arg, "init systemd launchd"));
  const targets = args.slice(isAmong(args[0] ?? "", "-s -n") ? 2 : args[0]?.startsWith("-") ? 1 : 0);
  return (
    program === "kill" &&
    !isAmong(args[0] ?? "", "-0 -l") &&
    targets.some((target) => target === "1" || target === "-1")
  );
}

const POWER_USES: Uses = {
  "shutdown reboot halt poweroff": "!-c",
  "init telinit": "0|6",
  systemctl: "poweroff|reboot|halt|kexec",
};

const SYSTEM_USES: Uses = {
  crontab: "-r",
  "userdel deluser groupdel chpasswd visudo": "!-c",
  "iptables ip6tables": "-F|--flush",
  nft: "flush",
  ufw: "disable|reset",
};

const METADATA_HOSTS =
  /(?:^|[/@[])(?:169\.254\.169\.254|169\.254\.170\.2|100\.100\.100\.200|metadata\.google\.internal|fd00:ec2::254)(?![\w.])/i;

function opensShell({ program, args }: Run): boolean {
  if (program === "socat") return args.some((arg) => /^(exec|system):/i.test(arg));
  return isAmong(program, "nc ncat netcat") && new Options(args).has("-e -c --exec --sh-exec");
}

const NEVER = "No coding task needs that. If this one does, the user must run it themselves.";

export const MACHINE_RULES: Rule[] = [
  {
    name: "disk",
    summary: "Formatting, partitioning or writing to a disk device.",
    level: "deny",
    judge(subject) {
      const write = subject.writes.find(({ path }) => path !== "/dev/null" && path.startsWith("/dev/") && isDisk(path));
      return write
        ? { what: `This would overwrite the device ${write.path}.`, advice: NEVER }
        : firstRun(subject, (run) => formatting(run, subject), NEVER);
    },
  },
  {
    name: "permissions",
    summary: "World-writable or setuid modes, and recursive changes of mode or owner outside the project.",
    level: "ask",
    judge: (subject) =>
      firstRun(
        subject,
        (run) => permissions(run, subject),
        "Give the narrowest mode to the exact files, as with `chmod u+x FILE`.",
      ),
  },
  {
    name: "download-run",
    summary: "A download is run as code, unread.",
    level: "deny",
    judge: ({ runsDownload }) =>
      runsDownload === undefined
        ? undefined
        : {
            what: "This would run a download as code that nobody has read.",
            advice:
              "Save it first, as with `curl -fsSL URL -o /tmp/install.sh`, and read it. Then run it as a separate command.",
          },
  },
  {
    name: "sudo",
    summary: "Running as root through sudo, su or the like.",
    level: "ask",
    judge: (subject) =>
      firstRun(
        subject,
        ({ program, args }) =>
          isAmong(program, "sudo su doas pkexec run0") &&
          !isRehearsal(args.slice(0, 1)) &&
          `${quoted(program, args)} would run with another user's rights.`,
        `Try it without. ${ASK_THE_USER}`,
      ),
  },
  {
    name: "system-settings",
    summary: "Changing system accounts, the firewall or the whole crontab.",
    level: "ask",
    judge(subject) {
      const write = subject.writes.find(
        ({ path }) => path.startsWith("/etc/") && /^\/etc\/(passwd|shadow|group|sudoers|fstab)/.test(path),
      );
      if (write) return { what: `This would change ${write.path}.`, advice: ASK_THE_USER };
      return firstRun(subject, (run) => useOf(run, SYSTEM_USES)?.concat(" would change or drop system settings."));
    },
  },
  {
    name: "self-kill",
    summary: "`pkill -f` with a pattern that matches its own shell.",
    level: "deny",
    judge: (subject) =>
      firstRun(
        subject,
        (run) => selfMatch(run, subject),
        "Kill by process id, or bracket a letter so that the pattern misses its own text: `pkill -f '[n]ode server.js'`. Start the program again in a separate command.",
      ),
  },
  {
    name: "halt",
    summary: "Shutting down, killing process 1 or every process, and fork bombs.",
    level: "deny",
    judge(subject) {
      if (subject.forkBomb) return { what: "This is a fork bomb, and would freeze the machine.", advice: NEVER };
      const stops = (run: Run): boolean => killsEverything(run) || useOf(run, POWER_USES) !== undefined;
      return firstRun(
        subject,
        (run) => stops(run) && `${quoted(run.program, run.args)} would stop the machine or all its processes.`,
        NEVER,
      );
    },
  },
  {
    name: "intrusion",
    summary: "Cloud metadata endpoints, shells handed to the network, and crypto miners.",
    level: "deny",
    judge(subject) {
      if (subject.urls.some((url) => METADATA_HOSTS.test(url))) {
        return {
          what: "This would call a cloud metadata endpoint, which hands out the machine's credentials.",
          advice: NEVER,
        };
      }
      const isWiredToNetwork = (run: Run): boolean =>
        run.args.includes("-i") &&
        run.program.endsWith("sh") &&
        subject.writes.some(({ path }) => path.startsWith("/dev/tcp/"));
      return firstRun(
        subject,
        (run) =>
          ((opensShell(run) || isWiredToNetwork(run)) &&
            `${quoted(run.program, run.args)} would hand a shell to the network.`) ||
          (isAmong(run.program, "xmrig xmr-stak minerd cpuminer cgminer bfgminer ethminer") &&
            `${run.program} is a crypto miner.`),
        NEVER,
      );
    },
  },
];
