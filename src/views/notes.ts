import { list } from "../base/words.js";
import type { Note } from "../features/infer/notes.js";
import { yellow } from "./style.js";

/** Wraps each note so that it fits in 100 columns when indented by up to four spaces. */
export function notesView(notes: readonly Note[]): string[] {
  return notes.flatMap(({ columns, message }) => {
    const text = columns.length ? `${list(columns, "and", 6)}: ${message}` : message;
    return (text.match(/\S.{0,93}(?= |$)|\S+/g) ?? []).map((line, index) => `${index ? " " : yellow("!")} ${line}`);
  });
}
