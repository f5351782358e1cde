// Converts between YAML and plain values, keeping the exact digits of every number.
import { Document, Scalar, type ScalarTag, visit } from "yaml";
import { exactText, parseExact } from "../base/exact.js";
import type { Place } from "../spec/place.js";

/** A number kept as text, so that it is never rounded to a double. */
export class ExactNumber {
  constructor(readonly text: string) {}
}

/** A mapping with fixed keys. Mappings with user-defined keys use a Map, which keeps a key such as `2026` in order. */
export type Fields = Record<string, unknown>;

/** Normalises a number to the form that SQL and every YAML parser read in the same way. */
export function plainNumber(text: string): string | undefined {
  const exact = parseExact(text);
  return exact && exactText(exact);
}

export function treeOf(place: Place): unknown {
  if (place.entries) return new Map([...place.entries].map(([name, value]) => [name, treeOf(value)]));
  if (place.items) return place.items.map(treeOf);
  return typeof place.scalar === "number" ? new ExactNumber(place.typed) : place.scalar;
}

export function fieldsOf(tree: unknown): Fields {
  return tree instanceof Map ? Object.fromEntries(tree) : {};
}

export function unlessEmpty<T extends object>(value: T): T | undefined {
  const values = value instanceof Map ? [...value.values()] : Object.values(value);
  return values.some((entry) => entry !== undefined) ? value : undefined;
}

const DIGITS: ScalarTag = {
  tag: "tag:yaml.org,2002:float",
  default: true,
  identify: (value) => value instanceof ExactNumber,
  resolve: (text) => new ExactNumber(text),
  stringify: ({ value }) => (value as ExactNumber).text,
};

/** Characters that a terminal, the CLI's output or another YAML parser would change. */
const NEEDS_ESCAPE = /(?!\n)[\p{Cc}\u2028-\u202e\u2066-\u2069\ufdd0-\ufdef\ufeff\ufffd-\uffff]/gu;

/** Strings such as NO and 09:00 are quoted for YAML 1.1 parsers. `change` is applied to every string. */
export function yamlText(value: Fields, change: (text: string) => string = (text) => text): string {
  const document = new Document(value, { customTags: [DIGITS], compat: "yaml-1.1", aliasDuplicateObjects: false });
  visit(document, {
    Scalar(_, node) {
      if (typeof node.value !== "string") return;
      const text = change(node.value);
      node.value = text;
      if (text.match(NEEDS_ESCAPE) || /^(=|<<|\s[\s\S]*)$/.test(text)) node.type = Scalar.QUOTE_DOUBLE;
    },
  });
  const escaped = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return document.toString({ lineWidth: 0, doubleQuotedAsJSON: true }).replace(NEEDS_ESCAPE, escaped);
}
