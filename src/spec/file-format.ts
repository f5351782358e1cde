import type { FileFormat, ReadingSpec } from "./definitions.js";

type FormatWithExtension = Exclude<FileFormat, "fixed">;

const EXTENSIONS = new Map<string, FormatWithExtension>([
  ["csv", "csv"],
  ["txt", "csv"],
  ["psv", "csv"],
  ["tsv", "tsv"],
  ["tab", "tsv"],
  ["parquet", "parquet"],
  ["jsonl", "jsonl"],
  ["ndjson", "jsonl"],
  ["json", "json"],
  ["geojson", "json"],
  ["xlsx", "xlsx"],
  ["xlsm", "xlsx"],
]);

export function isGzip(path: string): boolean {
  return /\.gz$/i.test(path);
}

export function isZip(path: string): boolean {
  return /\.zip$/i.test(path);
}

export function formatOf(path: string): FormatWithExtension | undefined {
  return EXTENSIONS.get(/\.(\w+)$/.exec(path.replace(/\.gz$/i, ""))?.[1]?.toLowerCase() ?? "");
}

/** Undefined if the input is not a file, or if its extension is unknown. */
export function formatOfInput({ format, file = "", member = "" }: ReadingSpec): FileFormat | undefined {
  return format ?? formatOf(member) ?? formatOf(file.replace(/\.zip$/i, ""));
}

export function isDelimited(format: FileFormat | undefined): boolean {
  return format === "csv" || format === "tsv";
}

/** A tab may be written `tab`, or `\t` without YAML's double quotes. */
export function delimiterOf(setting: string): string {
  return setting === "tab" || setting === "\\t" ? "\t" : setting;
}

export function isUtf8Name(encoding = "utf-8"): boolean {
  return /^utf[-_]?8$/i.test(encoding);
}
