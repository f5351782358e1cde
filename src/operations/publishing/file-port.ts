// Delivers a release to one file: never over a stranger's, and never twice, wherever a kill falls.

import { existsSync, statSync } from "node:fs";
import { resolve } from "node:path";
import { placeFile, stagedBeside } from "../../adapters/file/place.js";
import { type WriteFormat, type Written, writeRows } from "../../adapters/file/write.js";
import { withEnvironment } from "../../base/environment.js";
import { DataRaftError } from "../../base/errors.js";
import { ifExists, projectPath } from "../../base/files.js";
import { sha256OfFile } from "../../base/hash.js";
import { identifier } from "../../base/quote.js";
import { formatOf, isGzip } from "../../spec/file-format.js";
import { fillPath } from "../../spec/path-template.js";
import type { FileTargetSpec } from "../../spec/schema/product.js";
import { Deliveries } from "../../store/deliveries.js";
import type { ReleaseEntry } from "../../store/rank.js";
import { orDamage } from "../../store/record-file.js";
import type { Manifest, PortReport } from "../../store/records.js";
import type { Releases } from "../../store/releases.js";
import { releaseFlow } from "../release-rows.js";
import type { Session } from "../session.js";

/** From the project's root where it is inside, so that it still holds when the project has moved. */
export function locationOf(
  root: string,
  target: FileTargetSpec,
  { id, businessDate }: Pick<ReleaseEntry, "id" | "businessDate">,
): string {
  return projectPath(root, resolve(root, fillPath(target.file, { businessDate, release: id })));
}

/** False too where the location needs a variable that is not set: delivering then says so. */
export function isThere(root: string, location: string): boolean {
  return orDamage(() => existsSync(resolve(root, withEnvironment(location)))) === true;
}

/** The settings that decide a file's bytes, as one text to compare. */
export function dialectOf({ file, overwrite, ...settings }: FileTargetSpec): string {
  return JSON.stringify(Object.entries(settings).sort());
}

async function render(
  { engine, scratch, signal }: Session,
  releases: Releases,
  manifest: Manifest,
  target: FileTargetSpec,
): Promise<Written> {
  const query = releaseFlow(releases, manifest).sql;
  const order = manifest.sorted ? "" : ` order by ${manifest.key.map((name) => `data.${identifier(name)}`).join(", ")}`;
  const request = {
    engine,
    query,
    fields: await engine.describe(query),
    order,
    settings: target,
    scratchFile: scratch.file,
    signal,
  };
  const written = await writeRows(
    (target.format ?? formatOf(target.file)) as WriteFormat,
    isGzip(target.file),
    request,
  );
  if (written.rows !== manifest.rows)
    throw new Error(`the release has ${manifest.rows} rows, but ${written.rows} were written`);
  return written;
}

export async function deliverFile(
  session: Session,
  releases: Releases,
  manifest: Manifest,
  port: string,
  target: FileTargetSpec,
): Promise<Partial<PortReport>> {
  const { settings, signal } = session;
  const deliveries = new Deliveries(releases);
  const location = locationOf(settings.root, target, { id: manifest.release, businessDate: manifest.business_date });
  const path = resolve(settings.root, withEnvironment(location));
  const { written, intent } = deliveries.location(location);
  const stats = ifExists(() => statSync(path));
  const there = stats?.isFile() ? await sha256OfFile(path, signal) : undefined;
  const ours = [intent, written].find((entry) => entry && entry.sha256 === there);

  const what = { port, release: manifest.release, dialect: dialectOf(target) };
  // An attempt that was killed before its receipt has delivered it already.
  if (stats && ours?.release === what.release && ours.dialect === what.dialect) {
    deliveries.saveLocation({ location, written: ours });
    return { sha256: ours.sha256, escaped: ours.escaped, delivered_at: stats.mtime.toISOString() };
  }

  const { path: rendered, escaped } = await render(session, releases, manifest, target);
  const entry = { ...what, sha256: await sha256OfFile(rendered, signal), escaped };
  if (there && !ours && there !== entry.sha256 && !target.overwrite) {
    const message = written
      ? `${location} has changed since this port wrote it.`
      : `${location} exists, and this port did not write it.`;
    throw new DataRaftError("unavailable", message, "Move that file away, or set overwrite: true on the target.");
  }
  deliveries.saveLocation({ location, written: ours ?? written, intent: entry });
  await placeFile(rendered, path, stagedBeside(path, `${releases.product}.${port}`));
  const delivered_at = new Date().toISOString();
  deliveries.saveLocation({ location, written: entry });
  return { sha256: entry.sha256, escaped, delivered_at };
}
