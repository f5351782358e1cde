// Shows that an incremental product's table is what its standing deliveries give when they are put together anew.
import { engineOf } from "../engines/engines.js";
import { rowsOf } from "../engines/release-rows.js";
import { haveSameRows } from "../engines/same-rows.js";
import type { WorkOptions } from "../pipeline/shared/progress.js";
import { withReader } from "../pipeline/shared/read-only.js";
import type { Settings } from "../spec/project-settings.js";
import type { Releases } from "../store/releases.js";
import { deliveriesOf, isIncremental } from "../store/standing-deliveries.js";

/** Undefined if the release is not incremental. Its files must have been verified. */
export async function equalsRebuild(
  settings: Settings,
  releases: Releases,
  id: string,
  options: WorkOptions,
): Promise<boolean | undefined> {
  const manifest = await releases.manifest(id);
  if (!isIncremental(manifest)) return undefined;
  const part = { deliveries: await deliveriesOf(releases, manifest) };
  return withReader({ ...settings, timezone: manifest.timezone }, [], options, async (reader) => {
    const stored = await rowsOf(reader, { releases, manifest });
    return haveSameRows(engineOf(reader, stored), stored, await rowsOf(reader, { releases, manifest, part }));
  });
}
