// Compares the rows of a port's database table with the releases that it got. Only `verify` reads a whole table.
import { readSource } from "../adapters/reading.js";
import { BUSINESS_DATE_COLUMN } from "../adapters/tables.js";
import { filterAsync } from "../base/async.js";
import { assertPresent, problemOf } from "../base/errors.js";
import { identifier } from "../base/quote.js";
import { byName, findNamed, list } from "../base/words.js";
import { type Flow, flowOf, from } from "../compile/flow.js";
import { dateLiteral, rowsWhere } from "../compile/incremental.js";
import { Origins } from "../engines/origins.js";
import { releaseFlow } from "../engines/release-rows.js";
import { haveSameRows } from "../engines/same-rows.js";
import { loadSourceData } from "../ingest/load.js";
import type { PortCheck } from "../pipeline/deliver/port-checks.js";
import { PortTarget } from "../pipeline/deliver/port-target.js";
import { adapterContext } from "../pipeline/shared/context.js";
import type { WorkOptions } from "../pipeline/shared/progress.js";
import { type Reader, withReader } from "../pipeline/shared/read-only.js";
import { fileInput } from "../project/given-inputs.js";
import type { Port } from "../spec/definitions.js";
import { Endpoint } from "../spec/endpoint.js";
import { Place } from "../spec/place.js";
import type { Settings } from "../spec/project-settings.js";
import type { LocationRecord } from "../store/locations.js";
import type { Manifest, ReleaseColumn } from "../store/records/manifest.js";
import type { Releases } from "../store/releases.js";
import { parseType } from "../types/column-type.js";

const DATABASES = ["duckdb", "postgres"];
const STAMP: ReleaseColumn = { name: BUSINESS_DATE_COLUMN, type: "date", masked: false };

interface Table {
  flow: Flow;
  /** The columns that the database holds as JSON, which it may respell. */
  json: { name: string }[];
}

async function readTable(
  { engine, scratch }: Reader,
  settings: Settings,
  { target }: Port,
  columns: readonly ReleaseColumn[],
  { signal }: WorkOptions,
): Promise<Table> {
  const { mode, overwrite, ...location } = target as Record<string, unknown>;
  const context = adapterContext({ settings, businessDate: "", scratch, signal });
  const data = await readSource(new Endpoint(settings.adapters, "source", location), context);
  const facts = { required: true, declared: true, inEveryFile: false, recomputed: false, masked: false };
  const expected = columns.map(({ name, type }) => ({ ...facts, name, type: parseType(type) }));
  const at = new Place({ path: "", text: "" }, 0, 0);
  const input = fileInput({ name: "source", columns: [], at }, { file: "", extra: "ignore" });
  const reading = { engine, origins: new Origins(), signal, scratchFile: scratch.file, timezone: settings.timezone };
  const { flow } = await loadSourceData(data, input, expected, reading);
  return { flow: assertPresent(flow, "the table's rows"), json: data.columns.filter(({ type }) => type === "json") };
}

/** A user may have made a text column a uuid, which has one spelling. */
function comparable(flow: Flow, columns: readonly ReleaseColumn[]): Flow {
  const values = columns.map(({ name, type }) => {
    const value = identifier(name);
    return type === "string" ? `coalesce(cast(try_cast(${value} as uuid) as varchar), ${value}) as ${value}` : value;
  });
  return flowOf(`select ${values.join(", ")} from ${from(flow)}`, columns);
}

function hasRowsOf(reader: Reader, table: Table, release: Flow, { columns }: Manifest): Promise<boolean> {
  const mayBeRespelled = ({ name, type }: ReleaseColumn): boolean =>
    Boolean(findNamed(table.json, name)) && (type === "string" || /\bjson\b/.test(type));
  const compared = columns.filter((column) => findNamed(table.flow.columns, column.name) && !mayBeRespelled(column));
  if (!compared.length) return Promise.resolve(true);
  return haveSameRows(reader.engine, comparable(table.flow, compared), comparable(release, compared));
}

/** The releases whose rows must be there, oldest first. */
async function writtenReleases(releases: Releases, { written, intent, dates }: LocationRecord): Promise<Manifest[]> {
  const held = Object.values(dates ?? {}).flatMap(({ release, pending }) => (pending ? [] : release));
  const ids = dates ? held : intent || !written ? [] : [written.release];
  const kept = ids.filter((id) => !releases.isPruned(id) && !(dates && releases.withdrawals().has(id))).sort();
  const manifests = await Promise.all(kept.map((id) => releases.manifest(id)));
  // A release in a cluster would have to be downloaded.
  return manifests.filter(({ table }) => !table);
}

/** Returns the check with another status if the table has the right number of rows, but other values. */
export async function withComparedRows(
  check: PortCheck,
  settings: Settings,
  releases: Releases,
  port: Port | undefined,
  options: WorkOptions,
): Promise<PortCheck> {
  const current = releases.current();
  const to = port?.target && current && new PortTarget(settings, port.target, current);
  if (!to || check.status !== "verified" || to.location !== check.location || !DATABASES.includes(to.endpoint.name))
    return check;
  try {
    const record = await to.lastRecord(releases);
    const manifests = record ? await writtenReleases(releases, record) : [];
    if (!manifests.length) return check;
    const columns = [
      ...byName([...manifests.flatMap((one) => one.columns), ...(record?.dates ? [STAMP] : [])]).values(),
    ];
    const differing = await withReader(settings, [], options, async (reader) => {
      const table = await readTable(reader, settings, port, columns, options);
      return filterAsync(manifests, async (manifest) => {
        const ofDate = `${BUSINESS_DATE_COLUMN} = ${dateLiteral(manifest.business_date)}`;
        const flow = record?.dates ? rowsWhere(table.flow, ofDate) : table.flow;
        return !(await hasRowsOf(reader, { ...table, flow }, await releaseFlow(releases, manifest), manifest));
      });
    });
    const [first] = differing;
    // A publication may have written the table meanwhile.
    if (!first || JSON.stringify(record) !== JSON.stringify(await to.lastRecord(releases))) return check;
    return {
      ...check,
      status: "modified",
      message: `${check.location} has other values than ${list(differing.map(({ release }) => release))}.`,
      command: `dataraft publish ${releases.product} --business-date ${first.delivered_date} --redeliver`,
    };
  } catch (error) {
    options.signal?.throwIfAborted();
    return {
      ...check,
      status: "unchecked",
      message: `${check.location} could not be read. ${problemOf(error).message}`,
    };
  }
}
