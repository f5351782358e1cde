// Runs a recipe. Steps are nested into one query, and rows are materialised only to count or order them.
import { assertPresent, DataRaftError } from "../../base/errors.js";
import { foldName } from "../../base/words.js";
import { mayCollate, withoutCollations } from "../../compile/collation.js";
import { selectColumns, withoutOrder } from "../../compile/conform.js";
import { type Flow, from, markAllFailed, namesOf, quoted, type StoredFlow, type Tables } from "../../compile/flow.js";
import { type Join, join, lookupKeyChecks } from "../../compile/lookup.js";
import { type BoundLookup, type BoundStep, sqlOfBound } from "../../compile/plan.js";
import { applyStep } from "../../compile/steps.js";
import { EngineError } from "../../engines/engine-error.js";
import { fieldsOf, isMaterialised, materialise } from "../../engines/materialise.js";
import { tablesOf } from "../../graph/dependencies.js";
import type { Sql } from "../../spec/definitions.js";
import type { Build } from "./context.js";
import { EXACT_JSON, findRounding } from "./json-numbers.js";
import { usesSourceOrder } from "./source-order.js";

/** Nesting more steps would only slow the engine's planner. */
const MAX_NESTED_STEPS = 12;
const FEW_AGGREGATES = 7;
/** Up to this many rows, a lookup table's keys fit in the processor's cache. */
const SMALL_LOOKUP_ROWS = 50_000;

function readsOrder(step: BoundStep): boolean {
  return sqlOfBound(step).some(({ facts }) => facts?.readsOrder);
}

/** Counting the rows after such a step costs as much as computing them, so they are materialised instead. */
function combinesRows(step: BoundStep): boolean {
  return (
    step.kind === "summarise" || step.kind === "distinct" || sqlOfBound(step).some(({ facts }) => facts?.readsOtherRows)
  );
}

function readsTables(step: BoundStep): boolean {
  return sqlOfBound(step).some(({ facts }) => facts?.tables.length);
}

function keepsRowCount({ kind }: BoundStep): boolean {
  return kind === "project" || kind === "arrange";
}

export class RecipeRun {
  /** The steps that have not been computed yet. They are kept to find which one caused an error. */
  #nested: { step: BoundStep; flow: Flow }[] = [];
  /** The number of rows in the table that was last materialised. */
  #rows = 0;
  /** The current number of rows. Undefined if a step may have changed it since the last count. */
  #counted?: number;
  /** A last lookup, whose rows are counted when the result is materialised. That saves joining twice. */
  #lastLookup?: { left: Flow; joining: Join; expected?: number };
  /** A column may have a collation. */
  #collated = false;
  readonly #needsOrder: boolean;
  /** The SQL whose result depends on a division by zero. */
  #zeroDivisions: Sql[] = [];

  constructor(
    private readonly build: Build,
    private readonly steps: readonly BoundStep[],
  ) {
    this.#needsOrder = usesSourceOrder(build.product);
  }

  /** The number of rows in the result, if that is known before they are computed. */
  get expectedRows(): number | undefined {
    return this.#lastLookup?.expected ?? this.#counted;
  }

  /** Whether some rows of the result can be computed without all the others. */
  get isRowByRow(): boolean {
    return !this.#nested.some(({ step }) => combinesRows(step) || readsTables(step));
  }

  #collates(step: BoundStep): boolean {
    return this.build.engine.capabilities.hasCollations && sqlOfBound(step).some(mayCollate);
  }

  #divisions(): Sql[] {
    if (!this.build.engine.capabilities.mayDivideByZero) return [];
    return this.#nested.flatMap(({ step }) => sqlOfBound(step)).filter(({ facts }) => facts?.divides);
  }

  /** Whether the rows change when division by zero gives null in place of infinity or NaN. */
  async #dependsOnZero(flow: Flow): Promise<boolean> {
    const digest = `select count(*), sum(hash(${quoted(namesOf(flow))})) from ${from(flow)}`;
    const { engine } = this.build;
    return (
      String(await engine.select(digest, { serial: true })) !==
      String(await engine.select(digest, { serial: true, nullOnDivisionByZero: true }))
    );
  }

  async #materialise(given: Flow, options: Parameters<typeof materialise>[2] = {}): Promise<StoredFlow> {
    const { engine } = this.build;
    const [flow, divisions] = [this.#needsOrder ? given : withoutOrder(given), this.#divisions()];
    const stored = await materialise(engine, flow, { ...options, failOnDivisionByZero: divisions.length > 0 }).catch(
      async (error: unknown) => {
        if (!divisions.length || !(error instanceof EngineError) || !error.isDataError) throw error;
        // Allow infinity for now: if it reaches the output, the type check reports the rows.
        const withInfinities = await materialise(engine, flow, options);
        if (await this.#dependsOnZero(flow)) this.#zeroDivisions.push(...divisions);
        return withInfinities;
      },
    );
    this.#nested = [];
    this.#rows = stored.rows;
    this.#counted = stored.rows;
    return stored;
  }

  /** Whether repeating the join for each scan is quicker than copying every column once. */
  #joinsCheaply(left: Flow, lookupTable: StoredFlow): boolean {
    const isSmall = isMaterialised(left) && lookupTable.rows <= SMALL_LOOKUP_ROWS && lookupTable.rows * 10 <= left.rows;
    return isSmall && !left.isJoined && !lookupTable.isJoined && this.build.engine.capabilities.isEmbedded;
  }

  async #numbers(query: string): Promise<number[]> {
    const [row = []] = await this.build.engine.select(query);
    return row.map(Number);
  }

  /** Reports the rows that matched more than once. */
  async #reportMultipleMatches(left: Flow, { multipleMatchesCheck }: Join): Promise<void> {
    const { checker } = this.build;
    await checker.run(await this.#materialise(left), [multipleMatchesCheck]);
    if (!checker.blocked) throw new Error(`${multipleMatchesCheck.name} changed the number of rows`);
    this.#counted = undefined;
  }

  async #lookup(given: Flow, step: BoundLookup): Promise<Flow> {
    const { checker, tables } = this.build;
    const left =
      this.#counted === undefined && this.#nested.some(({ step }) => combinesRows(step))
        ? await this.#materialise(given)
        : given;
    const expected = this.#counted ?? (await this.#numbers(`select count(*) from ${from(left)}`))[0];
    const lookupTable = assertPresent(tables.get(foldName(step.lookup.from.name)));
    const name = `lookup:${step.lookup.from.name}`;
    const failures = (): number => checker.failuresOf(name);
    const before = failures();
    await checker.run(lookupTable, lookupKeyChecks(lookupTable, step));
    const afterKeyChecks = failures();
    const hasValidKeys = afterKeyChecks === before;
    const joining = join(left, lookupTable, step, hasValidKeys);
    const { check, markUnmatchedAsFailed } = joining;
    const drops = step.lookup.unmatched === "drop";
    const isCheap = hasValidKeys && !drops && this.#joinsCheaply(left, lookupTable);
    // Distinct keys do not prove that no row multiplies, since the join may compare them in another way.
    if (!check && !drops && !isCheap && this.steps.slice(this.steps.indexOf(step) + 1).every(keepsRowCount)) {
      this.#lastLookup = { left, joining, expected };
      return joining.flow;
    }
    const counts = check && !isCheap ? [] : await this.#numbers(joining.countQuery);
    const sql = counts[0] === counts[1] ? joining.allMatchedSql : joining.flow.sql;
    const flow = isCheap ? { ...joining.flow, sql, pendingSteps: 0, isJoined: true } : joining.flow;
    const stored = check && (await this.#materialise(flow));
    const [rows = stored?.rows, matched] = counts;
    if (rows !== expected) {
      await this.#reportMultipleMatches(left, joining);
      return markAllFailed(joining.flow);
    }
    this.#counted = drops ? matched : rows;
    if (!stored) return flow;
    const checked = await checker.run(stored, [matched === rows ? { ...check, test: { form: "proven" } } : check]);
    this.#counted = checked.rows;
    return check.action === "block" && failures() > afterKeyChecks ? markUnmatchedAsFailed(checked) : checked;
  }

  /** A query without a source takes its rows from other tables, so `first(x)` and `limit` follow their order. */
  async #sortedTables(step: BoundStep): Promise<Tables> {
    const { engine, tables } = this.build;
    const sorted = new Map(tables);
    for (const name of sqlOfBound(step)
      .flatMap(tablesOf)
      .map((table) => foldName(table.name)))
      sorted.set(name, await materialise(engine, assertPresent(sorted.get(name)), { sort: true }));
    return sorted;
  }

  async #refuseRounding(data: Flow, step: BoundStep): Promise<void> {
    const found = await findRounding(this.build, data, sqlOfBound(step));
    if (!found) return;
    this.#recordError(
      [found.sql],
      `${found.column} has a number with more digits than JSON functions keep`,
      EXACT_JSON,
    );
  }

  async #apply(before: Flow, step: BoundStep): Promise<Flow> {
    if (step.kind === "lookup") return this.#lookup(before, step);
    this.#collated ||= this.#collates(step);
    // With a collation, equal values can be spelled differently. A group takes the spelling of its first row.
    const serial = readsOrder(step) || (this.#collated && step.kind !== "arrange");
    // SQL that names `data` would otherwise contain all the nested steps twice.
    const materialises = serial || before.pendingSteps >= MAX_NESTED_STEPS || readsTables(step);
    const sort = serial || (step.kind === "sql" && this.#needsOrder);
    const tables = serial && !before.columns.length ? await this.#sortedTables(step) : this.build.tables;
    const data = materialises ? await this.#materialise(before, { sort }) : before;
    await this.#refuseRounding(data, step);
    const flow = applyStep(data, step, tables);
    if (step.kind === "summarise" && step.by.length === 1 && step.columns.length <= FEW_AGGREGATES)
      flow.grouping = this.#rows;
    this.#nested.push({ step, flow });
    if (!keepsRowCount(step)) this.#counted = undefined;
    return serial || step.kind === "sql" ? this.#materialise(flow, { serial }) : flow;
  }

  async run(source: StoredFlow): Promise<Flow> {
    let flow: Flow = source;
    this.#rows = source.rows;
    this.#counted = source.rows;
    for (const step of this.steps) flow = await this.#apply(flow, step);
    // `fieldsOf` needs the working columns to come last, which they do not after a lookup.
    if (this.#collated)
      flow = withoutCollations(flow, await fieldsOf(this.build.engine, selectColumns(flow, flow.columns)));
    if (this.#divisions().length) return this.#materialise(flow);
    return this.#needsOrder ? flow : withoutOrder(flow);
  }

  /** Call with the number of rows in the recipe's result. If it is wrong, reports why and returns false. */
  async checkRowCount(rows: number): Promise<boolean> {
    const last = this.#lastLookup;
    if (!last || rows === last.expected) return true;
    await this.#reportMultipleMatches(last.left, last.joining);
    return false;
  }

  #recordError(pieces: readonly Sql[], cause: string, remedy?: string): void {
    const texts = pieces.slice(0, 3).map(({ text }) => text.replace(/\s+/g, " ").trim().slice(0, 80));
    const where = pieces[0] ? `In ${pieces[0].at.file.path}, ${texts.join(" or ")}` : "The recipe";
    const message = `${where} could not be computed: ${cause}.`;
    this.build.checker.record({ name: "recipe", status: "error", failed: 0, total: 0, message, remedy });
  }

  /** Call once the output's types are checked. `0 / 0 > 1` is true to the engine, and no type check would see that. */
  refuseHiddenDivisions(typeFailuresBefore: number): void {
    if (!this.#zeroDivisions.length || this.build.checker.typeFailures > typeFailuresBefore) return;
    this.#recordError(
      this.#zeroDivisions,
      "a value is divided by zero",
      "Divide by nullif(x, 0), and handle the null result.",
    );
  }

  /** Records an error that the data caused as the check `recipe`. Other errors are thrown again. */
  async recordDataError(error: unknown): Promise<void> {
    if (!(error instanceof EngineError) || !error.isDataError) throw error;
    let pieces: Sql[] = [];
    for (const { step, flow } of this.#nested) {
      const failure = await materialise(this.build.engine, flow).catch((thrown: unknown) => thrown);
      if (!(failure instanceof DataRaftError)) continue;
      pieces = sqlOfBound(step);
      break;
    }
    this.#recordError(pieces, error.message, error.remedy);
  }
}
