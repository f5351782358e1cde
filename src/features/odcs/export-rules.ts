// Exports a rule as an ODCS quality rule, in a form that other tools can run if an equivalent one exists.
import { foldName } from "../../base/words.js";
import type { Notes } from "../../conversion/notes.js";
import { ExactNumber, type Fields, plainNumber } from "../../conversion/tree.js";
import { sqlOfRule, tablesOf } from "../../graph/dependencies.js";
import type { Rule, Sql } from "../../spec/definitions.js";
import { OPERATORS } from "./comparison.js";
import { customProperties, DATARAFT_KEY } from "./element.js";
import { PLACEHOLDER } from "./import-queries.js";
import { queryText } from "./rule-queries.js";

export const NONEMPTY = {
  name: "nonempty",
  type: "library",
  metric: "rowCount",
  mustBeGreaterThan: 0,
  severity: "error",
};

/** Whether the SQL means the same in a plain query, which has no table called data and no parameters. */
function isPortable(sql: Sql): boolean {
  const { facts, form, text } = sql;
  if (!facts || facts.usesBusinessDate || text.match(PLACEHOLDER)) return false;
  if (form === "query") return true;
  return !facts.readsOtherRows && !tablesOf(sql).length && !facts.columns.some(({ name }) => foldName(name) === "data");
}

function rowCountOf({ form, sql, where }: Rule): Fields | undefined {
  const [, sign, rows] = /^count\(\*\) *([<>=]+) *(0|[1-9]\d*)$/i.exec(sql.text) ?? [];
  const [key] = Object.entries(OPERATORS).find(([, operator]) => operator === sign) ?? [];
  if (form !== "assert" || where || !key || !rows) return undefined;
  return { type: "library", metric: "rowCount", [key]: new ExactNumber(rows) };
}

function queryOf(rule: Rule): Fields | undefined {
  const { form, sql, where, threshold } = rule;
  if (form === "change" || !sqlOfRule(rule).every(isPortable)) return undefined;
  const isPercentage = threshold.text.endsWith("%");
  const most = plainNumber(threshold.text.replace(/[^\d.]/g, "")) ?? "0";
  return {
    type: "sql",
    query: queryText({ form, isPercentage, sql: sql.text, where: where?.text }),
    [most === "0" ? "mustBe" : "mustBeLessOrEqualTo"]: new ExactNumber(most),
    unit: form === "assert" ? undefined : isPercentage ? "percent" : "rows",
  };
}

function customOf({ form, sql, where, threshold, maxChange }: Rule): Fields {
  const implementation = {
    [form]: form === "change" ? { measure: sql.text, max: maxChange } : sql.text,
    where: where?.text,
    threshold: threshold.text === "0" ? undefined : threshold.text,
  };
  return { type: "custom", engine: DATARAFT_KEY, implementation };
}

export function qualityOf(rule: Rule, id: string, notes: Notes): Fields {
  const { name, description, action } = rule;
  const portable = rowCountOf(rule) ?? queryOf(rule);
  if (!portable) notes.add("remark", `${id}.${name}`, "It is a custom rule, which only DataRaft runs.");
  return {
    name,
    description,
    ...(portable ?? customOf(rule)),
    severity: action === "warn" ? "warning" : "error",
    customProperties: customProperties({ action: action === "quarantine" ? action : undefined }),
  };
}
