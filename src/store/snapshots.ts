import { mapAsync } from "../base/async.js";
import { assertPresent } from "../base/errors.js";
import type { Releases } from "./releases.js";
import type { Store } from "./store.js";

/** Keeps one snapshot of each product. The members of a group are read at one moment, so they are never a mixture. */
export class Snapshots {
  readonly #taken = new Map<string, Releases>();

  constructor(
    private readonly store: Store,
    private readonly membersOf: (product: string) => readonly string[],
  ) {}

  /** Releases and withdrawals are only ever added, so two equal readings show that nothing changed between them. */
  async #readTogether(products: readonly string[]): Promise<Releases[]> {
    const read = (): Promise<Releases[]> => mapAsync(products, (product) => this.store.releases(product));
    for (let first = await read(); ; ) {
      const second = products.length > 1 ? await read() : first;
      if (second.every((releases, index) => releases.changes === first[index]?.changes)) return second;
      first = second;
    }
  }

  async of(product: string): Promise<Releases> {
    if (!this.#taken.has(product))
      for (const releases of await this.#readTogether(this.membersOf(product)))
        this.#taken.set(releases.product, releases);
    return assertPresent(this.#taken.get(product));
  }
}
