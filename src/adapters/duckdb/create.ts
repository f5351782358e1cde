// Creates a port's database file atomically, in a format that every DuckDB since 1.0 can open.
import { linkSync, readFileSync, rmSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { errorCode } from "../../base/errors.js";
import { ifExists, makeFolder, realPath, sync } from "../../base/files.js";
import { literal } from "../../base/quote.js";
import { Database } from "../../engines/duckdb/database.js";
import { stagingPathFor } from "../../storage/local/place.js";

/** The three headers of an empty database. */
const EMPTY_BYTES = 3 * 4096;

/** Also false for a partly created file, which DuckDB could never open. */
export function databaseExists(path: string): boolean {
  const size = ifExists(() => statSync(path).size) ?? 0;
  return size > 0 && (size >= EMPTY_BYTES || readFileSync(path).toString("latin1", 8, 12) !== "DUCK");
}

/** `writer` names the port, so that its next attempt removes what a killed one left. */
export async function createDatabase(path: string, writer: string): Promise<void> {
  const [real, staged] = [realPath(path), stagingPathFor(path, writer)];
  ifExists(() => rmSync(staged));
  if (databaseExists(real)) return;
  makeFolder(dirname(real));
  const database = await Database.open({});
  try {
    const session = await database.connect();
    await session.rows(`attach ${literal(staged)} as made (type duckdb, storage_version 'v1.0.0'); detach made`);
    sync(staged);
    if (ifExists(() => statSync(real)) && !databaseExists(real)) rmSync(real);
    // Unlike a rename, this never replaces a file that another product's port has made meanwhile.
    linkSync(staged, real);
    sync(dirname(real));
  } catch (error) {
    if (errorCode(error) !== "EEXIST") throw error;
  } finally {
    database.close();
    rmSync(staged, { force: true });
  }
}
