// Resolves references to products and releases: `X`, `X@v000003`, `X@v3` and `X@2026-10-02`.

import { mapAsync } from "../../base/async.js";
import { assertPresent, DataRaftError } from "../../base/errors.js";
import { isDate } from "../../base/time.js";
import { findNamed, suggest } from "../../base/words.js";
import { isMasked } from "../../governance/classification.js";
import { productNamed } from "../../graph/selectors.js";
import type { Project } from "../../project/project.js";
import type { Product } from "../../spec/definitions.js";
import type { Settings } from "../../spec/project-settings.js";
import { type ReleaseEntry, releaseId } from "../../store/rank.js";
import type { Manifest } from "../../store/records/manifest.js";
import type { Releases } from "../../store/releases.js";
import { Snapshots } from "../../store/snapshots.js";
import type { Store } from "../../store/store.js";
import { findAsOf, type OpenRelease, openAsOf } from "./as-of.js";
import { choose, type Selection, Selector } from "./selection.js";
import { storeOf } from "./store.js";

/** A project, or only its settings if its specs do not load. */
export type ProjectOrSettings = Project | { settings: Settings; graph?: undefined };

export type { OpenRelease };

export interface Reference {
  id: string;
  /** Absent if the product has releases but no longer has a spec. */
  product?: Product;
  store: Store;
  releases: Releases;
  /** The release that was named; absent for a plain `X`. */
  named?: ReleaseEntry;
  /** The date that was named, if `named` is the release that delivered it. */
  date?: string;
}

/** A date names the release for that date. With `orEarlier`, it names the last delivery on or before it. */
export function findRelease(releases: Releases, text: string, orEarlier = false): ReleaseEntry {
  const number = /^v(\d{1,12})$/.exec(text)?.[1];
  if (!number && !isDate(text))
    throw new DataRaftError(
      "usage",
      `${text} does not name a release.`,
      "Write its number, as in v3, or its business date, as in 2026-10-02.",
    );
  const ofDate = (): ReleaseEntry | undefined =>
    orEarlier ? releases.lastDelivery(text) : releases.ofDate(text).at(-1);
  const entry = number ? releases.find(releaseId(Number(number))) : ofDate();
  if (entry) return entry;
  throw new DataRaftError(
    "usage",
    `${releases.product} has no release ${number ? text : `${orEarlier ? "on or before" : "for"} ${text}`}.`,
    `\`dataraft history ${releases.product}\` lists its releases.`,
  );
}

async function findProduct({ graph, settings }: ProjectOrSettings, id: string): Promise<Omit<Reference, "releases">> {
  const store = storeOf(settings);
  const isStored = !graph?.find(id) && (await store.products()).includes(id);
  if (!graph && !isStored)
    throw new DataRaftError("usage", `${id} has no releases.`, suggest(id, await store.products()));
  return { id, product: graph && !isStored ? productNamed(graph, id) : undefined, store };
}

/** A product that a spec defines, or that has releases. */
export async function resolveProduct(site: ProjectOrSettings, id: string): Promise<Reference> {
  const found = await findProduct(site, id);
  return { ...found, releases: await found.store.releases(id) };
}

export function withRelease(reference: Reference, text: string | undefined): Reference {
  if (text === undefined) return reference;
  return { ...reference, named: findRelease(reference.releases, text, true), date: isDate(text) ? text : undefined };
}

/** The products are read at one moment, so the members of a group are never a mixture of two commits. */
export async function resolveReferences(site: ProjectOrSettings, texts: readonly string[]): Promise<Reference[]> {
  const parts = texts.map((text) => /^([^@]*)(?:@(.*))?$/s.exec(text) ?? []);
  const ids = [...new Set(parts.map(([, id = ""]) => id))];
  const snapshots = new Snapshots(storeOf(site.settings), () => ids);
  for (const id of ids) await findProduct(site, id);
  return mapAsync(parts, async ([, id = "", release]) =>
    withRelease({ ...(await findProduct(site, id)), releases: await snapshots.of(id) }, release),
  );
}

export async function resolveReference(site: ProjectOrSettings, text: string): Promise<Reference> {
  return assertPresent((await resolveReferences(site, [text]))[0]);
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

/** The named release, the table as of the named date, or else the current release. */
export async function openRelease(
  { id, product, releases, named, date }: Reference,
  signal?: AbortSignal,
): Promise<OpenRelease> {
  const entry = named ?? releases.current();
  const found = date ? await findAsOf(releases, date) : entry && { entry };
  if (!found) {
    const message = `${id} has no release ${date ? `on or before ${date}` : "yet"}.`;
    throw new DataRaftError("usage", message, `Publish it first: \`dataraft publish ${id}\`.`);
  }
  const open = await openAsOf(releases, found, signal);
  return { ...open, manifest: withCurrentMasks(open.manifest, product) };
}

/** With no selector, every product that has releases, whether or not a spec still defines it. */
export async function selectStored(site: ProjectOrSettings, selection: Selection): Promise<string[]> {
  const stored = await storeOf(site.settings).products();
  const selector = site.graph && (await Selector.of(site, selection));
  return choose(selection, stored, (one) => (stored.includes(one) || !selector ? [one] : selector.products(one)));
}
