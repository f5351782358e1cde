// Loads a stored or accumulated table for the products that read it.
import { type Flow, ORIGIN, orderedBy, type StoredFlow } from "../../compile/flow.js";
import { engineOf } from "../../engines/engines.js";
import { materialise, overTable, storedColumns } from "../../engines/materialise.js";
import { rowsOf } from "../../engines/release-rows.js";
import { deliveryKey, isComputed, type Strategy, strategyOf } from "../../spec/strategy.js";
import type { Pin } from "../plan/pins.js";
import { withCurrentMasks } from "../shared/reference.js";
import type { Build } from "./context.js";

export interface TableFacts {
  /** What a failing row names as its file. */
  name: string;
  key: string[];
  /** The rows come in their order. Otherwise the key is their order. */
  sorted: boolean;
  /** Set if the rows are an incremental product's table as of an earlier date than its latest. */
  asOf?: Strategy;
  rows?: number;
}

type Loader = Pick<Build, "context" | "origins">;

export async function loadTable({ context, origins }: Loader, scanned: Flow, facts: TableFacts): Promise<StoredFlow> {
  const { name, key, sorted, asOf, rows } = facts;
  // Nobody has checked the key across partitions that later deliveries have replaced.
  const isKeyUnique = asOf?.kind !== "partitions" || key.includes(asOf.partitionBy ?? "");
  const distinct = key.length && isKeyUnique ? [key] : [];
  // Only a table that keeps its order can give each row an origin.
  if (!scanned.dialect.keepsOrder)
    return {
      ...(rows === undefined ? await materialise(engineOf(context, scanned), scanned) : { ...scanned, rows }),
      distinct,
    };
  const flow = { ...scanned, order: [{ column: ORIGIN }], distinct };
  const table = await context.engine.materialise(`select ${storedColumns(flow)} from (${flow.sql})`);
  const stored = overTable(flow, table, { [ORIGIN]: `rowid + ${origins.add(name) + 1n}` });
  const order = sorted ? [(asOf && !isComputed(asOf) && asOf.partitionBy) || []].flat() : key;
  const terms = order.map((column) => ({ name: column }));
  return terms.length ? { ...orderedBy(stored, terms, stored.order), rows: stored.rows } : stored;
}

export async function loadStored(
  loader: Loader & Pick<Build, "sources" | "project">,
  id: string,
  pin: Pin,
): Promise<StoredFlow> {
  const { context, sources, project } = loader;
  const { part, found, ...open } = await sources.stored.open(context, id, pin);
  const manifest = withCurrentMasks(open.manifest, project.graph.find(id));
  const { release, key, sorted, rows } = manifest;
  const flow = await rowsOf(context, { ...open, manifest, part });
  if (!part) return loadTable(loader, flow, { name: `${id}@${release}`, key, sorted, rows });
  const strategy = strategyOf(manifest.definition);
  const name = `${id}@${found.date}`;
  if (!part.asDelivered) return loadTable(loader, flow, { name, key, sorted, asOf: strategy });
  return loadTable(loader, flow, { name, key: strategy ? deliveryKey(strategy) : [], sorted });
}
