// The input that brings a product's rows for one date: its source, or the source of the product that it reads.
import { sha256 } from "../../base/hash.js";
import { usesDateInSql } from "../../graph/dependencies.js";
import type { Graph } from "../../graph/graph.js";
import type { RunContext } from "../shared/context.js";
import type { Sources } from "./sources.js";

export interface MainSource {
  /** A short hash of its bytes. */
  hash: string;
  paths: string[];
  /** The rows in its files, once they are read. */
  rows: number;
  /** Its location depends on the business date. */
  isDated: boolean;
  /** SQL on the way from it to the product uses the business date. */
  isDateInSql: boolean;
}

export function hashOfFiles(files: readonly { sha256: string }[]): string {
  return sha256(
    files
      .map((file) => file.sha256)
      .sort()
      .join(),
  ).slice(0, 16);
}

/** Undefined if the rows come from the store, from several products, or from a table that the engine reads in place. */
export async function mainSourceOf(
  context: RunContext,
  graph: Graph,
  sources: Sources,
  id: string,
): Promise<MainSource | undefined> {
  const product = graph.product(id);
  const { source } = product;
  const isDateInSql = usesDateInSql(product);
  if (source.kind === "members") return undefined;
  if (source.kind === "product") {
    const found =
      source.release || graph.product(source.product).strategy
        ? undefined
        : await mainSourceOf(context, graph, sources, source.product);
    return found && { ...found, isDateInSql: found.isDateInSql || isDateInSql };
  }
  const evidence = await sources.evidence(context, source);
  if (!("files" in evidence)) return undefined;
  const { files } = evidence;
  return {
    hash: hashOfFiles(files),
    paths: files.map(({ path }) => path),
    rows: files.reduce((sum, { rows = 0 }) => sum + rows, 0),
    isDated: source.from.isDated,
    isDateInSql,
  };
}
