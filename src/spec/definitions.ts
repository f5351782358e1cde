// What the specs say, with defaults filled in and references resolved. Each part keeps its source position.

import type { AdapterSettings } from "../adapters/protocol.js";
import type { ColumnType } from "../types/column-type.js";
import type { Span } from "./diagnostic.js";
import type { Endpoint } from "./endpoint.js";
import type { Place } from "./place.js";
import type { ContractSpec } from "./schema/contract.js";
import type { PolicySpec, SlaSpec } from "./schema/governance.js";
import type { FileInputSpec } from "./schema/input.js";
import type { MetricSpec } from "./schema/metric.js";
import type { ProductSpec } from "./schema/product.js";
import type { Threshold } from "./threshold.js";

/** A name as a spec wrote it. */
export interface Name {
  name: string;
  at: Span;
}

/** What a piece of SQL reads, found in its syntax tree. */
export interface SqlFacts {
  /** The syntax tree itself: see sql/tree.ts. */
  tree: object;
  /** Every name that may be a column. */
  columns: Name[];
  tables: Name[];
  /** Names that are allowed only as columns. Otherwise `current_date` reads the clock, and `data` is a whole row. */
  columnOnlyNames: Name[];
  /** A row's result depends on other rows: a window or a subquery over a table. */
  readsOtherRows: boolean;
  /** Its result depends on the order of the rows, as `first(x)` or `row_number() over ()` do. */
  readsOrder: boolean;
  usesBusinessDate: boolean;
  divides: boolean;
  /** It calls a JSON function that writes numbers again. */
  rewritesJson: boolean;
  /** The names before a dot or an index. */
  indexed: string[];
}

export interface Sql {
  form: "expression" | "query";
  text: string;
  at: Place;
  /** Set when the project is analysed, unless the SQL is refused. */
  facts?: SqlFacts;
  /** The macros that it calls, directly or not. If set, `text` has their SQL in place of the calls. */
  macros?: Macro[];
}

export interface Macro {
  id: string;
  args: Name[];
  sql: Sql;
  at: Place;
}

/** A value of a column's type, written in a spec. */
export interface Literal {
  text: string;
  at: Place;
  /** The value in the engine's standard text form, set when the project is analysed. */
  exact?: string;
}

export type AnomalyMode = NonNullable<ProductSpec["anomalies"]>;

export interface Column {
  name: string;
  type: ColumnType;
  nullable: boolean;
  unique: boolean;
  enum?: Literal[];
  min?: Literal;
  max?: Literal;
  pattern?: string;
  minLength?: number;
  maxLength?: number;
  references?: { product: string; column: string };
  timezone?: string;
  classification?: string;
  anomalies?: AnomalyMode;
  at: Place;
}

export type Action = "block" | "warn" | "quarantine";

export interface Rule {
  name: string;
  description?: string;
  form: "check" | "assert" | "sql" | "change";
  sql: Sql;
  /** The limit of a change rule, such as `20%` or `100`. */
  maxChange?: string;
  where?: Sql;
  action: Action;
  threshold: Threshold;
  at: Place;
}

/** `inferred` is set if the product has no contract of its own. */
export type DefinedContract = ContractSpec & { inferred?: true };

export interface Contract {
  version: string;
  columns: Column[];
  /** Columns whose type was refused. Only an invalid project has any. */
  untyped: string[];
  key: string[];
  allowExtra: boolean;
  allowEmpty: boolean;
  rules: Rule[];
  classification?: string;
  spec: DefinedContract;
  at: Place;
}

/** Counted from 0. `end` is the position after the last character. */
export interface CharacterSpan {
  start: number;
  end: number;
}

export interface InputColumn {
  name: string;
  type: ColumnType;
  header?: string | number;
  /** In a fixed-width file, the column's characters in a line. */
  span?: CharacterSpan;
  /** The value does not come from a cell. */
  from?: "file_name" | "folder";
  format?: string;
  timezone?: string;
  currency?: string;
  percent?: boolean;
  at: Place;
}

export type FileFormat = NonNullable<FileInputSpec["format"]>;

interface InputPort {
  /** `source` for the main input. */
  name: string;
  contract?: Contract;
  at: Place;
}

/** How an input's rows are read. Only a file input has `file`, and format settings such as `delimiter`. */
export type ReadingSpec = Partial<FileInputSpec>;

/** Rows that come through an adapter. */
export interface DataInput extends InputPort {
  kind: "data";
  from: Endpoint<"source">;
  settings: ReadingSpec;
  columns: InputColumn[];
  /** Rules can read the table `footer`. This stays set when a test replaces the file with rows. */
  hasFooter?: boolean;
  /** In a test: the product whose input these rows replace. */
  replacesProduct?: string;
}

export interface ProductInput extends InputPort {
  kind: "product";
  product: string;
  /** `latest`, `same_date` or a release: the input is then pinned, and the product is not built for it. */
  release?: string;
  /** A range of contract versions. */
  version?: string;
  maxAgeDays?: number;
  /** It reads one date's delivery, and not the whole table. */
  readsDelivery?: boolean;
}

/** The stacked rows of several products. */
export interface MembersInput extends InputPort {
  kind: "members";
  selectors: Name[];
  /** The ids that the selectors match, sorted. */
  members: string[];
  /** The column that names each row's member. */
  label?: string;
  /** Members that fail are left out. */
  allowsIncomplete: boolean;
}

export type Input = DataInput | ProductInput | MembersInput;

/** In place of the source of a product whose first step is a query over other tables. */
export interface NoSource extends InputPort {
  kind: "none";
}

export interface Assignment extends Name {
  sql: Sql;
}

export interface Renaming {
  to: Name;
  from: Name;
}

export interface Lookup {
  kind: "lookup";
  from: Name;
  by: { ours: Name; theirs: Name }[];
  unmatched: "block" | "keep" | "drop" | "quarantine";
  threshold: Threshold;
  columns?: Renaming[];
}

export interface SortTerm extends Name {
  descending: boolean;
}

export type Step = { at: Place } & (
  | { kind: "mutate"; columns: Assignment[] }
  | { kind: "filter"; sql: Sql }
  | { kind: "select" | "drop"; names: Name[] }
  | { kind: "rename"; columns: Renaming[] }
  | { kind: "summarise"; by: Name[]; columns: Assignment[] }
  | { kind: "distinct" }
  | { kind: "arrange"; terms: SortTerm[] }
  | { kind: "union"; tables: Name[] }
  | Lookup
  | { kind: "sql"; sql: Sql }
);

export interface Policy {
  id: string;
  version: string;
  when: NonNullable<PolicySpec["when"]>;
  action: "block" | "warn";
  require: string[];
  spec: PolicySpec;
  at: Place;
}

/** Must stay plain JSON, because delivery records store it. */
export type Sla = SlaSpec & { timezone: string };

export type TargetSpec = AdapterSettings;

/** Must stay plain JSON, because delivery records store it. */
export interface Port {
  id: string;
  sla?: Sla;
  target?: TargetSpec;
}

/** A product's spec with all references written inline. Policies are evaluated on it, and manifests store it. */
export type Definition = Omit<ProductSpec, "contract"> & {
  version: string;
  contract: DefinedContract;
  /** The macros that its SQL calls. */
  macros?: Record<string, { args: string[]; sql: string }>;
};

/** How an incremental product's deliveries make its table. */
export interface Strategy {
  /** With `partitions`, each partition comes from the latest delivery that has it. */
  kind: "append" | "merge" | "history" | "partitions";
  key: string[];
  orderBy?: string;
  deleteWhen?: string;
  /** With any other kind than `partitions`, this is only the layout of the files. */
  partitionBy?: string;
}

export interface Product {
  id: string;
  tags: string[];
  source: Input | NoSource;
  inputs: Input[];
  recipe: Step[];
  contract: Contract;
  /** The output's columns that the contract does not list. Set when the project is analysed, if all are known. */
  extraColumns?: Column[];
  /** The contract's rules, then the product's own. */
  rules: Rule[];
  quarantineInvalid?: Threshold;
  /** Set if the product is incremental. */
  strategy?: Strategy;
  deleteWhen?: Sql;
  /** The id of the group with which it is released. */
  group?: string;
  /** The project's policies, then the product's own. */
  policies: Policy[];
  /** Its own ports, then those of its group. */
  ports: Port[];
  definition: Definition;
  at: Place;
}

export interface Metric {
  spec: MetricSpec;
  value: Sql;
  at: Place;
}
