import { DataRaftError } from "../base/errors.js";
import { foldName, suggest } from "../base/words.js";
import type { MetricSpec } from "../spec/schema/metric.js";
import type { ObjectStore } from "../storage/object-store.js";
import { readRecord, recordText, tryRead } from "./record-file.js";

/** A metric on one release. Values are exact text. */
export interface Measurement {
  metric: MetricSpec;
  release: string;
  business_date: string;
  manifest_sha256: string;
  /** Set if it is on an incremental product's table as of `business_date`, which is earlier than the release's. */
  is_as_of?: true;
  by: string[];
  /** The filter: the allowed values of each dimension. */
  where: Record<string, string[]>;
  /** The dimensions whose values are masked in output. */
  masked: string[];
  /** Each has the dimensions of `by`, and `value`. */
  values: Record<string, string | null>[];
}

export interface FrozenReport {
  format_version: number;
  name: string;
  frozen_at: string;
  frozen_by: string;
  tool_version: string;
  metrics: Measurement[];
}

export class FrozenReports {
  constructor(private readonly objects: ObjectStore) {}

  async names(): Promise<string[]> {
    return (await this.objects.list("_reports")).flatMap((name) => /^([^.].*)\.json$/.exec(name)?.[1] ?? []).sort();
  }

  async read(name: string): Promise<FrozenReport> {
    const report = (await this.names()).includes(name)
      ? await readRecord<FrozenReport>(this.objects, `_reports/${name}.json`, ["name", "metrics"])
      : undefined;
    if (report) return report;
    throw new DataRaftError(
      "usage",
      `No frozen report is called ${name}.`,
      suggest(name, await this.names(), "`dataraft report freeze` makes one."),
    );
  }

  /** Closes to other users the reports that have a metric of this product. */
  async restrict(product: string): Promise<void> {
    for (const name of await this.names()) {
      const key = `_reports/${name}.json`;
      if (!(await this.objects.isUnrestricted(key))) continue;
      const report = await tryRead(() => this.read(name));
      if (report instanceof Error || report.metrics.some(({ metric }) => metric.product === product))
        await this.objects.restrict(key);
    }
  }

  #nameTaken(name: string): DataRaftError {
    return new DataRaftError(
      "refused",
      `A report called ${name} is already frozen, and cannot be changed.`,
      `Choose another name, such as ${name}_corrected.`,
    );
  }

  async checkNewName(name: string): Promise<void> {
    if (!/^[\p{L}\p{N}][\p{L}\p{N} ._-]{0,59}$/u.test(name)) {
      throw new DataRaftError(
        "usage",
        `A report cannot be called ${name}.`,
        "Use up to 60 letters, digits, spaces and . _ -, starting with a letter or a digit.",
      );
    }
    const existing = (await this.names()).find((known) => foldName(known) === foldName(name));
    if (existing) throw this.#nameTaken(existing);
  }

  /** Only one of two concurrent writers succeeds. */
  async add(report: FrozenReport, isClassified: boolean): Promise<void> {
    const isAdded = await this.objects.putIfAbsent(`_reports/${report.name}.json`, recordText(report), isClassified);
    if (!isAdded) throw this.#nameTaken(report.name);
  }
}
