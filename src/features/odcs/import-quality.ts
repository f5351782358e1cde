// The quality rules of an ODCS table and of its properties.

import { freeName } from "../../conversion/ids.js";
import { type Notes, Untranslatable } from "../../conversion/notes.js";
import { fieldsOf, treeOf } from "../../conversion/tree.js";
import { BUILT_IN_NAME } from "../../spec/read-rule.js";
import { comparisonsOf } from "./comparison.js";
import { type DraftColumn, type DraftTable, rulesUnder } from "./draft.js";
import { DATARAFT_KEY, type Element } from "./element.js";
import { metricRule, type QualityRule, type Translation } from "./import-metrics.js";
import { queryRule } from "./import-queries.js";

function translated(quality: QualityRule, metric: string | undefined, tables: readonly DraftTable[]): Translation {
  const { element } = quality;
  const type = element.text("type") ?? (metric ? "library" : element.peek("query") ? "sql" : "text");
  if (type === "library" && metric) return metricRule(metric, quality);
  const query = element.text("query");
  if (type === "sql" && query) return { rule: queryRule(query, quality, tables) };
  if (type === "text") throw new Untranslatable("It is only a description, with nothing to run.");
  if (type !== "custom")
    throw new Untranslatable(`Its type is ${type}, and it has no metric or query that suits that.`);
  const [engine, implementation] = [element.text("engine"), element.take("implementation")];
  if (engine !== DATARAFT_KEY || !implementation?.entries)
    throw new Untranslatable(`It is written for ${engine ?? "another tool"}.`);
  return { rule: fieldsOf(treeOf(implementation)) };
}

function importRule(quality: QualityRule, tables: readonly DraftTable[], notes: Notes): void {
  const { element, table, column } = quality;
  const metric = element.text("metric") ?? element.text("rule");
  const { rule, settings } = translated(quality, metric, tables);
  const given = element.text("name") || element.text("id");
  const warns = /^(warn(ing)?|info)$/i.test(element.text("severity") ?? "");
  const quarantines = element.dataraftSettings()?.action === "quarantine" && !warns;
  if (!warns && given === "nonempty" && rule.assert === "count(*) > 0") {
    table.needsRows = true;
    return;
  }
  // A rule that has a name of its own is reported under that name, which a setting cannot be.
  if (column && settings && !warns && !quarantines && (!given || BUILT_IN_NAME.test(given))) {
    Object.assign(column.settings, settings);
    return;
  }
  const wanted = given || [column?.name ?? [], metric ?? "query"].flat().join("_");
  const taken = table.rules.map(({ name }) => name);
  const safe = BUILT_IN_NAME.test(wanted) ? `rule_${wanted}` : wanted;
  const name = taken.includes(safe) ? freeName(safe, taken) : safe;
  if (given && name !== given) notes.add("remark", element.name, `Its name is taken, so it is called ${name}.`);
  const canQuarantine = quarantines && rule.check !== undefined;
  if (quarantines && !canQuarantine)
    notes.add("check", element.name, "The rule no longer checks single rows, so it blocks instead of quarantining.");
  table.rules.push({
    name,
    description: element.text("description"),
    ...rule,
    action: warns ? "warn" : canQuarantine ? "quarantine" : undefined,
    threshold: rule.threshold ?? (canQuarantine ? "0" : undefined),
  });
}

export function importQuality(table: DraftTable, tables: readonly DraftTable[], notes: Notes): void {
  const owners: [Element, DraftColumn?][] = table.columns.map((column) => [column.element, column]);
  for (const [owner, column] of [...owners, [table.element] as [Element, DraftColumn?]]) {
    for (const element of rulesUnder(owner)) {
      const isImported = notes.attempt("check", element.name, () => {
        const unit = element.text("unit") ?? "rows";
        const isPercent = /^(percent(age)?|%)$/i.test(unit);
        if (!isPercent && !/^rows?$/i.test(unit) && !element.peek("query"))
          throw new Untranslatable(`Its unit, ${unit}, is neither rows nor percent.`);
        importRule({ element, table, column, isPercent, comparisons: comparisonsOf(element, notes) }, tables, notes);
        return true;
      });
      if (!isImported) element.markAllRead();
    }
  }
}
