// A product's status from the store's records alone. Unlike `dataraft status`, it opens no release and no port.

import { problemOf } from "../base/errors.js";
import { isUrl } from "../base/files.js";
import { readOnlyStoreOf } from "../pipeline/shared/store.js";
import { settingsFrom } from "../project/folder.js";
import type { SpecSource } from "../project/source.js";
import { decidingRun } from "../queries/deciding-run.js";
import { failureOf } from "../queries/failure.js";
import { failureText } from "../queries/trust.js";
import { Diagnostics } from "../spec/diagnostic.js";
import type { Settings } from "../spec/project-settings.js";
import type { ReadOptions } from "../spec/read-configuration.js";
import type { Store } from "../store/store.js";
import { environmentsOf } from "./check.js";

async function lastRun({ runs }: Store, id: string): Promise<string> {
  const run = await decidingRun(runs, id);
  if (!run) return "It has never run.";
  if (!["blocked", "missing", "error", "skipped"].includes(run.status))
    return `Its last ${run.command}, for ${run.business_date}, ended as ${run.status}.`;
  return `Failed: ${failureText(id, failureOf(id, run, await runs.find(run.run_id)))}.`;
}

async function statusIn(settings: Settings, id: string): Promise<string> {
  // Reading a bucket would send the user's credentials to it, and cache its files on the disk.
  if (isUrl(settings.releases)) return "The store is a bucket, which the editor does not read. Run dataraft status.";
  try {
    const store = readOnlyStoreOf(settings);
    const current = (await store.releases(id)).current();
    const release = current
      ? `The current release is ${current.id}, for ${current.businessDate}.`
      : "It has no release.";
    return `${release} ${await lastRun(store, id)}`;
  } catch (error) {
    return `The status is not known. ${problemOf(error).message}`;
  }
}

/** One paragraph for each environment. */
export async function productStatus(id: string, source: SpecSource, options: ReadOptions): Promise<string> {
  const paragraphs = environmentsOf(source, options).map(async (env) => {
    const { settings } = settingsFrom(source, new Diagnostics(), { ...options, env });
    return `${env ? `${env}: ` : ""}${await statusIn(settings, id)}`;
  });
  return (await Promise.all(paragraphs)).join("\n\n");
}
