import { DataRaftError } from "../../base/errors.js";
import type { UnreadableFile } from "../../ingest/layout/scan.js";

/** Rewords the loader's remedies, which refer to a spec that does not exist yet. */
function adviceFor(remedy: string): string {
  if (/\bRemove\b.*encoding/.test(remedy)) return "Leave out --encoding.";
  const encoding = /encoding: ([\w-]+)/.exec(remedy)?.[1];
  if (encoding) {
    const others = encoding === "windows-1252" ? " (Excel on Windows) or --encoding macintosh" : "";
    return `Name its encoding, such as --encoding ${encoding}${others}, or save the file as UTF-8.`;
  }
  const advice = remedy
    .replace(/,? or set the input's format| If the (last rows are totals|error means).*/, "")
    .replace("the input's sheet", "--sheet");
  return /\binput\b/.test(advice) ? `${advice} For that, write the spec by hand.` : advice;
}

/** `subject` names the file, or the part of it. */
export function refusalOf(subject: string, { message, remedy, row }: UnreadableFile): DataRaftError {
  const problem = message.replace("the input says encoding:", "--encoding is");
  return new DataRaftError("refused", `${subject} ${problem}${row ? ` (row ${row})` : ""}.`, adviceFor(remedy));
}
