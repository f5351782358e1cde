// A change to several products is written to each first, and counts from the moment when one record names it.
import type { ObjectStore } from "../storage/object-store.js";
import { FORMAT_VERSION, recordText } from "./record-file.js";
import type { GroupCommit } from "./records.js";

function keyOf(commit: string): string {
  return `_commits/${commit}.json`;
}

export function groupCommit(id: string, runId: string, releases: GroupCommit["releases"]): GroupCommit {
  return { id, commit: `${runId}.${id}`, releases };
}

export async function commitTogether(objects: ObjectStore, group: GroupCommit): Promise<void> {
  if (!(await objects.putIfAbsent(keyOf(group.commit), recordText({ format_version: FORMAT_VERSION, ...group }))))
    throw new Error(`the commit ${group.commit} has been decided already`);
}

export function isCommitted(objects: ObjectStore, commit: string): Promise<boolean> {
  return objects.exists(keyOf(commit));
}
