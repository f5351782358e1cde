// Notes the resources and settings of a dbt project that have no counterpart.
import { list } from "../../base/words.js";
import { unlessEmpty } from "../../conversion/tree.js";
import { allDrafts, type Import } from "./draft.js";
import { nodesOf } from "./manifest.js";

const CARRIED = ["model", "snapshot", "seed", "source", "test", "unit_test", "metric", "group"];
const SETTINGS = ["pre-hook", "post-hook", "sql_header", "grants", "meta", "location"];

function isSet(value: unknown): boolean {
  return Boolean(value && typeof value === "object" ? unlessEmpty(value) : value);
}

export function noteLeftOut(context: Import): void {
  const { manifest, notes } = context;
  const owners = new Map<string, string[]>();
  const add = (what: string, owner: string): unknown => owners.set(what, [...(owners.get(what) ?? []), owner]);
  for (const { resource_type, name } of manifest.nodes.values())
    if (!CARRIED.includes(resource_type)) add(resource_type.replace("_", " "), name);
  for (const id of manifest.disabled) add("disabled in dbt", id);
  for (const { node, id } of allDrafts(context)) {
    for (const setting of SETTINGS) if (isSet(node.config[setting])) add(setting, id);
    if (node.deprecation_date) add("deprecation_date", id);
    if (node.config.access === "private") add("access: private", id);
    for (const column of Object.values(node.columns))
      if (isSet(column.meta) || isSet(column.tags)) add("meta and tags of columns", `${id}.${column.name}`);
  }
  for (const [what, names] of owners) notes.add("detail", what, `${list(names, "and", Infinity)}.`);
  for (const { freshness, source_name, name } of nodesOf(manifest, "source")) {
    if (freshness?.warn_after?.count === undefined && freshness?.error_after?.count === undefined) continue;
    notes.add(
      "check",
      `freshness of ${source_name}.${name}`,
      "Write an SLA, or a rule that compares a column with $business_date.",
    );
  }
  if (manifest.adapter && manifest.adapter !== "duckdb") {
    const message =
      "DuckDB runs the SQL as it is. Some of it may mean something else there, such as 1 / 2, so compare the rows.";
    notes.add("detail", `the SQL dialect of ${manifest.adapter}`, message);
  }
}
