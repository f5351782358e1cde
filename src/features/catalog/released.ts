// What the releases say about each product. The site describes that, because today's spec may not be released yet.
import type { Statistics } from "../../governance/statistics.js";
import type { Definition } from "../../spec/definitions.js";
import type { CheckResult, InputEvidence } from "../../store/records/evidence.js";
import type { Manifest } from "../../store/records/manifest.js";
import type { Releases } from "../../store/releases.js";

/** One product's part of a manifest. */
export interface Built {
  id: string;
  definition: Definition;
  inputs: InputEvidence[];
  statistics?: Statistics;
  /** For an upstream product, only the accepted ones. */
  checks: CheckResult[];
  /** Its own, or that of the product for which it was built. */
  manifest: Manifest;
}

/** The released product first, then those that were built for it, or `only` one of them. */
export function builtIn(manifest: Manifest, only?: string): Built[] {
  const { product: id, definition, inputs, statistics, checks, upstream } = manifest;
  return [
    { id, definition, inputs, statistics, checks, manifest },
    ...upstream
      .filter((built) => only === undefined || built.id === only)
      .map(({ accepted = [], ...built }) => ({ ...built, checks: accepted, manifest })),
  ];
}

/** Each product in its own current release. One that has none is taken from the latest release that built it. */
export function currentBuilds(current: readonly Built[][]): Map<string, Built> {
  const isOwn = ({ id, manifest }: Built): boolean => manifest.product === id;
  const rank = (built: Built): string =>
    `${Number(isOwn(built))} ${built.manifest.business_date} ${built.manifest.created_at}`;
  const best = new Map<string, Built>();
  for (const built of current.flat()) {
    const known = best.get(built.id);
    if (!known || rank(built) > rank(known)) best.set(built.id, built);
  }
  return best;
}

/** Several parts of a page need the same manifests, so each is read once. */
export class Manifests {
  readonly #read = new Map<string, Promise<Manifest>>();

  constructor(readonly releases: Releases) {}

  of(release: string): Promise<Manifest> {
    const manifest = this.#read.get(release) ?? this.releases.manifest(release);
    this.#read.set(release, manifest);
    return manifest;
  }
}
