// Keeps the chosen environment apart from the others, and finds the one that it defers to.
import { join } from "node:path";
import { isInside, isUrl, namesIn, realPath, resolveLocation } from "../base/files.js";
import type { Product } from "../spec/definitions.js";
import { Diagnostics } from "../spec/diagnostic.js";
import type { Environments } from "../spec/environments.js";
import type { Environment, Settings } from "../spec/project-settings.js";
import type { ReadCache } from "../spec/read-cache.js";
import { readSpecs } from "../spec/read-specs.js";
import type { PlainVariables } from "../spec/variables.js";
import { withAdapters } from "./adapters.js";
import { type ProjectSettings, readSpecFiles, settingsFrom } from "./folder.js";
import { checkTargetsApart } from "./protected-paths.js";
import type { Session } from "./session.js";

function settingsOf(
  { source, settings }: ProjectSettings,
  env: string,
  diagnostics: Diagnostics,
  vars?: PlainVariables,
): ProjectSettings {
  // A variable that only one environment declares is no error in another.
  return settingsFrom(source, diagnostics, { ...settings.loadOptions, env, vars, isEarlier: true });
}

/** The problems of another environment's specs are reported when that one is loaded. */
async function productsOf(
  ours: ProjectSettings,
  env: string,
  vars?: PlainVariables,
  cache?: ReadCache,
): Promise<[Settings, Product[]]> {
  const ignored = new Diagnostics();
  const { settings: own, configuration, source } = settingsOf(ours, env, ignored, vars);
  const { settings, shapes } = await withAdapters(own, configuration, ignored);
  return [
    settings,
    readSpecs(readSpecFiles(settings, ignored, source), configuration, shapes, ignored, cache).products.values(),
  ];
}

/** Starting with an empty store would silently lose the history, and the deliveries of incremental products. */
function checkNoStoreIsLeft(
  root: string,
  stores: readonly string[],
  { baseReleases, at }: Environments,
  diagnostics: Diagnostics,
): void {
  if (!baseReleases) return;
  const folder = realPath(resolveLocation(root, baseReleases));
  if (stores.some((store) => realPath(store) === folder)) return;
  if (isUrl(folder)) {
    const remedy = `Give each environment its own "releases". If ${baseReleases} has releases, give it to the one that they belong to.`;
    diagnostics.report("invalid-path", at.label, `${baseReleases} is no environment's store.`, remedy);
    return;
  }
  if (!namesIn(folder).some((product) => namesIn(join(folder, product)).some((name) => /^v\d{6,}$/.test(name)))) return;
  const remedy = `To keep them, add "releases: ${baseReleases}" to the environment that they belong to. Otherwise move the folder away.`;
  diagnostics.report("invalid-path", at.label, `${baseReleases} has releases, but is no environment's store.`, remedy);
}

/** Returns the other environments' stores, by name. They are read without `--var`, as their own jobs would read them. */
export function checkStores(own: ProjectSettings, diagnostics: Diagnostics): Map<string, string> {
  const { settings, configuration } = own;
  const { environments } = configuration;
  if (!environments?.chosen) return new Map();
  const { names, chosen, at } = environments;
  const others = new Map(
    names.filter((name) => name !== chosen).map((name) => [name, settingsOf(own, name, diagnostics).settings.releases]),
  );
  const overlap = (a: string, b: string): boolean =>
    isInside(realPath(a), realPath(b)) || isInside(realPath(b), realPath(a));
  for (const [name, store] of others) {
    const shared = (["releases", "scratch"] as const).find((folder) => overlap(settings[folder], store));
    if (!shared) continue;
    const message = `The ${shared} folder of ${chosen} overlaps with the store of ${name}.`;
    const remedy = `Give each environment a folder of its own, such as "releases: releases-${chosen}".`;
    diagnostics.report("invalid-path", configuration.at.child(shared) ?? at.label, message, remedy);
  }
  checkNoStoreIsLeft(settings.root, [settings.releases, ...others.values()], environments, diagnostics);
  return others;
}

/** Returns the chosen environment, with what it needs to know of the others. */
export async function checkEnvironment(
  own: ProjectSettings,
  products: readonly Product[],
  diagnostics: Diagnostics,
  session?: Session,
): Promise<Environment | undefined> {
  const { engine, loadOptions } = own.settings;
  const { chosen, defer, at } = own.configuration.environments ?? {};
  if (!chosen || !at) return undefined;
  const otherStores = checkStores(own, diagnostics);
  const environment: Environment = { name: chosen, otherStores };
  const hasPorts = products.some(({ ports }) => ports.length);
  for (const name of otherStores.keys()) {
    if (!hasPorts && name !== defer) continue;
    const [settings, theirs] = await productsOf(own, name, undefined, session?.cacheOf(name));
    const ours = { ...own.settings, environment };
    checkTargetsApart(ours, products, { name, settings, products: theirs, isDeferredTo: name === defer }, diagnostics);
    if (name !== defer) continue;
    if (settings.engine && settings.engine.trino !== engine?.trino) {
      const message = `${name} keeps its releases in a Trino cluster that ${chosen} does not use.`;
      diagnostics.report("unsupported-on-engine", at.get("defer"), message, "Give both that cluster, or remove defer.");
    }
    // What `--var` changes counts as a change.
    const [, asGiven] = loadOptions.vars ? await productsOf(own, name, loadOptions.vars) : [settings, theirs];
    environment.defer = { name, settings, definitions: new Map(asGiven.map(({ id, definition }) => [id, definition])) };
  }
  return environment;
}
