// Profiles a product's rows as they would be built now. It writes nothing to the project.

import { assertPresent, DataRaftError } from "../../base/errors.js";
import { list } from "../../base/words.js";
import { type Flow, namesOf } from "../../compile/flow.js";
import { localEngines } from "../../engines/engines.js";
import { Origins } from "../../engines/origins.js";
import { expectedColumns } from "../../ingest/layout/expectation.js";
import { loadSourceData } from "../../ingest/load.js";
import { buildGraph } from "../../pipeline/build/graph-build.js";
import { HeaderCells, hasClassifiedColumns } from "../../pipeline/build/header-cells.js";
import { loadContextOf } from "../../pipeline/build/inputs.js";
import { deferralOf } from "../../pipeline/plan/deferral.js";
import type { BuildOptions } from "../../pipeline/plan/plan-run.js";
import { planRun } from "../../pipeline/plan/plan-run.js";
import type { Sources } from "../../pipeline/plan/sources.js";
import { adapterContext, type RunContext } from "../../pipeline/shared/context.js";
import { withReader } from "../../pipeline/shared/read-only.js";
import { storeAt, storeOf } from "../../pipeline/shared/store.js";
import type { Project } from "../../project/project.js";
import type { Product } from "../../spec/definitions.js";
import type { Scratch } from "../../storage/local/scratch.js";
import { newRunId } from "../../store/runs.js";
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
  const { settings } = project;
  const { id } = product;
  const deferral = await deferralOf(project, [id], options);
  const { sources, fingerprints, businessDate } = planRun(project, [product], options, { deferral });
  const dated = { ...options, businessDate };
  const files = (scratch: Scratch): Promise<string[]> =>
    sources.locate(adapterContext({ ...dated, settings, scratch }));
  return withReader(settings, files, dated, async (reader) => {
    // Failing rows go to a folder that is removed with the scratch folder.
    const stores = { store: storeOf(settings), rowStore: storeAt(reader.scratch.file("rows"), settings) };
    const context: RunContext = {
      ...dated,
      // Only the local engine is used, because there is no recorded run to own staging tables in a cluster.
      ...localEngines(reader.engine, reader.scratch),
      ...stores,
      settings,
      runId: newRunId(new Date()),
    };
    const built = await buildGraph(context, {
      project,
      sources,
      fingerprints,
      targets: [id],
      wanted: [id],
    });
    const accepted = built.accepted.get(id);
    if (accepted) return { ...(await profileTable(reader.engine, accepted.flow, options.reveal)), blockers: [] };

    const { error, checks, blocked_by } = assertPresent(built.results.get(id));
    if (error) throw new DataRaftError(error.kind, error.message, error.remedy);
    const failed = checks.filter(({ status }) => status === "failed" || status === "error").map(({ name }) => name);
    const blockers = failed.length ? failed : blocked_by.length ? blocked_by : ["a policy"];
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
