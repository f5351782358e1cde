// Imports an ODCS rule of type sql, whose query returns one number, as a DataRaft rule.
import { escapeRegExp, identifier } from "../../base/quote.js";
import { foldName } from "../../base/words.js";
import { Untranslatable } from "../../conversion/notes.js";
import type { Fields } from "../../conversion/tree.js";
import { conditionOf, thresholdOf } from "./comparison.js";
import { type DraftTable, sqlName, tableNamed } from "./draft.js";
import type { QualityRule } from "./import-metrics.js";
import { blankLiterals, parenthesise, QUOTED_OR_COMMENT, ruleQueryOf } from "./rule-queries.js";

/** The standard's two placeholders, and datacontract-cli's other names for them. */
export const PLACEHOLDER = /\$?\{(?:(object|model|table)|property|field|column)\}/g;

function fillPlaceholders(sql: string, { table, column }: QualityRule): string {
  const parts = new RegExp(`${QUOTED_OR_COMMENT.source}|${PLACEHOLDER.source}`, "g");
  return sql.replace(parts, (part) =>
    part.replace(PLACEHOLDER, (_, isTable: string | undefined) => {
      if (isTable) return part.startsWith("'") ? (table.names.at(-1) ?? "").replaceAll("'", "''") : "data";
      if (!column)
        throw new Untranslatable("Its query has a placeholder for a property, but the rule does not belong to one.");
      const [quote = ""] = /^['"]/.exec(part) ?? [];
      return quote ? column.name.replaceAll(quote, quote + quote) : sqlName(column);
    }),
  );
}

function mentions(sql: string, name: string): boolean {
  return new RegExp(`(?<![\\w'])${escapeRegExp(name)}(?![\\w'])`, "i").test(sql);
}

/** Builds CTEs that give the query its tables and columns under the names that the document uses. */
function aliasesFor(sql: string, own: DraftTable, tables: readonly DraftTable[]): string[] {
  const names = [...new Set([...tables.flatMap((table) => table.names), "data"].map(foldName))];
  return names.flatMap((name) => {
    const table = name === "data" || own.names.map(foldName).includes(name) ? own : tableNamed(tables, name);
    if (!table || !mentions(sql, name) || (table !== own && !table.source)) return [];
    const physical = table.columns.flatMap((column) => {
      const { physicalName = "" } = column;
      if (!physicalName || foldName(physicalName) === foldName(column.name) || !mentions(sql, physicalName)) return [];
      if (table.columns.some((other) => foldName(other.name) === foldName(physicalName)))
        throw new Untranslatable(`In its query, ${physicalName} could be either of two properties.`);
      return `, ${sqlName(column)} as ${identifier(physicalName)}`;
    });
    const real = table === own ? "data" : table.id;
    const isRead = new RegExp(`(\\bfrom|\\bjoin|,)\\s*"?${escapeRegExp(name)}(?![\\w.])`, "i").test(sql);
    if (!isRead || (foldName(real) === name && !physical.length)) return [];
    return `${identifier(name)} as (select *${physical.join("")} from ${identifier(real)})`;
  });
}

/** Returns the WHERE condition of a query that only counts the table's matching rows. */
function countedCondition(sql: string, { names, columns }: DraftTable): string | undefined {
  const [, table = "", condition] = /^select\s+count\((?:\*|1)\)\s+from\s+"?(\w+)"?\s+where\s+(.+)$/is.exec(sql) ?? [];
  if (!condition || !["data", ...names].some((name) => foldName(name) === foldName(table))) return undefined;
  const otherNames = [table, ...columns.flatMap(({ physicalName }) => physicalName ?? [])];
  const isMore = /\b(select|from|group|having|order|limit|offset|qualify|over)\b/i.test(blankLiterals(condition));
  return isMore || otherNames.some((name) => mentions(condition, name)) ? undefined : condition;
}

export function queryRule(written: string, quality: QualityRule, tables: readonly DraftTable[]): Fields {
  const { table, comparisons } = quality;
  const query = written.trim().replace(/[\s;]+$/, "");
  const known = ruleQueryOf(query);
  const allowed = thresholdOf(comparisons, known?.isPercentage ?? false);
  const threshold = allowed === "0" ? undefined : allowed;
  const isCount = known?.isPercentage || !quality.isPercent || allowed === "0";
  if (known && allowed && isCount && (known.form !== "assert" || !threshold)) {
    const where = known.where && fillPlaceholders(known.where, quality);
    return { [known.form]: fillPlaceholders(known.sql, quality), where, threshold };
  }
  const sql = fillPlaceholders(query, quality);
  const condition = !known && allowed && isCount && countedCondition(sql, table);
  if (condition) return { check: `${parenthesise(condition)} is not true`, threshold };
  if (!isCount && /^select\s+count\([^()]*\)\s+from\b/i.test(sql))
    throw new Untranslatable("Its unit is percent, but its query gives a count.");
  const aliases = aliasesFor(sql, table, tables);
  const start = aliases.length ? `with ${aliases.join(", ")} ` : "";
  // As a scalar subquery, a query without rows gives null and fails, and one with several is an error.
  const fails = `(${conditionOf("measured", comparisons)}) is not true`;
  return { sql: `${start}select measured from (select ${parenthesise(sql)} as measured) where ${fails}` };
}
