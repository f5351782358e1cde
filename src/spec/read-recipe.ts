import type { Assignment, Lookup, Name, Renaming, SortTerm, Step } from "./definitions.js";
import type { Diagnostics } from "./diagnostic.js";
import { checkNewColumns, readNames, reportRepeats } from "./names.js";
import type { Place } from "./place.js";
import { readSql } from "./read-rule.js";
import type { StepSpec } from "./schema/recipe.js";
import { readThreshold } from "./threshold.js";

function readAssignments(spec: Record<string, string>, at: Place): Assignment[] {
  return at
    .ordered(spec)
    .map(([name, text, place]) => ({ name, at: place.label, sql: readSql("expression", text, place) }));
}

/** Reads `{to: from}` pairs. A single name is used for both sides. */
function readPairs(spec: string | string[] | Record<string, string>, at: Place): Renaming[] {
  if (typeof spec === "string" || Array.isArray(spec))
    return readNames(spec, at).map((name) => ({ to: name, from: name }));
  return at.ordered(spec).map(([name, other, place]) => ({
    to: { name, at: place.label },
    from: { name: other.normalize("NFC"), at: place },
  }));
}

function readLookup(spec: NonNullable<StepSpec["lookup"]>, at: Place, diagnostics: Diagnostics): Lookup {
  const unmatched = spec.unmatched ?? "block";
  if (unmatched === "quarantine" && spec.threshold === undefined) {
    const remedy = "Say how many rows may be quarantined, such as threshold: 1% or threshold: 5 rows.";
    diagnostics.report("missing-key", at.get("unmatched"), "A lookup that quarantines needs a threshold.", remedy);
  } else if (unmatched !== "quarantine" && spec.threshold !== undefined) {
    const message = "A lookup's threshold limits the rows that it quarantines.";
    const remedy = "Add unmatched: quarantine, or remove the threshold.";
    diagnostics.report("unused-setting", at.get("threshold").label, message, remedy);
  }
  const columns = spec.columns === undefined ? undefined : readPairs(spec.columns, at.get("columns"));
  checkNewColumns(columns?.map(({ to }) => to) ?? [], diagnostics);
  return {
    kind: "lookup",
    from: { name: spec.from, at: at.get("from") },
    by: readPairs(spec.by, at.get("by")).map(({ to, from }) => ({ ours: to, theirs: from })),
    unmatched,
    threshold: readThreshold(spec.threshold ?? "0"),
    columns,
  };
}

function readSortTerm({ name, at }: Name): SortTerm {
  const [, column = name, direction = ""] = /^(.+?)\s+(asc|desc)$/i.exec(name) ?? [];
  return { name: column.replace(/^"(.+)"$/, "$1"), at, descending: direction.toLowerCase() === "desc" };
}

export function readStep(spec: StepSpec, step: Place, diagnostics: Diagnostics): Step {
  const at = step.get(Object.keys(spec)[0] ?? "");
  const summarise = spec.summarise ?? spec.summarize;
  const chosen = spec.select ?? spec.drop;
  if (spec.mutate) {
    const columns = readAssignments(spec.mutate, at);
    checkNewColumns(columns, diagnostics);
    return { kind: "mutate", columns, at };
  }
  if (summarise) {
    const by = readNames(summarise.by, at.get("by"));
    const columns = readAssignments(summarise.columns, at.get("columns"));
    checkNewColumns([...by, ...columns], diagnostics);
    return { kind: "summarise", by, columns, at };
  }
  if (chosen) {
    const names = readNames(chosen, at);
    reportRepeats(names, "column", diagnostics);
    return { kind: spec.select ? "select" : "drop", names, at };
  }
  if (spec.rename) {
    const columns = readPairs(spec.rename, at);
    checkNewColumns(
      columns.map(({ to }) => to),
      diagnostics,
    );
    reportRepeats(
      columns.map(({ from }) => from),
      "column",
      diagnostics,
    );
    return { kind: "rename", columns, at };
  }
  if (spec.filter) return { kind: "filter", sql: readSql("expression", spec.filter, at), at };
  if (typeof spec.sql === "string") return { kind: "sql", sql: readSql("query", spec.sql, at), at };
  if (spec.arrange) return { kind: "arrange", terms: readNames(spec.arrange, at).map(readSortTerm), at };
  if (spec.union) return { kind: "union", tables: readNames(spec.union, at), at };
  if (spec.lookup) return { ...readLookup(spec.lookup, at, diagnostics), at };
  return { kind: "distinct", at };
}
