// Real mounts, in a namespace of the test's own: permissions alone do not stop root.
export const UNSHARE = ["--map-current-user", "--keep-caps", "--mount", "sh", "-ec"];
export const canMount =
  Bun.which("unshare") && Bun.spawnSync(["unshare", ...UNSHARE, "mount -t tmpfs none /mnt"]).success;

/** Through bindfs a folder has locks and mapped memory of its own, as it has on another kernel. */
export const APART = 'bindfs -o attr_timeout=0,entry_timeout=0 "$STATE" "$STATE"; trap \'umount -l "$STATE"\' EXIT';
export const canSetApart =
  canMount && Bun.spawnSync(["unshare", ...UNSHARE, APART], { env: { ...process.env, STATE: "/mnt" } }).success;

export const DISKS = {
  "read-only": 'mount --bind "$STATE" "$STATE"; mount -o remount,ro,bind "$STATE"; exec "$@"',
  // What the command leaves on the full disk is copied back, to see that it is whole.
  full: `exec 3<"$STATE"; mount -t tmpfs -o size=1m,mode=700 none "$STATE"; cp -r /proc/self/fd/3/* "$STATE"
    cat /dev/zero >"$STATE/.filler" 2>/dev/null || :; code=0; "$@" || code=$?; cp -r "$STATE"/* /proc/self/fd/3/; exit $code`,
};
