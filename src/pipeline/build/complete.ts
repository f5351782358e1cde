// The check `complete`: a text file without a last line end is cut short, if the input's other deliveries had one.
import { list } from "../../base/words.js";
import type { FileCounts } from "../../ingest/file-counts.js";
import type { DataInput } from "../../spec/definitions.js";
import type { ReleaseEntry } from "../../store/rank.js";
import { tryRead } from "../../store/record-file.js";
import type { FileEvidence } from "../../store/records/evidence.js";
import type { Releases } from "../../store/releases.js";
import type { CheckScope } from "./check-runner.js";
import type { Build } from "./context.js";
import { tableResult } from "./results.js";

/** After a file without a line end was accepted, the check applies again once this many dates have had one. */
const DATES_COMPARED = 10;

const REMEDY =
  "Get the whole file. If it is whole, publish with --accept complete --reason TEXT, and later files need no line end.";

/**
 * The releases that record the product's deliveries, by business date, the nearest date first. A product that is never
 * released is recorded in the releases of the products that are built from it.
 */
async function releasesByDate({ context, project, product }: Build): Promise<Map<Releases, ReleaseEntry>[]> {
  const byDate = new Map<string, Map<Releases, ReleaseEntry>>();
  for (const id of project.graph.downstream([product.id])) {
    const releases = await context.store.releases(id);
    const entries = await tryRead(() => releases.notWithdrawn());
    // A date's last release replaces its earlier ones.
    for (const entry of entries instanceof Error ? [] : entries)
      byDate.set(entry.deliveredDate, (byDate.get(entry.deliveredDate) ?? new Map()).set(releases, entry));
  }
  const distance = (date: string): number => Math.abs(Date.parse(date) - Date.parse(context.businessDate));
  return [...byDate].sort(([a], [b]) => distance(a) - distance(b)).map(([, releases]) => releases);
}

/** The input's files of each of the nearest dates. A damaged manifest is passed over; `verify` reports it. */
async function* otherDeliveries(build: Build, input: DataInput): AsyncGenerator<FileEvidence[]> {
  const { id } = build.product;
  for (const ofDate of (await releasesByDate(build)).slice(0, DATES_COMPARED)) {
    for (const [releases, entry] of ofDate) {
      const manifest = await tryRead(() => releases.manifest(entry.id));
      if (manifest instanceof Error) continue;
      const inputs =
        releases.product === id ? manifest.inputs : manifest.upstream.find((other) => other.id === id)?.inputs;
      const evidence = inputs?.find(({ name }) => name === input.name);
      if (evidence && "files" in evidence) yield evidence.files.filter(({ line_end }) => line_end !== undefined);
    }
  }
}

/**
 * Those of `paths` that should have ended with a line end. With `isGlob`, a file is compared with the others of the same
 * path if there are any, since the files may come from different producers.
 */
async function cutShort(build: Build, input: DataInput, paths: readonly string[], isGlob: boolean): Promise<string[]> {
  /** By path: whether every file ended with a line end. */
  const always = new Map<string, boolean>();
  let isUsual: boolean | undefined;
  const shouldEnd = (path: string): boolean | undefined => (isGlob ? always.get(path) : undefined) ?? isUsual;
  for await (const files of otherDeliveries(build, input)) {
    for (const { path, line_end = true } of files) {
      always.set(path, line_end && always.get(path) !== false);
      isUsual = line_end && isUsual !== false;
    }
    if (isUsual === false && (!isGlob || paths.every((path) => always.get(path) === false))) return [];
  }
  return paths.filter(shouldEnd);
}

/** `counts` are those of the input's files. The store is read only if one of them lacks a line end. */
export async function checkComplete(
  build: Build,
  input: DataInput,
  counts: readonly FileCounts[] | undefined,
  scope: CheckScope,
): Promise<void> {
  if (input.settings.check_complete === false || !counts?.some(({ line_end }) => line_end !== undefined)) return;
  const { files } = await build.sources.arrival(build.context, input);
  const unended = files.flatMap(({ name }, index) => (counts[index]?.line_end === false ? name : []));
  const cut = unended.length ? await cutShort(build, input, unended, files.length > 1) : [];
  const problem = `${list(cut)} may be cut short: the last line has no line end, and in other deliveries it had one.`;
  build.checker.record(tableResult("complete", cut.length ? [problem] : [], REMEDY), scope);
}
