// Rules that compare a value with the same value in the baseline release.

import { assertPresent, DataRaftError } from "../../base/errors.js";
import { type Exact, parseExact } from "../../base/exact.js";
import { applicableRows } from "../../compile/flags.js";
import { type Flow, from, parenthesised, readsMasked, type StoredFlow, withTables } from "../../compile/flow.js";
import { ruleCheck } from "../../compile/rule-checks.js";
import { EngineError } from "../../engines/engine-error.js";
import { engineOf } from "../../engines/engines.js";
import { modeOf } from "../../engines/evaluate.js";
import { rowsOf } from "../../engines/release-rows.js";
import type { Rule } from "../../spec/definitions.js";
import type { CheckResult } from "../../store/records/evidence.js";
import { findAsOf, openAsOf } from "../shared/as-of.js";
import type { Build } from "./context.js";
import { describeExcessChange } from "./excess-change.js";
import { acceptHint, resultOf } from "./results.js";

/** An incremental product uses its latest earlier delivery, because one day cannot be compared with all days. */
async function baselineRows(build: Build): Promise<{ id: string; flow: Flow } | undefined> {
  const { context, sources, product } = build;
  const releases = await sources.stored.releases(context, product.id);
  const found = await findAsOf(releases, context.businessDate);
  if (!found) return undefined;
  const id = found.deliveries?.at(-1)?.release ?? found.entry.id;
  try {
    return { id, flow: await rowsOf(context, await openAsOf(releases, found, context.signal, true)) };
  } catch (error) {
    if (!(error instanceof DataRaftError)) throw error;
    // Publishing a damaged delivery again is how it is repaired.
    const isRepair = found.deliveries && found.date === context.businessDate;
    if (!build.force && !isRepair && !releases.isPruned(found.entry.id)) {
      const remedy = "Restore it from a backup, or publish with --force to go without the comparison.";
      throw new DataRaftError(error.kind, error.message, remedy);
    }
    build.checker.warn(`The baseline ${id} cannot be read, so change rules have nothing to compare with.`);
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
  const remedy = `Check that the delivery is complete. If the change is real, ${acceptHint(rule.name)}`;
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
