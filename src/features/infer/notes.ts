import { list } from "../../base/words.js";
import type { Inference } from "./infer.js";

/** Something about how a file was read that the user should review. */
export interface Note {
  /** Empty if the note is about the whole file. */
  columns: string[];
  message: string;
}

export function notesOf({ notes, columns, sharedMarkers, rows }: Inference): Note[] {
  const namesWith = (mark: string, isText: boolean): string[] =>
    columns.filter(({ marks, nulls }) => marks.includes(mark) && !nulls.length === isText).map(({ name }) => name);
  const ofMarks = [...new Set(columns.flatMap(({ nulls }) => nulls))].map((mark) => {
    const kept = ` It stays text in ${list(namesWith(mark, true))}, where it may be a value.`;
    return {
      columns: namesWith(mark, false),
      message: `"${mark}" is read as null.${sharedMarkers.includes(mark) ? kept : ""}`,
    };
  });
  const ofColumns = [...new Set(columns.flatMap(({ note }) => note ?? []))].map((message) => ({
    columns: columns.filter(({ note }) => note === message).map(({ name }) => name),
    message,
  }));
  const ofFile = rows ? notes : [...notes, "The file has no rows, so its column types cannot be inferred."];
  return [...ofFile.map((message) => ({ columns: [], message })), ...ofMarks, ...ofColumns];
}
