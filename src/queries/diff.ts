// Compares two releases by key, inside the engine.

import { DataRaftError } from "../base/errors.js";
import { exactText, parseExact, subtract } from "../base/exact.js";
import { findNamed, list } from "../base/words.js";
import type { Flow } from "../compile/flow.js";
import type { Engine } from "../engines/engine.js";
import { engineOf } from "../engines/engines.js";
import { rowsTogether } from "../engines/release-rows.js";
import { MASK } from "../governance/mask.js";
import type { WorkOptions } from "../pipeline/shared/progress.js";
import { withReader } from "../pipeline/shared/read-only.js";
import type { OpenRelease, ProjectOrSettings } from "../pipeline/shared/reference.js";
import type { Manifest } from "../store/records/manifest.js";
import { Side, type TableFacts } from "./diff-side.js";

export interface DiffOptions extends WorkOptions {
  /** The later release. Without it, the first is compared with its baseline. */
  to?: string;
  /** The number of sample rows for each kind of change. Default: 5. */
  limit?: number;
  reveal?: boolean;
}

type Values = Record<string, string | null>;

export interface Diff {
  from: { product: string; release: string; business_date: string; rows: number };
  to: Diff["from"];
  key: string[];
  added: number;
  removed: number;
  /** Only columns that both releases have are compared, so a new column changes no row. */
  changed: number;
  unchanged: number;
  schema: { column: string; change: "added" | "removed" | "retyped"; before: string | null; after: string | null }[];
  /** How many rows changed in each column. */
  columns: { column: string; changed: number }[];
  /** Sums of the numeric columns outside the key. */
  totals: { column: string; before: string | null; after: string | null; difference: string | null }[];
  samples: { change: "added" | "removed" | "changed"; before: Values | null; after: Values | null }[];
}

function schemaChanges({ columns: before }: TableFacts, { columns: after }: TableFacts): Diff["schema"] {
  const names = [...after, ...before.filter(({ name }) => !findNamed(after, name))].map(({ name }) => name);
  return names.flatMap((column) => {
    const [was = null, is = null] = [findNamed(before, column)?.type, findNamed(after, column)?.type];
    return was === is ? [] : { column, change: !was ? "added" : !is ? "removed" : "retyped", before: was, after: is };
  });
}

async function identifiesRows(engine: Engine, key: string[], earlier: Side): Promise<boolean> {
  const { key: own, rows } = earlier.manifest;
  if (!key.length || !key.every((name) => earlier.field(name))) return false;
  if (own.length && own.every((name) => key.includes(name))) return true;
  const values = key.map((name) => earlier.value(name));
  const isComplete = values.map((value) => `${value} is not null`).join(" and ");
  const query = `select count(*) from (select distinct ${values.join(", ")} from ${earlier.table} where ${isComplete})`;
  return Number((await engine.select(query))[0]?.[0]) === rows;
}

/** Without a key, equal rows are paired, so a changed row counts as one removed and one added. */
async function compareSides(
  engine: Engine,
  earlier: Side,
  later: Side,
  key: string[],
  { limit = 5, reveal }: DiffOptions,
): Promise<Diff> {
  const isMasked = (name: string): boolean =>
    !reveal && [earlier, later].some(({ manifest }) => findNamed(manifest.columns, name)?.masked);
  const shared = later.fields.map(({ name }) => name).filter((name) => earlier.field(name) && !key.includes(name));
  const differs = (key.length ? shared : []).map(
    (name) => `${earlier.comparableValue(later, name)} is distinct from ${later.comparableValue(earlier, name)}`,
  );
  const identity = key.length ? key : shared;
  const equals = key.length ? "=" : "is not distinct from";
  const same = identity.map(
    (name) => `${earlier.comparableValue(later, name)} ${equals} ${later.comparableValue(earlier, name)}`,
  );
  const [left, right] = key.length
    ? [earlier.table, later.table]
    : [earlier.numbered(later, shared), later.numbered(earlier, shared)];
  if (!key.length) same.push("earliercopy = latercopy");
  const joined = `${left} full join ${right} on ${same.join(" and ")}`;
  const both = `${earlier.isPresent} and ${later.isPresent}`;
  const kinds = {
    added: `not ${earlier.isPresent}`,
    removed: `not ${later.isPresent}`,
    changed: `${both} and (${differs.join(" or ") || "false"})`,
  };
  const differing = await engine.reusable(`select * from ${joined} where ${Object.values(kinds).join(" or ")}`);
  const summed = [...new Set([...later.fields, ...earlier.fields].map(({ name }) => name))].filter(
    (name) => !key.includes(name) && [earlier, later].some((side) => side.total(name) !== "null"),
  );
  const counts = [...Object.values(kinds), ...differs.map((differ) => `${both} and ${differ}`)].map(
    (condition) => `count_if(${condition})`,
  );
  const [row = []] = await engine.select(`select ${counts.join(", ")} from ${differing}`);
  const [added = 0, removed = 0, changed = 0, ...byColumn] = row.map(Number);
  const sums = [await earlier.totals(engine, summed), await later.totals(engine, summed)];

  const samples: Diff["samples"] = [];
  for (const [change, count] of [
    ["changed", changed],
    ["added", added],
    ["removed", removed],
  ] as const) {
    if (!count || !limit) continue;
    const texts = [earlier, later].flatMap((side) =>
      side.fields.map(({ name, type }) => side.dialect.textOf(side.value(name), type)),
    );
    const order = identity.map((name) => (change === "removed" ? earlier : later).value(name)).join(", ") || "1";
    for (const values of await engine.select<(string | null)[]>(
      `select ${texts.join(", ")} from ${differing} where ${kinds[change]} order by ${order} limit ${limit}`,
    )) {
      const valuesOf = (side: Side, offset: number): Values =>
        Object.fromEntries(
          side.fields.map(({ name }, index) => [
            name,
            values[offset + index] === null ? null : isMasked(name) ? MASK : (values[offset + index] ?? null),
          ]),
        );
      samples.push({
        change,
        before: change === "added" ? null : valuesOf(earlier, 0),
        after: change === "removed" ? null : valuesOf(later, earlier.fields.length),
      });
    }
  }
  const totals = summed.map((column, index) => {
    if (isMasked(column)) return { column, before: MASK, after: MASK, difference: MASK };
    const [before, after] = sums.map((side) => parseExact(side[index] ?? ""));
    return {
      column,
      before: before ? exactText(before) : null,
      after: after ? exactText(after) : null,
      difference: before && after ? exactText(subtract(after, before)) : null,
    };
  });
  const columns = shared.flatMap((column, index) => (byColumn[index] ? { column, changed: byColumn[index] } : []));
  const unchanged = later.manifest.rows - added - changed;
  return {
    from: earlier.summary,
    to: later.summary,
    key,
    added,
    removed,
    changed,
    unchanged,
    schema: schemaChanges(earlier.manifest, later.manifest),
    columns,
    totals,
    samples,
  };
}

/** Compares two tables of one engine: by the later one's key if that identifies the rows of both, or else by whole rows. */
export async function compareTables(
  engine: Engine,
  earlier: [TableFacts, Flow],
  later: [TableFacts, Flow],
  options: DiffOptions,
): Promise<Diff> {
  const [first, second] = [new Side(...earlier, "earlier"), new Side(...later, "later")];
  const { key } = second.manifest;
  return compareSides(engine, first, second, (await identifiesRows(engine, key, first)) ? key : [], options);
}

export function compareReleases(
  site: ProjectOrSettings,
  earlier: OpenRelease,
  later: OpenRelease,
  options: DiffOptions,
): Promise<Diff> {
  return withReader(site.settings, [], options, async (reader) => {
    const [before, after] = (await rowsTogether(reader, [earlier, later])) as [Flow, Flow];
    const engine = engineOf(reader, before);
    const described = async ({ manifest, part }: OpenRelease, flow: Flow): Promise<Manifest> => {
      const business_date = part?.deliveries.at(-1)?.date;
      if (!business_date) return manifest;
      return {
        ...manifest,
        business_date,
        rows: Number((await engine.select(`select count(*) from (${flow.sql})`))[0]?.[0]),
      };
    };
    const first = new Side(await described(earlier, before), before, "earlier");
    const { key } = later.manifest;
    if (!(await identifiesRows(engine, key, first)))
      throw new DataRaftError(
        "usage",
        `${list(key)} does not identify the rows of ${first.manifest.product}@${first.manifest.release}, so they cannot be paired.`,
        "Compare releases that share a key, or use `dataraft query`.",
      );
    return compareSides(engine, first, new Side(await described(later, after), after, "later"), key, options);
  });
}
