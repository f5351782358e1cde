// Which columns are numbers, and how the file writes them. One style holds for all of an input.
import { decimalMark } from "../../compile/read-number.js";
import type { ColumnType } from "../../spec/column-type.js";
import { type Choice, STRING, type Subject, type Trial, type Values } from "./values.js";

type Style = Trial["style"];

/** The plainest first. */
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

/** Digits under these names are no quantities, whatever they look like. */
const CODE_NAME =
  /(^|_)(zip(code)?|postcode|postal_code|code_postal|plz|(tele)?phone|telefon|fax|iban|isbn|ean|gtin|ssn|siren|siret|version|ip)(_(code|number|no|address))?$/;

/** Past so many decimals, values come from floating-point arithmetic. */
const MOST_DECIMALS = 9;
const SPARE_DIGITS = 3;

interface Numeric extends Subject {
  /** Its values with 9 for every digit, and one spelling for each mark. */
  shapes: string[];
  /** One of them ends as 1,250 does. */
  hasRoundGroup: boolean;
}

interface Reading extends Trial {
  column: Numeric;
}

async function numericColumns(values: Values, subjects: readonly Subject[]): Promise<Numeric[]> {
  // Leading zeros, 12E3 and +4930123456 are codes: as numbers they would lose what they say.
  const isCode = `regexp_matches(text, '^[-+]?0\\d|^-0$|^\\d+[eE]\\d+$|^\\+[\\d ]{6,}$')`;
  const isPlausible = `regexp_full_match(text, '[-+]?([\\d.,''’\\p{Zs}]{0,60}\\d)([eE][-+]?\\d+)?')`;
  // The engine's translate takes several times as long.
  const nines = [..."012345678"].reduce((text, digit) => `replace(${text}, '${digit}', '9')`, "text");
  const shape = `case when ${isPlausible} and not ${isCode} then ${nines} else '?' end`;
  const found = await values.engine.select<[number, string[], boolean]>(
    `select col, list(distinct ${shape}), bool_or(text like '%,__0' or text like '%.__0') from ${values.all} group by col`,
  );
  const plain = (text: string): string => text.toLowerCase().replaceAll("’", "'").replace(/\s/g, " ");
  const byIndex = new Map(
    found.map(([index, shapes, hasRoundGroup]) => [index, { shapes: shapes.map(plain), hasRoundGroup }]),
  );
  return subjects.flatMap((subject) => {
    const facts = byIndex.get(subject.index);
    if (!facts || facts.shapes.includes("?") || CODE_NAME.test(subject.name)) return [];
    const isDialled = facts.shapes.every((text) => /^\+9+$/.test(text));
    return isDialled ? [] : [{ ...subject, ...facts }];
  });
}

function has({ shapes }: Numeric, mark: string | undefined): boolean {
  return mark !== undefined && shapes.some((shape) => shape.includes(mark));
}

/** The part of a style that bears on the column. Undefined where the column has a mark that the style lacks. */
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
  return scale > MOST_DECIMALS ? [{ kind: "number" }, ...decimal] : decimal;
}

function settingsOf({ decimal, thousands }: Style): string {
  const settings = [decimal ? `decimal: "${decimal}"` : [], thousands ? `thousands: "${thousands}"` : []];
  return settings.flat().join(" and ") || "no decimal or thousands setting";
}

/** The decimal marks with which the column can be read; none if it has neither point nor comma. */
function marksOf(column: Numeric, readings: readonly Reading[]): string[] {
  if (!has(column, ".") && !has(column, ",")) return [];
  const marks = new Set(readings.filter((reading) => reading.column === column).map(({ style }) => decimalMark(style)));
  return [...marks];
}

/** 776 beside 1,250: whatever writes three decimals would have written 776,000, and whatever drops zeros, 1,25. */
function markByGrouping(column: Numeric): string[] {
  if (!column.hasRoundGroup || !column.shapes.some((shape) => /^-?999$/.test(shape))) return [];
  return [has(column, ",") ? "." : ","];
}

function ambiguity(column: Numeric): string {
  const [mark, asDecimals] = has(column, ",") ? [",", 'decimal: "," and the type'] : [".", "the type"];
  return `Left as a string: its "${mark}" may mark thousands or decimals. Set thousands: "${mark}" and the type integer, or ${asDecimals} decimal(12,3).`;
}

/** `isPointed`: the format itself writes numbers with a decimal point, as JSON and workbooks do. */
export async function chooseNumbers(
  values: Values,
  subjects: readonly Subject[],
  isPointed: boolean,
): Promise<Map<number, Choice>> {
  const columns = await numericColumns(values, subjects);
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
  const isTwofold = (column: Numeric): boolean => marks.get(column)?.length === 2;
  const proven = [...marks.values()].filter((found) => found.length === 1).flat();
  if (isPointed) proven.push(".");
  const [mark, rival] = new Set(proven.length ? proven : columns.filter(isTwofold).flatMap(markByGrouping));
  const agreed = rival ? undefined : mark;

  const readingOf = (column: Numeric, style: Style): Reading | undefined => {
    if (isTwofold(column) && !agreed) return undefined;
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
      const note = `Its "${own}" is taken to mark ${meaning}, going by the file's other numbers.`;
      choices.set(column.index, { ...reading, note: isTwofold(column) && !isPointed ? note : undefined });
    } else if (other) {
      const note = `Left as a string: as a number it needs ${settingsOf(other.style)}, which does not suit the other columns.`;
      choices.set(column.index, { type: STRING, note: isTwofold(column) && !agreed ? ambiguity(column) : note });
    }
  }
  return choices;
}
