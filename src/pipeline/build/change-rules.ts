// Rules that compare a value with the same value in the baseline release.

import { assertPresent } from "../../base/errors.js";
import { type Exact, parseExact } from "../../base/exact.js";
import { applicableRows } from "../../compile/flags.js";
import { type Flow, from, parenthesised, readsMasked, type StoredFlow, withTables } from "../../compile/flow.js";
import { ruleCheck } from "../../compile/rule-checks.js";
import { EngineError } from "../../engines/engine-error.js";
import { engineOf } from "../../engines/engines.js";
import { modeOf } from "../../engines/evaluate.js";
import { releaseFlow, rowsOf } from "../../engines/release-rows.js";
import type { Rule } from "../../spec/definitions.js";
import { verifiedManifest } from "../../store/integrity.js";
import type { ReleaseEntry } from "../../store/rank.js";
import type { CheckResult } from "../../store/records.js";
import type { Releases } from "../../store/releases.js";
import type { Build } from "./context.js";
import { describeExcessChange } from "./excess-change.js";
import { resultOf } from "./results.js";

/** A partitioned product uses the latest earlier delivery, because one day cannot be compared with all days. */
function baselineOf({ context, product }: Build, releases: Releases): ReleaseEntry | undefined {
  if (!product.partitionBy) return releases.latest(context.businessDate);
  const earlier = releases.notWithdrawn().filter(({ deliveredDate }) => deliveredDate <= context.businessDate);
  return earlier.reduce<ReleaseEntry | undefined>(
    (best, entry) => (best && best.deliveredDate > entry.deliveredDate ? best : entry),
    undefined,
  );
}

async function baselineRows(build: Build): Promise<{ id: string; flow: Flow } | undefined> {
  const { store, signal } = build.context;
  const releases = await store.releases(build.product.id);
  const entry = baselineOf(build, releases);
  if (!entry) return undefined;
  try {
    // If the earlier delivery's release was pruned, its partitions are still in the current release.
    const holder = releases.isPruned(entry.id) && build.product.partitionBy ? assertPresent(releases.current()) : entry;
    if (releases.isPruned(holder.id)) throw new Error("its data was pruned");
    const manifest = await verifiedManifest(releases, holder, signal, {
      remedy: "Restore it from a backup, or publish with --force to go without the comparison.",
    });
    const own = (await releases.manifest(entry.id)).delivered_partitions;
    if (!own) return { id: entry.id, flow: await rowsOf(build.context, { releases, manifest }) };
    const files = manifest.files.filter(({ partition = "" }) => own.includes(partition));
    const flow = await releaseFlow(releases, manifest, files.length ? files : manifest.files);
    return { id: entry.id, flow: files.length ? flow : { ...flow, sql: `${flow.sql} where false` } };
  } catch (error) {
    if (!build.force && !releases.isPruned(entry.id)) throw error;
    build.checker.warn(`The baseline ${entry.id} cannot be read, so change rules have nothing to compare with.`);
    return undefined;
  }
}

async function checkChange(
  build: Build,
  rule: Rule,
  flow: StoredFlow,
  baseline?: { id: string; flow: Flow },
): Promise<CheckResult | undefined> {
  const { context, tables } = build;
  const check = ruleCheck(flow, rule, tables);
  if (!check) return undefined;
  const measure = async (table: Flow): Promise<Exact | undefined | EngineError> => {
    const rows = applicableRows(table, check, tables);
    const query = `${withTables([rule.sql], rows, tables)}select cast(${parenthesised(rule.sql)} as varchar), count(*) from ${from(rows)}`;
    try {
      return parseExact(String((await engineOf(context, table).select(query, modeOf([check])))[0]?.[0]));
    } catch (error) {
      if (error instanceof EngineError && error.isDataError) return error;
      throw error;
    }
  };
  const passed = resultOf({ check, failed: 0, total: 1 }, true);
  if (!baseline) return { ...passed, total: 0 };
  const [before, after] = [await measure(baseline.flow), await measure(flow)];
  if (after instanceof EngineError) return resultOf({ check, failed: 0, total: 1, error: after }, true);
  if (before instanceof EngineError)
    return {
      ...passed,
      status: "warning",
      message: `It cannot be measured on ${baseline.id}, which has different columns.`,
    };
  const isClassified = [baseline.flow, flow].some((table) => readsMasked(check.userSql, table, tables));
  const excess = describeExcessChange(before, after, assertPresent(rule.maxChange), isClassified);
  if (!excess) return passed;
  const problem = `${rule.sql.text.replace(/\s+/g, " ")} ${excess}, against ${baseline.id}; the allowed change is ${rule.maxChange}`;
  const remedy = `Check that the delivery is complete. If the change is real, widen the rule in ${rule.at.file.path}.`;
  return resultOf({ check: { ...check, problem, remedy }, failed: 1, total: 1 }, false);
}

/** With no baseline, a rule passes with a total of 0. */
export async function checkChangeRules(build: Build, flow: StoredFlow): Promise<void> {
  const rules = build.product.rules.filter(({ form }) => form === "change");
  const baseline = rules.length ? await baselineRows(build) : undefined;
  for (const rule of rules) {
    const result = await checkChange(build, rule, flow, baseline);
    if (result) build.checker.record(result);
  }
}
