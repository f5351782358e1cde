// Runs a recipe. Steps are stacked into one query, and rows are stored only where something has to count or order them.
import { DataRaftError, present } from "../../base/errors.js";
import { fold } from "../../base/words.js";
import { withoutOrder } from "../../compile/conform.js";
import type { Flow, Stored } from "../../compile/flow.js";
import { farSideChecks, join } from "../../compile/lookup.js";
import { type BoundLookup, type BoundStep, sqlOfBound } from "../../compile/plan.js";
import { applyStep } from "../../compile/steps.js";
import { EngineError } from "../../duckdb/engine-error.js";
import { store } from "../../engine/storing.js";
import type { Product } from "../../spec/definitions.js";
import type { Build } from "./context.js";

/** More would only slow the engine's planner. */
const MOST_STACKED = 12;

function readsOrder(step: BoundStep): boolean {
  return sqlOfBound(step).some(({ facts }) => facts?.readsOrder);
}

export class RecipeRun {
  /** The steps whose rows have not been computed yet, for finding the one at fault. */
  #stacked: { step: BoundStep; flow: Flow }[] = [];
  readonly #needsOrder: boolean;

  constructor(
    private readonly build: Build,
    private readonly steps: readonly BoundStep[],
  ) {
    const { contract }: Product = build.product;
    this.#needsOrder = !contract.key.length || steps.some((step) => step.kind === "arrange" || readsOrder(step));
  }

  async #store(flow: Flow, options: Parameters<typeof store>[2] = {}): Promise<Stored> {
    const stored = await store(this.build.session.engine, this.#needsOrder ? flow : withoutOrder(flow), options);
    this.#stacked = [];
    return stored;
  }

  async #lookup(near: Flow, step: BoundLookup): Promise<Flow> {
    const { verdict, tables } = this.build;
    const far = present(tables.get(fold(step.lookup.from.name)));
    const name = `lookup:${step.lookup.from.name}`;
    const failures = (): number => verdict.report.checks.find((check) => check.name === name)?.failed ?? 0;
    const before = failures();
    await verdict.judge(far, farSideChecks(far, step));
    const afterFarSide = failures();
    const { flow, check, withFailuresInDoubt } = join(near, far, step, afterFarSide === before);
    if (!check) return flow;
    const judged = await verdict.judge(await this.#store(flow), [check]);
    return check.action === "block" && failures() > afterFarSide ? withFailuresInDoubt(judged) : judged;
  }

  async #apply(before: Flow, step: BoundStep): Promise<Flow> {
    if (step.kind === "lookup") return this.#lookup(before, step);
    const serial = readsOrder(step);
    // SQL that names `data` would otherwise hold the whole stack twice.
    const settles =
      serial || before.pending >= MOST_STACKED || sqlOfBound(step).some(({ facts }) => facts?.tables.length);
    const sort = serial || (step.kind === "sql" && this.#needsOrder);
    const flow = applyStep(settles ? await this.#store(before, { sort }) : before, step, this.build.tables);
    this.#stacked.push({ step, flow });
    return serial || step.kind === "sql" ? this.#store(flow, { serial }) : flow;
  }

  async run(source: Stored): Promise<Flow> {
    let flow: Flow = source;
    for (const step of this.steps) flow = await this.#apply(flow, step);
    return this.#needsOrder ? flow : withoutOrder(flow);
  }

  /** Records an error that the data caused in a step as the check `recipe`. Any other is thrown on. */
  async explain(error: unknown): Promise<void> {
    if (!(error instanceof EngineError) || !error.isAboutData) throw error;
    let where = "The recipe";
    for (const { step, flow } of this.#stacked) {
      const failure = await store(this.build.session.engine, flow).catch((thrown: unknown) => thrown);
      if (!(failure instanceof DataRaftError)) continue;
      const pieces = sqlOfBound(step);
      const [first] = pieces;
      if (first)
        where = `In ${first.at.file.path}, ${pieces
          .map(({ text }) => text.replace(/\s+/g, " ").trim().slice(0, 80))
          .slice(0, 3)
          .join(" or ")}`;
      break;
    }
    const message = `${where} could not be computed: ${error.message}.`;
    this.build.verdict.record({ name: "recipe", status: "error", failed: 0, total: 0, message, remedy: error.remedy });
  }
}
