// Opens a user's database file in an instance of its own, for as short a time as the work allows.
import { resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { MissingSource, unavailable } from "../../base/errors.js";
import { realPath } from "../../base/files.js";
import { escapeGlob, literal, literalList } from "../../base/quote.js";
import { withoutSecretNames } from "../../base/secrets.js";
import { type Connection, Database } from "../../engines/duckdb/database.js";
import { EngineError } from "../../engines/engine-error.js";
import { displayPath } from "../../storage/local/locate.js";
import type { Context } from "../protocol.js";

/** The operating system's file lock does not exclude the process that holds it, so open files are tracked here. */
const openInProcess = new Set<string>();

export interface Attached {
  session: Connection;
  close(): void;
}

export interface AttachOptions {
  settings: { duckdb: string; timeout?: number };
  writes: boolean;
  /** The only other file, or the only folder, that the instance may access. */
  file?: string;
  folder?: string;
}

/** Name and syntax errors are raised before any row is read, so their messages are safe to show. */
export function explained(error: unknown, name: string): unknown {
  if (!(error instanceof EngineError)) return error;
  const engineMessage = `DuckDB says of ${name}: ${withoutSecretNames(error.raw.split("\n")[0] ?? "").replace(/[.!]?$/, ".")}`;
  if (error.type === "Permission")
    return unavailable(`A query on ${name} can read no other file.`, "Make that a file input.");
  if (/^Table with name/.test(error.raw))
    return new MissingSource(engineMessage, "Check the name, or wait for the table.");
  if (["Catalog", "Binder", "Parser", "Dependency"].includes(error.type))
    return unavailable(engineMessage, "Correct the table or query.");
  if (error.type === "Constraint")
    return unavailable(`The rows break a constraint in ${name}.`, "Change it, or add a check for it.");
  return error.isDataError ? unavailable(`In ${name}, ${error.message}.`, error.remedy) : error;
}

async function tryAttach(session: Connection, path: string, writes: boolean): Promise<boolean> {
  if (openInProcess.has(path)) return false;
  openInProcess.add(path);
  try {
    await session.rows(
      `attach ${literal(path)} as __dr_database (type duckdb, read_only ${!writes}); use __dr_database`,
    );
    return true;
  } catch (error) {
    openInProcess.delete(path);
    if (error instanceof EngineError && /Could not set lock/.test(error.raw)) return false;
    throw error;
  }
}

function spellings(path?: string): string {
  return literalList(path ? [path, escapeGlob(path)] : []);
}

/** The file stays open if `work` succeeds. */
export async function attach<T>(
  { settings: { duckdb, timeout = 10 }, writes, file, folder }: AttachOptions,
  { root, timezone, signal, scratchFile, memoryLimit }: Context,
  work: (attached: Attached, name: string) => Promise<T>,
): Promise<T> {
  const [path, name] = [realPath(resolve(root, duckdb)), displayPath(root, resolve(root, duckdb))];
  const database = await Database.open({
    temp_directory: scratchFile("spill"),
    ...(memoryLimit ? { memory_limit: memoryLimit } : {}),
  });
  let [isOpen, isAttached] = [true, false];
  const close = (): void => {
    if (isOpen) database.close();
    if (isOpen && isAttached) openInProcess.delete(path);
    isOpen = false;
  };
  try {
    const session = await database.connect(signal);
    const deadline = performance.now() + timeout * 1000;
    for (;;) {
      isAttached = await tryAttach(session, path, writes);
      if (isAttached) break;
      if (performance.now() > deadline)
        throw unavailable(`Another program has ${name} open.`, "Close it there, or raise timeout.");
      await sleep(50, undefined, { signal });
    }
    await session.rows(`set TimeZone = ${literal(timezone)}; set Calendar = 'gregorian';
      set allowed_paths = ${spellings(file)}; set allowed_directories = ${spellings(folder)};
      set enable_external_access = false; set lock_configuration = true`);
    return await work({ session, close }, name);
  } catch (error) {
    close();
    throw explained(error, name);
  }
}
