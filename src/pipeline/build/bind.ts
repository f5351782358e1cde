// Binds SQL again, to the columns that the inputs really have. Validation knew only the declared ones.

import { DataRaftError } from "../../base/errors.js";
import { findNamed, foldName } from "../../base/words.js";
import type { StoredFlow } from "../../compile/flow.js";
import type { BoundStep } from "../../compile/plan.js";
import { fieldsOf } from "../../engines/materialise.js";
import { sqlOfRule, tablesOf } from "../../graph/dependencies.js";
import { bindRecipe } from "../../project/bind-recipe.js";
import { Binder } from "../../project/binder.js";
import { contractShape, type Shape } from "../../project/shape.js";
import type { Contract, Rule } from "../../spec/definitions.js";
import { Diagnostics } from "../../spec/diagnostic.js";
import { JSON_TYPE } from "../../types/engine-types.js";
import type { CheckScope } from "./check-runner.js";
import type { Build } from "./context.js";
import { tableResult } from "./results.js";

async function shapeOf({ engine }: Build, flow: StoredFlow): Promise<Shape> {
  return { columns: await fieldsOf(engine, flow), open: false };
}

async function binderOf(build: Build): Promise<Binder> {
  const shapes = new Map<string, Shape>();
  for (const [name, flow] of build.tables) shapes.set(name, await shapeOf(build, flow));
  return new Binder(build.project.analyser, shapes, new Diagnostics(), new Diagnostics());
}

/** Whether the rules may read a column that has a type only now: an extra one, or a json column of another table. */
async function mayReadUndeclared(build: Build, contract: Contract, rules: readonly Rule[]): Promise<boolean> {
  if (contract.allowExtra) return rules.length > 0;
  for (const { name } of rules.flatMap(sqlOfRule).flatMap(tablesOf)) {
    const flow = build.tables.get(foldName(name));
    if (flow && (await shapeOf(build, flow)).columns.some(({ type }) => type?.includes(JSON_TYPE))) return true;
  }
  return false;
}

function bindRules(binder: Binder, arriving: Shape, contract: Contract, rules: readonly Rule[]): Promise<void> {
  const { columns } = contractShape(contract);
  const extra = contract.allowExtra ? arriving.columns.filter(({ name }) => !findNamed(columns, name)) : [];
  return binder.rules({ columns: [...columns, ...extra], open: false }, rules);
}

/** A problem with a column fails the check `schema`. Any other is a problem of the spec, and is thrown. */
function isBound({ checker }: Build, binder: Binder, scope?: CheckScope): boolean {
  const placed = (found: Diagnostics): string[] =>
    found.list().map(({ file, line, message }) => `${file}:${line}: ${message}`);
  const [problem] = binder.columnDiagnostics.list();
  if (problem) {
    const remedy = `${problem.remedy} Correct the delivery, or the spec.`;
    checker.record(tableResult("schema", placed(binder.columnDiagnostics), remedy), scope);
    return false;
  }
  if (binder.diagnostics.size)
    throw new DataRaftError("usage", placed(binder.diagnostics).join(" "), binder.diagnostics.list()[0]?.remedy);
  return true;
}

/** Binds the rules of an input's own contract. Returns false if they cannot run on these rows. */
export async function bindInputRules(
  build: Build,
  flow: StoredFlow,
  contract: Contract,
  scope: CheckScope,
): Promise<boolean> {
  if (!(await mayReadUndeclared(build, contract, contract.rules))) return true;
  const binder = await binderOf(build);
  await bindRules(binder, await shapeOf(build, flow), contract, contract.rules);
  return isBound(build, binder, scope);
}

/** Binds the product's recipe and rules. Returns undefined if they cannot run on these rows. */
export async function bindSteps(build: Build, source: StoredFlow): Promise<BoundStep[] | undefined> {
  const { recipe, contract, rules } = build.product;
  const bindsRules = await mayReadUndeclared(build, contract, rules);
  if (!recipe.length && !bindsRules) return [];
  const binder = await binderOf(build);
  const { steps, shape } = await bindRecipe(binder, await shapeOf(build, source), recipe);
  if (bindsRules) await bindRules(binder, shape, contract, rules);
  return isBound(build, binder) ? steps : undefined;
}
