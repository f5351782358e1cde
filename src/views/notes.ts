import { list } from "../base/words.js";
import type { Note } from "../operations/inference/notes.js";
import { yellow } from "./style.js";

/** Each note as a paragraph that fits 100 columns, indented by up to four. */
export function notesView(notes: readonly Note[]): string[] {
  return notes.flatMap(({ columns, message }) => {
    const text = columns.length ? `${list(columns, "and", 6)}: ${message}` : message;
    return (text.match(/\S.{0,93}(?= |$)|\S+/g) ?? []).map((line, index) => `${index ? " " : yellow("!")} ${line}`);
  });
}
