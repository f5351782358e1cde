// Detects numeric columns and their number format. One format applies to the whole input.

import { list } from "../../base/words.js";
import { decimalMark } from "../../compile/text-style.js";
import type { ColumnType } from "../../types/column-type.js";
import { type Numeric, numericColumns, unitStyle } from "./number-shapes.js";
import { type Candidate, type Choice, type ColumnId, STRING, type Values } from "./values.js";

type Style = Candidate["style"];

/** The simplest first. */
const NUMBER_STYLES: Style[] = [
  {},
  { decimal: "," },
  { thousands: "," },
  { decimal: ",", thousands: "." },
  { thousands: " " },
  { decimal: ",", thousands: " " },
  { thousands: "'" },
  { decimal: ",", thousands: "'" },
];

/** Values with more decimals than this are assumed to be floating-point numbers. */
const MAX_DECIMALS = 9;
const SPARE_DIGITS = 3;

interface Reading extends Candidate {
  column: Numeric;
  /** The part of `style` that says how decimals and thousands are marked. */
  marks: Style;
}

function has({ shapes }: Numeric, mark: string | undefined): boolean {
  return mark !== undefined && shapes.some((shape) => shape.includes(mark));
}

/** The part of a style that the column needs. Undefined if the column has a separator that the style lacks. */
function styleFor(column: Numeric, style: Style): Style | undefined {
  const point = decimalMark(style);
  if ([".", ",", " ", "'"].some((mark) => has(column, mark) && mark !== point && mark !== style.thousands))
    return undefined;
  if (has(column, style.thousands)) return style;
  return has(column, style.decimal) ? { decimal: style.decimal } : {};
}

/** The types to try, the best first. */
function typesFor(column: Numeric, style: Style): ColumnType[] {
  if (has(column, "e")) return [{ kind: "number" }];
  const digits = (part: number): number =>
    column.shapes.reduce(
      (most, shape) => Math.max(most, shape.split(decimalMark(style))[part]?.replace(/\D/g, "").length ?? 0),
      0,
    );
  const [whole, scale] = [digits(0), digits(1) + (column.units.includes("%") ? 2 : 0)];
  if (!scale) return [{ kind: "integer" }];
  const precision = [12, 18].find((size) => size >= whole + scale + SPARE_DIGITS) ?? 38;
  const decimal: ColumnType[] = scale <= precision ? [{ kind: "decimal", precision, scale }] : [];
  return scale > MAX_DECIMALS ? [{ kind: "number" }, ...decimal] : decimal;
}

/** The decimal mark is always stated, so that each trial tests one reading. */
function trialOf(column: Numeric, type: ColumnType, marks: Style): Reading {
  return {
    index: column.index,
    column,
    type,
    marks,
    style: { ...marks, decimal: decimalMark(marks), ...unitStyle(column) },
  };
}

/** Whether this or a later delivery may have a value such as `1,200`, which does not show its own reading. */
function needsSetting({ marks, type }: Reading): boolean {
  const hasThreeDecimals = type.kind === "number" || (type.kind === "decimal" && type.scale > 2);
  return marks.thousands === "," || marks.thousands === "." || (marks.decimal === "," && hasThreeDecimals);
}

function choiceOf({ type, marks, column }: Reading, isDeclared: boolean): Choice {
  // `thousands: "."` implies the decimal comma.
  const declared = marks.thousands === "." ? { thousands: "." } : marks;
  return { type, style: { ...(isDeclared ? declared : {}), ...unitStyle(column) } };
}

function settingsOf({ decimal, thousands }: Style): string {
  const settings = [decimal ? `decimal: "${decimal}"` : [], thousands ? `thousands: "${thousands}"` : []];
  return settings.flat().join(" and ") || "no decimal or thousands setting";
}

/** The decimal marks with which the column can be read. Empty if it has neither a point nor a comma. */
function marksOf(column: Numeric, readings: readonly Reading[]): string[] {
  if (!has(column, ".") && !has(column, ",")) return [];
  const marks = new Set(readings.filter((reading) => reading.column === column).map(({ style }) => decimalMark(style)));
  return [...marks];
}

/** With 776 next to 1,250, the comma marks thousands: fixed decimals would give 776,000, and trimmed ones 1,25. */
function decimalMarkFromGrouping(column: Numeric): string[] {
  if (!column.hasRoundGroup || !column.shapes.some((shape) => /^-?999$/.test(shape))) return [];
  return [has(column, ",") ? "." : ","];
}

function ambiguityNote(column: Numeric): string {
  const [mark, asDecimals] = has(column, ",") ? [",", 'decimal: "," and the type'] : [".", "the type"];
  return `Left as a string: its "${mark}" may mark thousands or decimals. Set thousands: "${mark}" and the type integer, or ${asDecimals} decimal(12,3).`;
}

/** `usesDecimalPoint` is true if the file format always writes a decimal point, as JSON and workbooks do. */
export async function chooseNumbers(
  values: Values,
  candidates: readonly ColumnId[],
  usesDecimalPoint: boolean,
): Promise<Map<number, Choice>> {
  const numeric = await numericColumns(values, candidates);
  const columns = numeric.filter(({ units }) => units.length < 2);
  const trials = columns.flatMap((column) => {
    const styles = new Map(
      NUMBER_STYLES.map((style) => styleFor(column, style)).map((own) => [JSON.stringify(own), own]),
    );
    return [...styles.values()].flatMap((style) =>
      style ? typesFor(column, style).map((type) => trialOf(column, type, style)) : [],
    );
  });
  const readings = await values.passing(trials);
  const marks = new Map(columns.map((column) => [column, marksOf(column, readings)]));
  const isAmbiguous = (column: Numeric): boolean => marks.get(column)?.length === 2;
  const proven = [...marks.values()].filter((found) => found.length === 1).flat();
  if (usesDecimalPoint) proven.push(".");
  const [mark, conflicting] = new Set(
    proven.length ? proven : columns.filter(isAmbiguous).flatMap(decimalMarkFromGrouping),
  );
  const agreed = conflicting ? undefined : mark;

  const readingOf = (column: Numeric, style: Style): Reading | undefined => {
    if (isAmbiguous(column) && !agreed) return undefined;
    const own = JSON.stringify(styleFor(column, style));
    return readings.find((reading) => reading.column === column && JSON.stringify(reading.marks) === own);
  };
  const [best = {}] = NUMBER_STYLES.filter((style) => !agreed || decimalMark(style) === agreed)
    .map((style) => ({ style, typed: columns.filter((column) => readingOf(column, style)).length }))
    .sort((a, b) => b.typed - a.typed)
    .map(({ style }) => style);

  const isDeclared = columns.flatMap((column) => readingOf(column, best) ?? []).some(needsSetting);
  const choices = new Map<number, Choice>();
  for (const column of numeric) {
    const other = readings.find((candidate) => candidate.column === column);
    const standsAlone = other && !isDeclared && !isAmbiguous(column) && !needsSetting(other);
    const reading = readingOf(column, best) ?? (standsAlone ? other : undefined);
    if (reading) {
      const [own, meaning] = [has(column, ",") ? "," : ".", reading.type.kind === "integer" ? "thousands" : "decimals"];
      const assumed = `Its "${own}" is assumed to mark ${meaning}, based on the file's other numbers.`;
      const note = isAmbiguous(column) && !usesDecimalPoint ? assumed : undefined;
      choices.set(column.index, { ...choiceOf(reading, isDeclared), note });
    } else if (other) {
      const note = `Left as a string: as a number it needs ${settingsOf(other.marks)}, which does not suit the other columns.`;
      choices.set(column.index, { type: STRING, note: isAmbiguous(column) && !agreed ? ambiguityNote(column) : note });
    } else if (column.units.length > 1)
      choices.set(column.index, { type: STRING, note: `Left as a string: it mixes ${list(column.units)}.` });
  }
  return choices;
}
