// Variables and their typed values, from `vars`, `--var` and `for_each`.
import { DataRaftError } from "../base/errors.js";
import { HIDDEN, hidePasswords } from "../base/secrets.js";
import { isDate } from "../base/time.js";
import { suggest } from "../base/words.js";
import { Diagnostics } from "./diagnostic.js";
import { reportRepeats } from "./names.js";
import type { Place, Scalar, SingleValue } from "./place.js";
import { parseDocuments } from "./yaml.js";

export type { SingleValue };

/** Null if a variable is declared, but has no value. */
export type Value = SingleValue | SingleValue[] | null;
export type Variables = ReadonlyMap<string, Value>;

/** Values as the library takes them, and as records hold them. */
export type PlainVariables = Record<string, Scalar | Scalar[]>;

const NAME = /^(?!(business_date|release)$)[A-Za-z]\w*$/i;
/** Leaves out `007` and `0x1F`, which YAML reads as numbers but which are more likely codes. */
const NUMBER = /^-?(0|[1-9]\d*)(\.\d+)?(e[-+]?\d+)?$/i;
const SECRET_NAME = /(^|_)(password|secret|token)$/i;

const TYPES = {
  number: { fits: (text: string) => NUMBER.test(text), wanted: "a number" },
  boolean: { fits: (text: string) => /^(true|false)$/i.test(text), wanted: "true or false" },
  date: { fits: isDate, wanted: "a date such as 2026-10-02" },
  string: { fits: () => true, wanted: "text" },
};

function typeOf(text: string): SingleValue["type"] {
  return (["number", "boolean", "date"] as const).find((type) => TYPES[type].fits(text)) ?? "string";
}

function singleValue(at: Place): SingleValue | undefined {
  if (at.value || at.scalar === null) return at.value;
  const text = typeof at.scalar === "string" ? at.scalar : at.typed;
  const isQuoted = typeof at.scalar === "string" && /["'|>]/.test(at.file.text.charAt(at.start));
  return { type: isQuoted ? "string" : typeOf(text), text };
}

/** Undefined for a mapping, an empty list, or a list of anything but single values. */
function readValue(at: Place): Value | undefined {
  if (!at.items) return at.entries ? undefined : (singleValue(at) ?? null);
  const items = at.items.map(singleValue);
  return items.length && items.every((item) => item !== undefined) ? items : undefined;
}

/** `at` is a mapping from names to values. */
export function readVariables(at: Place | undefined, diagnostics: Diagnostics): Variables {
  const entries = [...(at?.entries ?? [])];
  const names = entries.map(([name, place]) => ({ name, at: place.label }));
  reportRepeats(names, "variable", diagnostics);
  return new Map(
    entries.map(([name, place]) => {
      if (!NAME.test(name)) {
        const remedy = "Use a letter followed by letters, digits and _, other than business_date and release.";
        diagnostics.report("invalid-name", place.label, `A variable cannot be called ${name}.`, remedy);
      }
      const value = readValue(place);
      if (value === undefined) {
        const remedy = "Give it text, a number, a boolean, a date, or a list of one or more of those.";
        diagnostics.report("invalid-value", place, `The variable ${name} cannot hold this value.`, remedy);
      }
      return [name, value ?? null];
    }),
  );
}

function listIn(text: string): SingleValue[] | undefined {
  const diagnostics = new Diagnostics();
  const [at] = parseDocuments({ path: "--var", text }, diagnostics).documents;
  return at?.items && !diagnostics.size ? (readValue(at) as SingleValue[] | undefined) : undefined;
}

/** The new value keeps the type of the declared one, so that it cannot change what the SQL means. */
function overridden(name: string, declared: Value, given: Scalar | Scalar[]): Value {
  const refuse = (wanted: string): never => {
    throw new DataRaftError("usage", `The variable ${name} must be ${wanted}.`, "Its value under vars sets its type.");
  };
  const convert = (value: Scalar, like: SingleValue["type"] | undefined): SingleValue => {
    const [text, type] = [String(value), like ?? typeOf(String(value))];
    return typeof value !== "object" && value !== undefined && TYPES[type].fits(text)
      ? { type, text }
      : refuse(TYPES[type].wanted);
  };
  if (!Array.isArray(declared ?? given)) return convert(given as Scalar, (declared as SingleValue | null)?.type);
  const items = Array.isArray(given) ? given : listIn(String(given))?.map(({ text }) => text);
  const types = new Set((declared as SingleValue[] | null)?.map(({ type }) => type));
  const like = types.has("string") ? "string" : [...types][0];
  return items?.length ? items.map((item) => convert(item, like)) : refuse("a list such as [a, b]");
}

export function withOverrides(declared: Variables, given: PlainVariables): Variables {
  const variables = new Map(declared);
  for (const [name, value] of Object.entries(given)) {
    const old = declared.get(name);
    if (old === undefined) {
      const remedy = suggest(name, [...declared.keys()], "Declare it under vars in dataraft.yaml.");
      throw new DataRaftError("usage", `No variable is called ${name}.`, remedy);
    }
    variables.set(name, overridden(name, old, value));
  }
  return variables;
}

export function scalarOf({ type, text }: SingleValue): Scalar {
  return type === "number" ? Number(text) : type === "boolean" ? text.toLowerCase() === "true" : text;
}

/** Undefined if there are none. A number stays text if JSON would change its digits. */
export function recordedVariables(variables: Variables): PlainVariables | undefined {
  const plain = (value: SingleValue): Scalar =>
    value.type !== "string" && String(scalarOf(value)) === value.text ? scalarOf(value) : hidePasswords(value.text);
  const entries = [...variables].map(([name, value]) => {
    if (value && SECRET_NAME.test(name)) return [name, HIDDEN];
    return [name, Array.isArray(value) ? value.map(plain) : value && plain(value)];
  });
  return entries.length ? Object.fromEntries(entries) : undefined;
}
