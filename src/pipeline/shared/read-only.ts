import { realPath } from "../../base/files.js";
import { DuckDbEngine } from "../../engines/duckdb/engine.js";
import { type EngineSettings, type Engines, openEngines } from "../../engines/engines.js";
import type { Settings } from "../../spec/project-settings.js";
import { withCachedFiles } from "../../storage/local/file-cache.js";
import { Scratch } from "../../storage/local/scratch.js";
import type { WorkOptions } from "./progress.js";
import { deferredFolders, storeAt } from "./store.js";

export type Reader = Engines;

/**
 * Opens engines for a read-only command. It takes no lock and writes nothing in the project but a bucket's cache,
 * because the user may have no write access. It can read the releases and the `named` files.
 */
export async function withReader<T>(
  settings: EngineSettings & Partial<Pick<Settings, "releases" | "scratch" | "environment">>,
  named: readonly string[] | ((scratch: Scratch) => Promise<string[]>),
  options: WorkOptions & { businessDate?: string },
  work: (reader: Reader) => Promise<T>,
): Promise<T> {
  const scratch = Scratch.outsideProject();
  const engine = await DuckDbEngine.open({
    ...options,
    timezone: settings.timezone,
    spillFolder: scratch.file("spill"),
  });
  const read = async (): Promise<T> => {
    scratch.create();
    const files = typeof named === "function" ? await named(scratch) : named;
    await engine.confine({
      files: [...files, ...files.map(realPath)],
      folders: [
        scratch.folder,
        ...(settings.releases ? storeAt(settings.releases, settings).engineFolders() : []),
        ...deferredFolders(settings),
      ],
    });
    const { businessDate, signal } = options;
    return work(await openEngines(settings, engine, scratch, { businessDate, signal }));
  };
  try {
    return await withCachedFiles(read);
  } finally {
    engine.close();
    scratch.remove();
  }
}
