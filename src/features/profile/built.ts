// Profiles a product's rows as they would be built now. It writes nothing to the project.

import { assertPresent, DataRaftError } from "../../base/errors.js";
import { list } from "../../base/words.js";
import { type Flow, namesOf } from "../../compile/flow.js";
import { Origins } from "../../engines/origins.js";
import { expectedColumns } from "../../ingest/layout/expectation.js";
import { loadSourceData } from "../../ingest/load.js";
import { HeaderCells, hasClassifiedColumns } from "../../pipeline/build/header-cells.js";
import { loadContextOf } from "../../pipeline/build/inputs.js";
import type { BuildOptions } from "../../pipeline/plan/plan-run.js";
import type { Sources } from "../../pipeline/plan/sources.js";
import type { RunContext } from "../../pipeline/shared/context.js";
import { blockersOf, withTrialBuild } from "../../pipeline/trial-build.js";
import type { Project } from "../../project/project.js";
import type { Product } from "../../spec/definitions.js";
import { profileTable, type TableProfile } from "./columns.js";

export interface BuiltProfile extends TableProfile {
  /** What blocks the product. If anything does, the profile describes its source rows. */
  blockers: string[];
  /** Some columns are named by their position, because their header cells may be classified values. */
  hidesHeader?: boolean;
}

/** Loads the source with its declared types, before any recipe or check. */
async function loadSource(
  context: RunContext,
  product: Product,
  sources: Sources,
  headerCells: HeaderCells,
): Promise<[Flow | undefined, string[]]> {
  const { source, contract, recipe } = product;
  if (source.kind !== "data") return [undefined, []];
  const arrival = await sources.arrival(context, source);
  const {
    flow,
    faults,
    headers = [],
  } = await loadSourceData(arrival, source, expectedColumns(product, source), loadContextOf(context, new Origins()));
  for (const names of headers) headerCells.add({ product, sources }, source, names);
  // A recipe can copy any column into a classified one, and a column outside the contract may be a misspelt classified
  // one.
  const classifies = hasClassifiedColumns(product, source);
  const isUnknown = (name: string): boolean =>
    recipe.length > 0 || !contract.columns.some((column) => column.name === name);
  const columns = flow?.columns.map((column) => ({
    ...column,
    masked: column.masked || (classifies && isUnknown(column.name)),
  }));
  return [flow && columns && { ...flow, columns }, faults.map(({ file, problem }) => `${file} ${problem}`)];
}

export async function profileBuilt(
  project: Project,
  product: Product,
  options: BuildOptions & { reveal?: boolean },
): Promise<BuiltProfile> {
  const { id } = product;
  return withTrialBuild(project, [product], options, async ({ built, context, sources, reader }) => {
    const accepted = built.accepted.get(id);
    if (accepted) return { ...(await profileTable(reader.engine, accepted.flow, options.reveal)), blockers: [] };

    const result = assertPresent(built.results.get(id));
    const { error, blocked_by } = result;
    if (error) throw new DataRaftError(error.kind, error.message, error.remedy);
    const blockers = [...blockersOf(result)];
    const headerCells = new HeaderCells();
    const [flow, [fault]] = await loadSource(context, product, sources, headerCells);
    if (flow) {
      const table = await profileTable(reader.engine, flow, options.reveal);
      const hidesHeader = !options.reveal && flow.columns.some(({ name }) => headerCells.has(name));
      const names = hidesHeader ? headerCells.shown(namesOf(flow)) : namesOf(flow);
      const columns = table.columns.map((column, index) => ({ ...column, name: assertPresent(names[index]) }));
      return { ...table, columns, blockers, hidesHeader };
    }
    const upstream = blocked_by[0] ?? (product.source.kind === "product" ? product.source.product : undefined);
    throw new DataRaftError(
      "refused",
      `${id} has no rows to profile: ${fault ?? `it is blocked by ${list(blockers)}`}.`,
      `\`dataraft run ${id}\` shows the details${upstream ? `, and \`dataraft profile ${upstream}\` shows the upstream rows` : ""}.`,
    );
  });
}
