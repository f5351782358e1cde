// Checks a table against a contract, in this order: columns, types, quarantine, the remaining checks.
import { beside } from "../../base/async.js";
import { list, nearest } from "../../base/words.js";
import type { Check } from "../../compile/check.js";
import { keyCheck, referenceCheck, settingChecks, typeCheck } from "../../compile/column-checks.js";
import { conform, markRejectedAsFailed } from "../../compile/conform.js";
import { ALL_ROWS, type Flow, markAllFailed, type StoredFlow } from "../../compile/flow.js";
import { ruleCheck } from "../../compile/rule-checks.js";
import { type ColumnConversion, type ConvertedFlow, convertColumns } from "../../compile/typing.js";
import { storeConverted } from "../../engines/decimal-marks.js";
import { fieldsOf, withQuickestConversion } from "../../engines/materialise.js";
import { isMasked } from "../../governance/classification.js";
import type { Contract, Input, Rule } from "../../spec/definitions.js";
import type { CheckResult } from "../../store/records/evidence.js";
import type { ColumnType } from "../../types/column-type.js";
import { columnTypeFor, engineType } from "../../types/engine-types.js";
import type { CheckScope } from "./check-runner.js";
import type { Build } from "./context.js";
import { tableResult } from "./results.js";

export function schemaResult(
  missing: readonly string[],
  others: readonly string[],
  allowExtra: boolean,
  input?: Input,
): CheckResult {
  const extra = allowExtra ? [] : others;
  const problems = [
    missing.length ? `It lacks ${list(missing)}.` : [],
    extra.length ? `It has ${list(extra)}, which the contract does not.` : [],
  ];
  const typo = missing.flatMap((name) =>
    [nearest(name, others) ?? []].flat().map((found) => `Is ${found} meant to be ${name}?`),
  );
  const isRead = input?.kind === "data";
  const remedies = [
    ...typo.slice(0, 1),
    missing.length
      ? isRead
        ? "Correct the delivery's column names, or give the column its header under the input's columns."
        : "Add what is missing."
      : [],
    extra.length
      ? `For an extra column, add it to the contract, set allow_extra: true, or ${isRead ? "set extra: ignore on the input" : "drop it in the recipe"}.`
      : [],
  ];
  return tableResult("schema", problems.flat(), remedies.flat().join(" "));
}

function typeChecks(flow: Flow, types: ReadonlyMap<string, ColumnType>): Check[] {
  return flow.columns.flatMap((column) => {
    const type = column.rejected?.type ?? types.get(column.name);
    return type && (column.rejected || !column.failedValueConditions.includes(ALL_ROWS)) ? typeCheck(column, type) : [];
  });
}

/** After the type checks, a rejected value only counts as already failed. If its row was quarantined, it is gone. */
function clearRejections(flow: StoredFlow, wasQuarantined: boolean): StoredFlow {
  const columns = flow.columns.map(({ rejected, ...column }) => ({
    ...column,
    failedValueConditions: column.failedValueConditions.filter(
      (condition) => !(wasQuarantined && rejected && condition === `${rejected.text} is not null`),
    ),
  }));
  return { ...flow, columns };
}

/** For an input without a contract of its own. */
export async function checkTypes({ checker }: Build, flow: StoredFlow, scope: CheckScope): Promise<StoredFlow> {
  return clearRejections(
    await checker.run(markRejectedAsFailed(flow), typeChecks(flow, new Map()), scope),
    Boolean(scope.quarantine),
  );
}

/** Releases have always held an extra column of local times as instants, and their ports rely on that. */
function extraType(from: string): ColumnType {
  const type = columnTypeFor(from);
  return type.kind === "datetime" ? { kind: "timestamp" } : type;
}

/** Converts the columns to the contract's types. An extra column gets a type that can hold its values. */
async function convertToContract(
  { context, engine, product }: Build,
  flow: Flow,
  { contract, store }: ContractOptions,
): Promise<StoredFlow> {
  const { settings } = context;
  const columns = new Map(contract.columns.map((column) => [column.name, column]));
  const reading = product.source.kind === "data" ? product.source.settings : {};
  const style = { ambiguous: reading.ambiguous_time, anySpelling: reading.spellings !== false };
  const retypings = new Map<string, ColumnConversion>();
  const fields = await fieldsOf(engine, flow);
  for (const [index, { name, type: from }] of fields.entries()) {
    const column = columns.get(name);
    const type = column?.type ?? extraType(from);
    if (flow.columns[index]?.type === engineType(type)) continue;
    retypings.set(name, { from, type, style: { ...style, zone: column?.timezone ?? settings.timezone } });
  }
  return withQuickestConversion(async (marking, isPlain) => {
    const result = convertColumns(flow, retypings, marking, isPlain);
    return (await store?.(result)) ?? storeConverted(engine, { flow, retypings }, result);
  });
}

export interface ContractOptions {
  contract: Contract;
  rules: readonly Rule[];
  scope: CheckScope;
  /** Set if the columns come straight from an input, without a recipe. */
  input?: Input;
  /** Called before any row is quarantined. If it returns false, later checks skip the rows. */
  checkRowCount?: (rows: number) => Promise<boolean>;
  /** Another way to store the typed rows. Undefined if it does not suit them. */
  store?: (rows: ConvertedFlow) => Promise<StoredFlow | undefined>;
  /** Runs beside the last checks, on their rows. It must not fail. */
  meanwhile?: (flow: StoredFlow) => Promise<void>;
}

/** Gives the rows the contract's columns and types. The values that do not fit are marked, and not yet counted. */
export async function withContractTypes(build: Build, given: Flow, options: ContractOptions): Promise<StoredFlow> {
  const { checker } = build;
  const { contract, scope, input, checkRowCount } = options;
  const wanted = contract.columns.map((column) => ({ ...column, masked: isMasked(contract, column) }));
  const { flow: conformed, missing, extra } = conform(given, wanted);
  checker.record(schemaResult(missing, extra, contract.allowExtra, input), scope);
  const masksAll = isMasked(contract);
  const columns = conformed.columns.map((column, index) =>
    masksAll && index >= wanted.length ? { ...column, masked: true } : column,
  );
  const flow = markRejectedAsFailed(await convertToContract(build, { ...conformed, columns }, options));
  return checkRowCount && !(await checkRowCount(flow.rows)) ? markAllFailed(flow) : flow;
}

export function checkNonempty({ checker }: Build, flow: StoredFlow, { contract, scope }: ContractOptions): void {
  if (contract.allowEmpty || (!flow.rows && flow.hasUnreliableRows)) return;
  const remedy = "If an empty table is valid, set allow_empty: true in the contract.";
  checker.record(tableResult("nonempty", flow.rows ? [] : ["There are no rows."], remedy), scope);
}

/** The flow as it is once the contract's key and unique columns have passed their checks. */
export function withDistinctColumns(flow: StoredFlow, { columns, key }: Contract): StoredFlow {
  const unique = columns.flatMap((column) => (column.unique && !column.nullable ? [[column.name]] : []));
  return { ...flow, distinct: [...flow.distinct, ...unique, ...(key.length ? [key] : [])] };
}

/** Checks rows that have the contract's types, and returns those that are not quarantined. */
export async function checkRows(build: Build, typed: StoredFlow, options: ContractOptions): Promise<StoredFlow> {
  const { checker, tables, accepted } = build;
  const { contract, rules, scope } = options;
  let flow = typed;
  const columnChecks = (): (Check | undefined)[] =>
    contract.columns.flatMap((column) => {
      const target = column.references && accepted.get(column.references.product);
      return [...settingChecks(flow, column), target && referenceCheck(flow, column, target)];
    });
  const ruleChecks = (quarantining: boolean): (Check | undefined)[] =>
    rules
      .filter(({ form, action }) => form !== "change" && (action === "quarantine") === quarantining)
      .map((rule) => ruleCheck(flow, rule, tables));
  let pendingTypeChecks = typeChecks(flow, new Map(contract.columns.map(({ name, type }) => [name, type])));
  if (scope.quarantine || ruleChecks(true).length) {
    flow = await checker.run(
      flow,
      [...pendingTypeChecks, ...(scope.quarantine ? columnChecks() : []), ...ruleChecks(true)],
      scope,
    );
    if (scope.quarantine) flow = clearRejections(flow, true);
    pendingTypeChecks = [];
  }
  checkNonempty(build, flow, options);
  const uniqueKey = contract.key.length ? keyCheck(flow, contract.key) : undefined;
  const last = [...pendingTypeChecks, ...(scope.quarantine ? [] : columnChecks()), uniqueKey, ...ruleChecks(false)];
  await beside(options.meanwhile?.(flow), checker.run(flow, last, scope));

  for (const column of contract.columns) {
    if (column.references && !accepted.has(column.references.product))
      build.deferred.push({ flow, column, scope: { prefix: scope.prefix } });
  }
  const required = new Set(contract.columns.flatMap(({ name, nullable }) => (nullable ? [] : name)));
  const checked = withDistinctColumns(clearRejections(flow, false), contract);
  return {
    ...checked,
    columns: checked.columns.map((column) => ({
      ...column,
      matches: undefined,
      hasNoNulls: !checker.blocked && !column.failedValueConditions.length && required.has(column.name),
    })),
  };
}

export async function applyContract(build: Build, given: Flow, options: ContractOptions): Promise<StoredFlow> {
  return checkRows(build, await withContractTypes(build, given, options), options);
}
