// An incremental product over one file for each date, and the table that its deliveries must give.
import { Sandbox } from "../support/sandbox.js";

export const COLUMNS = { id: "integer", day: "date", seq: "integer", op: "string", v: "integer" };
export const FEED = { strategy: "merge", order_by: "seq", delete_when: "op = 'D'" };

export const date = (day) => `2026-10-${String(day).padStart(2, "0")}`;

export function incremental(fields, columns = { id: "integer", v: "integer" }, project = new Sandbox()) {
  const { contract, ...rest } = fields;
  const defaults = { file: "in/{business_date}.csv", key: "id", anomalies: "off" };
  project.header = Object.keys(columns).join();
  return project.product(undefined, columns, { ...defaults, contract: { allow_empty: true, ...contract }, ...rest });
}

export function write(project, day, rows) {
  return project.write(`in/${date(day)}.csv`, [project.header, ...rows].map((row) => `${row}\n`).join(""));
}

export function deliver(project, day, rows, options) {
  return write(project, day, rows).publish({ businessDate: date(day), ...options });
}

/** Each row as one text, sorted. */
export async function rowsOf(project, table = "t", columns = "*") {
  const { rows } = await project.call("query", `select ${columns} from "${table}"`, { limit: 100_000 });
  return rows.map((row) => row.join()).sort();
}

export function manifestOf(project, number, id = "t") {
  return JSON.parse(project.read(`releases/${id}/v${String(number).padStart(6, "0")}/manifest.json`));
}

function history(deliveries) {
  const versions = [];
  for (const [day, rows] of deliveries) {
    const present = new Set(rows.map(String));
    for (const version of versions) if (!version.to && !present.delete(version.row)) version.to = date(day);
    for (const row of present) versions.push({ row, from: date(day), to: "" });
  }
  return versions.map(({ row, from, to }) => [row, from, to]);
}

function merge(deliveries, hasOrder) {
  const winners = new Map();
  for (const row of deliveries.flatMap(([, rows]) => rows))
    if (!hasOrder || row[2] >= (winners.get(row[0])?.[2] ?? 0)) winners.set(row[0], row);
  return [...winners.values()].filter((row) => row[3] !== "D");
}

function partitions(deliveries) {
  const latest = new Map(deliveries.flatMap(([day, rows]) => rows.map((row) => [row[1], day])));
  return deliveries.flatMap(([day, rows]) => rows.filter((row) => latest.get(row[1]) === day));
}

/** A plain rebuild, for rows of COLUMNS. `standing` maps a day to its rows. */
export function rebuild(setting, standing, last = 31) {
  const deliveries = [...standing].filter(([day]) => day <= last).sort(([a], [b]) => a - b);
  const rows = {
    append: () => deliveries.flatMap(([, own]) => own),
    merge: () => merge(deliveries, setting.order_by),
    history: () => history(deliveries),
    restate: () => partitions(deliveries),
  }[setting.strategy ?? setting]();
  return rows.map(String).sort();
}
