// Looks at the values that failed a check, to suggest a setting that would read them.
import { assertPresent } from "../../base/errors.js";
import type { Check } from "../../compile/check.js";
import { columnOf, from, ORIGIN, type StoredFlow } from "../../compile/flow.js";
import { FOOTER_HINT, typeHint } from "../../compile/hints.js";
import type { Engine } from "../../engines/engine.js";
import type { Count } from "../../engines/evaluate.js";

async function failsInLastRow(engine: Engine, flow: StoredFlow, { test }: Check): Promise<boolean> {
  if (!flow.hidden.includes(ORIGIN) || test.form !== "row" || flow.rows < 2) return false;
  const [[isLast] = []] = await engine.select(
    `select max(${ORIGIN}) filter (where ${test.fails}) = max(${ORIGIN}) from ${from(flow)}`,
  );
  return isLast === true;
}

/** A better remedy than the check's own, if the values suggest one. */
export async function adviceFor(
  engine: Engine,
  flow: StoredFlow,
  { check, failed }: Count,
): Promise<string | undefined> {
  const [kind] = check.name.split(":");
  if (!check.isValidityCheck || (kind !== "type" && kind !== "not_null")) return undefined;
  const isLastRow = failed === 1 && (await failsInLastRow(engine, flow, check));
  if (kind === "not_null") return isLastRow ? `${check.remedy} ${FOOTER_HINT}` : undefined;
  const { name, rejected } = columnOf(flow, assertPresent(check.columns[0]));
  if (!rejected) return undefined;
  const texts = `select ${rejected.text} as text from ${from(flow)} where ${rejected.text} is not null limit 20000`;
  const distinct = `select distinct substr(text, 1, 100) as text from (${texts})`;
  // The sample is ordered by hash, so that a sorted file does not give only the first days of a month.
  const samples = await engine.select<[string]>(
    `select text from (${distinct}) order by ${engine.dialect.hashOf("text")} limit 100`,
  );
  return typeHint(name, rejected, samples.flat(), isLastRow);
}
