// Scans one file, and decides the name and the type of each of its columns.
import { withEnvironment } from "../base/environment.js";
import { withoutSecrets } from "../base/secrets.js";
import { byName, findNamed, foldName } from "../base/words.js";
import { scanFile } from "../formats/formats.js";
import type { DataInput } from "../spec/definitions.js";
import { formatOf, isZip } from "../spec/file-format.js";
import { fillPath } from "../spec/path-template.js";
import type { LocatedFile } from "../storage/local/locate.js";
import { type ExpectedColumn, styleOf } from "./layout/expectation.js";
import { type NamedColumn, nameColumns } from "./layout/headers.js";
import { remembered, type ScanRequest } from "./layout/scan.js";
import { type FilePart, pathValues } from "./path-columns.js";
import type { OpenFile } from "./unite.js";

export interface OpenContext extends Pick<ScanRequest, "engine" | "scratchFile" | "signal" | "columns" | "learnt"> {
  timezone: string;
  /** Fills the placeholder in `member`. */
  businessDate?: string;
}

/** The file itself, or the chosen members of an archive. */
export async function partsOf(
  delivered: LocatedFile,
  { settings }: DataInput,
  reading: OpenContext,
): Promise<FilePart[]> {
  if (!isZip(delivered.path)) return [delivered];
  const { unzip } = await import("../formats/zip/unzip.js");
  const { businessDate } = reading;
  const glob =
    settings.member && withEnvironment(businessDate ? fillPath(settings.member, { businessDate }) : settings.member);
  return (await unzip(delivered.path, glob, reading)).map(({ name, path, bytes }) => ({
    path,
    bytes,
    name: `${delivered.name}/${withoutSecrets(name)}`,
    format: delivered.format ?? settings.format ?? formatOf(name),
    archive: delivered,
    member: name,
  }));
}

export async function openFile(
  file: FilePart,
  input: DataInput,
  wanted: readonly ExpectedColumn[],
  reading: OpenContext,
): Promise<OpenFile> {
  const { settings } = input;
  const inPath = pathValues(file, wanted);
  // The header need not have a column that the path gives.
  const inCells = wanted.flatMap((column) =>
    column.from ? [] : inPath.has(column) ? { ...column, required: false } : column,
  );
  const known = byName(wanted);
  const ignoresExtra = settings.extra === "ignore";
  const targetOf = ({ name, isWanted }: NamedColumn): NonNullable<OpenFile["targets"]>[number] => {
    if (!isWanted && ignoresExtra) return undefined;
    const column = isWanted ? known.get(foldName(name)) : undefined;
    return {
      type: column?.type ?? { kind: "string" },
      style: styleOf(input, column, true, reading.timezone),
      pattern: column?.pattern,
      isNullable: Boolean(column?.type && !column.inEveryFile),
    };
  };
  const columnsOf = (headers: readonly string[], row?: number): Required<Pick<OpenFile, "columns" | "targets">> =>
    remembered(reading, `columns ${JSON.stringify(headers)}`, () => {
      const columns = nameColumns(headers, wanted, ignoresExtra, row);
      return { columns, targets: columns.map(targetOf) };
    });
  const scan = await scanFile({
    ...reading,
    path: file.path,
    format: file.format,
    settings,
    wanted: inCells,
    targetsOf: (headers, row) => columnsOf(headers, row).targets,
  });
  const headers = scan.fields.map(({ name }) => name);
  const { columns, targets } = columnsOf(headers, scan.cells ? scan.firstRow - 1 : undefined);
  const fromPath = new Map([...inPath].filter(([{ name }]) => !findNamed(columns, name)));
  const hasLineEnd = settings.file ? scan.hasLineEnd : undefined;
  return { file, scan: (await scan.typed?.(targets)) ?? scan, columns, targets, fromPath, hasLineEnd };
}
