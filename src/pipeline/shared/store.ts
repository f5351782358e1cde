import { type EngineSettings, storedTables } from "../../engines/engines.js";
import type { Settings } from "../../spec/definitions.js";
import { LocalObjectStore } from "../../storage/local/object-store.js";
import { observed } from "../../storage/observed.js";
import { Store } from "../../store/store.js";

export function storeAt(folder: string, settings: EngineSettings): Store {
  return new Store(observed(new LocalObjectStore(folder)), storedTables(settings));
}

export function storeOf(settings: Settings): Store {
  if (settings.storeError) throw settings.storeError;
  return storeAt(settings.releases, settings);
}
