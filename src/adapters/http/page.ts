// Splits a page's text into its rows and its envelope.
import { nearest } from "../../base/words.js";
import { afterSpace, endOfValue } from "../../formats/json/syntax.js";
import { UnreadableFile } from "../../ingest/layout/scan.js";
import { type Envelope, envelopeOf } from "./envelope.js";
import { cutOff, kindOf, PageFailure, shownName, TransientFailure } from "./failures.js";
import { type Write, writeRows } from "./lines.js";

export interface Page {
  rows: number;
  envelope: Envelope;
}

/** The position of the value at `path`, inside the object or array at `start`. The JSON is validated later. */
function find(text: string, start: number, path: string): number | undefined {
  const isObject = text[start] === "{";
  if (!isObject && text[start] !== "[") return undefined;
  for (let [at, index] = [start, 0]; !index || text[at] === ","; index++) {
    at = afterSpace(text, at + 1);
    let key = String(index);
    if (isObject) {
      const end = text[at] === '"' && endOfValue(text, at, 0);
      if (!end) return undefined;
      key = JSON.parse(text.slice(at, end));
      at = afterSpace(text, afterSpace(text, end) + 1);
    }
    if (key === path) return at;
    const inner = path.startsWith(`${key}.`) && find(text, at, path.slice(key.length + 1));
    if (inner) return inner;
    at = afterSpace(text, endOfValue(text, at, 0) ?? text.length);
  }
  return undefined;
}

function noRows(page: unknown, path: string | undefined): PageFailure {
  const envelope = envelopeOf(page);
  const arrays = [...envelope].flatMap(([key, value]) => (Array.isArray(value) ? key : []));
  const meant = nearest(path ?? "", arrays) ?? arrays[0];
  let remedy = meant ? `Did you mean rows: ${shownName(meant)}?` : "Set rows to the path of the array of rows.";
  if (!path) return new PageFailure(`is ${kindOf(page)}, not an array of rows`, remedy);
  if (Array.isArray(page)) remedy = "Remove rows if the page itself is the array.";
  const reached = [...envelope.keys()].findLast((key) => `${path}.`.startsWith(`${key}.`));
  const inner = reached ? `, and ${shownName(reached)} is ${kindOf(envelope.get(reached))}` : "";
  return new PageFailure(`has no array at ${shownName(path)}: it is ${kindOf(page)}${inner}`, remedy);
}

async function splitPage(text: string, first: number, path: string | undefined, write: Write): Promise<Page> {
  const start = path ? find(text, first, path) : first;
  if (start === undefined || text[start] !== "[") throw noRows(JSON.parse(text), path);
  const { rows, end } = await writeRows(text, start, write);
  // A duplicate key would hide rows. The first array was replaced with null, so any value here is a duplicate.
  const envelope = envelopeOf(JSON.parse(`${text.slice(0, start)}null${text.slice(end)}`));
  if (path && envelope.get(path))
    throw new PageFailure(`has ${shownName(path)} twice`, "Ask the API's owner for one array of rows.");
  return { rows, envelope };
}

/** fetch raises no error for a body that is cut off by a closed connection, or inside its gzip data. */
function isUnfinished(text: string, first: number): boolean {
  try {
    return "{[".includes(text.charAt(first)) && !endOfValue(text, first, 0);
  } catch {
    return false;
  }
}

/** `path` leads to the array of rows. If this throws, some of them may have been written. */
export async function readPage(text: string, path: string | undefined, write: Write): Promise<Page> {
  const first = afterSpace(text, 0);
  if (first === text.length)
    throw new TransientFailure("is empty", "A page without rows holds an empty array. Check the URL.");
  if (text[first] === "<")
    throw new PageFailure("is HTML or XML, not JSON", "Check the URL and the credentials: it may be a sign-in page.");
  try {
    return await splitPage(text, first, path, write);
  } catch (error) {
    if (!(error instanceof SyntaxError || error instanceof UnreadableFile)) throw error;
    if (isUnfinished(text, first)) throw cutOff();
    if (error instanceof UnreadableFile && error.row)
      throw new PageFailure(`${error.message} (row ${error.row} of the page)`, error.remedy);
    throw new PageFailure("is not valid JSON", "Check that the URL gives one JSON document, not JSON Lines or CSV.");
  }
}
