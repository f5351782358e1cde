// The check `repeated_delivery`: a sender has sent the file of another date again.
import { flatMapAsync } from "../../base/async.js";
import { list } from "../../base/words.js";
import type { StoredFlow } from "../../compile/flow.js";
import { rowsOf } from "../../engines/release-rows.js";
import { haveSameRows, shareRows } from "../../engines/same-rows.js";
import { usesDateInSql } from "../../graph/dependencies.js";
import type { MembersInput } from "../../spec/definitions.js";
import type { ReleaseEntry } from "../../store/rank.js";
import { tryRead } from "../../store/record-file.js";
import type { CheckResult, FileEvidence } from "../../store/records/evidence.js";
import type { Manifest } from "../../store/records/manifest.js";
import type { Releases } from "../../store/releases.js";
import { hashOfFiles, type MainSource, mainSourceOf } from "../plan/main-source.js";
import { findAsOf, openAsOf } from "../shared/as-of.js";
import type { Build } from "./context.js";
import { acceptHint, tableResult } from "./results.js";

function repeatedResult(problem: string, blocks: boolean): CheckResult {
  const advice = "Check that it was not sent twice.";
  if (blocks)
    return tableResult("repeated_delivery", [problem], `${advice} If it is right, ${acceptHint("repeated_delivery")}`);
  return { ...tableResult("repeated_delivery", [problem], advice), status: "warning", action: "warn" };
}

/** The files of each input that a release was made from. `among` chooses the products. */
function filesOf(manifest: Manifest | Error | undefined, among?: ReadonlySet<string>): FileEvidence[][] {
  if (!manifest || manifest instanceof Error) return [];
  const products = among ? manifest.upstream.filter(({ id }) => among.has(id)) : [manifest, ...manifest.upstream];
  return products.flatMap(({ inputs }) => inputs).flatMap((input) => ("files" in input ? [input.files] : []));
}

interface PreviousDate {
  date: string;
  isRepeated(files: readonly FileEvidence[], among?: ReadonlySet<string>): boolean;
}

async function previousDate({ context }: Build, releases: Releases): Promise<PreviousDate | undefined> {
  const lastManifest = (isWanted: (date: string) => boolean): Promise<Manifest | Error | undefined> =>
    tryRead(() => {
      const entries = releases.notWithdrawn().filter(({ deliveredDate }) => isWanted(deliveredDate));
      const entry = entries.toSorted((a, b) => a.deliveredDate.localeCompare(b.deliveredDate)).at(-1);
      return entry && releases.manifest(entry.id);
    });
  const previous = await lastManifest((date) => date < context.businessDate);
  if (!previous || previous instanceof Error) return undefined;
  const sameDate = await lastManifest((date) => date === context.businessDate);
  return {
    date: previous.delivered_date,
    isRepeated: (files, among) => {
      const isIn = (manifest: typeof sameDate): boolean =>
        filesOf(manifest, among).some((read) => hashOfFiles(read) === hashOfFiles(files));
      // If this date has these bytes already, they were let through before.
      return isIn(previous) && !isIn(sameDate);
    },
  };
}

async function checkMembers(build: Build, { members }: MembersInput): Promise<CheckResult | undefined> {
  const { context, project, sources, product } = build;
  const { graph } = project;
  const previous = await previousDate(build, await sources.stored.releases(context, product.id));
  if (!previous) return undefined;
  const appends = product.strategy?.kind === "append";
  const included = members.filter(
    (id) => !sources.leftOut.get(product.id)?.includes(id) && !graph.product(id).strategy,
  );
  const repeated = await flatMapAsync(included, async (id) => {
    const source = await mainSourceOf(context, graph, sources, id);
    const isDateInSql = source?.isDateInSql || usesDateInSql(product);
    if (!source?.rows || source.isStored || !(source.isDated || (appends && !isDateInSql))) return [];
    return source.parts.every((files) => previous.isRepeated(files, graph.needed([id]))) ? { id, isDateInSql } : [];
  });
  if (!repeated.length) return undefined;
  const problem = `The delivery of ${list(repeated.map(({ id }) => id))} has the same bytes as for ${previous.date}.`;
  return repeatedResult(problem, appends && repeated.some(({ isDateInSql }) => !isDateInSql));
}

async function compareWith(
  { context, engine }: Build,
  flow: StoredFlow,
  releases: Releases,
  date: string,
  compare: typeof haveSameRows,
): Promise<boolean> {
  const result = await tryRead(async () => {
    const found = await findAsOf(releases, date);
    return found && compare(engine, flow, await rowsOf(context, await openAsOf(releases, found, context.signal, true)));
  });
  return result === true;
}

/** One of a query's dated files may be a lookup table that rarely changes, so it counts only if rows repeat too. */
async function checkParts(
  build: Build,
  flow: StoredFlow,
  { parts, isDated }: MainSource,
  releases: Releases,
): Promise<CheckResult | undefined> {
  const previous = isDated && parts.length > 1 && (await previousDate(build, releases));
  if (!previous) return undefined;
  const repeated = parts.filter((files) => files.some(({ rows }) => rows) && previous.isRepeated(files)).flat();
  if (!repeated.length || !(await compareWith(build, flow, releases, previous.date, shareRows))) return undefined;
  const problem = `${list(repeated.map(({ path }) => path))} has the same bytes as for ${previous.date}, and rows repeat.`;
  return repeatedResult(problem, build.product.strategy?.kind === "append");
}

/** The same bytes can give other rows on another date. `stamped`: all of them are used again, with other values. */
async function compareRows(
  build: Build,
  flow: StoredFlow,
  source: MainSource,
  releases: Releases,
  other: ReleaseEntry,
): Promise<"same" | "stamped" | "different"> {
  if (await compareWith(build, flow, releases, other.deliveredDate, haveSameRows)) return "same";
  const read = filesOf(await tryRead(() => releases.manifest(other.id))).flat();
  const isSamePath = read.some(({ path }) => source.paths.includes(path));
  return !isSamePath && flow.rows === source.rows ? "stamped" : "different";
}

export async function checkRepeatedDelivery(build: Build, flow: StoredFlow): Promise<CheckResult | undefined> {
  const { context, project, sources, product } = build;
  if (product.source.kind === "members") return checkMembers(build, product.source);
  const releases = await sources.stored.releases(context, product.id);
  const entries = await tryRead(() => releases.notWithdrawn());
  if (!flow.rows || entries instanceof Error || !entries.length) return undefined;
  const appends = product.strategy?.kind === "append";
  const source = await mainSourceOf(context, project.graph, sources, product.id);
  if (!source || !(source.isDated || appends)) return undefined;
  const standing = product.strategy && (await sources.stored.standing(context, product.id)).deliveries;
  const byDate = new Map(entries.map((entry) => [entry.deliveredDate, entry]));
  const same = [...byDate.values()].filter(
    ({ id, sourceHash }) => sourceHash === source.hash && (!standing || standing.some(({ release }) => release === id)),
  );
  const other = same.at(-1);
  if (!other) return checkParts(build, flow, source, releases);
  // These bytes were let through for this date before, or they came for it first.
  if (same.some(({ deliveredDate }) => deliveredDate === context.businessDate)) return undefined;
  const comparison = await compareRows(build, flow, source, releases, other);
  if (comparison === "different") return undefined;
  const relation = source.isStored ? "was also the source of" : "has the same bytes as";
  const problem = `${list(source.paths)} ${relation} the delivery for ${other.deliveredDate}.`;
  return repeatedResult(problem, appends && comparison === "same");
}
