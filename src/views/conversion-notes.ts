import type { ConversionNote } from "../conversion/notes.js";
import { dim, red, yellow } from "./style.js";

const LABELS: Record<ConversionNote["kind"], string> = {
  product: red("product not carried over:"),
  column: red("column not carried over:"),
  check: red("check not carried over:"),
  detail: yellow("not carried over:"),
  remark: dim("note:"),
};

/** The most serious notes come first. */
export function notesView(notes: readonly ConversionNote[], quiet: boolean): string[] {
  return Object.entries(LABELS).flatMap(([kind, label]) =>
    notes.flatMap((note) =>
      note.kind === kind && !(quiet && kind === "remark") ? `${label} ${note.name}. ${note.message}` : [],
    ),
  );
}
