import { readFileSync } from "node:fs";
import { DataRaftError } from "../base/errors.js";
import { ifExists, writeAtomically } from "../base/files.js";

/** Every stored record carries this. */
export const FORMAT_VERSION = 1;

export class DamagedRecord extends DataRaftError {
  constructor(path: string) {
    super(
      "unavailable",
      `The record ${path} is damaged.`,
      "Restore it from a backup; `dataraft verify` shows what else is affected.",
    );
  }
}

export function recordText(record: object): string {
  return `${JSON.stringify(record, null, 2)}\n`;
}

/** `keys` are some that every record of this kind has. */
export function parseRecord<T extends { format_version: number }>(
  text: string,
  path: string,
  keys: readonly (keyof T)[],
): T {
  let record: T | null;
  try {
    record = JSON.parse(text);
  } catch {
    throw new DamagedRecord(path);
  }
  if (record && record.format_version > FORMAT_VERSION) {
    throw new DataRaftError(
      "unavailable",
      `${path} was written by a newer DataRaft (format ${record.format_version}).`,
      "Upgrade DataRaft.",
    );
  }
  if (record?.format_version !== FORMAT_VERSION || keys.some((key) => record[key] === undefined))
    throw new DamagedRecord(path);
  return record;
}

export function readRecord<T extends { format_version: number }>(
  path: string,
  keys: readonly (keyof T)[],
): T | undefined {
  const text = ifExists(() => readFileSync(path, "utf8"));
  return text === undefined ? undefined : parseRecord(text, path, keys);
}

export function writeRecord(path: string, record: object): void {
  writeAtomically(path, recordText({ format_version: FORMAT_VERSION, ...record }));
}

/** For commands that only tell: a record that cannot be read is then something to tell, not a reason to stop. */
export function orDamage<T>(read: () => T): T | DataRaftError {
  try {
    return read();
  } catch (error) {
    if (error instanceof DataRaftError) return error;
    throw error;
  }
}
