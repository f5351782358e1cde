// Starts DuckDB on other threads while the caller is still loading code.
import { Database } from "../engines/duckdb/database.js";
import { Analyser } from "../sql/analyser.js";

/** Starts the instance that checks the specs. If the command `builds`, also starts the one that runs them. */
export function warmUp(builds: boolean): void {
  Analyser.warmUp();
  if (builds) Database.warmUp({});
}
