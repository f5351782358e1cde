// Reads a product's steps: those of its recipe, or the query of its .sql file.
import type { Adapters } from "../adapters/protocol.js";
import type { Step } from "./definitions.js";
import type { Diagnostics, Span } from "./diagnostic.js";
import { fillSql } from "./fill-variables.js";
import type { Place } from "./place.js";
import { checkPlaceholders } from "./placeholders.js";
import { readStep } from "./read-recipe.js";
import { readSql } from "./read-rule.js";
import type { ProductSpec } from "./schema/product.js";
import type { StepSpec } from "./schema/recipe.js";
import type { Variables } from "./variables.js";

export const NOT_A_PRODUCT = "If the .sql file is not a product, list it under ignore_sql in dataraft.yaml.";

/** The .sql files of a project. Paths start from the project's root. */
export interface SqlFiles {
  /** Call it first, with the Product documents. Returns a document for each .sql product that has none. */
  findProducts(documents: readonly Place[]): Place[];
  /** The file that is this product, if there is one. */
  pathOf(id: string): string | undefined;
  /** Reports a file that cannot be read, and returns undefined for it. */
  query(path: string, at: Span): Place | undefined;
}

export interface StepScope {
  sqlFiles: SqlFiles;
  /** For the .sql files. A document has its variables filled in already. */
  variables: Variables;
  adapters: Adapters;
  diagnostics: Diagnostics;
}

interface Steps {
  recipe: Step[];
  /** The recipe for the definition, with the text of each file in place of its path. */
  inline?: StepSpec[];
}

/** The paths in a document's `sql: { file: PATH }` steps. The document may still be invalid. */
export function stepFilesOf(document: Place): string[] {
  const files = document.child("recipe")?.items?.flatMap((step) => step.child("sql")?.child("file") ?? []);
  return files?.map(({ scalar }) => String(scalar)) ?? [];
}

function hasStart({ id, source, recipe }: ProductSpec, at: Place, diagnostics: Diagnostics, file?: string): boolean {
  if (file && (source || recipe)) {
    const key = source ? "source" : "recipe";
    const message = `${file} is the query of ${id}, so this document cannot have a ${key}.`;
    const remedy = `Remove the ${key}, or make the file a step: sql: { file: ${file} }. ${NOT_A_PRODUCT}`;
    diagnostics.report("conflicting-settings", at.get(key).label, message, remedy);
    return false;
  }
  if (file || source || recipe?.[0]?.sql) return true;
  const remedy = `Add source, begin the recipe with a sql step, or write the query in ${id}.sql in the specs folder.`;
  diagnostics.report("missing-key", at, "The key source is missing.", remedy);
  return false;
}

/** Undefined if a file cannot be read, or if nothing says where the rows come from. */
export function readSteps(spec: ProductSpec, at: Place, scope: StepScope): Steps | undefined {
  const { sqlFiles: files, variables, adapters, diagnostics } = scope;
  const file = files.pathOf(spec.id);
  if (!hasStart(spec, at, diagnostics, file)) return undefined;
  const written: StepSpec[] | undefined = file ? [{ sql: { file } }] : spec.recipe;
  const inline: StepSpec[] = [];
  const recipe = (written ?? []).flatMap((step, index): Step | [] => {
    if (typeof step.sql !== "object") {
      inline.push(step);
      return readStep(step, at.get("recipe", index), diagnostics);
    }
    const template = files.query(step.sql.file, at.get("recipe", index, "sql", "file"));
    if (!template) return [];
    checkPlaceholders(template, adapters, diagnostics, "sql");
    const query = fillSql(template, variables, diagnostics, at.file.instance);
    const sql = readSql("query", String(query.scalar), query);
    inline.push({ sql: sql.text });
    return { kind: "sql", sql, at: query };
  });
  return recipe.length === (written?.length ?? 0) ? { recipe, inline: written && inline } : undefined;
}
