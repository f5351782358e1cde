import { assertPresent } from "../../base/errors.js";
import { type EngineSettings, storedTables } from "../../engines/engines.js";
import type { Settings } from "../../spec/project-settings.js";
import { LocalObjectStore } from "../../storage/local/object-store.js";
import { observed } from "../../storage/observed.js";
import { readOnly } from "../../storage/read-only.js";
import { BucketObjectStore } from "../../storage/s3/object-store.js";
import { parseS3Url } from "../../storage/s3/url.js";
import { Store } from "../../store/store.js";

/** `location` is a folder or a bucket's URL. The files of a bucket are cached in the `scratch` folder. */
export function storeAt(location: string, settings: EngineSettings & Partial<Pick<Settings, "scratch">>): Store {
  const inBucket = parseS3Url(location);
  const objects = inBucket
    ? new BucketObjectStore(inBucket, assertPresent(settings.scratch))
    : new LocalObjectStore(location);
  return new Store(observed(objects), storedTables(settings));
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
