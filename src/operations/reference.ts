// `X`, `X@v000003`, `X@v3` and `X@2026-10-02`.
import { DataRaftError } from "../base/errors.js";
import { isDate } from "../base/time.js";
import { productNamed } from "../graph/selectors.js";
import type { Project } from "../project/project.js";
import type { Product } from "../spec/definitions.js";
import { type ReleaseEntry, type Releases, releaseId } from "../store/releases.js";
import { Store } from "../store/store.js";

export interface Reference {
  id: string;
  /** Absent where no spec defines it any more, but its releases are still there. */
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

export function resolveReference({ graph, settings }: Project, text: string): Reference {
  const [, id = "", release] = /^([^@]*)(?:@(.*))?$/s.exec(text) ?? [];
  const store = new Store(settings.releases);
  const product = !graph.find(id) && store.products().includes(id) ? undefined : productNamed(graph, id);
  const releases = store.releases(id);
  return { id, product, store, releases, named: release === undefined ? undefined : findRelease(releases, release) };
}
