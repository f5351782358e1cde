import { identifier } from "../../base/quote.js";
import { findNamed } from "../../base/words.js";
import { type Flow, namesOf, ORIGIN, quoted } from "../../compile/flow.js";
import type { Engine } from "../../engines/engine.js";

/** Adds the source file and row to a query's rows, if their columns match exactly one row of `table`. */
export async function withOrigins(engine: Engine, rows: Flow, table: Flow): Promise<Flow> {
  if (!table.hidden.includes(ORIGIN)) return rows;
  const [ours, theirs] = [await engine.describe(rows.sql), await engine.describe(table.sql)];
  const shared = namesOf(rows).filter(
    (name) => findNamed(table.columns, name) && findNamed(ours, name)?.type === findNamed(theirs, name)?.type,
  );
  if (!shared.length) return rows;
  const singles = `select ${quoted(shared)}, min(${ORIGIN}) as ${ORIGIN} from (${table.sql}) group by ${quoted(shared)} having count(*) = 1`;
  const condition = shared
    .map((name) => `found.${identifier(name)} is not distinct from singles.${identifier(name)}`)
    .join(" and ");
  return {
    ...rows,
    sql: `select found.*, singles.${ORIGIN} from (${rows.sql}) as found left join (${singles}) as singles on ${condition}`,
    hidden: [ORIGIN],
  };
}
