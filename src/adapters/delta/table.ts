import { filterAsync } from "../../base/async.js";
import { withoutSecrets } from "../../base/secrets.js";
import type { DeltaTargetSpec } from "../../spec/schema/delta.js";
import type { Contents, Context, Inspection } from "../protocol.js";
import { hasItsBytes, isDataFile } from "./data-files.js";
import { type Folder, intactFiles, openFolder } from "./folder.js";
import { Log } from "./log.js";
import { ownerOf } from "./ownership.js";
import type { AddFile, Snapshot } from "./snapshot.js";

export interface TableState {
  snapshot: Snapshot;
  /** The snapshot's files that a port wrote, and that are still in the folder with their size. */
  intact: AddFile[];
}

export class Table {
  readonly folder: Folder;
  readonly log: Log;
  /** Its location, for messages. */
  readonly shown: string;

  constructor(
    readonly settings: DeltaTargetSpec,
    context: Context,
  ) {
    this.shown = withoutSecrets(settings.delta);
    this.folder = openFolder(settings.delta, context);
    this.log = new Log(this.folder, this.shown, context);
  }

  /** With `isThorough`, a file is intact only if it also has its bytes. */
  async read(isThorough = false): Promise<TableState> {
    const snapshot = await this.log.read();
    const own = [...snapshot.files.values()].filter(({ path }) => isDataFile(path));
    const sized = await intactFiles(this.folder, own);
    return {
      snapshot,
      intact: isThorough ? await filterAsync(sized, (file) => hasItsBytes(this.folder, file)) : sized,
    };
  }
}

export function rowsIn(files: readonly AddFile[]): number {
  return files.reduce((sum, { stats }) => sum + (JSON.parse(stats ?? "{}").numRecords ?? 0), 0);
}

/** By run. A write follows an inspection of its table, and its commit fails if that state is out of date. */
const inspected = new WeakMap<Context["scratchFile"], { path: string; state: TableState }>();

/** What this run's last inspection found, if that was of this table and no write has used it yet. */
export function takeInspected({ delta }: DeltaTargetSpec, { scratchFile }: Context): TableState | undefined {
  const last = inspected.get(scratchFile);
  inspected.delete(scratchFile);
  return last?.path === delta ? last.state : undefined;
}

export async function contents(settings: DeltaTargetSpec, context: Inspection): Promise<Contents | undefined> {
  const state = await new Table(settings, context).read(context.thorough);
  inspected.set(context.scratchFile, { path: settings.delta, state });
  if (state.snapshot.version < 0) return undefined;
  return { mark: "another writer", ...ownerOf(state.snapshot), rows: rowsIn(state.intact) };
}
