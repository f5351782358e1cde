// The catalog role of the adapter protocol. An event is plain JSON, and holds no row value, secret or raw engine error.
import type { AdapterSettings, Context, Role } from "./role.js";

/** A file, table or address, as its adapter describes it. `${NAME}` stays as written. */
export interface CatalogPlace {
  adapter: string;
  place: string;
  /** `place` is a local file, by its path from the project's root. */
  is_file?: boolean;
  table?: string;
  /** For a table in Trino: the URL of the project's engine. */
  server?: string;
  /** The rows are the result of a query, whose text is left out. */
  is_query?: boolean;
}

/** `name` is `source` for the main input. Another product has a `release` where a stored one was read. */
export type CatalogInput = {
  name: string;
  /** The columns that the specs mention. */
  columns?: CatalogField[];
} & ({ product: string; release?: string } | CatalogPlace);

/** A column of an input. It has no type where the specs give it none. */
export type CatalogField = Pick<CatalogColumn, "name" | "description"> & { type?: string };

export interface CatalogColumn {
  name: string;
  /** A contract's type, such as `decimal(12,2)`. */
  type: string;
  nullable: boolean;
  description?: string;
  /**
   * The columns of the product's `inputs` that this column depends on. A `steering` column only decides which rows are
   * joined, kept or grouped. Absent if the specs do not determine the lineage exactly.
   */
  sources?: { input: string; column: string; kind: "value" | "steering" }[];
}

export interface CatalogCheck {
  name: string;
  status: "passed" | "warning" | "failed" | "error";
  action: "block" | "warn" | "quarantine";
  failed: number;
  total: number;
}

export interface CatalogProduct {
  id: string;
  description?: string;
  owner?: string;
  key: string[];
  /** These two are empty for a run that was killed before its release. */
  columns: CatalogColumn[];
  inputs: CatalogInput[];
  /** Empty in a `start`. */
  checks: CatalogCheck[];
}

interface EventBase {
  /** A UUID for this product in this run. Together with `type`, it identifies a duplicate event. */
  id: string;
  /** When the run began, or ended. ISO 8601 in UTC. */
  time: string;
  project: string;
  run: { id: string; command: "publish" | "retry" | "rollback"; business_date: string };
  product: CatalogProduct;
  /**
   * The upstream products that were built for this one, and have no events of their own in this run. Inputs come first.
   */
  upstream: CatalogProduct[];
}

/** Each product of a run has one `start`, and then one `complete` or `fail`. */
export type CatalogEvent = EventBase &
  (
    | { type: "start" }
    | {
        type: "complete";
        release: { id: string; rows: number; bytes: number; files: number };
        /** The targets that hold the release. */
        outputs: (CatalogPlace & { port: string })[];
      }
    | { type: "fail"; status: "blocked" | "missing" | "error" | "partial" | "skipped"; message: string }
  );

/** `signal` aborts when the event's timeout expires. */
export interface CatalogContext extends Pick<Context, "root" | "signal"> {
  /** Shows a warning about an event that the catalog still accepts. */
  warn(message: string): void;
}

export interface Catalog<Settings = AdapterSettings> extends Role<Settings> {
  /**
   * Resolves once the catalog has the event. Events come one at a time, oldest first. If this throws, the event and all
   * later ones wait for the next attempt; `EventRefused` skips only this event. If the schema has a `timeout` setting,
   * it is the number of seconds allowed for each event.
   */
  send(settings: Settings, event: CatalogEvent, context: CatalogContext): Promise<void>;
}
