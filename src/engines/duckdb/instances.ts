// Starts DuckDB instances. The command loads this module first, so that they start while the rest is still loading.
import duckdb from "@duckdb/node-bindings";

type Settings = Record<string, string>;

const SAFE_SETTINGS = {
  autoinstall_known_extensions: "false",
  autoload_known_extensions: "false",
  errors_as_json: "true",
  // The cache could return the old content of a replaced file.
  enable_external_file_cache: "false",
  // Every file is local, so threads that only wait for reads would cost more than they save.
  async_threads: "0",
  // This turns `in` with five or more values into a join, after which the rows no longer keep their order.
  disabled_optimizers: "in_clause",
};

/** For the instance that only parses and binds SQL. */
export const ANALYSER_SETTINGS = { threads: "1", enable_external_access: "false" };

/** Instances that were started ahead of their use, by their settings. */
const early = new Map<string, Promise<duckdb.Database>>();

function start(settings: Settings): Promise<duckdb.Database> {
  const config = duckdb.create_config();
  for (const [name, value] of Object.entries({ ...SAFE_SETTINGS, ...settings })) duckdb.set_config(config, name, value);
  return duckdb.open(":memory:", config);
}

/** Starts an instance in the background for the next `openInstance`. That takes as long as a small run's checks. */
export function warmUp(settings: Settings): void {
  const instance = openInstance(settings);
  early.set(JSON.stringify(settings), instance);
  // Whoever needs the instance gets the error.
  instance.catch(() => undefined);
}

export function openInstance(settings: Settings): Promise<duckdb.Database> {
  const instance = early.get(JSON.stringify(settings)) ?? start(settings);
  early.delete(JSON.stringify(settings));
  return instance;
}
