// Builds one product: its inputs, their contracts, the recipe, the output's types, quarantine, the remaining checks.

import { flowOf, orderedBy, type StoredFlow } from "../../compile/flow.js";
import { readingOrder, sqlOf } from "../../graph/dependencies.js";
import type { AnomalyChecks } from "./anomaly-checks.js";
import { bindSteps } from "./bind.js";
import { checkChangeRules } from "./change-rules.js";
import { applyContractToChanges } from "./changes.js";
import { type Build, reportStep } from "./context.js";
import { applyContract, type ContractOptions, checkTypes, withDistinctColumns } from "./contract.js";
import { checkGuards } from "./guards.js";
import { InputTables } from "./input-tables.js";
import { RecipeRun } from "./recipe.js";
import { QuarantineLimit } from "./results.js";
import type { Reuse } from "./reuse/reuse.js";

/** What the first step starts from if the product has no source. Validation refuses SQL that reads it. */
function noRows({ engine }: Build): StoredFlow {
  return { ...flowOf("", [], [], engine.dialect), pendingSteps: 0, rows: 0 };
}

function inFinalOrder({ product }: Build, flow: StoredFlow): StoredFlow {
  const terms = product.contract.key.map((name) => ({ name }));
  return flow.arranged || !terms.length ? flow : { ...orderedBy(flow, terms, []), rows: flow.rows };
}

/** Runs the checks that depend on the product's earlier releases. */
async function acceptRows(build: Build, flow: StoredFlow): Promise<StoredFlow | undefined> {
  await checkChangeRules(build, flow);
  await checkGuards(build, flow);
  return build.checker.blocked ? undefined : inFinalOrder(build, flow);
}

/** The accepted rows; undefined if a check blocks them. */
export async function buildProduct(
  build: Build,
  reuse?: Reuse,
  anomalies?: AnomalyChecks,
): Promise<StoredFlow | undefined> {
  const reused = await reuse?.restore(build);
  if (reused) return acceptRows(build, reused);
  const { product, checker } = build;
  const earlierWarnings = checker.findings.warnings.length;
  const { contract, rules, quarantineInvalid } = product;
  const newQuarantineLimit = (): QuarantineLimit | undefined =>
    quarantineInvalid && new QuarantineLimit(quarantineInvalid);
  const isFinal = build.isOnlyReleased && !product.recipe.length && !sqlOf(product).length;
  const scope = { quarantine: newQuarantineLimit(), isFinal };
  const inputs = new InputTables(build);
  let hasValidInputs = true;
  for (const input of readingOrder(product)) {
    await inputs.read(input, input === product.source ? scope : { quarantine: newQuarantineLimit() });
    if (input !== product.source) hasValidInputs = !checker.blocked;
  }
  const hasReferencedColumns = await inputs.checkReferences();
  const source = product.source.kind === "none" ? noRows(build) : inputs.get(product.source);
  if (!source) return undefined;
  if (!hasValidInputs || !hasReferencedColumns) {
    if (!product.recipe.length && !product.source.contract) await checkTypes(build, source, scope);
    return undefined;
  }

  const steps = await bindSteps(build, source);
  if (!steps) return undefined;
  reportStep(build, steps.length ? "computing" : "checking");
  const recipe = new RecipeRun(build, steps);
  try {
    const input = steps.length || product.source.kind === "none" ? undefined : product.source;
    const { typeFailures } = checker;
    const computed = await recipe.run({ ...source, arranged: false });
    const checkRowCount = (rows: number): Promise<boolean> => recipe.checkRowCount(rows);
    // If a streamed row fails, the product is built again, which would save the earlier failing rows twice.
    const mayStream = steps.length > 0 && !checker.findings.failing_rows.length;
    const measure = async (rows: StoredFlow): Promise<void> =>
      anomalies?.measureEarly(build, inFinalOrder(build, withDistinctColumns(rows, contract)));
    // Computing a sample again is quicker than decoding the whole file for it.
    const samplesRecipe = steps.length > 0 && recipe.isRowByRow;
    const store: ContractOptions["store"] = async (rows) =>
      mayStream
        ? build.streamed?.storeResult(rows, recipe.expectedRows ?? 0, samplesRecipe ? measure : undefined)
        : undefined;
    const meanwhile = async (rows: StoredFlow): Promise<void> =>
      samplesRecipe && rows.isUntraced ? undefined : measure(rows);
    const options = { contract, rules, scope, input, checkRowCount, store };
    const flow = await (product.strategy?.kind === "merge"
      ? applyContractToChanges(inputs.forChecks(), computed, options)
      : applyContract(inputs.forChecks(), computed, { ...options, meanwhile }));
    recipe.refuseHiddenDivisions(typeFailures);
    const kept = await reuse?.keep(build, flow, checker.findings.warnings.slice(earlierWarnings));
    return await acceptRows(build, kept ?? flow);
  } catch (error) {
    await recipe.recordDataError(error);
    return undefined;
  }
}
