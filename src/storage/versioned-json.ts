/**
 * Parses a record that has `keys` and a format version up to `latest`. Otherwise it throws the result of `errorFor`,
 * which gets the record's version if that is too new.
 */
export function parseVersioned<T>(
  text: string,
  keys: readonly (keyof T)[],
  latest: number,
  errorFor: (newerVersion?: number) => Error,
): T {
  let record: (T & { format_version: number }) | null;
  try {
    record = JSON.parse(text);
  } catch {
    throw errorFor();
  }
  if (record && record.format_version > latest) throw errorFor(record.format_version);
  if (!record || !(record.format_version >= 1) || keys.some((key) => record[key] === undefined)) throw errorFor();
  return record;
}
