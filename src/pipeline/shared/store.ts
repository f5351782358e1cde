import { type EngineSettings, storedTables } from "../../engines/engines.js";
import type { Settings } from "../../spec/definitions.js";
import { LocalObjectStore } from "../../storage/local/object-store.js";
import { observed } from "../../storage/observed.js";
import { readOnly } from "../../storage/read-only.js";
import { Store } from "../../store/store.js";

export function storeAt(folder: string, settings: EngineSettings): Store {
  return new Store(observed(new LocalObjectStore(folder)), storedTables(settings));
}

export function storeOf(settings: Settings): Store {
  if (settings.storeError) throw settings.storeError;
  return storeAt(settings.releases, settings);
}

export function readOnlyStoreOf(settings: Settings): Store {
  const { objects, tables } = storeOf(settings);
  return new Store(readOnly(objects), tables);
}

/** The folders that the engine must be able to open, to read the releases of the environment that this one defers to. */
export function deferredFolders({ environment }: Pick<Settings, "environment">): string[] {
  const other = environment?.defer?.settings;
  return other ? storeAt(other.releases, other).engineFolders() : [];
}
