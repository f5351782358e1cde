import { list } from "../../base/words.js";
import type { Inference } from "./infer.js";

/** Something about how a file was read that the user should review. */
export interface Note {
  /** Empty if the note is about the whole file. */
  columns: string[];
  message: string;
}

function fileNotes({ notes, rows, columns, format, settings }: Inference): string[] {
  const areTexts = columns.every(({ type }) => type.kind === "string");
  if (!rows && areTexts) return [...notes, "There are no rows, so the column types cannot be inferred."];
  if (
    !areTexts ||
    columns.some(({ note }) => note) ||
    settings.header === false ||
    !["csv", "tsv", "xlsx"].includes(format ?? "")
  )
    return notes;
  return [
    ...notes,
    "All columns are text, so check that the header is not a row of data. --no-header reads it as one.",
  ];
}

export function notesOf(inference: Inference): Note[] {
  const { columns, sharedMarkers } = inference;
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
  return [...fileNotes(inference).map((message) => ({ columns: [], message })), ...ofMarks, ...ofColumns];
}
