import type { Sql } from "../spec/definitions.js";
import type { Diagnostics } from "../spec/diagnostic.js";
import { fillSql } from "../spec/fill-variables.js";
import { Place } from "../spec/place.js";
import { readSql } from "../spec/read-rule.js";
import type { Variables } from "../spec/variables.js";
import type { Analyser } from "../sql/analyser.js";
import { parseAll } from "../sql/parse.js";

/** Parses SQL from outside the specs, such as a query on the command line. The same restrictions apply to it. */
export async function parseStandaloneSql(
  analyser: Analyser,
  form: Sql["form"],
  text: string,
  source: string,
  diagnostics: Diagnostics,
  variables: Variables = new Map(),
): Promise<Sql> {
  const at = new Place({ path: source, text }, 0, text.length);
  at.scalar = text;
  const filled = fillSql(at, variables, diagnostics);
  const sql = readSql(form, String(filled.scalar), filled);
  await parseAll(analyser.session, [sql], diagnostics, analyser.macros);
  return sql;
}
