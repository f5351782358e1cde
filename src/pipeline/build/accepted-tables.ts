// Holds the rows of the products that have passed their checks, for as long as something is going to read them.
import { assertPresent } from "../../base/errors.js";
import type { StoredFlow } from "../../compile/flow.js";
import type { AcceptedRows, Increment } from "../../engines/backend.js";
import type { Product } from "../../spec/definitions.js";
import type { Fingerprints } from "../plan/fingerprint.js";
import type { RunContext } from "../shared/context.js";
import type { Build } from "./context.js";
import { IncrementBuild, queriesOf } from "./increment.js";
import { loadStored } from "./load-table.js";

export class AcceptedTables {
  /** What other products read under each id. */
  readonly tables = new Map<string, StoredFlow>();
  /** The same, but an incremental product has only the delivery of the run's date. */
  readonly deliveries = new Map<string, StoredFlow>();
  readonly checksums = new Map<string, string | undefined>();
  readonly #increments = new Map<string, Increment>();

  /** `isRead` tells whether anything reads the whole table of an incremental product. */
  constructor(
    private readonly context: RunContext,
    private readonly fingerprints: Fingerprints,
    private readonly isRead: (id: string) => boolean,
  ) {}

  /** Loads the product from the store, if the run does not build it. */
  async loadIfUnbuilt(reader: Build, id: string): Promise<void> {
    if (reader.sources.stored.isUnbuilt(id) && !this.tables.has(id))
      this.tables.set(id, await loadStored(reader, id, {}));
  }

  /** Returns the whole table if it is read, and otherwise the delivery. */
  async #joinDeliveries(build: Build, delivery: StoredFlow): Promise<StoredFlow> {
    const { id } = build.product;
    this.checksums.set(id, await this.context.backend.checksum(delivery));
    this.fingerprints.recordChecksum(id, this.checksums.get(id));
    const increment = await IncrementBuild.open(build, delivery);
    if (!build.checker.blocked) this.#increments.set(id, await increment.run());
    return this.isRead(id) && !build.checker.blocked ? increment.tableForReaders() : delivery;
  }

  /** An incremental product is first checked together with its other deliveries. Blocked rows are not added. */
  async add(build: Build, delivery: StoredFlow): Promise<void> {
    const { product, checker } = build;
    const table = product.strategy ? await this.#joinDeliveries(build, delivery) : delivery;
    if (checker.blocked) return;
    this.deliveries.set(product.id, delivery);
    this.tables.set(product.id, table);
  }

  #queriesOf(id: string): string[] {
    const increment = this.#increments.get(id);
    const flows = [this.tables.get(id) ?? [], this.deliveries.get(id) ?? []].flat();
    return [...flows.map(({ sql }) => sql), ...(increment ? queriesOf(increment) : [])];
  }

  /** Frees all rows but those of these products and flows. */
  async keepOnly(ids: readonly string[], flows: readonly StoredFlow[]): Promise<void> {
    const queries = [...[...new Set(ids)].flatMap((id) => this.#queriesOf(id)), ...flows.map(({ sql }) => sql)];
    for (const engine of new Set([this.context.engine, this.context.backend.engine])) await engine.keepOnly(queries);
  }

  /** `released` are all the products that get a release. */
  rowsOf({ id, contract: { key } }: Product, released: readonly string[]): AcceptedRows {
    const others = released.flatMap((other) => (other === id ? [] : this.#queriesOf(other)));
    return { flow: assertPresent(this.deliveries.get(id)), key, increment: this.#increments.get(id), others };
  }
}
