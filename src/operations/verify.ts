import { select } from "../graph/selectors.js";
import type { Integrity } from "../store/releases.js";
import { Store } from "../store/store.js";
import type { WorkOptions } from "./events.js";
import type { Site } from "./retry.js";

export interface Verification {
  releases: ({ product: string; id: string } & Integrity)[];
}

/** Every release, oldest first. With no selector, those of products that no spec defines any more too. */
export async function verify(
  { settings, graph }: Site,
  options: WorkOptions & { select?: readonly string[] } = {},
): Promise<Verification> {
  const store = new Store(settings.releases);
  const stored = store.products();
  const matches = (selector: string): string[] =>
    stored.includes(selector) || !graph ? [selector] : select(graph, [selector]);
  const releases: Verification["releases"] = [];
  for (const product of options.select?.length ? new Set(options.select.flatMap(matches)) : stored) {
    options.onProgress?.({ type: "step", product, doing: "verifying" });
    for (const result of await store.releases(product).verifyAll(options.signal)) releases.push({ product, ...result });
  }
  return { releases };
}
