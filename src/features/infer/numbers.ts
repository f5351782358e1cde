// Detects numeric columns and their number format. One format applies to the whole input.
import { decimalMark } from "../../compile/text-style.js";
import type { ColumnType } from "../../types/column-type.js";
import { type Candidate, type Choice, type ColumnId, STRING, type Values } from "./values.js";

type Style = Candidate["style"];

/** The simplest first. */
export const NUMBER_STYLES: Style[] = [
  {},
  { decimal: "," },
  { thousands: "," },
  { decimal: ",", thousands: "." },
  { thousands: " " },
  { decimal: ",", thousands: " " },
  { thousands: "'" },
  { decimal: ",", thousands: "'" },
];

/** Columns with these names hold codes, even if they look like numbers. */
const CODE_NAME =
  /(^|_)(zip(code)?|postcode|postal_code|code_postal|plz|(tele)?phone|telefon|fax|iban|isbn|ean|gtin|ssn|siren|siret|version|ip)(_(code|number|no|address))?$/;

/** Values with more decimals than this are assumed to be floating-point numbers. */
const MAX_DECIMALS = 9;
const SPARE_DIGITS = 3;

interface Numeric extends ColumnId {
  /** Its values with every digit replaced by 9, and with separators normalised. */
  shapes: string[];
  /** True if a value ends in a separator and three digits, the last one zero, as in 1,250. */
  hasRoundGroup: boolean;
}

interface Reading extends Candidate {
  column: Numeric;
}

async function numericColumns(values: Values, candidates: readonly ColumnId[]): Promise<Numeric[]> {
  // Leading zeros, 12E3 and +4930123456 indicate codes, which would lose information as numbers.
  const isCode = `regexp_matches(text, '^[-+]?0\\d|^-0$|^\\d+[eE]\\d+$|^\\+[\\d ]{6,}$')`;
  const isPlausible = `regexp_full_match(text, '[-+]?([\\d.,''’\\p{Zs}]{0,60}\\d)([eE][-+]?\\d+)?')`;
  // Nested replace calls are several times faster than the engine's translate.
  const nines = [..."012345678"].reduce((text, digit) => `replace(${text}, '${digit}', '9')`, "text");
  const shape = `case when ${isPlausible} and not ${isCode} then ${nines} else '?' end`;
  const found = await values.engine.select<[number, string[], boolean]>(
    `select col, list(distinct ${shape}), bool_or(text like '%,__0' or text like '%.__0') from ${values.all} group by col`,
  );
  const plain = (text: string): string => text.toLowerCase().replaceAll("’", "'").replace(/\s/g, " ");
  const byIndex = new Map(
    found.map(([index, shapes, hasRoundGroup]) => [index, { shapes: shapes.map(plain), hasRoundGroup }]),
  );
  return candidates.flatMap((column) => {
    const facts = byIndex.get(column.index);
    if (!facts || facts.shapes.includes("?") || CODE_NAME.test(column.name)) return [];
    const isPhoneNumber = facts.shapes.every((text) => /^\+9+$/.test(text));
    return isPhoneNumber ? [] : [{ ...column, ...facts }];
  });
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
  const [whole, scale] = [digits(0), digits(1)];
  if (!scale) return [{ kind: "integer" }];
  const precision = [12, 18].find((size) => size >= whole + scale + SPARE_DIGITS) ?? 38;
  const decimal: ColumnType[] = scale <= precision ? [{ kind: "decimal", precision, scale }] : [];
  return scale > MAX_DECIMALS ? [{ kind: "number" }, ...decimal] : decimal;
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
  const columns = await numericColumns(values, candidates);
  const trials = columns.flatMap((column) => {
    const styles = new Map(
      NUMBER_STYLES.map((style) => styleFor(column, style)).map((own) => [JSON.stringify(own), own]),
    );
    return [...styles.values()].flatMap((style) =>
      style ? typesFor(column, style).map((type) => ({ index: column.index, column, type, style })) : [],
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
    return readings.find((reading) => reading.column === column && JSON.stringify(reading.style) === own);
  };
  const [best = {}] = NUMBER_STYLES.filter((style) => !agreed || decimalMark(style) === agreed)
    .map((style) => ({ style, typed: columns.filter((column) => readingOf(column, style)).length }))
    .sort((a, b) => b.typed - a.typed)
    .map(({ style }) => style);

  const choices = new Map<number, Choice>();
  for (const column of columns) {
    const reading = readingOf(column, best);
    const other = readings.find((candidate) => candidate.column === column);
    if (reading) {
      const [own, meaning] = [has(column, ",") ? "," : ".", reading.type.kind === "integer" ? "thousands" : "decimals"];
      const note = `Its "${own}" is assumed to mark ${meaning}, based on the file's other numbers.`;
      choices.set(column.index, { ...reading, note: isAmbiguous(column) && !usesDecimalPoint ? note : undefined });
    } else if (other) {
      const note = `Left as a string: as a number it needs ${settingsOf(other.style)}, which does not suit the other columns.`;
      choices.set(column.index, { type: STRING, note: isAmbiguous(column) && !agreed ? ambiguityNote(column) : note });
    }
  }
  return choices;
}
