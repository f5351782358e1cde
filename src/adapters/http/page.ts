// Splits a page's text into its rows and its envelope.

import { type Envelope, envelopeOf, shownName } from "../../formats/json/envelope.js";
import { explainNoRows, findPath } from "../../formats/json/rows-path.js";
import { afterSpace, endOfValue } from "../../formats/json/syntax.js";
import { UnreadableFile } from "../../ingest/layout/scan.js";
import { cutOff, PageFailure, TransientFailure } from "./failures.js";
import { type Write, writeRows } from "./lines.js";

export interface Page {
  rows: number;
  envelope: Envelope;
}

async function splitPage(text: string, first: number, path: string | undefined, write: Write): Promise<Page> {
  const start = path ? findPath(text, first, path) : first;
  if (start === undefined || text[start] !== "[")
    throw new PageFailure(...explainNoRows(JSON.parse(text), path, "page"));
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
