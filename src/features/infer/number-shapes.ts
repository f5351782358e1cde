// Finds the columns whose values all look like numbers, and how they are written.
import { FULL_WIDTH, withoutSignAndUnit } from "../../compile/spelled-number.js";
import type { Candidate, ColumnId, Values } from "./values.js";

export interface Numeric extends ColumnId {
  /** Its values without sign and unit, with every digit replaced by 9, and with separators normalised. */
  shapes: string[];
  /** True if a value ends in a separator and three digits, the last one zero, as in 1,250. */
  hasRoundGroup: boolean;
  /** The currency signs, or the percent sign, that its values have. */
  units: string[];
}

/** Columns with these names hold codes, even if they look like numbers. */
const CODE_NAME =
  /(^|_)(zip(code)?|postcode|postal_code|code_postal|plz|(tele)?phone|telefon|fax|iban|isbn|ean|gtin|ssn|siren|siret|version|ip)(_(code|number|no|address))?$/;

const UNIT = "%|[A-Z]{0,2}\\p{Sc}|(?:EUR|USD|GBP|CHF|JPY|CAD|AUD|SEK|NOK|DKK|PLN|CZK|INR|kr|zł|Kč)";

export function unitStyle({ units: [unit] }: Numeric): Candidate["style"] {
  if (!unit) return {};
  return unit === "%" ? { percent: true } : { currency: unit };
}

export async function numericColumns(values: Values, candidates: readonly ColumnId[]): Promise<Numeric[]> {
  // Leading zeros, 12E3, EUR100 and +4930123456 indicate codes, which would lose information as numbers.
  const isCode = `regexp_matches(text, '^[-+(]?0\\d|^-0$|^\\d+[eE]\\d+$|^\\+[\\d ]{6,}$|^\\pL+\\d')`;
  const around = `[-+−()\\p{Zs}]*(?:${UNIT})?[-+−()\\p{Zs}]*`;
  const isPlausible = `regexp_full_match(text, '${around}([\\d.,''’\\p{Zs}]{0,60}\\d)([eE][-+]?\\d+)?${around}')`;
  // Nested replace calls are several times faster than the engine's translate.
  const nines = [..."012345678"].reduce((text, digit) => `replace(${text}, '${digit}', '9')`, "text");
  const shape = `case when ${isPlausible} and not ${isCode} then ${nines} else '?' end`;
  const texts = `select col, case when strlen(text) = length(text) then text
    else translate(text, '${FULL_WIDTH}', '0123456789.,-') end as text from ${values.all}`;
  const found = await values.engine.select<[number, string[], boolean]>(
    `select col, list(distinct ${shape}), bool_or(text like '%,__0' or text like '%.__0') from (${texts}) group by col`,
  );
  return candidates.flatMap((column) => {
    const [, written = ["?"], hasRoundGroup = false] = found.find(([index]) => index === column.index) ?? [];
    // Phone numbers and footnote marks have a sign in every row.
    const areCodes = [/^\+9+$/, /^\(9+\)$/, /^9+-$/].some((code) => written.every((text) => code.test(text)));
    if (written.includes("?") || areCodes || CODE_NAME.test(column.name)) return [];
    const unitOf = (text: string): string | undefined => new RegExp(UNIT, "u").exec(text)?.[0];
    const plain = (text: string): string =>
      withoutSignAndUnit(text, { currency: unitOf(text) })
        .toLowerCase()
        .replaceAll("’", "'")
        .replace(/\s/g, " ");
    const units = [...new Set(written.flatMap((text) => unitOf(text) ?? []))].sort();
    return { ...column, shapes: written.map(plain), hasRoundGroup, units };
  });
}
