import type { Database } from "../engines/duckdb/database.js";
import type { Leases } from "../storage/leases.js";
import type { ObjectStore } from "../storage/object-store.js";
import { FailingRows } from "./failing-rows.js";
import { FrozenReports } from "./frozen-reports.js";
import { ProductStore } from "./product.js";
import { Releases } from "./releases.js";
import { Runs } from "./runs.js";
import { StagingRecords } from "./staging.js";
import type { ClusterTables } from "./tables.js";

/** Everything that a project has stored. Only the code in store/ knows its layout. */
export class Store {
  readonly runs: Runs;
  readonly stagings: StagingRecords;
  readonly reports: FrozenReports;
  readonly failingRows: FailingRows;

  constructor(
    readonly objects: ObjectStore,
    readonly tables: ClusterTables,
  ) {
    this.stagings = new StagingRecords(objects);
    this.runs = new Runs(objects);
    this.reports = new FrozenReports(objects);
    this.failingRows = new FailingRows(objects);
  }

  /** The folders that the embedded engine must be allowed to open, to read and write the store's rows. */
  engineFolders(): string[] {
    return this.objects.localFolders();
  }

  /** Reads nothing yet. Use it where the list of releases is not needed. */
  product(product: string): ProductStore {
    return new ProductStore(this.objects, product, this.tables);
  }

  releases(product: string): Promise<Releases> {
    return Releases.load(this.objects, product, this.tables);
  }

  /** Call this after taking the product's lock. While that is held, no other writer can outdate the snapshot. */
  takeOver(product: string): Promise<Releases> {
    return Releases.takeOver(this.objects, product, this.tables);
  }

  /** Changes when a run starts or ends. */
  stamp(): Promise<string> {
    return this.objects.stamp("");
  }

  /** Every product that has published, whether or not a spec still defines it. */
  async products(): Promise<string[]> {
    return (await this.objects.list("")).filter((name) => /^[A-Za-z]\w*$/.test(name)).sort();
  }

  openLocks(database?: Database): Promise<Leases> {
    return this.objects.openLeases(database);
  }
}

export function productLock(product: string): string {
  return `product-${product}`;
}

/** A run holds the first free run lock until it ends. Locks are reused, because they are never deleted. */
export function runLock(slot: number): string {
  return `run-${slot}`;
}
