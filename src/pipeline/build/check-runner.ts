// Runs one product's checks, collects their results, saves failing rows and removes quarantined rows.

import type { Check } from "../../compile/check.js";
import { allBut } from "../../compile/clauses.js";
import { anyFailed, failedFlag, failingRowsQuery, flaggedRowsQuery } from "../../compile/flags.js";
import { flowOf, readsMasked, type StoredFlow, type Tables } from "../../compile/flow.js";
import { engineOf } from "../../engines/engines.js";
import { type Count, countFailingAny, evaluate, modeOf } from "../../engines/evaluate.js";
import { materialise } from "../../engines/materialise.js";
import type { Origins } from "../../engines/origins.js";
import type { Acceptances } from "../../store/acceptances.js";
import type { CheckResult, RowFile } from "../../store/records/evidence.js";
import type { RunContext } from "../shared/context.js";
import { validationOf } from "../shared/report.js";
import type { BuildResult } from "../shared/results.js";
import { adviceFor } from "./advice.js";
import { withComparedValues } from "./compared-values.js";
import { type Failures, writeFailingRows } from "./failing-rows.js";
import { HeaderCells } from "./header-cells.js";
import { asAccepted, mergeResults, type QuarantineLimit, resultOf } from "./results.js";
import { withOrigins } from "./trace-origins.js";

/** Describes the table that is being checked: an input, the output or the stored deliveries. */
export interface CheckScope {
  /** Starts each message, if the rows are not the product's output. */
  prefix?: string;
  /** If this is set, rows that break a column's type or settings are quarantined. */
  quarantine?: QuarantineLimit;
  /** Rows that belong to the table, but are not in the flow. */
  otherRows?: number;
  /** No SQL of users will read the rows. It might fail on a row that is only filtered out, and not removed. */
  isFinal?: boolean;
}

/** These are so quick that repeating them in each later scan costs less than copying the remaining rows. */
const QUICK_CHECK = /^(type|not_null|min|max|enum):/;

/** Rows have failed that cannot be traced to their lines. The product must be built again, in its source's order. */
export class NeedsOrigins extends Error {}

export class CheckRunner {
  readonly #results = new Map<string, CheckResult>();
  readonly #failingRows: RowFile[] = [];
  readonly #warnings: string[] = [];
  #quarantined = 0;
  readonly headerCells = new HeaderCells();

  constructor(
    private readonly context: RunContext,
    private readonly origins: Origins,
    private readonly tables: Tables,
    private readonly product: string,
    private readonly acceptances: Acceptances = {},
  ) {}

  /** What has been found so far. */
  get findings(): Pick<BuildResult, "checks" | "failing_rows" | "quarantined" | "warnings"> {
    return {
      checks: [...this.#results.values()],
      failing_rows: [...this.#failingRows],
      quarantined: this.#quarantined,
      warnings: [...this.#warnings],
    };
  }

  /** Takes over what an earlier run found in the same rows. */
  restore({ checks, failing_rows, quarantined, warnings }: CheckRunner["findings"]): void {
    for (const result of checks) this.#results.set(result.name, result);
    this.#failingRows.push(...failing_rows);
    this.#quarantined += quarantined;
    this.warn(...warnings);
  }

  failuresOf(check: string): number {
    return this.#results.get(check)?.failed ?? 0;
  }

  warn(...warnings: string[]): void {
    this.#warnings.push(...warnings);
  }

  get blocked(): boolean {
    return validationOf([...this.#results.values()]) === "failed";
  }

  get typeFailures(): number {
    return [...this.#results.values()].reduce(
      (sum, { name, failed }) => sum + (name.startsWith("type:") ? failed : 0),
      0,
    );
  }

  record(given: CheckResult, { prefix }: CheckScope = {}): void {
    const accepted = given.status === "failed" && Object.hasOwn(this.acceptances, given.name);
    const result = this.headerCells.redact(accepted ? asAccepted(given, this.acceptances[given.name]) : given);
    const message = prefix && result.message ? `${prefix}: ${result.message}` : result.message;
    this.#results.set(result.name, mergeResults(this.#results.get(result.name), { ...result, message }));
  }

  async saveFailingRows(failures: Failures): Promise<void> {
    this.#failingRows.push(
      await writeFailingRows(this.context, this.origins, this.product, failures, this.headerCells),
    );
  }

  async #saveQueryFailures(flow: StoredFlow, check: Check): Promise<void> {
    const query = failingRowsQuery(flow, check, this.tables);
    const masked = readsMasked(check.userSql, flow, this.tables);
    const engine = engineOf(this.context, flow);
    const columns = (await engine.describe(query)).map(({ name }) => ({ name, masked }));
    const located = await withOrigins(engine, flowOf(query, columns, [], flow.dialect), flow);
    await this.saveFailingRows({
      flow: located,
      query: located.sql,
      checks: [[check.name, "true"]],
      mode: modeOf([check]),
    });
  }

  async #quarantine(
    flow: StoredFlow,
    counts: Count[],
    isWithinLimits: boolean,
    scope: CheckScope,
  ): Promise<StoredFlow> {
    const checks = counts.map(({ check }) => check);
    const engine = engineOf(this.context, flow);
    const sql = `select * from (${flaggedRowsQuery(flow, checks, this.tables)}) where not ${anyFailed(checks)}`;
    const flags = checks.map((_, index) => failedFlag(index));
    const filtered = `select ${allBut(flow, flags)} from (${sql})`;
    const areQuick = checks.every(({ name, isJoin }) => QUICK_CHECK.test(name) && !isJoin);
    const isQuick = scope.isFinal && engine.capabilities.isEmbedded && areQuick;
    // Other rows are materialised now, so that division by zero gives the same result as in the count.
    const rest = isQuick
      ? { ...flow, sql: filtered, rows: flow.rows - (await countFailingAny(engine, flow, counts, this.tables)) }
      : await materialise(engine, { ...flow, sql, sorted: false, pendingSteps: 1 }, modeOf(checks));
    this.#quarantined += flow.rows - rest.rows;
    return { ...rest, hasUnreliableRows: rest.hasUnreliableRows || !isWithinLimits };
  }

  /** Runs the checks, and returns the rows that are not quarantined. */
  async run(flow: StoredFlow, given: readonly (Check | undefined)[], scope: CheckScope = {}): Promise<StoredFlow> {
    const engine = engineOf(this.context, flow);
    const { quarantine, otherRows = 0 } = scope;
    const checks = given.flatMap((check): Check[] => {
      if (!check) return [];
      return [
        check.isValidityCheck && quarantine
          ? { ...check, action: "quarantine", threshold: quarantine.threshold }
          : check,
      ];
    });
    const counts = (await evaluate(engine, flow, checks, this.tables)).map((count) => ({
      ...count,
      total: count.total + otherRows,
    }));
    const failing = counts.filter(({ failed }) => failed).map(({ check }) => check);
    if (flow.isUntraced && failing.some(({ test }) => test.form !== "table")) throw new NeedsOrigins();
    const invalid = counts.filter(({ check, failed }) => failed && check.isValidityCheck);
    const isWithinLimit =
      !invalid.length ||
      quarantine?.addFailures(await countFailingAny(engine, flow, invalid, this.tables), flow.rows + otherRows);
    const isAllowed = ({ check, failed, total }: Count): boolean =>
      check.isValidityCheck && quarantine ? Boolean(isWithinLimit) : check.threshold.allows(failed, total);
    for (const count of counts) {
      const advice = count.failed ? await adviceFor(engine, flow, count) : undefined;
      const check = count.failed ? await withComparedValues(this.context, flow, count.check, this.tables) : count.check;
      this.record({ ...resultOf({ ...count, check }, isAllowed(count)), ...(advice ? { remedy: advice } : {}) }, scope);
    }

    const byRow = failing.filter(({ test }) => test.form === "row");
    if (byRow.length) {
      const query = `select * from (${flaggedRowsQuery(flow, byRow, this.tables)}) where ${anyFailed(byRow)}`;
      await this.saveFailingRows({
        flow,
        query,
        checks: byRow.map(({ name }, index) => [name, failedFlag(index)]),
        mode: modeOf(byRow),
      });
    }
    for (const check of failing) if (check.test.form === "query") await this.#saveQueryFailures(flow, check);
    const quarantined = counts.filter(({ check, failed }) => failed && check.action === "quarantine");
    return quarantined.length ? this.#quarantine(flow, quarantined, quarantined.every(isAllowed), scope) : flow;
  }
}
