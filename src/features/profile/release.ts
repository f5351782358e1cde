import { localRowsOf } from "../../engines/release-rows.js";
import type { WorkOptions } from "../../pipeline/shared/progress.js";
import { withReader } from "../../pipeline/shared/read-only.js";
import { openRelease, type Reference } from "../../pipeline/shared/reference.js";
import type { Project } from "../../project/project.js";
import { profileTable, type TableProfile } from "./columns.js";

export async function profileRelease(
  { settings }: Project,
  reference: Reference,
  options: WorkOptions & { reveal?: boolean },
): Promise<TableProfile> {
  const release = await openRelease(reference, options.signal);
  return withReader(settings, [], options, async (reader) =>
    profileTable(reader.engine, await localRowsOf(reader, release), options.reveal),
  );
}
