// The check `repeated_delivery` for a product whose source has members: one sender has sent its last file again.
import { flatMapAsync } from "../../base/async.js";
import { list } from "../../base/words.js";
import { usesDateInSql } from "../../graph/dependencies.js";
import type { MembersInput } from "../../spec/definitions.js";
import { tryRead } from "../../store/record-file.js";
import type { CheckResult } from "../../store/records/evidence.js";
import type { Manifest } from "../../store/records/manifest.js";
import { hashOfFiles, mainSourceOf } from "../plan/main-source.js";
import type { Build } from "./context.js";
import { repeatedResult } from "./results.js";

export async function checkRepeatedMembers(build: Build, { members }: MembersInput): Promise<CheckResult | undefined> {
  const { context, project, sources, product } = build;
  const { graph } = project;
  const releases = await sources.stored.releases(context, product.id);
  const manifestOf = async (isWanted: (date: string) => boolean): Promise<Manifest | undefined> => {
    const manifest = await tryRead(() => {
      const entries = releases.notWithdrawn().filter(({ deliveredDate }) => isWanted(deliveredDate));
      const entry = entries.toSorted((a, b) => a.deliveredDate.localeCompare(b.deliveredDate)).at(-1);
      return entry && releases.manifest(entry.id);
    });
    return manifest instanceof Error ? undefined : manifest;
  };
  const previous = await manifestOf((date) => date < context.businessDate);
  if (!previous) return undefined;
  const sameDate = await manifestOf((date) => date === context.businessDate);
  const appends = product.strategy?.kind === "append";
  const included = members.filter(
    (id) => !sources.leftOut.get(product.id)?.includes(id) && !graph.product(id).strategy,
  );
  const repeated = await flatMapAsync(included, async (id) => {
    const source = await mainSourceOf(context, graph, sources, id);
    const isDateInSql = source?.isDateInSql || usesDateInSql(product);
    if (!source?.rows || !(source.isDated || (appends && !isDateInSql))) return [];
    const needed = graph.needed([id]);
    const isIn = (manifest?: Manifest): boolean =>
      (manifest?.upstream ?? []).some(
        (part) =>
          needed.has(part.id) &&
          part.inputs.some((input) => "files" in input && hashOfFiles(input.files) === source.hash),
      );
    // If this date has these bytes already, they were let through before.
    return isIn(previous) && !isIn(sameDate) ? { id, isDateInSql } : [];
  });
  if (!repeated.length) return undefined;
  const problem = `The delivery of ${list(repeated.map(({ id }) => id))} has the same bytes as for ${previous.delivered_date}.`;
  return repeatedResult(problem, appends && repeated.some(({ isDateInSql }) => !isDateInSql));
}
