import { assertPresent, DataRaftError } from "../base/errors.js";
import { LIMITS } from "../base/limits.js";
import { identifier, literal } from "../base/quote.js";
import { findNamed, foldName, list, number, suggest } from "../base/words.js";
import { type Flow, from, parenthesised, withTables } from "../compile/flow.js";
import { textOf } from "../compile/render.js";
import type { Engine } from "../engines/engine.js";
import { EngineError } from "../engines/engine-error.js";
import { backendOf, engineOf, localResultQuery } from "../engines/engines.js";
import { rowsOf } from "../engines/release-rows.js";
import { MASK } from "../governance/mask.js";
import type { WorkOptions } from "../pipeline/shared/progress.js";
import { withReader } from "../pipeline/shared/read-only.js";
import { type OpenRelease, openRelease, resolveReference, withRelease } from "../pipeline/shared/reference.js";
import { Binder } from "../project/binder.js";
import { bindMetric } from "../project/check-metrics.js";
import { typeLiterals } from "../project/check-values.js";
import type { Project } from "../project/project.js";
import { releaseShape } from "../project/shape.js";
import type { Literal, Metric } from "../spec/definitions.js";
import { Diagnostics } from "../spec/diagnostic.js";
import { RESERVED_PREFIX } from "../spec/names.js";
import type { Settings } from "../spec/project-settings.js";
import type { Analyser } from "../sql/analyser.js";
import type { Measurement } from "../store/frozen-reports.js";
import type { Manifest } from "../store/records/manifest.js";
import { parseType } from "../types/column-type.js";
import { engineType } from "../types/engine-types.js";

export interface Slice {
  /** Dimensions to split by. */
  by?: readonly string[];
  /** The values to keep, by dimension. */
  where?: Readonly<Record<string, readonly string[]>>;
}

export interface MeasureOptions extends Slice, WorkOptions {
  /** `v3` or a business date. Default: the current release. */
  release?: string;
  reveal?: boolean;
}

export function metricNamed({ metrics }: Project, id: string): Metric {
  const metric = metrics.find(({ spec }) => spec.id === id);
  if (metric) return metric;
  throw new DataRaftError(
    "usage",
    `No metric is called ${id}.`,
    suggest(
      id,
      metrics.map(({ spec }) => spec.id),
      "Define one in a document with kind: Metric.",
    ),
  );
}

function dimension({ spec }: Metric, manifest: Manifest, name: string): Manifest["columns"][number] {
  const allowed = [...new Set([...(spec.dimensions ?? []), ...(spec.time ? [spec.time] : [])])];
  if (allowed.map(foldName).includes(foldName(name))) return assertPresent(findNamed(manifest.columns, name));
  throw new DataRaftError(
    "usage",
    `${name} is not a dimension of ${spec.id}.`,
    suggest(name, allowed, "It has none; add dimensions to its spec."),
  );
}

/** Filter values are converted losslessly, like the data, so `1.5` never selects the integer 2. */
async function condition(
  analyser: Analyser,
  metric: Metric,
  manifest: Manifest,
  name: string,
  texts: readonly string[],
  { dialect }: Flow,
): Promise<string> {
  const column = dimension(metric, manifest, name);
  const type = assertPresent(parseType(column.type));
  const values: Literal[] = texts.map((text) => ({ text: text.normalize("NFC"), at: metric.at }));
  await typeLiterals(values, type, manifest.timezone, analyser);
  const constants = values.map(({ text, exact }) => {
    if (exact === undefined)
      throw new DataRaftError(
        "usage",
        `${text} is not a value of ${name}, whose type is ${column.type}.`,
        "Write it as the data has it, dates as 2026-10-02.",
      );
    return dialect.fromText(literal(exact), engineType(type));
  });
  return `${identifier(column.name)} in (${constants.join(", ") || "null"})`;
}

async function assertStockHasOneDate(
  engine: Engine,
  { spec }: Metric,
  rows: string,
  by: readonly string[],
): Promise<void> {
  if (!spec.time || spec.behaviour === "flow" || by.map(foldName).includes(foldName(spec.time))) return;
  const [[dates] = []] = await engine.select(
    `select count(*) from (select distinct ${identifier(spec.time)} from ${rows})`,
  );
  if (Number(dates) <= 1) return;
  const remedy = `Choose one with --where ${spec.time}=DATE, or split it with --by ${spec.time}.`;
  throw new DataRaftError(
    "refused",
    `${spec.id} is a stock, which is valid for one date only, but these rows have ${dates} dates.`,
    remedy,
  );
}

/** Computes a metric on one release. `measure`, `report freeze` and `report verify` all use it. */
export async function measureRelease(
  site: { settings: Settings; analyser: Analyser },
  metric: Metric,
  release: OpenRelease,
  options: Slice & WorkOptions,
): Promise<Measurement> {
  const { manifest, entry } = release;
  const diagnostics = new Diagnostics();
  const bound = await bindMetric(
    metric,
    releaseShape(manifest.columns),
    new Binder(site.analyser, new Map(), diagnostics),
  );
  diagnostics.throwIfAny(`On ${manifest.product}@${entry.id}, the metric`);
  const columns = [...new Set((options.by ?? []).map((name) => dimension(metric, manifest, name)))];
  const where = Object.fromEntries(Object.entries(options.where ?? {}).map(([name, texts]) => [name, [...texts]]));
  const by = columns.map(({ name }) => name);

  const businessDate = release.part?.deliveries.at(-1)?.date ?? manifest.business_date;
  // The release's own time zone and date are used, so that the result is the same when it is recomputed later.
  const reading = { ...options, businessDate };
  const found = await withReader({ ...site.settings, timezone: manifest.timezone }, [], reading, async (reader) => {
    const allRows = await rowsOf(reader, release);
    const conditions = ["true"];
    for (const [name, texts] of Object.entries(where)) {
      if (dimension(metric, manifest, name).masked) backendOf(reader, allRows).assertMayFilterBy(name);
      conditions.push(await condition(site.analyser, metric, manifest, name, texts, allRows));
    }
    const flow = { ...allRows, sql: `${allRows.sql} where ${conditions.join(" and ")}` };
    await assertStockHasOneDate(engineOf(reader, flow), metric, from(flow), by);
    const positions = by.map((_, index) => index + 1).join(", ");
    const selected = [...by.map(identifier), `${parenthesised(metric.value)} as "value"`, "count(*)"].join(", ");
    const valuesQuery = `${withTables([metric.value], flow, new Map())}select ${selected}
      from ${from(flow)}${by.length ? ` group by ${positions} order by ${positions}` : ""} limit ${LIMITS.metricValues + 1}`;
    const shape = [
      ...releaseShape(columns).columns,
      { name: "value", type: bound },
      { name: `${RESERVED_PREFIX}rows`, type: "BIGINT" },
    ];
    try {
      const result = await localResultQuery(reader, [flow], valuesQuery, shape);
      const fields = (await reader.engine.describe(result)).slice(0, -1);
      const texts = fields.map(({ name, type }) => textOf(identifier(name), type));
      // One thread is used because a sum of doubles depends on the order, and a frozen value must be reproducible.
      const mode = { nullOnDivisionByZero: true, serial: true };
      return await reader.engine.select<(string | null)[]>(`select ${texts.join(", ")} from (${result})`, mode);
    } catch (error) {
      if (!(error instanceof EngineError && error.isDataError)) throw error;
      throw new DataRaftError("refused", `${metric.spec.id} could not be computed: ${error.message}.`, error.remedy);
    }
  });
  if (found.length > LIMITS.metricValues)
    throw new DataRaftError(
      "usage",
      `Split by ${list(by)}, ${metric.spec.id} has over ${number(LIMITS.metricValues)} values.`,
      "Use fewer dimensions, or `dataraft query`.",
    );
  const values = found.map((row) =>
    Object.fromEntries([...by, "value"].map((name, index) => [name, row[index] ?? null])),
  );
  const masked = columns.flatMap((column) => (column.masked ? column.name : []));
  return {
    metric: metric.spec,
    release: entry.id,
    business_date: businessDate,
    is_as_of: release.part && true,
    manifest_sha256: entry.manifestSha256,
    by,
    where,
    masked,
    values,
  };
}

export function withMasks(measurement: Measurement, reveal = false): Measurement {
  if (reveal) return measurement;
  const masks = Object.fromEntries(measurement.masked.map((name) => [name, MASK]));
  return { ...measurement, values: measurement.values.map((row) => ({ ...row, ...masks })) };
}

export async function releaseToMeasure(
  project: Project,
  { spec }: Metric,
  { release, signal }: MeasureOptions,
): Promise<OpenRelease> {
  const reference = await resolveReference(project, spec.product);
  return openRelease(withRelease(reference, release?.replace(`${spec.product}@`, "")), signal);
}
