// Resolves references to products and releases: `X`, `X@v000003`, `X@v3` and `X@2026-10-02`.

import { DataRaftError } from "../../base/errors.js";
import { isDate } from "../../base/time.js";
import { findNamed, suggest } from "../../base/words.js";
import { isMasked } from "../../governance/classification.js";
import type { Graph } from "../../graph/graph.js";
import { productNamed, select } from "../../graph/selectors.js";
import type { Product, Settings } from "../../spec/definitions.js";
import { verifiedManifest } from "../../store/integrity.js";
import { type ReleaseEntry, releaseId } from "../../store/rank.js";
import type { Manifest } from "../../store/records.js";
import type { Releases } from "../../store/releases.js";
import type { Store } from "../../store/store.js";
import { storeOf } from "./store.js";

/** A project, or only its settings if its specs do not load. */
export interface ProjectOrSettings {
  settings: Settings;
  graph?: Graph;
}

/** A release whose files have just been verified. */
export interface OpenRelease {
  releases: Releases;
  entry: ReleaseEntry;
  manifest: Manifest;
}

export interface Reference {
  id: string;
  /** Absent if the product has releases but no longer has a spec. */
  product?: Product;
  store: Store;
  releases: Releases;
  /** The release that was named; absent for a plain `X`. */
  named?: ReleaseEntry;
}

export function findRelease(releases: Releases, text: string): ReleaseEntry {
  const number = /^v(\d{1,12})$/.exec(text)?.[1];
  if (!number && !isDate(text))
    throw new DataRaftError(
      "usage",
      `${text} does not name a release.`,
      "Write its number, as in v3, or its business date, as in 2026-10-02.",
    );
  const entry = number ? releases.find(releaseId(Number(number))) : releases.ofDate(text).at(-1);
  if (entry) return entry;
  throw new DataRaftError(
    "usage",
    `${releases.product} has no release ${number ? text : `for ${text}`}.`,
    `\`dataraft history ${releases.product}\` lists its releases.`,
  );
}

/** A product that a spec defines, or that has releases. */
export async function resolveProduct({ graph, settings }: ProjectOrSettings, id: string): Promise<Reference> {
  const store = storeOf(settings);
  const isStored = !graph?.find(id) && (await store.products()).includes(id);
  if (!graph && !isStored)
    throw new DataRaftError("usage", `${id} has no releases.`, suggest(id, await store.products()));
  return {
    id,
    product: graph && !isStored ? productNamed(graph, id) : undefined,
    store,
    releases: await store.releases(id),
  };
}

export async function resolveReference(site: ProjectOrSettings, text: string): Promise<Reference> {
  const [, id = "", release] = /^([^@]*)(?:@(.*))?$/s.exec(text) ?? [];
  const reference = await resolveProduct(site, id);
  return release === undefined ? reference : { ...reference, named: findRelease(reference.releases, release) };
}

/** Also masks the columns that were classified after the release was made. */
export function withCurrentMasks(manifest: Manifest, product: Product | undefined): Manifest {
  if (!product) return manifest;
  const isClassified = (name: string): boolean => isMasked(product.contract, findNamed(product.contract.columns, name));
  return {
    ...manifest,
    columns: manifest.columns.map((column) => ({ ...column, masked: column.masked || isClassified(column.name) })),
  };
}

/** The named release, else the current one. */
export async function openRelease(
  { id, product, releases, named }: Reference,
  signal?: AbortSignal,
): Promise<OpenRelease> {
  const entry = named ?? releases.current();
  if (!entry)
    throw new DataRaftError("usage", `${id} has no release yet.`, `Publish it first: \`dataraft publish ${id}\`.`);
  return { releases, entry, manifest: withCurrentMasks(await verifiedManifest(releases, entry, signal), product) };
}

/** With no selector, every product that has releases, whether or not a spec still defines it. */
export async function selectStored(
  { graph, settings }: ProjectOrSettings,
  selectors: readonly string[] = [],
): Promise<string[]> {
  const stored = await storeOf(settings).products();
  const matches = (selector: string): string[] =>
    stored.includes(selector) || !graph ? [selector] : select(graph, [selector]);
  return selectors.length ? [...new Set(selectors.flatMap(matches))] : stored;
}
