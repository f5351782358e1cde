// A port that is a view of the release's table. One statement switches it, and no row is copied.
import { assertPresent, unavailable } from "../../base/errors.js";
import { identifier, literal } from "../../base/quote.js";
import { withoutSecrets } from "../../base/secrets.js";
import { qualified, trinoName } from "../../base/table-name.js";
import type { TrinoTargetSpec } from "../../spec/schema/trino.js";
import type { Contents, Context, Delivery, Staged } from "../protocol.js";
import { markIn, Ownership } from "../tables.js";

/** The relation's type. Undefined if the schema does not exist, and null if only the view does not. */
async function kindOf(settings: TrinoTargetSpec, { trino }: Context): Promise<unknown> {
  const [catalog = "", schema = "", name = ""] = trinoName(settings);
  const catalogue = `${identifier(catalog)}.information_schema`;
  const kind = `select table_type from ${catalogue}.tables where table_schema = ${literal(schema)} and table_name = ${literal(name)}`;
  return (
    await assertPresent(trino)(`select (${kind}) from ${catalogue}.schemata where schema_name = ${literal(schema)}`)
  )[0]?.[0];
}

async function commentOf(settings: TrinoTargetSpec, { trino }: Context): Promise<string> {
  const [catalog = "", schema = "", name = ""] = trinoName(settings);
  const query = `select comment from system.metadata.table_comments
    where catalog_name = ${literal(catalog)} and schema_name = ${literal(schema)} and table_name = ${literal(name)}`;
  return String((await assertPresent(trino)(query))[0]?.[0] ?? "");
}

export async function stage(settings: TrinoTargetSpec, delivery: Delivery): Promise<Staged> {
  const { trino: run, table, columns, release } = delivery;
  if (!run || !table) {
    const message = `${release} was made before the move to Trino, so a view cannot show it.`;
    throw unavailable(message, "Publish its business date again.");
  }
  const parts = trinoName(settings);
  const [catalog = "", schema = ""] = parts;
  const kind = await kindOf(settings, delivery);
  if (kind && kind !== "VIEW")
    throw unavailable(`${withoutSecrets(settings.trino)} is a table, and a port is a view.`, "Choose another name.");
  const ownership = new Ownership(delivery, kind ? await commentOf(settings, delivery) : "");
  if (kind) ownership.assertMayWrite({ ...settings, table: settings.trino });
  const [[rows] = []] = await run(`select count(*) from ${table}`);
  return {
    rows: Number(rows),
    mark: ownership.mark,
    async commit() {
      if (kind === undefined) await run(`create schema if not exists ${qualified([catalog, schema])}`);
      delivery.checkpoint();
      const selected = columns.map((column) => identifier(column.name)).join(", ");
      await run(
        `create or replace view ${qualified(parts)} comment ${literal(ownership.newComment)} as select ${selected} from ${table}`,
      );
    },
    abort: async () => undefined,
  };
}

/** The view's rows are the release's, which `verify` checks. */
export async function contents(settings: TrinoTargetSpec, context: Context): Promise<Contents | undefined> {
  return (await kindOf(settings, context)) ? { mark: markIn(await commentOf(settings, context)) } : undefined;
}
