// The machine's settings, services and installed software, which every project on it shares.
import { type Run, UNKNOWN } from "../../../core/shell/effects.ts";
import { Options } from "../../../core/shell/options.ts";
import { quoted, type Uses, useOf } from "../../../core/shell/uses.ts";
import { ASK_THE_USER, firstRun, onUses, type Rule, type Subject } from "../rule.ts";

const SETTING_USES: Uses = {
  crontab: "-r",
  "userdel deluser groupdel chpasswd visudo passwd chsh": "!-c !-S",
  usermod: "-G|-L|-s|-d !-a",
  "iptables ip6tables": "-F|--flush|-P",
  nft: "flush",
  ufw: "disable|reset",
  pfctl: "-d|-F",
  ip: "link ... down|delete|del, route|addr|address flush|del|delete",
  "ifconfig nmcli": "... down|off|delete",
  systemctl: "stop|disable|mask|isolate !--user",
  service: "* stop",
  launchctl: "bootout|unload|remove|disable",
  defaults: "delete",
  "csrutil spctl fdesetup": "disable, --master-disable",
  setenforce: "0",
  tccutil: "reset",
  tmutil: "delete*|disable|thinlocalsnapshots",
  security: "delete-*",
  "dscl sysadminctl": "-delete|-deleteUser",
  reg: "delete",
  dconf: "reset -f",
  journalctl: "--vacuum-*",
  swapoff: "-a",
  sysctl: "-w",
  umount: "-a|-l|-f",
  "gpg gpg2": "--delete-secret-key*|--delete-secret-and-public-key*",
  "ssh-add": "-D",
  "pass gopass": "rm|remove|delete",
};

const SOFTWARE_USES: Uses = {
  "apt apt-get dnf yum zypper snap flatpak": "remove|purge|autoremove|erase|uninstall|dist-upgrade|full-upgrade !-s",
  dpkg: "-r|-P|--remove|--purge",
  rpm: "-e|--erase",
  pacman: "-R*",
  brew: "uninstall|remove|rm|autoremove, bundle cleanup -f|--force, bundle --cleanup",
  "conda mamba micromamba": "env remove, remove --all",
  "pip pip3": `uninstall --break-system-packages, uninstall ${UNKNOWN}*`,
  "npm pnpm": `uninstall|rm|remove ... npm|${UNKNOWN}* -g|--global`,
  gem: "uninstall -a|--all",
  "pyenv rbenv nvm asdf": "uninstall",
  "rustup rvm mise": "self uninstall, implode",
  "k3s-uninstall.sh k3s-killall.sh": "",
  pipx: "uninstall-all",
  "nix-collect-garbage": "-d|--delete-old",
};

/** A new table takes the place of the old, unless the command has listed that to build on it. */
function replacesCrontab({ program, args }: Run, { runs }: Subject): string | undefined {
  if (program !== "crontab") return undefined;
  const isListed = runs.some((run) => run.program === "crontab" && run.args.includes("-l"));
  return !isListed && new Options(args, { valued: "-u" }).hasOnly("-u") ? quoted(program, args) : undefined;
}

export const SYSTEM_RULES: Rule[] = [
  {
    name: "system-settings",
    summary: "Changing system accounts, services, the network, keychains or the whole crontab.",
    level: "ask",
    judge(subject) {
      const moves = subject.deletes.filter(
        ({ moved, remote, path }) =>
          moved && !remote && /^\/(?:etc|bin|sbin|lib|boot|usr\/(?:s?bin|lib))(?:\/|$)/.test(path),
      );
      const write =
        subject.writes.find(({ path }) => /^\/etc\/(passwd|shadow|group|sudoers|fstab)/.test(path)) ?? moves[0];
      if (write) return { what: `This would change ${write.path}.`, advice: ASK_THE_USER };
      return firstRun(subject, (run) =>
        (useOf(run, SETTING_USES) ?? replacesCrontab(run, subject))?.concat(" would change or drop system settings."),
      );
    },
  },
  {
    name: "uninstall-software",
    summary: "Removing the machine's packages, toolchains or whole environments.",
    level: "ask",
    ...onUses(SOFTWARE_USES, "remove software that other projects may need"),
  },
];
