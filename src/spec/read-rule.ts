import type { Rule, Sql } from "./definitions.js";
import type { Diagnostics } from "./diagnostic.js";
import type { Place } from "./place.js";
import type { RuleSpec } from "./schema/contract.js";
import { readThreshold } from "./threshold.js";

export const BUILT_IN_NAME =
  /^(readable|schema|nonempty|unique_key|recipe|(type|not_null|unique|enum|min|max|pattern|length|references|lookup):[^:].*)$/;

export const RULE_FORMS = ["check", "assert", "sql", "change"] as const;

export function readSql(form: Sql["form"], text: string, at: Place): Sql {
  return { form, text: text.replace(/[\s;]+$/, (end) => (form === "query" ? "" : end.trimEnd())).normalize("NFC"), at };
}

export function readRule(spec: RuleSpec, at: Place, diagnostics: Diagnostics): Rule | undefined {
  const [form, second] = RULE_FORMS.filter((key) => spec[key] !== undefined);
  if (!form || second) {
    const remedy =
      "Use check for each row, assert for the whole table, sql for a query that returns failing rows, or change.";
    const message = "A rule needs exactly one of check, assert, sql and change.";
    diagnostics.report("invalid-rule", second ? at.get(second).label : at, message, remedy);
    return undefined;
  }
  if (spec.with) diagnostics.report("unused-setting", at.get("with").label, "with is only for use.", "Remove it.");
  const sql =
    form === "change"
      ? readSql("expression", spec.change?.measure ?? "", at.get(form, "measure"))
      : readSql(form === "sql" ? "query" : "expression", spec[form] ?? "", at.get(form));
  // The name does not change with the values of variables.
  const name =
    spec.name ?? `${form === "change" ? "change in " : ""}${(sql.at.template ?? sql.text).replace(/\s+/g, " ").trim()}`;
  const action = spec.action ?? "block";
  if (BUILT_IN_NAME.test(name)) {
    const remedy = "Give the rule another name.";
    diagnostics.report("invalid-name", at.get("name"), `A built-in check is already called ${name}.`, remedy);
  }
  if (action === "quarantine" && form !== "check") {
    const remedy = "Use action: block or warn.";
    diagnostics.report("invalid-rule", at.get("action"), "Only a check rule can quarantine rows.", remedy);
  } else if (action === "quarantine" && spec.threshold === undefined) {
    const remedy = "Say how many rows may be quarantined, such as threshold: 1% or threshold: 5 rows.";
    diagnostics.report("missing-key", at.get("action"), "A rule that quarantines needs a threshold.", remedy);
  }
  if ((form === "assert" || form === "change") && spec.threshold !== undefined) {
    const remedy = "Remove its threshold.";
    diagnostics.report("unused-setting", at.get("threshold").label, "This rule passes or fails as a whole.", remedy);
  }
  const where = spec.where === undefined ? undefined : readSql("expression", spec.where, at.get("where"));
  const threshold = readThreshold(spec.threshold ?? "0");
  return { name, description: spec.description, form, sql, maxChange: spec.change?.max, where, action, threshold, at };
}

export function readRules(specs: RuleSpec[] | undefined, at: Place, diagnostics: Diagnostics): Rule[] {
  return (specs ?? []).flatMap((spec, index) => readRule(spec, at.get(index), diagnostics) ?? []);
}

export function checkRuleNames(rules: readonly Rule[], diagnostics: Diagnostics): void {
  const seen = new Set<string>();
  for (const { name, at } of rules) {
    if (seen.has(name)) {
      const remedy = "Give each a name of its own.";
      diagnostics.report("duplicate-name", at.get("name"), `Two rules are called ${name}.`, remedy);
    }
    seen.add(name);
  }
}
