// Checks that compare a delivery with the other dates. `--accept` can let each of them through.
import { addDays } from "../../base/time.js";
import { count, list } from "../../base/words.js";
import type { StoredFlow } from "../../compile/flow.js";
import { expectedDate, skippedDates } from "../../governance/due-dates.js";
import { followsDate, pinnedInputs } from "../../graph/dependencies.js";
import type { Product, ProductInput, Sla } from "../../spec/definitions.js";
import { incrementalSettings } from "../../spec/strategy.js";
import type { CheckResult } from "../../store/records/evidence.js";
import type { Build } from "./context.js";
import { checkRepeatedDelivery } from "./repeated-delivery.js";
import { acceptHint, tableResult } from "./results.js";

function slasOf({ ports }: Product): Sla[] {
  return ports.flatMap(({ sla }) => sla ?? []);
}

/** Only a new latest date can open a gap, so a gap is reported once, and filling it is never blocked. */
async function checkGap({ context, product, sources }: Build): Promise<CheckResult | undefined> {
  const { every } = incrementalSettings(product.definition);
  const kind = product.strategy?.kind;
  if ((kind !== "append" && kind !== "merge") || !(every || slasOf(product).length)) return undefined;
  const last = (await sources.stored.standing(context, product.id)).deliveries.at(-1)?.date;
  const skipped = last ? skippedDates(every, slasOf(product), last, context.businessDate) : [];
  const problem = `No delivery has been published for ${list(skipped)}.`;
  const remedy = `Publish ${skipped.length > 1 ? "those dates" : "that date"} first. If there was none, ${acceptHint("gap")}`;
  return tableResult("gap", skipped.length ? [problem] : [], remedy);
}

async function staleInputProblem(build: Build, input: ProductInput): Promise<string | undefined> {
  const { context, project, sources } = build;
  const { businessDate } = context;
  const { product: id, maxAgeDays } = input;
  const { date } = (await sources.stored.open(context, id, input)).found;
  if (build.hasFailed(id)) return `${id} failed in this run, so its release for ${date} would be read.`;
  const latest = `The latest release of ${id} is for ${date}`;
  if (maxAgeDays !== undefined)
    return addDays(date, maxAgeDays) < businessDate
      ? `${latest}, and max_age is ${count(maxAgeDays, "day")}.`
      : undefined;
  const due = expectedDate(slasOf(project.graph.product(id)), date, businessDate, new Date());
  return due && `${latest}, but its SLA makes ${due} due.`;
}

async function checkStaleInput(build: Build, input: ProductInput): Promise<CheckResult | undefined> {
  const problem = await staleInputProblem(build, input);
  const name = `stale_input:${input.product}`;
  const remedy = `Publish ${input.product} first. To use that release anyway, ${acceptHint(name)}`;
  return problem ? tableResult(name, [problem], remedy) : undefined;
}

export async function checkGuards(build: Build, flow: StoredFlow): Promise<void> {
  const { product, sources, checker } = build;
  // A test reads the project's real releases, whose age says nothing about the product.
  const pins = sources.stored.options.pinStore ? [] : pinnedInputs(product).filter(followsDate);
  const results = [await checkGap(build), await checkRepeatedDelivery(build, flow)];
  for (const input of pins) results.push(await checkStaleInput(build, input));
  for (const result of results) if (result) checker.record(result);
}
