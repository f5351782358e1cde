import { MissingSource } from "../../base/errors.js";
import { inputsOf } from "../../graph/dependencies.js";
import type { Graph } from "../../graph/graph.js";
import { lifecycleState } from "../../store/lifecycle.js";
import { tryRead } from "../../store/record-file.js";
import type { Manifest } from "../../store/records/manifest.js";
import { isIncremental } from "../../store/standing-deliveries.js";
import type { RunContext } from "../shared/context.js";
import { leftOutOf } from "./left-out.js";
import type { Sources } from "./sources.js";

/** `delivered` brought the date's delivery. A member that it was built without has not gone: it has yet to come. */
async function isSourceGone(
  context: RunContext,
  graph: Graph,
  sources: Sources,
  delivered: Manifest,
): Promise<boolean> {
  const inputs = [...graph.needed([delivered.product], sources.stored.isUnbuilt, leftOutOf(delivered))].flatMap(
    (other) => (sources.stored.isUnbuilt(other) ? [] : inputsOf(graph.product(other))),
  );
  for (const input of inputs) {
    const error = input.kind === "data" && (await sources.open(context, input).catch((thrown: unknown) => thrown));
    if (error instanceof MissingSource) return true;
  }
  return false;
}

/**
 * An incremental product that is needed only by its consumers is read as it is stored, if it is retired, or if it has
 * the date's delivery and that date's source is gone. `requested` are built in any case.
 */
export async function leaveStoredUnbuilt(
  context: RunContext,
  graph: Graph,
  sources: Sources,
  requested: readonly string[],
  ids: readonly string[] = requested,
): Promise<void> {
  const { stored } = sources;
  for (const id of graph.ordered(graph.needed(ids, stored.isUnbuilt))) {
    if (!graph.product(id).strategy || requested.includes(id) || stored.isUnbuilt(id)) continue;
    // The build reports damaged records.
    await tryRead(async () => {
      const { releases, sets, deliveries } = await stored.standing(context, id);
      const newest = sets.at(-1)?.manifest;
      if (!newest || !isIncremental(newest)) return;
      const delivery = deliveries.find(({ date }) => date === context.businessDate);
      if (
        (await lifecycleState(releases)) === "retired" ||
        (delivery && (await isSourceGone(context, graph, sources, await releases.manifest(delivery.release))))
      )
        stored.leaveUnbuilt(id);
    });
  }
}
