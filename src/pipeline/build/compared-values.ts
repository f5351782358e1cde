// Says what the two sides of a failed `assert` were. This runs only after a failure.
import { flatMapAsync } from "../../base/async.js";
import { absolute, exactText, parseExact, subtract } from "../../base/exact.js";
import type { Check } from "../../compile/check.js";
import { isNotTrue } from "../../compile/clauses.js";
import { applicableRows } from "../../compile/flags.js";
import { from, parenthesised, readsMasked, type StoredFlow, type Tables, withTables } from "../../compile/flow.js";
import type { Cell } from "../../engines/engine.js";
import { EngineError } from "../../engines/engine-error.js";
import { engineOf } from "../../engines/engines.js";
import { modeOf } from "../../engines/evaluate.js";
import { MASK } from "../../governance/mask.js";
import type { Sql } from "../../spec/definitions.js";
import { type Comparison, comparisonsIn } from "../../sql/comparisons.js";
import type { RunContext } from "../shared/context.js";

const MAX_COMPARISONS = 10;
/** A number, date, time or boolean. Other text could be anything from a row, and records must not hold that. */
const SHOWN = /^([-+]?[\d.]+(e[-+]?\d+)?|\d{4}-\d\d-\d\d[\d :.+-]*( \w+(\/\w+)*)?|true|false)$/i;

function shown(value: Cell | undefined): string {
  if (value === undefined) return MASK;
  return value === null ? "null" : SHOWN.test(String(value).trim()) ? String(value).trim() : "a text";
}

function isConstant({ facts }: Sql): boolean {
  return (facts?.tree as { class?: string } | undefined)?.class === "CONSTANT";
}

/** A value is undefined if it is classified. */
function sentenceOf({ left, right }: Comparison, values: (Cell | undefined)[]): string {
  const nameOf = ({ text }: Sql): string => `\`${text.replace(/\s+/g, " ")}\``;
  const [first = "", second = ""] = values.map(shown);
  const [a, b] = [parseExact(first), parseExact(second)];
  const sides = isConstant(left)
    ? `${nameOf(right)} is ${second}, against ${left.text}`
    : `${nameOf(left)} is ${first}, against ${isConstant(right) ? right.text : `${second} for ${nameOf(right)}`}`;
  return a && b ? `${sides}. The difference is ${exactText(absolute(subtract(a, b)))}` : sides;
}

/** Returns the check, with the values of each comparison that failed added to its problem. */
export async function withComparedValues(
  context: RunContext,
  flow: StoredFlow,
  check: Check,
  tables: Tables,
): Promise<Check> {
  const [condition, ...filter] = check.userSql;
  if (check.test.form !== "table" || !condition) return check;
  const rows = applicableRows(flow, check, tables);
  const comparisons = await comparisonsIn({ rows: (query) => context.engine.select(query) }, condition);
  const sentences = await flatMapAsync(comparisons.slice(0, MAX_COMPARISONS), async (comparison) => {
    const sides = [comparison.left, comparison.right];
    // What a classified total is compared with is a figure of the same kind, so neither side is shown.
    if (readsMasked(sides, flow, new Map())) return [];
    const isHidden = sides.map((side) => !isConstant(side) && readsMasked([side, ...filter], flow, tables));
    if (sides.every((side, index) => isHidden[index] || isConstant(side))) return [];
    const fails = isNotTrue(`(${sides.map(parenthesised).join(` ${comparison.operator} `)})`);
    const values = sides.map((side) => `cast(${parenthesised(side)} as varchar)`);
    const query = `${withTables(sides, rows, tables)}select ${fails}, ${values.join(", ")}, count(*) from ${from(rows)}`;
    try {
      const [[hasFailed, ...cells] = []] = await engineOf(context, flow).select(query, modeOf([check]));
      return hasFailed
        ? sentenceOf(
            comparison,
            sides.map((_, index) => (isHidden[index] ? undefined : cells[index])),
          )
        : [];
    } catch (error) {
      // The rule itself may not have needed this side, as after `false and`.
      if (error instanceof EngineError && error.isDataError) return [];
      throw error;
    }
  });
  return { ...check, problem: [check.problem, ...new Set(sentences)].join(". ") };
}
