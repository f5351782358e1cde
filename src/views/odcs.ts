import type { OdcsNote } from "../features/odcs/notes.js";
import { dim, red, yellow } from "./style.js";

const LABELS: Record<OdcsNote["kind"], string> = {
  column: red("column not carried over:"),
  check: red("check not carried over:"),
  detail: yellow("not carried over:"),
  remark: dim("note:"),
};

/** The most serious notes come first. */
export function odcsNotesView(notes: readonly OdcsNote[], quiet: boolean): string[] {
  return Object.entries(LABELS).flatMap(([kind, label]) =>
    notes.flatMap((note) =>
      note.kind === kind && !(quiet && kind === "remark") ? `${label} ${note.name}. ${note.message}` : [],
    ),
  );
}
