// What the specs say about a file input's columns before the file is seen.
import type { SourceColumn } from "../../adapters/protocol.js";
import { byName, findNamed, foldName } from "../../base/words.js";
import { enumPattern } from "../../compile/enum-pattern.js";
import type { TextStyle } from "../../compile/text-style.js";
import { isMasked } from "../../governance/classification.js";
import type { DataInput, Product, Step } from "../../spec/definitions.js";
import { type ColumnType, parseType, typeName } from "../../types/column-type.js";
import { findColumns, nameColumns } from "./headers.js";
import type { WantedColumn } from "./scan.js";

export interface ExpectedColumn extends WantedColumn {
  /** The input itself declares the column, and not only the product's contract. */
  declared: boolean;
  /** In a glob, every file must have it if any has. */
  inEveryFile: boolean;
  /** The recipe gives it a new value, so a value that already has a type need not fit `type` yet. */
  recomputed: boolean;
  masked: boolean;
  /** The recipe reads the column and does not create it. Set only where a folder's name could give its value. */
  isUsed?: boolean;
  format?: string;
  timezone?: string;
}

function namesIn(step: Step): string[] {
  switch (step.kind) {
    case "mutate":
    case "summarise":
      return [...("by" in step ? step.by : []), ...step.columns.flatMap(({ sql }) => sql.facts?.columns ?? [])].map(
        ({ name }) => name,
      );
    case "filter":
    case "sql":
      return step.sql.facts?.columns.map(({ name }) => name) ?? [];
    case "select":
    case "drop":
      return step.names.map(({ name }) => name);
    case "rename":
      return step.columns.map(({ from }) => from.name);
    case "arrange":
      return step.terms.map(({ name }) => name);
    case "lookup":
      return [
        ...step.by.flatMap(({ ours, theirs }) => [ours, theirs]),
        ...(step.columns ?? []).map(({ from }) => from),
      ].map(({ name }) => name);
    default:
      return [];
  }
}

/** A column takes its type from the input's `columns`, else from its contract, else from the product's. */
export function expectedColumns(product: Product, input: DataInput): ExpectedColumn[] {
  const isOutput = input === product.source && !product.recipe.length;
  const [own, output] = [byName(input.contract?.columns ?? []), byName(product.contract.columns)];
  const assigned = new Set(
    product.recipe.flatMap((step) =>
      step.kind === "mutate" || step.kind === "summarise" ? step.columns.map(({ name }) => foldName(name)) : [],
    ),
  );
  const hasQuery = product.recipe.some(({ kind }) => kind === "sql");
  const expected = new Map<string, ExpectedColumn>();
  const add = (name: string, facts: Partial<ExpectedColumn>): void => {
    const key = foldName(name);
    if (expected.has(key)) return;
    const column = own.get(key) ?? output.get(key);
    const inEveryFile = column?.nullable === false;
    const recomputed = !facts.declared && (hasQuery || assigned.has(key));
    const timezone = facts.timezone ?? own.get(key)?.timezone ?? output.get(key)?.timezone;
    const masked =
      isMasked(product.contract, output.get(key)) || (input.contract ? isMasked(input.contract, own.get(key)) : false);
    const checked = input.contract ? own.get(key) : isOutput ? output.get(key) : undefined;
    const pattern = checked && (checked.pattern ?? enumPattern(checked));
    const known = { name, inEveryFile, recomputed, timezone, masked, pattern };
    expected.set(key, { required: false, declared: false, ...facts, ...known });
  };
  const byPosition = input.settings.header === false;
  let position = 0;
  for (const { name, type, header, span, from, format, timezone, currency, percent } of input.columns) {
    if (!from) position++;
    add(name, {
      type,
      header: header ?? (byPosition && !from ? position : undefined),
      span,
      from,
      format,
      timezone,
      currency,
      percent,
      required: true,
      declared: true,
    });
  }
  for (const { name, type } of own.values()) add(name, { type, required: true, declared: true });
  for (const { name, type } of output.values()) add(name, { type, required: isOutput });
  if (input.settings.extra !== "ignore") {
    const inRules = product.rules.flatMap(({ sql, where }) => [
      ...(sql.facts?.columns ?? []),
      ...(where?.facts?.columns ?? []),
    ]);
    for (const name of [...product.recipe.flatMap(namesIn), ...inRules.map((column) => column.name)]) add(name, {});
  }
  return [...expected.values()];
}

/** The columns that have a type, by their names in the source. */
export function typedColumns(product: Product, input: DataInput): Required<SourceColumn>[] {
  const renames = product.recipe.flatMap((step) => (step.kind === "rename" ? step.columns : []));
  const isRenamedText = (name: string): boolean =>
    renames.some(
      ({ from, to }) =>
        foldName(from.name) === foldName(name) && findNamed(product.contract.columns, to.name)?.type.kind === "string",
    );
  return expectedColumns(product, input).flatMap(({ name, header, type }) => {
    const known = type ? typeName(type) : isRenamedText(name) && "string";
    return known ? { name: typeof header === "string" ? header : name, type: known } : [];
  });
}

/** Uses the source's type for a column that has no type in the specs, or whose type applies only after the recipe. */
export function withSourceTypes(
  expected: ExpectedColumn[],
  declared: readonly SourceColumn[],
  { settings }: DataInput,
): ExpectedColumn[] {
  if (!declared.some(({ type }) => type)) return expected;
  const headers = declared.map(({ name }) => name);
  const typeAt = (position = -1): ColumnType | undefined => parseType(declared[position]?.type ?? "");
  const found = findColumns(headers, expected);
  const known = expected.map((column) => {
    const own = (!column.type || column.recomputed) && typeAt(found.get(column)?.[0]);
    return own ? { ...column, type: own } : column;
  });
  if (settings.extra === "ignore") return known;
  const others = nameColumns(headers, expected, true).flatMap(({ name, isWanted }, position): ExpectedColumn[] => {
    const facts = { required: false, declared: false, inEveryFile: false, recomputed: false, masked: false };
    return isWanted ? [] : [{ ...facts, name, header: position + 1, type: typeAt(position) }];
  });
  return [...known, ...others];
}

/** The format that an input gives all its columns of one type. */
export function commonFormat(
  settings: Pick<DataInput["settings"], "date_format" | "timestamp_format">,
  kind?: ColumnType["kind"],
): string | undefined {
  if (kind === "date") return settings.date_format;
  return kind === "timestamp" || kind === "datetime" ? settings.timestamp_format : undefined;
}

export function styleOf(
  { settings }: DataInput,
  column: ExpectedColumn | undefined,
  cells: boolean,
  zone: string,
): TextStyle {
  const { trim, nulls, decimal, thousands, ambiguous_time: ambiguous } = settings;
  const format = column?.format ?? commonFormat(settings, column?.type?.kind);
  const { currency = settings.currency, percent, isPointAmbiguous } = column ?? {};
  const numbers = { decimal, thousands, currency, percent, isPointAmbiguous };
  const anySpelling = settings.spellings !== false;
  return { cells, trim, nulls, ...numbers, anySpelling, ambiguous, format, zone: column?.timezone ?? zone };
}
