// Finds the objects of a JSON Lines file or of a JSON array, holding one piece of its text at a time.
import { LIMITS } from "../../base/limits.js";
import { rowTooLong, UnreadableFile } from "../../ingest/layout/scan.js";
import { afterSpace, broken, endOfBrackets, type Members, membersAt } from "./syntax.js";

export interface ObjectSink {
  add(members: Members, row: number): void;
  flush(): void;
  blankLines: number;
}

/** Consumes as much of `text` as it can, and returns the rest. */
type Step = (text: string, isLast: boolean) => string;

async function feed(pieces: AsyncIterable<string>, sink: ObjectSink, step: Step): Promise<void> {
  let [rest, fresh] = ["", 0];
  for await (const piece of pieces) {
    rest += piece;
    fresh += piece.length;
    // A long row is searched again only once it has doubled, which keeps the time linear.
    if (fresh * 2 < rest.length && rest.length <= LIMITS.recordBytes) continue;
    [rest, fresh] = [step(rest, false), 0];
    sink.flush();
  }
  step(rest, true);
}

function checkLength(text: string, start: number, end: number, row: number): void {
  const mayBeLong = (end - start) * 3 > LIMITS.recordBytes;
  if (mayBeLong && Buffer.byteLength(text.slice(start, end)) > LIMITS.recordBytes) throw rowTooLong(row);
}

export function readLines(pieces: AsyncIterable<string>, sink: ObjectSink): Promise<void> {
  let row = 0;
  return feed(pieces, sink, (text, isLast) => {
    // A carriage return at the very end may be the first half of CRLF.
    const lines = text.split(text.includes("\r") ? /\r\n|\r(?!$)|\n/ : "\n");
    const rest = isLast ? "" : (lines.pop() ?? "");
    for (const [index, line] of lines.entries()) {
      checkLength(line, 0, line.length, ++row);
      const start = afterSpace(line, 0);
      if (start === line.length) {
        // The empty text after the last line end is not a line.
        if (line || !isLast || index < lines.length - 1) sink.blankLines++;
        continue;
      }
      if (line[start] !== "{") {
        const remedy = 'Write each row as {"name": value} on a line of its own. For one array, set format: json.';
        throw new UnreadableFile("has a line that is not a JSON object", remedy, row);
      }
      const members = membersAt(line, start, row);
      if (!members || afterSpace(line, members.end) < line.length) throw broken(row);
      sink.add(members, row);
    }
    checkLength(rest, 0, rest.length, row + 1);
    return rest;
  });
}

/** `onTextAfter` gets the text after the array, in pieces. Without it, such text is an error. */
export function readArray(
  pieces: AsyncIterable<string>,
  sink: ObjectSink,
  onTextAfter?: (text: string) => void,
): Promise<void> {
  let row = 0;
  /** The characters that may come next. */
  let expected = "[";
  const unexpected = (character: string): UnreadableFile => {
    if (!expected)
      return new UnreadableFile(
        "has more text after the end of its array",
        "Put all the rows in one array, or one on each line.",
      );
    if (!expected.includes("{") || ",]}".includes(character)) return broken(row + 1);
    return new UnreadableFile("has an item that is not a JSON object", 'Write each row as {"name": value}.', row + 1);
  };
  return feed(pieces, sink, (text, isLast) => {
    let at = 0;
    while (expected || !onTextAfter) {
      at = afterSpace(text, at);
      if (at === text.length) break;
      const character = text.charAt(at);
      if (!expected.includes(character)) throw unexpected(character);
      if (character !== "{") {
        expected = character === "[" ? "{]" : character === "," ? "{" : "";
        at++;
        continue;
      }
      const members = membersAt(text, at, row + 1);
      checkLength(text, at, members?.end ?? endOfBrackets(text, at, row + 1) ?? text.length, row + 1);
      if (!members) {
        if (endOfBrackets(text, at, row + 1)) throw broken(row + 1);
        break;
      }
      sink.add(members, ++row);
      expected = ",]";
      at = members.end;
    }
    if (isLast && expected)
      throw new UnreadableFile("ends before its array is closed", "Ask the producer for the whole file.", row + 1);
    if (expected) return text.slice(at);
    onTextAfter?.(text.slice(at));
    return "";
  });
}
