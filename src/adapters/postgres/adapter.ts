import { postgresSource, postgresTarget } from "#settings";
import { hidePasswords } from "../../base/secrets.js";
import { splitTableName } from "../../base/table-name.js";
import type { PostgresSourceSpec, PostgresTargetSpec } from "../../spec/schema/database.js";
import type { Adapter, Context, Description, SettingProblem, Source, Target, Transaction } from "../protocol.js";
import { checkTable, repeatOf } from "../tables.js";
import { removeDatesAlone, stageAlone } from "../transaction.js";
import { databaseAddress } from "./parameters.js";

/** Leaves out the password and most parameters, since changing them does not change the location. */
function describe({ postgres, table, query }: PostgresSourceSpec): Description {
  const place = hidePasswords(postgres).replace(/:(\*\*\*|\$\{\w+\})@/, "@");
  return {
    place: /[?&](host|hostaddr|port|dbname|options|service|user)=/.test(place) ? place : place.replace(/\?.*/, ""),
    table,
    query,
  };
}

/** The options can set the search path, which decides what a name without a schema means. */
function identify({ postgres, table }: PostgresTargetSpec): string {
  const { host, port, database, options } = databaseAddress(postgres);
  const name = splitTableName(table, (part) => part.toLowerCase());
  const schema = name.at(-2) ?? (options?.includes("search_path") ? options : "public");
  return JSON.stringify([host.toLowerCase(), port, database, schema, name.at(-1)]);
}

function check(settings: PostgresSourceSpec): SettingProblem[] {
  if (/^(postgres(ql)?:\/\/|\$\{)/.test(settings.postgres)) return checkTable(settings);
  const remedy = "Write it as postgres://user:${PASSWORD}@host:5432/database.";
  return [{ key: "postgres", message: "This is not a PostgreSQL URL.", remedy }, ...checkTable(settings)];
}

const source: Source<PostgresSourceSpec> = {
  schema: postgresSource,
  describe,
  check,
  read: async (settings, context) => (await import("./read.js")).read(settings, context),
};

async function begin(settings: PostgresTargetSpec, context: Context): Promise<Transaction<PostgresTargetSpec>> {
  return (await import("./write.js")).begin(settings, context);
}

const target: Target<PostgresTargetSpec> = {
  schema: postgresTarget,
  describe,
  check,
  repeat: repeatOf,
  stage: async (settings, delivery) => stageAlone(await begin(settings, delivery), settings, delivery),
  contents: async (settings, context) => (await import("./write.js")).contents(settings, context),
  removeDates: async (settings, dates, context) => removeDatesAlone(await begin(settings, context), settings, dates),
  transactionKey: ({ postgres }) => postgres,
  begin,
  identify,
};

export const postgres: Adapter = {
  name: "postgres",
  capabilities: { read: true, write: true, transactions: true },
  source,
  target,
  example: async (_, given) => (await import("./example.js")).example(given),
};
