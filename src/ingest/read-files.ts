// Reads an input's files in their order. Neighbours of one kind share a scan, and each file that fails is read again.
import { assertPresent } from "../base/errors.js";
import { count, number } from "../base/words.js";
import { EngineError } from "../engines/engine-error.js";
import type { Origins } from "../engines/origins.js";
import { kindOf } from "./file-rows.js";
import type { PendingRows, TableBuilder } from "./gather.js";
import { UnreadableFile } from "./layout/scan.js";
import { simpleTally, type Tally } from "./layout/tally.js";
import type { OpenFile } from "./unite.js";

export interface ReadFile {
  open: OpenFile;
  /** The origin of the file's row 0. */
  base: bigint;
  tally: Tally;
}

export function rowCountMismatch(counted: number, read: number): UnreadableFile {
  return new UnreadableFile(
    `has ${count(counted, "row")}, but ${number(read)} could be read`,
    "This is a bug in DataRaft: please report it. Until it is fixed, ask for the file in another format.",
  );
}

/** The first file and the files of its kind that follow it, up to `limit` in all. */
function nextGroup(files: readonly OpenFile[], limit: number): OpenFile[] {
  const kind = files.length > 1 && kindOf(assertPresent(files[0]));
  const end = files.findIndex((open, at) => at > 0 && (at >= limit || !kind || kindOf(open) !== kind));
  return end === -1 ? [...files] : files.slice(0, end);
}

async function isAnyMisread(group: readonly OpenFile[]): Promise<boolean> {
  for (const { scan } of group) if (await scan.fallback?.isMisread()) return true;
  return false;
}

/** Undefined if the engine refuses a file, or would misread one. */
async function readChecked(group: readonly OpenFile[], builder: TableBuilder): Promise<PendingRows | undefined> {
  // The engine and our own check read large files at the same time.
  const misreadCheck = isAnyMisread(group);
  if (builder.isSmall(group) && (await misreadCheck)) return undefined;
  const controller = new AbortController();
  const cancel = (): void => controller.abort();
  misreadCheck.then((isMisread) => isMisread && cancel(), cancel);
  let rows: PendingRows;
  try {
    rows = await builder.read(group, controller.signal);
  } catch (error) {
    // A damaged Parquet file may point past its own end.
    const isFileError = error instanceof EngineError && (error.isDataError || /not read enough bytes/.test(error.raw));
    if ((await misreadCheck) || isFileError) return undefined;
    throw error;
  }
  if (!(await misreadCheck)) return rows;
  await rows.discard();
  return undefined;
}

/** Keeps the rows only if the engine has read as many as the files' tallies say. */
async function readGroup(
  group: readonly OpenFile[],
  builder: TableBuilder,
  origins: Origins,
): Promise<ReadFile[] | UnreadableFile> {
  const rows = await readChecked(group, builder);
  if (!rows) return new UnreadableFile("is damaged", "Ask the producer for it again.");
  const { counts } = rows;
  const counted = group.map((open, index) => ({
    open,
    tally: open.scan.tally?.() ?? simpleTally(assertPresent(counts[index])),
  }));
  const tallied = counted.map(({ tally }) => tally.tableRows);
  const expected = counts.length === group.length ? tallied : [tallied.reduce((sum, each) => sum + each)];
  const wrong = expected.findIndex((each, index) => each !== counts[index]);
  if (wrong !== -1) {
    await rows.discard();
    return rowCountMismatch(assertPresent(expected[wrong]), assertPresent(counts[wrong]));
  }
  const files = counted.map(({ open, tally }) => ({ open, tally, base: origins.add(open.file.name, open.scan.drift) }));
  await rows.keep(files.map(({ open, base }) => base + BigInt(open.scan.firstRow)));
  return files;
}

/** Gives the file its next, slower scan. Throws if it has none. */
async function fallBack(open: OpenFile, failure: UnreadableFile): Promise<void> {
  const { fallback, diagnose } = open.scan;
  const scan = await (fallback?.scan() ?? diagnose?.() ?? Promise.reject(failure));
  open.scan = (open.targets && (await scan.typed?.(open.targets))) || scan;
}

/** Returns the files that were read. Each `scan` is set to the one that succeeded. */
export async function readFiles(
  files: readonly OpenFile[],
  builder: TableBuilder,
  origins: Origins,
  onError: (error: unknown, file: OpenFile["file"]) => void,
): Promise<ReadFile[]> {
  const read: ReadFile[] = [];
  let [waiting, limit] = [files, Infinity];
  while (waiting.length) {
    const group = nextGroup(waiting, limit);
    const result = await readGroup(group, builder, origins);
    if (Array.isArray(result)) {
      for (const file of result) read.push(file);
      [waiting, limit] = [waiting.slice(group.length), limit * 2];
      continue;
    }
    let isExplained = false;
    for (const open of group) {
      if (group.length > 1 && !(await open.scan.fallback?.isMisread())) continue;
      isExplained = true;
      await fallBack(open, result).catch((error: unknown) => {
        onError(error, open.file);
        waiting = waiting.filter((other) => other !== open);
      });
    }
    // The engine does not say which file it has refused, so that file is found by halving.
    if (!isExplained) limit = Math.ceil(group.length / 2);
  }
  return read;
}
