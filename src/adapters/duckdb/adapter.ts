import { resolve } from "node:path";
import { duckdbSource, duckdbTarget } from "#settings";
import { projectPath } from "../../base/files.js";
import type { DuckDbSourceSpec, DuckDbTargetSpec } from "../../spec/schema/database.js";
import type { Adapter, Description, Source, Target } from "../protocol.js";
import { checkTable, repeatOf } from "../tables.js";

function describe({ duckdb, table, query }: DuckDbSourceSpec, { root }: { root: string }): Description {
  return { place: projectPath(root, resolve(root, duckdb)), isFile: true, table, query };
}

const source: Source<DuckDbSourceSpec> = {
  schema: duckdbSource,
  describe,
  check: checkTable,
  read: async (settings, context) => (await import("./read.js")).read(settings, context),
};

const target: Target<DuckDbTargetSpec> = {
  schema: duckdbTarget,
  describe,
  check: checkTable,
  repeat: repeatOf,
  stage: async (settings, delivery) => (await import("./write.js")).stage(settings, delivery),
  contents: async (settings, context) => (await import("./write.js")).contents(settings, context),
  removeDates: async (settings, dates, context) => (await import("./write.js")).removeDates(settings, dates, context),
  identify: (settings, project) =>
    `${describe(settings, project).place}#${settings.table.toLowerCase().replace(/^main\./, "")}`,
};

export const duckdb: Adapter = {
  name: "duckdb",
  capabilities: { read: true, write: true, transactions: true },
  source,
  target,
  example: () => ({ settings: { duckdb: "example.duckdb", table: "example" } }),
};
