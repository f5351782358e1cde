// A change to several products is written to each first, and counts from the moment when one record names it.
import { unavailable } from "../base/errors.js";
import type { ObjectStore } from "../storage/object-store.js";
import { FORMAT_VERSION, readRecord, recordText } from "./record-file.js";
import type { GroupCommit } from "./records/manifest.js";

export type Decision = "committed" | "aborted";

function keyOf(commit: string): string {
  return `_commits/${commit}.json`;
}

export function groupCommit(id: string, runId: string, releases: GroupCommit["releases"]): GroupCommit {
  return { id, commit: `${runId}.${id}`, releases };
}

function decide(objects: ObjectStore, commit: string, record: object): Promise<boolean> {
  return objects.putIfAbsent(keyOf(commit), recordText({ format_version: FORMAT_VERSION, ...record }));
}

export async function commitTogether(objects: ObjectStore, group: GroupCommit): Promise<void> {
  if (!(await decide(objects, group.commit, group)))
    throw unavailable(
      `Another writer has taken over the group ${group.id}, so nothing was committed.`,
      "Run it again.",
    );
}

/** Undefined while the commit may still be made. */
export async function decisionOf(objects: ObjectStore, commit: string): Promise<Decision | undefined> {
  const record = await readRecord<{ format_version: number; aborted?: true }>(objects, keyOf(commit), []);
  return record && (record.aborted ? "aborted" : "committed");
}

/** Keeps a paused writer from making its commit later. That writer may have been first. */
export async function abortCommit(objects: ObjectStore, commit: string): Promise<void> {
  await decide(objects, commit, { commit, aborted: true });
}
