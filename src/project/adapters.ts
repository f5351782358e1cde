// Loads the adapters that dataraft.yaml lists, and compiles the schemas that validate their settings.

import { createRequire } from "node:module";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import type { ValidateFunction } from "ajv";
import { BUILT_IN } from "../adapters/built-in.js";
import type { Adapter, Role } from "../adapters/protocol.js";
import { assertPresent, DataRaftError } from "../base/errors.js";
import { sha256 } from "../base/hash.js";
import { withoutSecrets } from "../base/secrets.js";
import type { AdapterValidators } from "../spec/adapter-validators.js";
import type { Diagnostics } from "../spec/diagnostic.js";
import { READING_KEYS, type RoleName } from "../spec/endpoint.js";
import type { Settings } from "../spec/project-settings.js";
import type { Configuration, ReadOptions } from "../spec/read-configuration.js";
import { filledPath } from "./local-paths.js";

const REMEDY = "docs/guides/write-an-adapter.md says what an adapter's module exports.";
const METHODS = { source: ["read"], target: ["stage", "repeat"], catalog: ["send"] };
export const ROLES = Object.keys(METHODS) as RoleName[];

function roleProblem(adapter: Adapter, name: RoleName): string | undefined {
  const role = adapter[name] as (Role<object> & Record<string, unknown>) | undefined;
  if (!role) return undefined;
  const missing = ["describe", ...METHODS[name]].find((method) => typeof role[method] !== "function");
  if (missing) return `its ${name} has no function ${missing}`;
  const { properties } = (role.schema ?? {}) as { properties?: object };
  return properties && adapter.name in properties ? undefined : `its ${name}'s schema has no property ${adapter.name}`;
}

/** Why the value is not a valid adapter, or undefined if it is one. */
export function adapterProblem(adapter: Adapter): string | undefined {
  if (typeof adapter?.name !== "string" || !/^[a-z]\w*$/.test(adapter.name)) return "it has no name such as my_store";
  if (!ROLES.some((role) => adapter[role])) return "it has no source, target or catalog";
  return ROLES.map((role) => roleProblem(adapter, role)).find(Boolean);
}

/**
 * `module` is a path from `folder`, or a package that is installed there. Its default export is an adapter, or a list.
 * `filled` is `module` with its variables filled in. Messages never show it.
 */
export async function importAdapters(module: string, folder: string, filled = module): Promise<Adapter[]> {
  let adapters: Adapter[];
  try {
    const isPath = /^[./]|\.[cm]?[jt]s$/.test(filled);
    const path = isPath ? resolve(folder, filled) : createRequire(join(folder, "index.js")).resolve(filled);
    adapters = [(await import(pathToFileURL(path).href)).default].flat();
  } catch (error) {
    const reason = String((error as Error)?.message ?? error).replace(/( imported from|\n).*/s, "");
    throw new DataRaftError(
      "usage",
      `${module} could not be loaded: ${withoutSecrets(reason).replaceAll(filled, () => module)}.`,
      "Check its path, or install it.",
    );
  }
  const problem = adapters.map(adapterProblem).find(Boolean);
  if (problem)
    throw new DataRaftError("usage", `The default export of ${module} is not an adapter: ${problem}.`, REMEDY);
  return adapters;
}

export async function validatorOf(adapter: Adapter, role: RoleName): Promise<ValidateFunction> {
  const [{ Ajv }, { reading }] = await Promise.all([import("ajv"), import("#reading")]);
  const { properties, ...schema } = (adapter[role]?.schema ?? {}) as { properties?: object };
  const common = role === "source" ? Object.fromEntries(READING_KEYS.map((key) => [key, reading[key]])) : {};
  const whole = { additionalProperties: false, ...schema, properties: { ...properties, ...common } };
  try {
    const ajv = new Ajv({ allErrors: true, verbose: true, strict: false, validateFormats: false });
    return ajv.compile({ ...whole, type: "object", $schema: undefined });
  } catch (error) {
    const message = `The schema of the ${role} ${adapter.name} is not a valid JSON Schema: ${(error as Error).message}.`;
    throw new DataRaftError("usage", message, REMEDY);
  }
}

/** Stands for an adapter that is not loaded. It accepts any settings, and can only describe them. */
function standIn(name: string): Adapter {
  const role = {
    schema: { additionalProperties: true },
    describe: (settings: object) => ({ place: `${name}:${sha256(JSON.stringify(settings))}` }),
    repeat: () => "overwrite",
  };
  return { name, source: role, target: role, catalog: role } as unknown as Adapter;
}

/** They are compiled once, because an editor analyses the project after each keystroke. */
let standInValidators: Promise<ValidateFunction[]> | undefined;

async function assumeAdapters(adapters: Map<string, Adapter>, shapes: AdapterValidators): Promise<void> {
  standInValidators ??= Promise.all(ROLES.map((role) => validatorOf(standIn(""), role)));
  const validators = await standInValidators;
  const schemas = [...BUILT_IN.values()].flatMap((adapter) => ROLES.map((role) => adapter[role]?.schema ?? {}));
  const builtInKeys = new Set(
    schemas.flatMap(({ properties = {} }: { properties?: object }) => Object.keys(properties)),
  );
  shapes.assumeAdapter = (settings) => {
    const name = "products" in settings ? undefined : Object.keys(settings).find((key) => !builtInKeys.has(key));
    if (!name) return;
    adapters.set(name, standIn(name));
    for (const [index, role] of ROLES.entries()) shapes[role].set(name, assertPresent(validators[index]));
  };
}

/** Adds the project's own adapters to the settings. An adapter that cannot be loaded is reported and left out. */
export async function withAdapters(
  settings: Settings,
  { spec, at }: Configuration,
  diagnostics: Diagnostics,
): Promise<{ settings: Settings; shapes: AdapterValidators }> {
  const adapters = new Map(BUILT_IN);
  const shapes: AdapterValidators = { adapters, source: new Map(), target: new Map(), catalog: new Map() };
  const problemsBefore = diagnostics.size;
  const isSkipped = (settings.loadOptions as ReadOptions).skipsAdapters && spec.adapters?.length;
  if (isSkipped) await assumeAdapters(adapters, shapes);
  for (const [index, module] of isSkipped ? [] : (spec.adapters ?? []).entries()) {
    try {
      for (const adapter of await importAdapters(
        module,
        settings.root,
        filledPath(settings.root, "adapters", module),
      )) {
        if (adapters.has(adapter.name) || ["product", ...READING_KEYS].includes(adapter.name))
          throw new DataRaftError("usage", `The name ${adapter.name} is taken.`, "Give the adapter another name.");
        for (const role of ROLES) if (adapter[role]) shapes[role].set(adapter.name, await validatorOf(adapter, role));
        adapters.set(adapter.name, adapter);
      }
    } catch (error) {
      if (!(error instanceof DataRaftError)) diagnostics.reportError(at.get("adapters", index), error);
      else diagnostics.report("invalid-adapter", at.get("adapters", index), error.message, error.remedy ?? REMEDY);
    }
  }
  const allLoaded = diagnostics.size === problemsBefore;
  const catalogs = spec.catalogs && (await import("./catalogs.js")).readCatalogs(at, shapes, allLoaded, diagnostics);
  return { settings: { ...settings, adapters, catalogs }, shapes };
}
