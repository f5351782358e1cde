// The cell formats that the engine's CSV reader converts exactly, as patterns over a file's bytes.
import { escapeRegExp } from "../../base/quote.js";
import { HOUR } from "../../compile/read-format.js";
import { SAFE_DIGITS } from "../../compile/recast-number.js";
import { decimalMark, refusesPlainNumbers } from "../../compile/text-style.js";
import type { ColumnTarget } from "../../ingest/layout/scan.js";
import { engineType, INSTANT, TEXT } from "../../types/engine-types.js";
import { bytesMatching } from "./pattern-cells.js";

/** One way to read a column. */
export interface CellForm {
  /**
   * Matches a whole cell with its quotes, and has no groups. It must be unambiguous, or a row that fails at its end
   * causes exponential backtracking.
   */
  pattern: string;
  /** For a column that needs a value: matches only cells that have one and no quotes, and is a quarter quicker. */
  bare?: string;
  /** The type that the engine reads the cell as. */
  type: string;
  /** SQL that turns what the engine read into the final value. Absent if the text still has to be converted. */
  value?(cell: string): string;
  /** Set if this form proves the column's `pattern`. Its cells also have that wider form, and are read in that way. */
  within?: CellForm;
  /** Each cell is one that the engine casts exactly, or a word such as `tbc`, which no setting could read. */
  hasWords?: boolean;
}

const compiled = new WeakMap<CellForm, RegExp>();

export function fits(form: CellForm, cell: string): boolean {
  if (!compiled.has(form)) compiled.set(form, new RegExp(`^(?:${form.pattern})$`));
  return Boolean(compiled.get(form)?.test(cell));
}

const DATE = "[1-9]\\d\\d\\d-\\d\\d-\\d\\d";
const TIME = `${HOUR}:[0-5]\\d:[0-5]\\d(?:\\.\\d{1,6})?`;
/** The year 9999 is excluded, since an offset could move a time into the year 10000. */
const LOCAL_TIMESTAMP = `(?!9999)${DATE}[T ]${TIME}`;
const DATE_CODES: Record<string, string> = { "%d": "\\d\\d", "%m": "\\d\\d", "%Y": "[1-9]\\d\\d\\d" };

/** In UTF-8, bytes below CC encode characters below U+0300. None of those combines, and only U+00A0 is a wide space. */
const COMPOSING = "\\xcc-\\xff";
const PADDING = "[ \\t]|\\xc2\\xa0";

const same = (cell: string): string => cell;

/** Any cell of a regular file. The engine misreads a quote that is neither doubled nor at a cell's very ends. */
export function anyCell(delimiter: string): CellForm {
  return { pattern: `"[^"]*(?:""[^"]*)*"|[^${delimiter}"\\r\\n]*`, type: TEXT };
}

/** Text that needs no Unicode normalisation, and whose only padding matches `spaces`. */
function normalisedText(delimiter: string, spaces = "", value = same): CellForm {
  const [inner, bare] = [`[^"${COMPOSING}]*`, `[^${delimiter}"\\r\\n${COMPOSING}]+`];
  const unpadded = (text: string): string => `${spaces}(?!${PADDING})${text}(?<!${PADDING})${spaces}`;
  return { pattern: `"${unpadded(`${inner}(?:""${inner})*`)}"|${unpadded(bare)}|${spaces}`, type: TEXT, value };
}

/**
 * The engine's reader has one date format for all columns. Returns the shared format, if the engine reads it exactly.
 */
export function dateFormatOf(targets: readonly (ColumnTarget | undefined)[]): string | undefined {
  const formats = new Set(targets.flatMap((target) => (target?.type.kind === "date" ? [target.style.format] : [])));
  const [format = ""] = formats;
  return formats.size === 1 && /^(%d([./-])%m\2%Y|%m([./-])%d\3%Y|%Y([./-])%m\4%d)$/.test(format) ? format : undefined;
}

/** The texts that the engine's own cast converts exactly, or refuses. */
export function exactForms({ type, style }: ColumnTarget, dateFormat?: string): CellForm[] {
  const as = (pattern: string): CellForm[] => [{ pattern, type: engineType(type), value: same }];
  const mark = escapeRegExp(decimalMark(style));
  if (type.kind === "date" && dateFormat)
    return as(escapeRegExp(dateFormat).replace(/%./g, (code) => DATE_CODES[code] ?? ""));
  if (style.format || refusesPlainNumbers(style)) return [];
  switch (type.kind) {
    case "integer":
      return as("-?\\d+");
    case "decimal":
      return as(`-?\\d+(?:${mark}${type.scale ? `(?:\\d{1,${type.scale}}|\\d{${type.scale}}0+)` : "0+"})?`);
    case "number":
      return as(`-?(?![\\d${mark}]{${SAFE_DIGITS + 1}})\\d+(?:${mark}\\d+)?`);
    case "boolean":
      return as("true|false|TRUE|FALSE|True|False|[tf01]");
    case "date":
      return as(DATE);
    case "time":
      return as(TIME);
    case "datetime":
      return as(LOCAL_TIMESTAMP);
    case "string":
    case "json":
    case "list":
    case "struct":
      return [];
    case "timestamp": {
      // The engine reads a timestamp much faster without a time zone than with one.
      const value = (cell: string): string => `make_timestamptz(epoch_us(${cell}))`;
      const inUtc = `${LOCAL_TIMESTAMP}(?:Z|\\+00(?::00)?)${style.zone === "UTC" ? "?" : ""}`;
      const withOffset = `${LOCAL_TIMESTAMP}(?:Z|[+-]${HOUR}(?::[0-5]\\d)?)`;
      return [
        { pattern: inUtc, type: "TIMESTAMP", value },
        { pattern: withOffset, type: INSTANT, value: same },
      ];
    }
  }
}

/** The forms to try, from the fastest to `anyCell`, which is always last. `nulls` are the texts that mean null. */
export function formsOf(
  target: ColumnTarget | undefined,
  delimiter: string,
  nulls: readonly string[],
  dateFormat?: string,
): CellForm[] {
  if (!target || decimalMark(target.style) === delimiter) return [anyCell(delimiter)];
  // The engine would read a padded null marker as a value.
  const mayBePadded = !nulls.length;
  const bareAs = (pattern: string): string | undefined => (target.isNullable ? undefined : pattern);
  if (target.type.kind === "string") {
    const trimmed = normalisedText(delimiter, " *", (cell) => `nullif(trim(${cell}), '')`);
    const plain = normalisedText(delimiter);
    const matching = target.pattern && bytesMatching(target.pattern, delimiter);
    return [
      ...(matching
        ? [{ ...plain, pattern: `${matching}|"(?:${matching}|)"|`, bare: bareAs(matching), within: plain }]
        : []),
      plain,
      ...(mayBePadded && target.style.trim !== false ? [trimmed] : []),
      anyCell(delimiter),
    ];
  }
  const exact = exactForms(target, dateFormat);
  const withMarks = (form: CellForm): string => {
    const marks = [...new Set(nulls)].filter((mark) => mark && !fits(form, mark));
    return [form.pattern, ...marks.map(escapeRegExp)].join("|");
  };
  const forms = exact.map((form) => ({
    ...form,
    bare: bareAs(form.pattern),
    pattern: `${withMarks(form)}|"(?:${withMarks(form)}|)"|`,
  }));
  const skipsSpaces = ["integer", "decimal", "number", "date"].includes(target.type.kind);
  const canBePadded = mayBePadded && skipsSpaces;
  const padded = (canBePadded ? exact : []).map((form) => ({
    ...form,
    pattern: ` *(?:${form.pattern}) *|"(?:${form.pattern}|)"|`,
  }));
  const isPlain = target.type.kind === "date" ? !dateFormat : decimalMark(target.style) === ".";
  const withWords = (skipsSpaces && isPlain ? exact : []).map(({ pattern }) => {
    const word = `[A-Za-z#?](?:(?!${escapeRegExp(delimiter)})[ !#-/:-~])*(?<! )`;
    const value = withMarks({ pattern: `${pattern}|${word}`, type: TEXT });
    const unquoted = canBePadded ? ` *(?:${pattern}) *|${word}` : value;
    return { pattern: `${unquoted}|"(?:${value}|)"|`, type: TEXT, hasWords: true };
  });
  return [...forms, ...padded, ...withWords, anyCell(delimiter)];
}
