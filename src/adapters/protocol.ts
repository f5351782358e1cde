// The public protocol of adapters. docs/reference/adapter-protocol.md describes it for their authors.
import type { ContractSpec } from "../spec/schema/contract.js";
import type { FileTargetSpec } from "../spec/schema/product.js";
import type { Catalog } from "./catalog.js";
import type { AdapterSettings, Context, Role } from "./role.js";

export type * from "./role.js";

/** A capability that is not declared is not guaranteed. */
export interface Capabilities {
  read?: boolean;
  write?: boolean;
  /** Reading only locates files, which the engine then scans in place. */
  lazy?: boolean;
  /** Whatever fails during a write, readers find all of the old rows or all of the new. */
  transactions?: boolean;
  /** What has been written is never changed. */
  immutable?: boolean;
}

/** What a second write to one location does. `deduplicate` replaces the rows of its own business date, and keeps the rest. */
export type Repeat = "overwrite" | "append" | "deduplicate" | "reject";

export interface SourceColumn {
  name: string;
  /** A contract's type, such as `decimal(12,2)`. It holds where the specs give the column none. */
  type?: string;
}

export interface SourceFile {
  path: string;
  /** The file's name in reports. Default: the source's description. */
  name?: string;
  /** Default: by the extension. `copy` is UTF-8 CSV without a header, in which only an unquoted empty cell is null. */
  format?: "csv" | "tsv" | "fixed" | "parquet" | "jsonl" | "json" | "xlsx" | "copy";
}

/** Give exact numbers as text or bigint, and instants as text or Date. */
export type SourceRow = Record<string, unknown>;

/** One consistent state of a source. The format `copy` needs `columns`. */
export type Snapshot = { columns?: SourceColumn[] } & (
  | { rows: Iterable<SourceRow> | AsyncIterable<SourceRow> }
  | {
      files: SourceFile[];
      /** The names of files that matched too, but that a later one replaces. They are listed in the records. */
      notPicked?: string[];
      /** Called after the last read. Throws if the files are no longer what they were. */
      assertUnchanged?(): void | Promise<void>;
    }
);

export interface Source<Settings = AdapterSettings> extends Role<Settings> {
  /** Must return all the rows or throw. Throws `MissingSource` if they have not been delivered yet. */
  read(settings: Settings, context: Context): Promise<Snapshot>;
}

/** Exact text: decimals keep their scale, and instants are ISO 8601 in UTC. Booleans are booleans. */
export type TargetRow = Record<string, string | boolean | null>;

export type FileStyle = Omit<FileTargetSpec, "file" | "overwrite" | "format"> & {
  format: NonNullable<FileTargetSpec["format"]> | "copy";
  gzip?: boolean;
  /** For a store that keeps no order. This saves a sort, and the memory for it. */
  unordered?: boolean;
  /** Adds the business date as a last column, `business_date`. */
  stamp?: boolean;
};

/** One write to a location, as DataRaft records it before the commit. */
export interface Write {
  release: string;
  /** The hash of the bytes, if a file was written. */
  sha256?: string;
  /** Cells that got a leading apostrophe. */
  escaped?: number;
  /** Anything else that lets the adapter recognise the write later. It must contain no secret and no row value. */
  mark?: string;
}

export interface ParquetFile {
  /** Releases of an incremental product share files, so a target may have these bytes already. */
  sha256: string;
  /** Returns a local path that is only for reading. */
  open(): Promise<string>;
}

/** What a target needs to keep a product's releases in order, where writers on several machines may race. */
export interface History {
  /** The same for all releases of this product in this store, and for no others. */
  id: string;
  /** The releases that a rollback to this release has withdrawn. */
  rolledBack: readonly string[];
  /** Reads the store again. Throws if this release has been withdrawn, or if `held` should stay in its place. */
  assertMayReplace(held: string | undefined): Promise<void>;
}

/** A release that is being delivered through one port. */
export interface Delivery extends Context {
  product: string;
  port: string;
  release: string;
  contract: ContractSpec;
  /** The contract's columns, then any that it allows beyond them. */
  columns: Required<SourceColumn>[];
  /** The names of the columns whose values are masked. */
  classifiedColumns: string[];
  rowCount: number;
  history: History;
  /** Where the release is a table in Trino: its name in SQL. */
  table?: string;
  /** This product's latest writes to the location, newest first. The first may not have been committed. */
  earlier: readonly Write[];
  /** The columns of those writes. Any other column at the location is someone else's. */
  earlierColumns: Required<SourceColumn>[];
  /** The user asked to replace what is there, although someone else has changed it. */
  redeliver?: boolean;
  /** The checked rows, in their order. */
  rows(): AsyncIterable<TargetRow>;
  /** The same rows as a scratch file, which is much faster. */
  toFile(style: FileStyle): Promise<{ path: string; rows: number; escaped: number }>;
  /** The same rows as Parquet files, in no order. There is at least one. */
  parquetFiles(): Promise<ParquetFile[]>;
  /** The number of characters in the longest value of a text column. */
  maxLength(column: string): Promise<number>;
  /** Throws if the run has been interrupted. A commit calls it just before it makes the rows visible. */
  checkpoint(): void;
}

export interface Written extends Omit<Write, "release"> {
  /** The number of rows that the store itself reports as written. */
  rows: number;
}

/** Several writes that readers see all at once. */
export interface Transaction<Settings = AdapterSettings> {
  write(settings: Settings, delivery: Delivery): Promise<Written>;
  removeDates?(settings: Settings, dates: readonly string[]): Promise<void>;
  /** Calls `checkpoint` just before the rows become visible. There may have been no write. */
  commit(checkpoint: () => void): Promise<void>;
  /** Called unless the commit succeeds. */
  abort(): Promise<void>;
}

/** Rows that are stored, but that no reader sees yet. */
export interface Staged extends Written {
  /** It may set `mark` to something that is known only afterwards, such as an ETag. */
  commit(): Promise<void>;
  /** Called unless the commit succeeds. */
  abort(): Promise<void>;
}

/** What a location holds now. DataRaft compares each field that is given with what it wrote there. */
export interface Contents {
  /** The hash of a file's bytes. */
  sha256?: string;
  /** The `mark` that a write left there; null if there is none. */
  mark?: string | null;
  /** The release that is there, if the location records that. */
  release?: string;
  rows?: number;
  /** The names of a table's columns. */
  columns?: string[];
  /** Where writes add rows: how many each business date has. */
  rowsByDate?: Record<string, number>;
}

export interface Inspection extends Context {
  /** Do not wait for a target that is busy or down. */
  quick: boolean;
  /** Read the bytes, and do not rely on sizes and times. */
  thorough?: boolean;
  /** The product's latest writes to the location, if it has any. Their marks may save reading the contents. */
  earlier?: readonly Write[];
}

export interface Target<Settings = AdapterSettings> extends Role<Settings> {
  repeat(settings: Settings): Repeat;
  /** The location shows the release's own data and has no copy of it, so `prune` keeps that release. */
  isView?: boolean;
  /** The kinds of type that it cannot store at any depth, such as `time`. `validate` refuses them. */
  unsupportedTypes?: readonly string[];
  /** If it throws, it has cleaned up after itself. */
  stage(settings: Settings, delivery: Delivery): Promise<Staged>;
  /**
   * Finds which of `delivery.earlier` the location holds, and since when. This prevents a second write after a delivery
   * was killed before its receipt, so `append` and `reject` need it.
   */
  find?(settings: Settings, delivery: Delivery): Promise<{ write: Write; since?: Date } | undefined>;
  /** False if the delivered data is gone, so that the next publication restores it. */
  exists?(settings: Settings, context: Context): Promise<boolean>;
  /** An alternative to `exists` that also detects changes. Undefined if the location does not exist. */
  contents?(settings: Settings, context: Inspection): Promise<Contents | undefined>;
  /** Where writes add rows: deletes those of the business dates that a rollback withdrew. */
  removeDates?(settings: Settings, dates: readonly string[], context: Context): Promise<void>;
  /** With `begin`: the ports of a group for which this text is the same are written in one transaction. */
  transactionKey?(settings: Settings, project: { root: string }): string;
  /** It should connect only at the first write, because locations are inspected after this call. */
  begin?(settings: Settings, context: Context): Promise<Transaction<Settings>>;
  /** The same text for all settings that lead to one location. Only its hash is stored. Default: by `describe`. */
  identify?(settings: Settings, project: { root: string }): string;
}

/** A temporary location for the conformance suite. */
export interface Example {
  /** The source and the target each get the keys that their schema has. */
  settings: AdapterSettings;
  /** For an adapter that cannot write: makes these the rows at the location. */
  put?(rows: TargetRow[]): Promise<void>;
  /** For an adapter that cannot read: returns the rows at the location. */
  get?(): Promise<SourceRow[]>;
  close?(): Promise<void>;
}

export interface Adapter {
  /** The key by which specs choose it. */
  name: string;
  capabilities?: Capabilities;
  source?: Source;
  target?: Target;
  catalog?: Catalog;
  /** Called once for each check of the conformance suite, with an empty folder and the settings that its user gave. */
  example?(folder: string, given: AdapterSettings): Example | Promise<Example>;
}

/** By name: the built-in ones, and those of `adapters` in dataraft.yaml. */
export type Adapters = ReadonlyMap<string, Adapter>;
