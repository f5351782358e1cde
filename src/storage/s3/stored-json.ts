// The records that only a bucket has. They have a format version of their own.
import { StorageError } from "../../base/errors.js";
import { withoutSecrets } from "../../base/secrets.js";
import { parseVersioned } from "../versioned-json.js";

const FORMAT_VERSION = 1;

export function storedText(record: object): string {
  return JSON.stringify({ format_version: FORMAT_VERSION, ...record });
}

/** `required` is a key that every record of this kind has. */
export function parseStored<T>(bytes: Buffer, url: string, required: keyof T): T {
  return parseVersioned<T>(String(bytes), [required], FORMAT_VERSION, (newerVersion) =>
    newerVersion
      ? new StorageError(`${withoutSecrets(url)} was written by a newer DataRaft.`, "Upgrade DataRaft.")
      : new StorageError(`The record ${withoutSecrets(url)} is damaged.`, "Restore it from a backup."),
  );
}
