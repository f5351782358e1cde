// The runs that may still have staging tables in the cluster.

import { flatMapAsync } from "../base/async.js";
import type { ObjectStore } from "../storage/object-store.js";
import { readRecord, tryRead, writeRecord } from "./record-file.js";
import type { ClusterTable } from "./records/evidence.js";

export type StagingRecord = Omit<ClusterTable, "name"> & { run_id: string };

export class StagingRecords {
  constructor(private readonly objects: ObjectStore) {}

  add(staging: StagingRecord): Promise<void> {
    return writeRecord(this.objects, `_staging/${staging.run_id}.json`, staging);
  }

  async list(): Promise<StagingRecord[]> {
    return flatMapAsync(await this.objects.list("_staging"), async (name) => {
      const read = (): Promise<StagingRecord | undefined> =>
        readRecord<StagingRecord & { format_version: number }>(this.objects, `_staging/${name}`, ["run_id"]);
      const staging = name.endsWith(".json") ? await tryRead(read) : undefined;
      return !staging || staging instanceof Error ? [] : staging;
    });
  }

  clear(runId: string): Promise<void> {
    return this.objects.delete(`_staging/${runId}.json`);
  }
}
