/** A system and processor, as `process` names them, with the name of Bun's build for it. */
export interface Target {
  platform: "linux" | "darwin";
  arch: "x64" | "arm64";
  bunPackage: string;
}

/** onnxruntime-node has no build for Intel Macs or musl. */
export const TARGETS: Target[] = [
  { platform: "linux", arch: "x64", bunPackage: "@oven/bun-linux-x64" },
  { platform: "linux", arch: "arm64", bunPackage: "@oven/bun-linux-aarch64" },
  { platform: "darwin", arch: "arm64", bunPackage: "@oven/bun-darwin-aarch64" },
];

export const nameOf = ({ platform, arch }: Target): string => `${platform}-${arch}`;

export function targetNamed(name: string): Target {
  const target = TARGETS.find((each) => nameOf(each) === name);
  if (!target) throw new Error(`Rutter is not built for ${name}, only for ${TARGETS.map(nameOf).join(", ")}.`);
  return target;
}

export const hostTarget = (): Target => targetNamed(`${process.platform}-${process.arch}`);
