// Loads a release into a table in one transaction. The table itself stays, and with it its grants, indexes and views.
import { createReadStream } from "node:fs";
import { pipeline } from "node:stream/promises";
import { from as copyFrom } from "pg-copy-streams";
import { unavailable } from "../../base/errors.js";
import { identifier, literal } from "../../base/quote.js";
import { withoutSecrets } from "../../base/secrets.js";
import type { PostgresTargetSpec } from "../../spec/schema/database.js";
import type { Contents, Context, Delivery, Transaction as SharedTransaction, Written } from "../protocol.js";
import { columnsFor } from "../table-columns.js";
import { Ownership, replacedRows, rowsOfDates, type TableName, tableContents } from "../tables.js";
import { alterTableStatement, columnsOf, definitionOf } from "./columns.js";
import { checkName, postgresTable, Transaction } from "./connection.js";
import { explained } from "./errors.js";

interface Relation {
  kind: string;
  comment: string | null;
  /**
   * Triggers, rules, child tables or row security can add, remove or hide rows, so COPY's row count is not reliable.
   */
  mayAlterRows: boolean;
}

async function relationOf(transaction: Transaction, { sql }: TableName): Promise<Relation | undefined> {
  const query = `select relkind as kind, obj_description(oid, 'pg_class') as comment,
    relhastriggers or relhassubclass or relrowsecurity or relhasrules as "mayAlterRows" from pg_class where oid = to_regclass($1)`;
  return (await transaction.rows<Relation>(query, [sql]))[0];
}

/** Deletes rows, unless a foreign key would then delete or change rows that the port did not write. */
async function deleteRows(transaction: Transaction, { sql }: TableName, where: string): Promise<void> {
  const { rowCount } = await transaction.client.query(`delete from ${sql}${where}`);
  if (!rowCount) return;
  // This runs after the delete, whose lock prevents new foreign keys. The error rolls the delete back.
  const [key] = await transaction.rows<{ name: string; table: string }>(
    `with recursive family(id) as (
       select to_regclass($1)::oid union select inhrelid from pg_inherits join family on inhparent = id)
     select conname as name, conrelid::regclass::text as table from pg_constraint join family on confrelid = id
     where contype = 'f' and confdeltype in ('c', 'n', 'd') order by conparentid limit 1`,
    [sql],
  );
  if (!key) return;
  const message = `Deleting this port's old rows would also change the table ${key.table}, through the foreign key ${key.name}.`;
  const remedy = "Drop that key, or make it ON DELETE NO ACTION DEFERRABLE INITIALLY DEFERRED. Nothing was changed.";
  throw unavailable(withoutSecrets(message), remedy);
}

/** Deletes the rows that this delivery replaces, and adapts the table's columns. */
async function prepare(
  transaction: Transaction,
  settings: PostgresTargetSpec,
  table: TableName,
  { kind }: Relation,
  delivery: Delivery,
): Promise<void> {
  if (kind !== "r" && kind !== "p")
    throw unavailable(`${settings.table} is a view or another kind of relation, not a table.`, "Name a table.");
  const alteration = await alterTableStatement(transaction, settings, table, delivery);
  // Only a plain table takes COPY FREEZE, without which a reader's older snapshot would find a truncated table empty.
  if (settings.mode === "append" || kind === "p")
    await deleteRows(transaction, table, replacedRows(settings, delivery));
  else await transaction.run(`truncate only ${table.sql}`);
  if (alteration) await transaction.run(alteration);
}

async function load(
  transaction: Transaction,
  settings: PostgresTargetSpec,
  delivery: Delivery,
  path: string,
): Promise<Written> {
  const table = postgresTable(settings.table);
  const columns = columnsFor(settings, delivery);
  const appends = settings.mode === "append";
  // The advisory lock serialises writers, even if the table does not exist yet.
  await transaction.rows("select pg_advisory_xact_lock(hashtext('dataraft'), hashtext($1))", [table.name]);
  const relation = await relationOf(transaction, table);
  const ownership = new Ownership(delivery, relation?.comment ?? "");
  if (relation) {
    ownership.assertMayWrite(settings);
    await prepare(transaction, settings, table, relation, delivery);
  } else await transaction.run(`create table ${table.sql} (${columns.map(definitionOf).join(", ")})`);
  if (!ownership.isOurs) await transaction.run(`comment on table ${table.sql} is ${literal(ownership.newComment)}`);

  const freezes = !appends && relation?.kind !== "p";
  const names = columns.map(({ name }) => identifier(name)).join(", ");
  const copy = transaction.client.query(
    copyFrom(`copy ${table.sql} (${names}) from stdin (format csv, freeze ${freezes})`),
  );
  await pipeline(createReadStream(path, { highWaterMark: 1 << 18 }), copy, { signal: delivery.signal });

  const counting = `select count(*) from ${table.sql}${replacedRows(settings, delivery)}`;
  return {
    rows: relation?.mayAlterRows
      ? Number((await transaction.rows<{ count: string }>(counting))[0]?.count)
      : copy.rowCount,
    mark: ownership.mark,
  };
}

export function begin(database: PostgresTargetSpec, context: Context): SharedTransaction<PostgresTargetSpec> {
  let open: Transaction | undefined;
  const inTransaction = async <T>(
    { table }: PostgresTargetSpec,
    work: (transaction: Transaction) => Promise<T>,
  ): Promise<T> => {
    open ??= await Transaction.begin(database, "read write", context, async (transaction) => transaction);
    return work(open).catch((error: unknown) => Promise.reject(explained(error, table)));
  };
  return {
    async write(settings, delivery) {
      for (const { name } of columnsFor(settings, delivery)) checkName(name);
      const { path } = await delivery.toFile({ format: "copy", unordered: true, stamp: settings.mode === "append" });
      return inTransaction(settings, (transaction) => load(transaction, settings, delivery, path));
    },
    removeDates: (settings, dates) =>
      inTransaction(settings, (transaction) =>
        deleteRows(transaction, postgresTable(settings.table), rowsOfDates(dates)),
      ),
    async commit(checkpoint) {
      checkpoint();
      await open?.commit();
    },
    abort: async () => open?.close(),
  };
}

/** Every cached publication checks the table, so a server that is down must not delay it for long. */
const QUICK_TIMEOUT_SECONDS = 3;

export function contents(
  settings: PostgresTargetSpec,
  context: Context & { quick: boolean },
): Promise<Contents | undefined> {
  const timeout = context.quick ? QUICK_TIMEOUT_SECONDS : settings.timeout;
  const table = postgresTable(settings.table);
  return Transaction.begin({ ...settings, timeout }, "read only", context, async (transaction) => {
    const relation = await relationOf(transaction, table);
    const select = async (text: string): Promise<unknown[][]> =>
      (await transaction.client.query({ text, rowMode: "array" })).rows;
    const found =
      relation &&
      (await tableContents(
        settings,
        { ...table, comment: relation.comment ?? "", columns: await columnsOf(transaction, table) },
        select,
      ));
    await transaction.close();
    return found;
  });
}
