import type { Delivery, History } from "../../adapters/protocol.js";
import { BUSINESS_DATE_COLUMN } from "../../adapters/tables.js";
import { type Rows, rowAccess } from "../../adapters/writing.js";
import { flatMapAsync } from "../../base/async.js";
import { assertPresent, unavailable } from "../../base/errors.js";
import { identifier } from "../../base/quote.js";
import { inLocalEngine, isLocal } from "../../engines/engines.js";
import { rowsOf, tableNameOf } from "../../engines/release-rows.js";
import { verifiedManifest } from "../../store/integrity.js";
import { type LocationRecord, writesOf } from "../../store/locations.js";
import { compareRank } from "../../store/rank.js";
import type { Manifest } from "../../store/records/manifest.js";
import type { Releases } from "../../store/releases.js";
import { adapterContext, checkpoint, type RunContext } from "../shared/context.js";
import { storeOf } from "../shared/store.js";
import { readableManifest } from "./location-state.js";
import { parquetFiles } from "./parquet-files.js";

function columnsOf({ columns }: Manifest): Delivery["columns"] {
  return columns.map(({ name, type }) => ({ name, type }));
}

function historyOf({ settings }: RunContext, releases: Releases, { product, release }: Manifest): History {
  return {
    id: assertPresent(releases.list()[0]).manifestSha256.slice(0, 24),
    rolledBack: [...releases.withdrawals().values()].flatMap((one) => (one.to === release ? one.release : [])),
    async assertMayReplace(held) {
      // The run's own store may answer from memory, as long as it believes that it has the lease.
      const standing = (await storeOf(settings).releases(product)).notWithdrawn();
      const [own, other] = [release, held].map((id) => standing.find((entry) => entry.id === id));
      if (own && !(other && compareRank(other, own) > 0)) return;
      const reason = own ? `delivered ${held}` : "withdrawn it";
      throw unavailable(`${release} was not delivered, because another run has ${reason}.`, "Run `dataraft retry`.");
    },
  };
}

/** A release as a target's adapter gets it. */
export async function deliveryOf(
  run: RunContext,
  releases: Releases,
  manifest: Manifest,
  port: string,
  record: LocationRecord,
): Promise<Delivery> {
  const { engine } = run;
  const context = { ...adapterContext(run), businessDate: manifest.business_date };
  const order = manifest.sorted ? "" : ` order by ${manifest.key.map((name) => `data.${identifier(name)}`).join(", ")}`;
  let loaded: Promise<Rows> | undefined;
  const load = async (): Promise<Rows> => {
    // A publication has not hashed the files that it shares with earlier releases.
    if (manifest.incremental && !manifest.table)
      await verifiedManifest(releases, assertPresent(releases.find(manifest.release)), run.signal);
    const flow = await rowsOf(run, { releases, manifest });
    const { sql: query } = await inLocalEngine(run, flow, order);
    return { ...context, engine, query, fields: await engine.describe(query), order: isLocal(run, flow) ? order : "" };
  };
  const earlier = writesOf(record);
  // In an append target, the rows of this date may come from an older release with other columns.
  const replaced = record.dates?.[manifest.business_date] ?? [];
  const written = await flatMapAsync([earlier, replaced].flat(), async ({ release }) => {
    const before = await readableManifest(releases, release);
    return before ? columnsOf(before) : [];
  });
  const access = rowAccess(() => (loaded ??= load()), manifest.rows);
  return {
    ...context,
    ...access,
    parquetFiles: async () => (await parquetFiles(run, releases, manifest)) ?? access.parquetFiles(),
    table: tableNameOf(manifest),
    product: manifest.product,
    port,
    release: manifest.release,
    contract: manifest.definition.contract,
    columns: columnsOf(manifest),
    classifiedColumns: manifest.columns.flatMap(({ name, masked }) => (masked ? name : [])),
    rowCount: manifest.rows,
    history: historyOf(run, releases, manifest),
    earlier,
    earlierColumns: [...written, ...(record.dates ? [{ name: BUSINESS_DATE_COLUMN, type: "date" }] : [])],
    checkpoint: () => checkpoint(run),
  };
}
