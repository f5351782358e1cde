// The input that brings a product's rows for one date: its source, or the source of the product that it reads.
import { mapAsync } from "../../base/async.js";
import { sha256 } from "../../base/hash.js";
import { usesDateInSql } from "../../graph/dependencies.js";
import type { Graph } from "../../graph/graph.js";
import type { DataInput, ProductInput } from "../../spec/definitions.js";
import type { FileEvidence } from "../../store/records/evidence.js";
import type { RunContext } from "../shared/context.js";
import type { Sources } from "./sources.js";

export interface MainSource {
  /** A short hash of its bytes. */
  hash: string;
  paths: string[];
  /** The files of each of its inputs. Only a query without a source has several. */
  parts: FileEvidence[][];
  /** The rows in its files, once they are read. */
  rows: number;
  /** Its location depends on the business date. */
  isDated: boolean;
  /** SQL on the way from it to the product uses the business date. */
  isDateInSql: boolean;
  /** It is another product's release, which `paths` names. */
  isStored?: boolean;
}

export function hashOfFiles(files: readonly { sha256: string }[]): string {
  return sha256(
    files
      .map((file) => file.sha256)
      .sort()
      .join(),
  ).slice(0, 16);
}

/** The inputs from outside the project that the rows come from. A query without a source has one for each table. */
function mainInputsOf(
  graph: Graph,
  id: string,
  isUnbuilt?: (id: string) => boolean,
): { inputs: DataInput[]; isDateInSql: boolean } {
  const ids = new Set([id]);
  const inputs: DataInput[] = [];
  for (const next of ids) {
    if (isUnbuilt?.(next)) continue;
    const product = graph.product(next);
    const { source } = product;
    const own = source.kind === "none" ? product.inputs : [source];
    inputs.push(...own.filter((input) => input.kind === "data"));
    const parents =
      source.kind === "none"
        ? graph.parents(next)
        : source.kind === "product" && !source.release
          ? [source.product]
          : [];
    for (const parent of parents) if (!graph.product(parent).strategy) ids.add(parent);
  }
  // Next to dated files, an undated one is a lookup table and not a delivery.
  const dated = inputs.filter(({ from }) => from.isDated);
  return {
    inputs: dated.length ? dated : inputs,
    isDateInSql: [...ids].some((one) => usesDateInSql(graph.product(one))),
  };
}

async function storedSource(context: RunContext, sources: Sources, input: ProductInput): Promise<MainSource> {
  const { found, manifest } = await sources.stored.open(context, input.product, input);
  const last = found.deliveries?.at(-1);
  return {
    hash: hashOfFiles([{ sha256: `${found.date} ${last?.fingerprint ?? manifest.fingerprint}` }]),
    paths: [`${input.product}@${found.date}`],
    parts: [],
    rows: input.readsDelivery && last ? last.rows : manifest.rows,
    isDated: false,
    isDateInSql: false,
    isStored: true,
  };
}

/** Undefined if the rows come from an incremental product, from members, or from a table that is read in place. */
export async function mainSourceOf(
  context: RunContext,
  graph: Graph,
  sources: Sources,
  id: string,
): Promise<MainSource | undefined> {
  const { source } = graph.product(id);
  if (source.kind === "product" && source.release) return storedSource(context, sources, source);
  const { inputs, isDateInSql } = mainInputsOf(graph, id, sources.stored.isUnbuilt);
  const evidence = await mapAsync(inputs, (input) => sources.evidence(context, input));
  if (!evidence.length || !evidence.every((one) => "files" in one)) return undefined;
  const parts = evidence.map((one) => one.files);
  const files = parts.flat();
  return {
    hash: hashOfFiles(files),
    paths: files.map(({ path }) => path),
    parts,
    rows: files.reduce((sum, { rows = 0 }) => sum + rows, 0),
    isDated: inputs.some(({ from }) => from.isDated),
    isDateInSql,
  };
}
