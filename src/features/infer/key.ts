import type { Engine } from "../../engines/engine.js";
import type { Inference } from "./infer.js";

/** A later column such as customer_id is probably a foreign key that is unique only by chance, so it is not chosen. */
export async function findKey(
  engine: Engine,
  id: string,
  { sql, rows, columns }: Inference,
): Promise<string[] | undefined> {
  const own = ["id", `${id}_id`, `${id.replace(/ies$/, "y").replace(/s$/, "")}_id`];
  const column =
    columns.find(({ name }) => own.includes(name)) ??
    columns.slice(0, 1).find(({ name }) => /(_id|_key|uuid)$/.test(name));
  if (!column || rows < 2 || column.nullable || column.marks.length || Object.keys(column.style ?? {}).length)
    return undefined;
  if (column.type.kind !== "integer" && column.type.kind !== "string") return undefined;
  const value = column.type.kind === "integer" ? `cast(c${column.index} as bigint)` : `c${column.index}`;
  return (await engine.isDistinct(`select ${value} as id from (${sql})`, ["id"], rows)) ? [column.name] : undefined;
}
