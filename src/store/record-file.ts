import { DataRaftError, unavailable } from "../base/errors.js";
import { withoutSecrets } from "../base/secrets.js";
import type { ObjectStore } from "../storage/object-store.js";
import { parseVersioned } from "../storage/versioned-json.js";

/** The version of every record that is written, except reports. */
export const FORMAT_VERSION = 2;

/** Run reports and frozen reports are also the JSON output of commands, and version 2 did not change them. */
export const REPORT_VERSION = 1;

export class DamagedRecord extends DataRaftError {
  constructor(path: string) {
    super(
      "unavailable",
      `The record ${withoutSecrets(path)} is damaged.`,
      "Restore it from a backup; `dataraft verify` shows what else is affected.",
    );
  }
}

/** A file gets one line, because a manifest may list thousands. */
export function recordText(record: object): string {
  const text = JSON.stringify(record, null, 2);
  return `${text.replace(/\{\n +"path": [^{}]+\n +\}/g, (file) => file.replace(/\n */g, ""))}\n`;
}

/** `keys` are some that every record of this kind has. */
export function parseRecord<T extends { format_version: number }>(
  text: string,
  path: string,
  keys: readonly (keyof T)[],
): T {
  return parseVersioned<T>(text, keys, FORMAT_VERSION, (newerVersion) =>
    newerVersion
      ? unavailable(
          `${withoutSecrets(path)} was written by a newer DataRaft (format ${newerVersion}).`,
          "Upgrade DataRaft.",
        )
      : new DamagedRecord(path),
  );
}

export async function readRecord<T extends { format_version: number }>(
  objects: ObjectStore,
  key: string,
  keys: readonly (keyof T)[],
): Promise<T | undefined> {
  const bytes = await objects.get(key);
  return bytes && parseRecord(bytes.toString(), objects.describe(key), keys);
}

export function writeRecord(objects: ObjectStore, key: string, record: object, mayWait = false): Promise<void> {
  return objects.put(key, recordText({ format_version: FORMAT_VERSION, ...record }), mayWait);
}

/** Returns the error if a record cannot be read, for callers that report damage and continue. */
export async function tryRead<T>(read: () => T | Promise<T>): Promise<T | DataRaftError> {
  try {
    return await read();
  } catch (error) {
    if (error instanceof DataRaftError) return error;
    throw error;
  }
}
