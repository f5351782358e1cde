// Reads a JSON document whose rows are under a key. The rows are streamed, and the text around them is held in memory.
import { LIMITS, mebibytes } from "../../base/limits.js";
import { list } from "../../base/words.js";
import { UnreadableFile } from "../../ingest/layout/scan.js";
import { envelopeOf, shownName } from "./envelope.js";
import { type ObjectSink, readArray } from "./objects.js";
import { explainNoRows, findPath } from "./rows-path.js";
import { afterSpace } from "./syntax.js";

/** The file is one JSON object, and the input has no `rows`. `paths` lead to the object's arrays of objects. */
export class RowsUnderKey extends UnreadableFile {
  constructor(readonly paths: readonly string[]) {
    const settings = paths.map((path) => `rows: ${shownName(path)}`);
    const ifUnderKey = paths.length ? `Add ${list(settings, "or")} to the input. ` : "";
    super("holds an object, not an array of rows", `${ifUnderKey}If the object is itself a row, put it in [ ].`);
  }
}

function checkSize(envelope: string): void {
  if (envelope.length <= LIMITS.envelopeBytes) return;
  const message = `has more than ${mebibytes(LIMITS.envelopeBytes)} outside its rows, which is the limit`;
  throw new UnreadableFile(message, "Check the input's rows, or save that array alone, as with jq .data.");
}

function parsed(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    const remedy = "If it is cut short, ask the producer for it again. If it is JSON Lines, remove the input's rows.";
    throw new UnreadableFile("is not one whole JSON document", remedy);
  }
}

/** Reads up to the array at `path`. Returns the text before the array, and the part of the array that was read too. */
async function readToArray(pieces: AsyncIterator<string>, path: string): Promise<[before: string, start: string]> {
  let [text, searched] = ["", 0];
  for (;;) {
    const { done, value = "" } = await pieces.next();
    text += value;
    // The text is searched again only once it has doubled, which keeps the time linear.
    if (!done && text.length < searched * 2 && text.length <= LIMITS.envelopeBytes) continue;
    searched = text.length;
    let at: number | undefined;
    try {
      at = findPath(text, afterSpace(text, 0), path);
    } catch (error) {
      // This text is outside the rows, so the error must not speak of a row.
      if (error instanceof UnreadableFile && !/nested/.test(error.message)) parsed(text);
      throw error;
    }
    if (at !== undefined && text[at] === "[") return [text.slice(0, at), text.slice(at)];
    if (done) throw new UnreadableFile(...explainNoRows(parsed(text), path, "file"));
    checkSize(text);
  }
}

export async function readWrappedArray(pieces: AsyncGenerator<string>, sink: ObjectSink, path: string): Promise<void> {
  try {
    const [before, start] = await readToArray(pieces, path);
    async function* fromArray(): AsyncGenerator<string> {
      yield start;
      yield* pieces;
    }
    let envelope = `${before}null`;
    await readArray(fromArray(), sink, (after) => {
      envelope += after;
      checkSize(envelope);
    });
    // A duplicate key would hide rows. The first array was replaced with null, so any value here is a duplicate.
    if (envelopeOf(parsed(envelope)).get(path))
      throw new UnreadableFile(`has ${shownName(path)} twice`, "Ask the producer for one array of rows.");
  } finally {
    await pieces.return(undefined);
  }
}
