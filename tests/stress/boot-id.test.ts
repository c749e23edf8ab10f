import { expect, test } from "bun:test";
import { macBootId } from "../../src/core/store/mac-boot-id.ts";
import { runProcess, Sandbox } from "../support/sandbox.ts";

/** Elsewhere than on macOS, a function of the same signature stands in for the system's. */
const STAND_IN = `#include <string.h>
int sysctlbyname(const char *name, void *value, size_t *size, void *given, size_t given_size) {
  if (strcmp(name, "kern.bootsessionuuid") || *size < 37 || given || given_size) return -1;
  memcpy(value, "0A1B2C3D-0000-4000-8000-00000000000F", *size = 37);
  return 0;
}`;

test("the boot id of macOS is read as a UUID", async () => {
  await using box = new Sandbox({ model: false, git: false });
  const library = process.platform === "darwin" ? undefined : box.path("system.so");
  if (library) await runProcess(["cc", "-shared", "-fPIC", "-o", library, box.write("system.c", STAND_IN)], {});
  expect(macBootId(library)).toMatch(/^[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}$/);
});
