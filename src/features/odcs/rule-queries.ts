// Converts between a rule and the single-number query that ODCS needs. The query is the only copy of the rule's SQL,
// so an edit to it is an edit to the rule.
import { escapeRegExp } from "../../base/quote.js";

export interface RuleQuery {
  form: "check" | "assert" | "sql";
  /** The query gives a percentage of the rows, not a count. */
  isPercentage: boolean;
  sql: string;
  where?: string;
}

export const QUOTED_OR_COMMENT = /'[^']*'|"[^"]*"|--.*|\/\*[\s\S]*?\*\//g;

/** Replaces string literals, quoted names and comments with spaces, keeping the length. */
export function blankLiterals(sql: string): string {
  return sql.replace(QUOTED_OR_COMMENT, (part) => " ".repeat(part.length));
}

function templateOf({ form, isPercentage }: Pick<RuleQuery, "form" | "isPercentage">, hasWhere: boolean): string {
  const rows = hasWhere ? "{object} WHERE <where>" : "{object}";
  const share = (failed: string, all: string): string => `coalesce(100.0 * ${failed} / nullif(${all}, 0), 0)`;
  if (form === "assert") return `SELECT CASE WHEN <sql> THEN 0 ELSE 1 END FROM ${rows}`;
  if (form === "sql") {
    const figure = isPercentage ? share("count(*)", "(SELECT count(*) FROM data)") : "count(*)";
    return `WITH data AS (SELECT * FROM ${rows}) SELECT ${figure} FROM <sql> AS offending`;
  }
  if (isPercentage) return `SELECT ${share("count(CASE WHEN <sql> IS NOT TRUE THEN 1 END)", "count(*)")} FROM ${rows}`;
  return `SELECT count(*) FROM ${rows} ${hasWhere ? "AND" : "WHERE"} <sql> IS NOT TRUE`;
}

/** Adds parentheses in a way that a trailing comment cannot hide. */
export function parenthesise(sql: string): string {
  return sql.includes("--") ? `(${sql}\n)` : `(${sql})`;
}

export function queryText(rule: RuleQuery): string {
  const template = templateOf(rule, rule.where !== undefined);
  return template.replace(/<(sql|where)>/g, (_, part: "sql" | "where") => parenthesise(rule[part] ?? ""));
}

/** The position just after the parenthesis that closes the one at `start`. */
function bracketEnd(code: string, start: number): number | undefined {
  for (let [index, depth] = [start, 0]; code[start] === "(" && index < code.length; index++) {
    if (code[index] === "(") depth++;
    if (code[index] === ")" && --depth === 0) return index + 1;
  }
  return undefined;
}

function matchTemplate(query: string, template: string): { sql?: string; where?: string } | undefined {
  const [code, parts] = [blankLiterals(query), {} as Record<string, string>];
  let position = 0;
  for (const [index, part] of template.split(/<(sql|where)>/).entries()) {
    if (index % 2) {
      const end = bracketEnd(code, position);
      if (!end) return undefined;
      parts[part] = query.slice(position + 1, end - 1).trim();
      position = end;
      continue;
    }
    const words = new RegExp(`^\\s*${escapeRegExp(part.trim()).replaceAll(" ", "\\s+")}\\s*`, "i");
    const [found] = words.exec(query.slice(position)) ?? [];
    if (found === undefined) return undefined;
    position += found.length;
  }
  return position === query.length ? parts : undefined;
}

/** Returns the rule that a query represents, if the query has one of the forms that an export writes. */
export function ruleQueryOf(query: string): RuleQuery | undefined {
  for (const form of ["check", "assert", "sql"] as const) {
    for (const isPercentage of [false, true]) {
      const { sql, where } =
        matchTemplate(query, templateOf({ form, isPercentage }, true)) ??
        matchTemplate(query, templateOf({ form, isPercentage }, false)) ??
        {};
      if (sql) return { form, isPercentage, sql, where };
    }
  }
  return undefined;
}
