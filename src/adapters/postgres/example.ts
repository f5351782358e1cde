import { withEnvironment } from "../../base/environment.js";
import { DataRaftError } from "../../base/errors.js";
import { uniqueSuffix } from "../../base/files.js";
import type { AdapterSettings, Example } from "../protocol.js";
import { Transaction } from "./connection.js";

/** Uses a table with a unique name, and drops it afterwards. */
export function example({ postgres, table: given }: AdapterSettings): Example {
  if (typeof postgres !== "string" || given) {
    const remedy = "Give it only a server where it may make tables: --set postgres=URL.";
    throw new DataRaftError(
      "usage",
      "The conformance suite needs a PostgreSQL server, and names its own tables.",
      remedy,
    );
  }
  const table = `dataraft_example_${uniqueSuffix()}`;
  const context = { timezone: "UTC", signal: new AbortController().signal };
  const drop = async (transaction: Transaction): Promise<void> => {
    await transaction.run(`drop table if exists ${table}`);
    await transaction.commit();
  };
  return {
    settings: { postgres, table },
    close: () => Transaction.begin({ postgres: withEnvironment(postgres) }, "read write", context, drop),
  };
}
