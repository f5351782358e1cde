// Reads a release in the engine that has its rows: as files on this machine, or as a table in a cluster.
import { assertPresent, DataRaftError } from "../base/errors.js";
import { LIMITS } from "../base/limits.js";
import { number } from "../base/words.js";
import type { Flow } from "../compile/flow.js";
import { tableOfDeliveries, withoutDeliveryDate } from "../compile/incremental.js";
import { strategyOf } from "../spec/strategy.js";
import type { Manifest, StoredDelivery } from "../store/records/manifest.js";
import type { Releases } from "../store/releases.js";
import type { DeliverySet } from "../store/standing-deliveries.js";
import type { Backend } from "./backend.js";
import { duckDbBackend } from "./duckdb/backend.js";
import { releaseFlow } from "./duckdb/release-files.js";
import { type Engines, inLocalEngine } from "./engines.js";
import { tableSql } from "./trino/names.js";

export { releaseFlow };

export interface Release {
  releases: Releases;
  manifest: Manifest;
  /** The table of only these deliveries of an incremental release; or with `asDelivered`, their rows as they came. */
  part?: { deliveries: StoredDelivery[]; asDelivered?: boolean };
}

function backendWith({ engine, backend }: Omit<Engines, "scratch">, manifest: Manifest): Backend {
  if (!manifest.table) return duckDbBackend(engine);
  if (backend.engine !== engine) return backend;
  const message = `${manifest.product}@${manifest.release} is a table in Trino, and this command does not use Trino.`;
  throw new DataRaftError("usage", message, "Use run or publish. A test can give that input its own rows.");
}

/** The rows of deliveries, each with its date. */
export function deliveredRows(engines: Omit<Engines, "scratch">, releases: Releases, set: DeliverySet): Promise<Flow> {
  return backendWith(engines, set.manifest).scanDeliveries(releases, set);
}

export async function rowsOf(engines: Omit<Engines, "scratch">, { releases, manifest, part }: Release): Promise<Flow> {
  if (!part) return backendWith(engines, manifest).scanRelease(releases, manifest);
  const { deliveries, asDelivered } = part;
  const rows = await deliveredRows(engines, releases, { manifest, deliveries });
  if (asDelivered) return withoutDeliveryDate(rows);
  const dates = deliveries.map(({ date }) => date);
  const table = tableOfDeliveries(assertPresent(strategyOf(manifest.definition)), rows, dates);
  // Callers may add a `where` clause.
  return { ...table, sql: `select * from (${table.sql})` };
}

/** The name in SQL of a release that is a table. */
export function tableNameOf({ table }: Manifest): string | undefined {
  return table && tableSql(table);
}

/** For a command that needs the rows on this machine, although the user asked for no export. */
export async function localRowsOf(engines: Engines, release: Release): Promise<Flow> {
  const { table, rows, product } = release.manifest;
  if (table && rows > LIMITS.downloadRows) {
    const message = `This would fetch all of ${product} from Trino, and the limit is ${number(LIMITS.downloadRows)} rows.`;
    throw new DataRaftError("usage", message, "Use `dataraft query` on releases that are all in the cluster.");
  }
  return inLocalEngine(engines, await rowsOf(engines, release));
}

/** In the cluster if all the releases are there, else in the embedded engine. */
export async function rowsTogether(engines: Engines, releases: readonly Release[]): Promise<Flow[]> {
  const read = releases.every(({ manifest }) => manifest.table) ? rowsOf : localRowsOf;
  const flows: Flow[] = [];
  for (const release of releases) flows.push(await read(engines, release));
  return flows;
}
