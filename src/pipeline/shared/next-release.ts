// What a product's next release takes over from its current one.
import { findNamed } from "../../base/words.js";
import type { Draft } from "../../store/commit.js";
import { tryRead } from "../../store/record-file.js";
import type { Manifest, ReleaseColumn } from "../../store/records/manifest.js";
import type { Releases } from "../../store/releases.js";

/** Undefined if there is none, or if it cannot be read. */
export async function currentManifest(releases: Releases): Promise<Manifest | undefined> {
  const current = releases.current();
  const read = current && (await tryRead(() => releases.manifest(current.id)));
  return read instanceof Error ? undefined : read;
}

/** A column keeps its field id from release to release, and no id is used for two columns. */
export function withFieldIds(
  columns: readonly ReleaseColumn[],
  before?: Manifest,
): Pick<Draft, "columns" | "last_column_id"> {
  let last = before?.last_column_id ?? 0;
  const numbered = columns.map((column) => ({
    ...column,
    id: findNamed(before?.columns ?? [], column.name)?.id ?? ++last,
  }));
  return { columns: numbered, last_column_id: last };
}
