import { dlopen } from "bun:ffi";

/** Empty where a sandbox hides it. */
export function macBootId(library = "/usr/lib/libSystem.B.dylib"): string {
  const system = dlopen(library, { sysctlbyname: { args: ["ptr", "ptr", "ptr", "ptr", "usize"], returns: "i32" } });
  const [name, value] = [Buffer.from("kern.bootsessionuuid\0"), Buffer.alloc(64)];
  const status = system.symbols.sysctlbyname(name, value, BigUint64Array.of(BigInt(value.length)), null, 0);
  return status === 0 ? value.toString("latin1", 0, value.indexOf(0)).toLowerCase() : "";
}
