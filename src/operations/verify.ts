import { checkChain, type Integrity } from "../store/integrity.js";
import { Store } from "../store/store.js";
import type { WorkOptions } from "./events.js";
import { type Site, selectStored } from "./reference.js";

export interface Verification {
  releases: ({ product: string; id: string } & Integrity)[];
}

/** Every release, oldest first. */
export async function verify(
  site: Site,
  options: WorkOptions & { select?: readonly string[] } = {},
): Promise<Verification> {
  const store = new Store(site.settings.releases);
  const releases: Verification["releases"] = [];
  for (const product of selectStored(site, options.select)) {
    options.onProgress?.({ type: "step", product, doing: "verifying" });
    for (const result of await checkChain(store.releases(product), options.signal))
      releases.push({ product, ...result });
  }
  return { releases };
}
