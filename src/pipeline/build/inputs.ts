// Reads a product's inputs, and checks each against its types and its own contract.

import { assertPresent } from "../../base/errors.js";
import { findNamed } from "../../base/words.js";
import { builtInCheck } from "../../compile/column-checks.js";
import { conform } from "../../compile/conform.js";
import { flowOf, namesOf, ORIGIN, type StoredFlow } from "../../compile/flow.js";
import type { TableInput } from "../../engines/backend.js";
import { inProjectEngine } from "../../engines/engines.js";
import { materialise } from "../../engines/materialise.js";
import type { Origins } from "../../engines/origins.js";
import { type ExpectedColumn, expectedColumns } from "../../ingest/layout/expectation.js";
import { type FileProblem, type LoadContext, type Loaded, loadSourceData } from "../../ingest/load.js";
import { withJsonColumns } from "../../ingest/nested-columns.js";
import type { DataInput, Input, ProductInput } from "../../spec/definitions.js";
import type { LocatedFile } from "../../storage/local/locate.js";
import type { RunContext } from "../shared/context.js";
import { bindInputRules } from "./bind.js";
import type { CheckScope } from "./check-runner.js";
import { checkComplete } from "./complete.js";
import { type Build, reportStep } from "./context.js";
import { applyContract, checkTypes, schemaResult } from "./contract.js";
import { withMasks, withoutRecipeColumns, withUsedColumns } from "./file-columns.js";
import { addFooterTable } from "./footer-table.js";
import { loadStored } from "./load-table.js";
import { readMembers } from "./members.js";
import { tableResult } from "./results.js";

const WRONG_FILE_REMEDY =
  "Check that it is the right file. If it has no header, add header: false and columns to the input; " +
  "if it has another separator, add delimiter.";

async function recordReadProblems(
  { context, checker }: Build,
  faults: readonly FileProblem[],
  rows: number,
  masked: boolean,
  scope: CheckScope,
): Promise<void> {
  checker.record({ name: "readable", status: "passed", failed: 0, total: rows, message: "" });
  const ragged = faults.filter((fault) => fault.ragged);
  const groups = [
    ...faults.filter((fault) => !fault.ragged).map((fault) => [fault]),
    ...(ragged.length ? [ragged] : []),
  ];
  for (const group of groups) {
    const { file, problem, remedy, rows: located, ragged: isRagged } = assertPresent(group[0]);
    if (!isRagged) checker.record(tableResult("readable", [`${file} ${problem}.`], remedy));
    if (!located) continue;
    const lines = await materialise(
      context.engine,
      flowOf(group.map((fault) => fault.rows).join(" union all "), [{ name: "line", masked }], [ORIGIN]),
    );
    const check = builtInCheck("readable", { form: "row", fails: "true" }, ["line"], `in ${file}, ${problem}`, remedy);
    if (isRagged)
      await checker.run(lines, [{ ...check, isValidityCheck: true }], {
        quarantine: scope.quarantine,
        otherRows: rows,
      });
    else await checker.saveFailingRows({ flow: lines, query: lines.sql, checks: [["readable", "true"]], mode: {} });
  }
}

export function loadContextOf(
  { engine, scratch, signal, settings, businessDate }: RunContext,
  origins: Origins,
): LoadContext {
  return { engine, origins, signal, scratchFile: scratch.file, timezone: settings.timezone, businessDate };
}

/** `filesWithoutSchema` are the files that may not name their columns. */
async function load(
  build: Build,
  input: DataInput,
  expected: ExpectedColumn[],
): Promise<Loaded & { filesWithoutSchema: LocatedFile[] }> {
  const { context, product, sources, origins } = build;
  const table = await sources.table(context, input);
  if (table) {
    reportStep(build, `reading ${table.name}`);
    const use = input !== product.source || input.contract ? "often" : product.recipe.length ? "once" : "as they are";
    return { ...(await table.load(input, expected, use)), filesWithoutSchema: [] };
  }
  const arrival = await sources.arrival(context, input);
  const { files, columns } = arrival;
  reportStep(build, `reading ${files.length > 1 ? `${files.length} files` : files[0]?.name}`);
  void arrival.hashes(context.signal);
  const storeWhole = input === product.source ? build.streamed?.storeSource : undefined;
  const reading = { ...loadContextOf(context, origins), storeWhole };
  const loaded = await loadSourceData(arrival, input, withUsedColumns(build, input, files, expected), reading);
  return { ...loaded, filesWithoutSchema: columns.length ? [] : files };
}

/** Returns undefined if too little could be read for further checks. */
async function readData(build: Build, input: DataInput, scope: CheckScope): Promise<StoredFlow | undefined> {
  const { product, checker } = build;
  const expected = expectedColumns(product, input);
  const {
    flow,
    faults,
    mismatches,
    counts,
    headers = [],
    footer = [],
    nested = [],
    filesWithoutSchema,
  } = await load(build, input, expected);
  build.sources.recordCounts(input, counts);
  for (const names of headers) checker.headerCells.add(build, input, names);
  const masksAny = expected.some(({ masked }) => masked);
  await recordReadProblems(build, faults, flow?.rows ?? 0, masksAny, scope);
  await checkComplete(build, input, counts, scope);
  addFooterTable(build, input, footer, masksAny);
  const differences = mismatches.map((text) => `${text}.`);
  if (differences.length)
    checker.record(tableResult("schema", differences, "Correct that file, or narrow the glob."), scope);
  if (!flow) return undefined;

  const required = expected.filter((column) => column.required && !column.from);
  const hasKnownColumn = expected.some(({ name, type, from }) => type && !from && findNamed(flow.columns, name));
  if (!flow.columns.length || (required.length && !hasKnownColumn)) {
    // The file's own column names are not shown: if it has no header, they are data.
    const lacking = (required.length ? required : expected).map(({ name }) => name);
    checker.record({ ...schemaResult(lacking, [], true), remedy: WRONG_FILE_REMEDY }, scope);
    return undefined;
  }
  // A cluster has no json columns.
  const typed = build.engine.capabilities.isEmbedded ? withJsonColumns(flow, nested) : flow;
  const rows = {
    ...withMasks(build, input, withoutRecipeColumns(build, input, filesWithoutSchema, typed)),
    hasUnreliableRows: checker.blocked,
  };
  const absent = input.columns.filter(({ name }) => !findNamed(flow.columns, name));
  if (!absent.length) return rows;
  const others = namesOf(flow).filter((name) => !findNamed(expected, name));
  const names = absent.map(({ name }) => name);
  checker.record(schemaResult(names, others, true, input), scope);
  const placeholders = absent.map((column) => ({ ...column, masked: false }));
  return conform(rows, placeholders).flow;
}

async function readProduct(build: Build, input: ProductInput): Promise<StoredFlow> {
  const { product: id, release, readsDelivery } = input;
  const built = release ? undefined : (readsDelivery ? build.deliveries : build.accepted).get(id);
  return built ?? loadStored(build, id, input);
}

function readRows(build: Build, input: Input, scope: CheckScope): Promise<StoredFlow | undefined> {
  if (input.kind === "members") return readMembers(build, input, scope);
  return input.kind === "data" ? readData(build, input, scope) : readProduct(build, input);
}

/** Returns undefined if the build cannot continue. The prefix for messages is added here. */
export async function readInput(
  build: Build,
  input: Input,
  { quarantine }: CheckScope,
): Promise<StoredFlow | undefined> {
  const { context, project, product, sources, origins, checker } = build;
  const isSource = input === product.source;
  const isOutput = isSource && !product.recipe.length && !input.contract;
  const scope = {
    quarantine,
    prefix: isOutput ? undefined : isSource ? "In the source" : `In the input ${input.name}`,
  };
  let flow = await readRows(build, input, scope);
  const tableOf = (other: DataInput): Promise<TableInput> | undefined => sources.table(context, other);
  flow &&= await inProjectEngine(context, flow, { graph: project.graph, product, input, origins, tableOf });
  // Without a recipe, the output's checks run on these rows, so each row gets all its failures at once.
  if (!flow || isOutput) return flow;
  if (!input.contract) return checkTypes(build, flow, scope);
  if (!(await bindInputRules(build, flow, input.contract, scope))) return undefined;
  const checked = await applyContract(build, flow, {
    contract: input.contract,
    rules: input.contract.rules,
    scope,
    input,
  });
  return checker.blocked ? undefined : checked;
}
