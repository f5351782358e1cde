// Finds the array of rows in a JSON document, for files and HTTP pages. The text may be only the document's start.
import { nearest } from "../../base/words.js";
import { envelopeOf, kindOf, shownName } from "./envelope.js";
import { afterSpace, endOfValue } from "./syntax.js";

/** Arrays of rows are suggested only down to this depth. */
const SUGGESTED_DEPTH = 5;

/** Each key or index of the object or array at `start`, and the position of its value. The caller validates the JSON. */
function* entriesAt(text: string, start: number): Generator<[key: string, at: number]> {
  const isObject = text[start] === "{";
  if (!isObject && text[start] !== "[") return;
  for (let [at, index] = [start, 0]; !index || text[at] === ","; index++) {
    at = afterSpace(text, at + 1);
    let key = String(index);
    if (isObject) {
      const end = text[at] === '"' && endOfValue(text, at, 0);
      if (!end) return;
      key = JSON.parse(text.slice(at, end));
      at = afterSpace(text, afterSpace(text, end) + 1);
    }
    yield [key, at];
    at = afterSpace(text, endOfValue(text, at, 0) ?? text.length);
  }
}

/** The position of the value at `path`, inside the object or array at `start`. */
export function findPath(text: string, start: number, path: string): number | undefined {
  for (const [key, at] of entriesAt(text, start)) {
    if (key === path) return at;
    const inner = path.startsWith(`${key}.`) && findPath(text, at, path.slice(key.length + 1));
    if (inner) return inner;
  }
  return undefined;
}

/** The paths to the arrays of objects in the object at `start`. Empty arrays are returned only if there are no others. */
export function pathsToRows(text: string, start: number): string[] {
  const [filled, empty]: [string[], string[]] = [[], []];
  const search = (object: number, prefix: string, depth: number): void => {
    for (const [key, at] of entriesAt(text, object)) {
      const first = text[at] === "[" && text[afterSpace(text, at + 1)];
      if (first === "{") filled.push(prefix + key);
      else if (first === "]") empty.push(prefix + key);
      else if (text[at] === "{" && depth < SUGGESTED_DEPTH) search(at, `${prefix}${key}.`, depth + 1);
    }
  };
  search(start, "", 1);
  return filled.length ? filled : empty;
}

/** Says why a parsed document has no array at `path`. The message follows the name of the page or file. */
export function explainNoRows(
  document: unknown,
  path: string | undefined,
  noun: "page" | "file",
): [message: string, remedy: string] {
  const envelope = envelopeOf(document);
  const arrays = [...envelope].flatMap(([key, value]) => (Array.isArray(value) ? key : []));
  const meant = nearest(path ?? "", arrays) ?? arrays[0];
  let remedy = meant ? `Did you mean rows: ${shownName(meant)}?` : "Set rows to the path of the array of rows.";
  if (!path) return [`is ${kindOf(document)}, not an array of rows`, remedy];
  if (Array.isArray(document)) remedy = `Remove rows if the ${noun} itself is the array.`;
  const reached = [...envelope.keys()].findLast((key) => `${path}.`.startsWith(`${key}.`));
  const inner = reached ? `, and ${shownName(reached)} is ${kindOf(envelope.get(reached))}` : "";
  return [`has no array at ${shownName(path)}: it is ${kindOf(document)}${inner}`, remedy];
}
