// Checks a delivery for `merge`. A key may repeat with another order, and a delete needs only its key and order.
import { assertPresent } from "../../base/errors.js";
import { keyCheck } from "../../compile/column-checks.js";
import { ALL_ROWS, type Flow, from, namesOf, quoted, type StoredFlow } from "../../compile/flow.js";
import { isDelete } from "../../compile/incremental.js";
import { materialise } from "../../engines/materialise.js";
import { deliveryKey } from "../../spec/strategy.js";
import type { Build } from "./context.js";
import { type ContractOptions, checkNonempty, checkRows, withContractTypes } from "./contract.js";

function where(flow: StoredFlow, condition: string): Flow {
  return { ...flow, sql: `select * from ${from(flow)} where ${condition}`, pendingSteps: 1 };
}

/** Checks the deletes and the other rows apart, and returns both. `identity` are the columns that a delete needs. */
async function checkApart(
  build: Build,
  typed: StoredFlow,
  options: ContractOptions,
  identity: readonly string[],
): Promise<StoredFlow> {
  const { engine, product } = build;
  const { contract, scope } = options;
  const condition = isDelete(assertPresent(product.strategy));
  const deletes = await materialise(engine, where(typed, condition));
  if (!deletes.rows) return checkRows(build, typed, options);
  const others = await materialise(engine, where(typed, `not ${condition}`));
  const unchecked = deletes.columns.map((column) =>
    identity.includes(column.name) ? column : { ...column, rejected: undefined, failedValueConditions: [ALL_ROWS] },
  );
  const columns = contract.columns.filter(({ name }) => identity.includes(name));
  const keptDeletes = await checkRows(
    build,
    { ...deletes, columns: unchecked },
    // The row that a delete refers to may be gone too.
    {
      contract: { ...contract, columns: columns.map((column) => ({ ...column, references: undefined })) },
      rules: [],
      scope: { ...scope, otherRows: others.rows },
    },
  );
  const kept = await checkRows(build, others, { ...options, scope: { ...scope, otherRows: keptDeletes.rows } });
  const selected = [quoted(namesOf(kept)), ...kept.hidden].join(", ");
  return {
    ...kept,
    sql: [kept, keptDeletes].map((flow) => `select ${selected} from ${from(flow)}`).join(" union all "),
    columns: kept.columns.map((column) => ({
      ...column,
      hasNoNulls: column.hasNoNulls && identity.includes(column.name),
    })),
    rows: kept.rows + keptDeletes.rows,
    sorted: false,
    hasUnreliableRows: kept.hasUnreliableRows || keptDeletes.hasUnreliableRows,
  };
}

export async function applyContractToChanges(build: Build, given: Flow, options: ContractOptions): Promise<StoredFlow> {
  const { contract, scope } = options;
  const strategy = assertPresent(build.product.strategy);
  const { orderBy, deleteWhen } = strategy;
  const identity = deliveryKey(strategy);
  const typed = await withContractTypes(build, given, options);
  // `unique` holds for the merged table, where a value may have moved from one key to another.
  const columns = contract.columns.map((column) => ({ ...column, unique: false }));
  const ofRows = { ...options, contract: { ...contract, columns, key: [], allowEmpty: true } };
  const flow = await (deleteWhen ? checkApart(build, typed, ofRows, identity) : checkRows(build, typed, ofRows));
  checkNonempty(build, flow, options);
  const check = keyCheck(flow, identity);
  const remedy = orderBy
    ? `Give each change of a key its own ${orderBy}.`
    : "Remove the duplicate rows, or set order_by to the column that says which is the latest.";
  await build.checker.run(flow, [check && { ...check, remedy }], scope);
  return { ...flow, distinct: [...flow.distinct, identity] };
}
