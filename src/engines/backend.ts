// Everything that differs between the engines beyond their SQL. Code outside engines/ never asks which one it has.
import type { Context } from "../adapters/protocol.js";
import type { Flow, StoredFlow } from "../compile/flow.js";
import type { Graph } from "../graph/graph.js";
import type { ExpectedColumn } from "../ingest/layout/expectation.js";
import type { Loaded } from "../ingest/load.js";
import type { DataInput, Input, Product } from "../spec/definitions.js";
import type { PathValues } from "../spec/path-template.js";
import type { Strategy } from "../spec/strategy.js";
import type { Contents, Draft, NewRelease } from "../store/commit.js";
import type { FailingRows, RowsOwner, SavedRows } from "../store/failing-rows.js";
import type { RowFile } from "../store/records/evidence.js";
import type { DataFile, Manifest, ReleaseColumn, ReleaseTable, StoredDelivery } from "../store/records/manifest.js";
import type { Releases } from "../store/releases.js";
import type { DeliverySet } from "../store/standing-deliveries.js";
import type { Engine, Mode } from "./engine.js";
import type { Origins } from "./origins.js";

/** An input that the engine reads in place, at one snapshot. */
export interface TableInput {
  /** As reports show it. */
  name: string;
  /** Without a snapshot, two queries may find different rows. */
  snapshot?: string;
  columns: string[];
  /** `use` says how often the rows will be scanned, which decides whether they are copied first. */
  load(input: DataInput, expected: ExpectedColumn[], use: "once" | "as they are" | "often"): Promise<Loaded>;
}

/** Where rows that were read on this machine come from. */
export interface RowSource {
  graph: Graph;
  product: Product;
  input: Input;
  origins: Origins;
  /** The table behind another input of the product, if the engine reads that input in place. */
  tableOf(input: DataInput): Promise<TableInput> | undefined;
}

/** The next table of `merge` or `history`. An engine that keeps no files computes that of `append` too. */
export interface ComputedTable {
  /** Files of the current release that stay as they are. */
  keptFiles: DataFile[];
  /** All other rows. */
  changed: StoredFlow;
  /** The key and order of the deletes that have won, if an older change may still arrive. */
  deleted?: Flow;
}

export interface KeyHashes {
  /** The sets of columns that are unique. */
  columns: string[][];
  /** It has one column of hashes for each set: h0, h1 and so on. */
  query: string;
}

/** What a delivery makes of an incremental product. */
export interface Increment {
  strategy: Strategy;
  /** The columns and the key of the table. */
  columns: ReleaseColumn[];
  key: string[];
  /** The new rows, with the columns that all deliveries have. */
  delivery: StoredFlow;
  /** The dates in its partition column, if it has one. */
  partitions?: string[];
  /** The standing deliveries of the other dates. */
  kept: StoredDelivery[];
  /** Their rows, if they have to be written again, because their columns or their layout change. */
  converted?: Flow;
  /** The rows of all standing deliveries, each with its date, and the whole table. In a bucket, it fetches their files. */
  rebuilt(): Promise<{ all: Flow; table: Flow }>;
  computed?: ComputedTable;
  hashes?: KeyHashes;
  /** The hashes of some small, kept deliveries, which get one key index together. */
  sharedIndex?: { dates: ReadonlySet<string>; hashes: KeyHashes };
}

/** A Parquet file in the scratch folder that holds a product's rows. The release takes it, if its columns fit. */
export interface ReadyFile {
  path: string;
  /** With their field ids. */
  columns: readonly ReleaseColumn[];
  /** The rows are in their final order. */
  sorted: boolean;
  /** The release's file must have the same hash. */
  sha256: Promise<string>;
}

/** The rows of a product that has passed its checks. */
export interface AcceptedRows {
  flow: StoredFlow;
  key: string[];
  increment?: Increment;
  file?: ReadyFile;
  /** The queries of the other accepted products, which may read the same tables. */
  others: string[];
}

/** What a release will hold, and how to write it. */
export interface ReleaseLayout<Written = Contents> extends Pick<Draft, "rows" | "sorted"> {
  write(release: NewRelease): Promise<Written>;
}

export type IncrementLayout = ReleaseLayout<
  Omit<Contents, "incremental"> & { deliveries: StoredDelivery[]; deleted?: DataFile; deliveriesTable?: ReleaseTable }
>;

/** The release that rows are laid out for. */
export interface ReleaseTarget {
  product: string;
  /** With their field ids. */
  columns: ReleaseColumn[];
}

export interface Backend {
  engine: Engine;
  /** For adapters that work inside the engine. */
  adapterContext: Pick<Context, "trino">;
  /** Throws if the engine cannot be reached. */
  ping(): Promise<void>;

  /** Undefined for an input that its adapter has to copy to local files. */
  openTable(input: DataInput, values: PathValues): Promise<TableInput> | undefined;
  /** Brings rows of the embedded engine into this one. */
  importRows(flow: StoredFlow, source: RowSource): Promise<StoredFlow>;
  /** Brings this engine's rows into the embedded one. `order` is an `order by` clause over `data`. */
  exportRows(flow: Flow, order?: string): Promise<Flow>;
  /** Throws if values of this classified column may not appear in a statement. */
  assertMayFilterBy(column: string): void;

  /** A checksum that ignores row order. Undefined if the inputs' hashes always identify the rows. */
  checksum(flow: Flow): Promise<string | undefined>;
  /** Releases are files, which later releases can share. */
  keepsFiles: boolean;
  layOutRelease(target: ReleaseTarget, rows: AcceptedRows, checksum?: string): Promise<ReleaseLayout>;
  /** `own` describes the new delivery. */
  layOutIncrement(
    target: ReleaseTarget,
    rows: AcceptedRows & { increment: Increment },
    own: Omit<StoredDelivery, "files">,
  ): Promise<IncrementLayout>;
  /** Reads the release in place. Nothing is loaded. */
  scanRelease(releases: Releases, manifest: Manifest): Promise<Flow>;
  /** The same for deliveries. Each row has its delivery's date. */
  scanDeliveries(releases: Releases, set: DeliverySet): Promise<Flow>;

  writeFailingRows(to: FailingRows, owner: RowsOwner, query: string, mode: Mode): Promise<SavedRows>;
  /** The failing rows that `clauses` pick, as a table of the embedded engine. */
  readFailingRows(from: FailingRows, file: RowFile, clauses: string): Promise<string>;
}
