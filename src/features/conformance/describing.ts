// The checks of what an adapter says about itself.
import { createHook } from "node:async_hooks";
import processes from "node:child_process";
import fs from "node:fs";
import { syncBuiltinESMExports } from "node:module";
import type { AdapterSettings } from "../../adapters/protocol.js";
import { list } from "../../base/words.js";
import { ROLES, validatorOf } from "../../project/adapters.js";
import type { Endpoint } from "../../spec/endpoint.js";
import { type TestLocation, Violation } from "./test-location.js";

const CANARY = "canary-5e1d";

function endpointsOf(location: TestLocation): Endpoint[] {
  return ROLES.flatMap((role) => (location.adapter[role] ? location.endpoint(role) : []));
}

export async function checkDeclarations(location: TestLocation): Promise<void> {
  const { adapter } = location;
  const { read = false, write = false, immutable } = adapter.capabilities ?? {};
  if (read && !adapter.source) throw new Violation("It declares read, but has no source.");
  if (write && !adapter.target) throw new Violation("It declares write, but has no target.");
  for (const role of ROLES.filter((name) => adapter[name])) {
    const validate = await validatorOf(adapter, role);
    if (validate(location.endpoint(role).spec)) continue;
    const faults = (validate.errors ?? []).map(
      ({ instancePath, message }) => `${instancePath.slice(1) || "it"} ${message}`,
    );
    throw new Violation(`The settings do not meet the schema of its ${role}: ${list(faults)}.`);
  }
  if (!adapter.target) return;
  const { repeat = "" } = location.endpoint("target");
  const keepsEarlierWrites = repeat === "append" || repeat === "reject";
  if (!keepsEarlierWrites && repeat !== "overwrite" && repeat !== "deduplicate")
    throw new Violation("repeat must give overwrite, append, deduplicate or reject.");
  if (keepsEarlierWrites && !adapter.target.find)
    throw new Violation(`Its target has no function find, which ${repeat} needs.`);
  if (immutable && !keepsEarlierWrites)
    throw new Violation(`It declares immutable, but a repeated write does ${repeat}.`);
}

/** Lists the I/O that `call` does or starts. It is synchronous, so no other code can run meanwhile. */
function recordIo(call: () => void): string[] {
  const seen = new Set<string>();
  const hook = createHook({ init: (_, type) => void seen.add(type === "PROMISE" ? "a promise" : type) });
  const modules = [fs, processes] as unknown as Record<string, (...args: unknown[]) => unknown>[];
  const originals = modules.map((module) => Object.entries(module).filter(([name]) => name.endsWith("Sync")));
  for (const [index, module] of modules.entries()) {
    for (const [name, original] of originals[index] ?? []) {
      module[name] = (...args) => seen.add(name) && original(...args);
    }
  }
  syncBuiltinESMExports();
  hook.enable();
  try {
    call();
  } finally {
    hook.disable();
    for (const [index, module] of modules.entries()) Object.assign(module, Object.fromEntries(originals[index] ?? []));
    syncBuiltinESMExports();
  }
  return [...seen];
}

export function checkNoIo(location: TestLocation): void {
  for (const endpoint of endpointsOf(location)) {
    const used = recordIo(() => {
      const { place } = endpoint.role.describe(endpoint.shown, location.context);
      if (typeof place !== "string" || !place) throw new Violation("describe must return { place } synchronously.");
      endpoint.role.check?.(endpoint.spec);
    });
    if (used.length) throw new Violation(`Describing it uses ${list(used)}.`);
  }
}

/** `describe` is never given a resolved secret, so it could only leak one by reading the environment. */
export function checkNoSecret(location: TestLocation): void {
  const { env } = process;
  process.env = new Proxy(env, { get: () => CANARY, has: () => true });
  try {
    for (const { role, spec, name } of endpointsOf(location)) {
      const { properties = {} } = role.schema as { properties?: Record<string, { writeOnly?: boolean }> };
      const secrets = Object.keys(properties).filter((key) => properties[key]?.writeOnly);
      const settings: AdapterSettings = { ...spec, ...Object.fromEntries(secrets.map((key) => [key, CANARY])) };
      const descriptions = [settings, { ...settings, [name]: `${spec[name]}\${SECRET}` }].map((each) =>
        role.describe(each, location.context),
      );
      if (JSON.stringify(descriptions).includes(CANARY))
        throw new Violation("Its description shows a value from the environment, or a writeOnly setting.");
    }
  } finally {
    process.env = env;
  }
}
