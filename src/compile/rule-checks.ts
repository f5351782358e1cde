import type { Rule } from "../spec/definitions.js";
import { type Check, type CheckTest, excludeFailedRows } from "./check.js";
import { isNotTrue } from "./clauses.js";
import { ALL_ROWS, columnsReadBy, type Flow, failedConditionsOfSql, parenthesised, type Tables } from "./flow.js";

function testOf({ form, sql, where }: Rule): CheckTest {
  const applies = where && parenthesised(where);
  // A change rule is evaluated elsewhere. It filters its rows and skips failed values in the same way as an assert.
  if (form === "assert" || form === "change") return { form: "table", holds: parenthesised(sql), applies };
  if (form === "sql") return { form: "query", sql, applies };
  const fails = isNotTrue(parenthesised(sql));
  // `case` makes sure that the condition is never evaluated for a row that `where` excludes.
  return { form: "row", fails: applies ? `case when ${applies} then ${fails} else false end` : fails, applies };
}

function problemOf({ form, sql, description }: Rule): string {
  if (form === "sql" && !description) return "the rule's query returned these rows";
  const rule = description
    ? `"${description.trim().replace(/\.$/, "")}"`
    : `\`${sql.text.replace(/\s+/g, " ").trim()}\``;
  // The message of an assert has no row count before it, so this starts the sentence.
  return `${form === "assert" ? "The" : "the"} rule ${rule} failed`;
}

/** Undefined if earlier failures leave nothing for the rule to check. */
export function ruleCheck(flow: Flow, rule: Rule, tables: Tables): Check | undefined {
  const fragments = rule.where ? [rule.sql, rule.where] : [rule.sql];
  const read = fragments.flatMap((sql) => columnsReadBy(sql, flow, tables));
  const failedWhen = fragments.flatMap((sql) => failedConditionsOfSql(sql, flow, tables));
  if (rule.form !== "check" && flow.hasUnreliableRows) failedWhen.push(ALL_ROWS);
  return excludeFailedRows(failedWhen, {
    name: rule.name,
    test: testOf(rule),
    action: rule.action,
    threshold: rule.threshold,
    userSql: fragments,
    columns: [...new Set(read.map(({ name }) => name))],
    problem: problemOf(rule),
    remedy: `Correct the data, or change the rule in ${rule.at.file.path}.`,
  });
}
