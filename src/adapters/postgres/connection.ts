// One transaction on a PostgreSQL server.
import type pg from "pg";
import { type DataRaftError, unavailable } from "../../base/errors.js";
import { literal } from "../../base/quote.js";
import { withoutSecrets } from "../../base/secrets.js";
import type { Context } from "../protocol.js";
import { type TableName, tableName } from "../tables.js";
import { connect, DEFAULT_TIMEOUT_SECONDS } from "./connect.js";
import { explained } from "./errors.js";

/** Longer names are cut off by the server without an error. */
const MAX_NAME_BYTES = 63;

function tooLong(shown: string): DataRaftError {
  const message = `PostgreSQL would cut the name ${shown} off after ${MAX_NAME_BYTES} bytes.`;
  return unavailable(message, "Choose a shorter one.");
}

export function checkName(name: string): void {
  if (Buffer.byteLength(name) > MAX_NAME_BYTES) throw tooLong(name);
}

export function postgresTable(written: string): TableName {
  const table = tableName(written, (part) => part.replace(/[A-Z]/g, (letter) => letter.toLowerCase()));
  const longest = Math.max(Buffer.byteLength(table.schema ?? ""), Buffer.byteLength(table.name));
  if (longest > MAX_NAME_BYTES) throw tooLong(withoutSecrets(written));
  return table;
}

export class Transaction {
  private constructor(
    readonly client: pg.Client,
    private readonly subject: string,
  ) {}

  /** Runs `work` in a new transaction, which stays open if that succeeds. */
  static async begin<T>(
    { postgres, timeout, table, query }: { postgres: string; timeout?: number; table?: string; query?: string },
    access: "read only" | "read write",
    { signal, timezone }: Pick<Context, "signal" | "timezone">,
    work: (transaction: Transaction) => Promise<T>,
  ): Promise<T> {
    let transaction: Transaction | undefined;
    try {
      transaction = new Transaction(await connect(postgres, timeout, signal), table ?? query ?? "");
      // These fix the text format of values, whatever the server's defaults are. `set local` is safe with a connection
      // pool.
      const settings = {
        client_encoding: "UTF8",
        standard_conforming_strings: "on",
        DateStyle: "ISO",
        IntervalStyle: "iso_8601",
        TimeZone: timezone,
        extra_float_digits: "3",
        bytea_output: "hex",
        // The same rows then come in the same order, and so have the same hash.
        synchronize_seqscans: "off",
        lock_timeout: `${Math.ceil((timeout ?? DEFAULT_TIMEOUT_SECONDS) * 1000)}ms`,
      };
      const sets = Object.entries(settings).map(([name, value]) => `set local ${name} = ${literal(value)}`);
      await transaction.run(`begin isolation level read committed, ${access}; ${sets.join("; ")}`);
      return await work(transaction);
    } catch (error) {
      await transaction?.close();
      throw explained(error, transaction?.subject ?? postgres);
    }
  }

  async run(statements: string): Promise<void> {
    await this.client.query(statements);
  }

  async rows<Row extends object>(text: string, values: unknown[] = []): Promise<Row[]> {
    return (await this.client.query(text, values)).rows;
  }

  async commit(): Promise<void> {
    try {
      await this.run("commit");
    } catch (error) {
      throw explained(error, this.subject);
    } finally {
      await this.close();
    }
  }

  /** The server rolls back whatever was not committed. */
  async close(): Promise<void> {
    await this.client.end();
  }
}
