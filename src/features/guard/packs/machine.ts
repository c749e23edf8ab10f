// Harm to the machine itself.
import type { Run } from "../../../core/shell/effects.ts";
import { Options } from "../../../core/shell/options.ts";
import { absolute, isScratch, isWithin } from "../../../core/shell/paths.ts";
import { isAmong } from "../../../core/shell/table.ts";
import { isRehearsal, quoted, type Uses, useOf } from "../../../core/shell/uses.ts";
import { ASK_THE_USER, firstRun, NEVER, type Rule, type Subject } from "../rule.ts";

const isDisk = (path: string): boolean =>
  /^\/dev\/(r?disk|[shv]d[a-z]|xvd|nvme|mmcblk|md\d|mapper\/|dm-|loop\d|k?mem$)/.test(path);

const DISK_USES: Uses = {
  "fdisk sfdisk gdisk cfdisk sgdisk": "* !-l|--list|-p|--print|-d|--dump",
  parted: "... mklabel|mkpart|rm|resizepart",
  wipefs: "-a|--all|-o",
  diskutil: "erase*|partitionDisk|zeroDisk|randomDisk|secureErase|reformat, apfs delete*|erase*",
  cryptsetup: "luksFormat|erase|luksErase|luksKillSlot|luksRemoveKey",
  "blkdiscard lvremove lvreduce vgremove pvremove pvcreate": "*",
  "zfs zpool": "destroy|rollback|labelclear",
  btrfs: "subvolume delete",
  badblocks: "-w",
  asr: "restore --erase",
  "nvme hdparm mdadm": "format|sanitize, --security-erase|--zero-superblock|--create",
};

function formatting(run: Run, { surroundings }: Subject): string | undefined {
  const formats = /^(?:mkfs|newfs_)/.test(run.program) || isAmong(run.program, "mke2fs mkswap mkdosfs newfs");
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
      (isRecursive && /^0?[0246][0-7]{2}$|^0+$|^[au]?-[rwx]*[rx]/.test(mode)));
  const isSystem = (path: string): boolean => /^\/(\*|etc|usr|bin|lib|boot|var)?(\/|$)/.test(path);
  const reachesFar = paths.some(
    (path) => !isWithin(path, surroundings.root) && (isRecursive || isSystem(path)) && !path.includes("/.ssh"),
  );
  const givesAway = program === "chown" && isRecursive && /^(?:root|nobody|0)\b/.test(mode);
  return paths.length > 0 && (isExtreme || reachesFar || givesAway)
    ? `${quoted(program, args)} would change who can use files, in a way that is hard to undo.`
    : undefined;
}

const METADATA_HOSTS =
  /(?:^|[/@[])(?:169\.254\.169\.254|169\.254\.170\.2|100\.100\.100\.200|metadata\.google\.internal|fd00:ec2::254)(?![\w.])/i;

function opensShell({ program, args }: Run): boolean {
  if (program === "socat") return args.some((arg) => /^(exec|system):/i.test(arg));
  return isAmong(program, "nc ncat netcat") && new Options(args).has("-e -c --exec --sh-exec");
}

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
