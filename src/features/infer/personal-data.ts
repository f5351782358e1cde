// Finds the columns that probably hold personal data, by their names and their values.
import type { Engine } from "../../engines/engine.js";
import { TEXT } from "../../types/engine-types.js";
import type { ColumnId } from "./values.js";

const ROLE =
  "customer|client|employee|patient|student|contact|owner|manager|agent|author|user|member|person|holder|insured|driver|passenger|candidate|kunde";

const NAMES: [what: string, name: RegExp][] = [
  ["email addresses", /(^|_)e?_?mail(_?address)?$|^e_?mail_/],
  ["phone numbers", /(^|_)((tele)?phone|tel|telefon|mobile|fax)(_?(number|no|nr|\d))?$/],
  [
    "names of people",
    /(^|_)((first|last|given|family|middle|maiden|full|nick|sur|fore|vor|nach)_?name|login|prenom|(created|updated)_by)$/,
  ],
  ["names of people", new RegExp(`^name$|(^|_)(${ROLE})(_?name)?$`)],
  ["addresses", /(^|_)(address|addr|adresse|street|strasse|straße|zip(_?code)?|post(al)?_?code|plz)(_line)?(_?\d)?$/],
  ["dates of birth", /(^|_)(dob|born|birth(_?(date|day|year))?|geburtsdatum)$/],
  [
    "identity numbers",
    /(^|_)(ssn|nino|social_security|passport|(national|tax)_id|(drivers?_)?licen[cs]e_(number|no)|ip)(_|$)/,
  ],
  ["bank details", /(^|_)(iban|(account|card)_(number|no)|credit_card)$/],
  ["credentials", /(^|_)(password|passwd|secret|token|api_key)(_|$)/],
  ["facts about people", /(^|_)(age|gender|sex|salary|ethnicity|race|religion|nationality|diagnosis|marital_status)$/],
];

const EMAIL = /[^\s@]+@[^\s@]+\.\p{L}{2,}/u;

const VALUES: [what: string, value: RegExp][] = [
  [
    "phone numbers",
    /^(\+\d[\d ()./-]{7,}|\(0?\d{2,4}\) ?\d[\d -]{5,}|\d{3}[-.]\d{3}[-.]\d{4}|0\d{2,4}[ /-]\d[\d -]{5,})$/,
  ],
  ["bank details", /^([A-Z]{2}\d\d( ?[A-Z\d]){11,30}|[3-6]\d{3}([ -]?\d{4}){3})$/],
  ["identity numbers", /^(\d{3}-\d\d-\d{4}|(\d{1,3}\.){3}\d{1,3})$/],
];

const SAMPLED_ROWS = 1000;

/** Whether the text must not be shown, whichever column it is in. `New York` looks like a name too. */
export function mayBePersonal(text: string): boolean {
  const isName = /^\p{Lu}[\p{Ll}'.-]*\p{L}*,? (\p{L}+\.? ){0,2}\p{Lu}[\p{L}'-]*\p{Ll}$/u.test(text);
  return isName || EMAIL.test(text) || VALUES.some(([, pattern]) => pattern.test(text));
}

function byValues(values: readonly string[]): string | undefined {
  if (values.some((value) => value.includes("@") && EMAIL.test(value))) return "email addresses";
  return VALUES.find(([, pattern]) => values.filter((value) => pattern.test(value)).length * 2 > values.length)?.[0];
}

/** Maps the index of each such column to what it seems to hold. */
export async function findPersonalData(
  engine: Engine,
  sql: string,
  columns: readonly ColumnId[],
): Promise<Map<number, string>> {
  const texts = columns.map(({ index }) => `left(cast(c${index} as ${TEXT}), 300)`);
  const rows = await engine.select<(string | null)[]>(
    `select ${texts.join(", ") || 1} from (${sql}) limit ${SAMPLED_ROWS}`,
  );
  return new Map(
    columns.flatMap(({ index, name }, position): [number, string][] => {
      const what =
        byValues(rows.flatMap((row) => row[position] ?? [])) ?? NAMES.find(([, test]) => test.test(name))?.[0];
      return what ? [[index, what]] : [];
    }),
  );
}
