import { resolve } from "node:path";
import { duckdbSource, duckdbTarget } from "#settings";
import { projectPath, realPath } from "../../base/files.js";
import type { DuckDbSourceSpec, DuckDbTargetSpec } from "../../spec/schema/database.js";
import type { Adapter, Context, Description, Source, Target, Transaction } from "../protocol.js";
import { checkTable, repeatOf } from "../tables.js";
import { removeDatesAlone, stageAlone } from "../transaction.js";

function describe({ duckdb, table, query }: DuckDbSourceSpec, { root }: { root: string }): Description {
  return { place: projectPath(root, resolve(root, duckdb)), isFile: true, table, query };
}

const source: Source<DuckDbSourceSpec> = {
  schema: duckdbSource,
  describe,
  check: checkTable,
  read: async (settings, context) => (await import("./read.js")).read(settings, context),
};

async function begin(settings: DuckDbTargetSpec, context: Context): Promise<Transaction<DuckDbTargetSpec>> {
  return (await import("./write.js")).begin(settings, context);
}

const target: Target<DuckDbTargetSpec> = {
  schema: duckdbTarget,
  describe,
  check: checkTable,
  repeat: repeatOf,
  stage: async (settings, delivery) => stageAlone(await begin(settings, delivery), settings, delivery),
  contents: async (settings, context) => (await import("./write.js")).contents(settings, context),
  removeDates: async (settings, dates, context) => removeDatesAlone(await begin(settings, context), settings, dates),
  transactionKey: ({ duckdb }, { root }) => realPath(resolve(root, duckdb)),
  begin,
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
