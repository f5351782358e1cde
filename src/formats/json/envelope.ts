// The envelope is everything in a JSON document except its rows, indexed by dotted path.
import { withoutSecrets } from "../../base/secrets.js";
import { list } from "../../base/words.js";

/** A key may itself hold a dot, as @odata.nextLink does, so paths are compared whole. */
export type Envelope = ReadonlyMap<string, unknown>;

/** A longer array is data, and holds no link to the next page. */
const MAX_ITEMS = 20;
const MAX_DEPTH = 10;

/** An item in a list of links can also be addressed by its relation, as in links.next.href. */
function childrenOf(value: unknown): [string, unknown][] {
  if (!value || typeof value !== "object") return [];
  if (!Array.isArray(value)) return Object.entries(value);
  const items = Object.entries(value.slice(0, MAX_ITEMS));
  const links = items.flatMap(([, item]): [string, unknown][] => {
    const relation: unknown = item?.rel ?? item?.relation;
    return typeof relation === "string" ? [[relation, item]] : [];
  });
  return [...links, ...items];
}

export function envelopeOf(page: unknown): Envelope {
  const values = new Map<string, unknown>();
  const add = (parent: unknown, prefix: string, level: number): void => {
    for (const [key, value] of childrenOf(parent)) {
      values.set(prefix + key, value);
      if (level < MAX_DEPTH) add(value, `${prefix}${key}.`, level + 1);
    }
  };
  add(page, "", 1);
  return values;
}

/** A key or path for use in a message. It is hidden unless it looks like a name, since it could be a value. */
export function shownName(name: string): string {
  return /^[\p{L}\w@$:. -]{1,80}$/u.test(name) ? withoutSecrets(name) : "(a name that is not shown)";
}

/** Describes a value's type without showing its content. */
export function kindOf(value: unknown): string {
  if (value === null) return "null";
  if (Array.isArray(value)) return "an array";
  if (typeof value !== "object") return `a ${typeof value}`;
  const keys = Object.keys(value).map(shownName);
  return keys.length ? `an object with the key${keys.length > 1 ? "s" : ""} ${list(keys)}` : "an empty object";
}
