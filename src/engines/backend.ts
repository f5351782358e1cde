// Everything that differs between the engines beyond their SQL. Code outside engines/ never asks which one it has.
import type { Context } from "../adapters/protocol.js";
import type { Flow, StoredFlow } from "../compile/flow.js";
import type { Graph } from "../graph/graph.js";
import type { ExpectedColumn } from "../ingest/layout/expectation.js";
import type { Loaded } from "../ingest/load.js";
import type { DataInput, Input, Product } from "../spec/definitions.js";
import type { PathValues } from "../spec/path-template.js";
import type { Contents, Draft } from "../store/commit.js";
import type { FailingRows, RowsOwner, SavedRows } from "../store/failing-rows.js";
import type { Manifest, RowFile } from "../store/records.js";
import type { Releases } from "../store/releases.js";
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

export interface Partitions {
  /** The dates that the delivery has. */
  delivered: string[];
  /** The release that it builds on, with only the files that do not change. */
  kept?: Manifest;
  /** The kept rows, if the columns have changed and the rows must be written again. */
  rewritten?: StoredFlow;
}

/** The rows of a product that has passed its checks. */
export interface AcceptedRows {
  flow: StoredFlow;
  partitions?: Partitions;
  /** The queries of the other accepted products, which may read the same tables. */
  others: string[];
}

/** What a release will hold, and how to write it. */
export type ReleaseLayout = Contents & Pick<Draft, "columns" | "rows" | "sorted">;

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
  layOutRelease(product: Product, rows: AcceptedRows, checksum?: string): Promise<ReleaseLayout>;
  /** Reads the release in place. Nothing is loaded. */
  scanRelease(releases: Releases, manifest: Manifest): Promise<Flow>;

  writeFailingRows(to: FailingRows, owner: RowsOwner, query: string, mode: Mode): Promise<SavedRows>;
  /** The failing rows that `clauses` pick, as a table of the embedded engine. */
  readFailingRows(from: FailingRows, file: RowFile, clauses: string): Promise<string>;
}
