// Builds the project that one test runs in: the given inputs, with a store and targets in a temporary folder.

import { writeFileSync } from "node:fs";
import { identifier } from "../../base/quote.js";
import { findNamed } from "../../base/words.js";
import { Graph } from "../../graph/graph.js";
import { columnsRead } from "../../ingest/columns-read.js";
import { type ExpectedColumn, expectedColumns } from "../../ingest/layout/expectation.js";
import { findColumns } from "../../ingest/layout/headers.js";
import {
  fileInput,
  graphOfTest,
  mayHaveOlderContract,
  type NamedInput,
  replacementInput,
} from "../../project/given-inputs.js";
import type { Project } from "../../project/project.js";
import type { DataInput, Port } from "../../spec/definitions.js";
import { adapterNameIn } from "../../spec/endpoint.js";
import { formatOf, isGzip } from "../../spec/file-format.js";
import type { Settings } from "../../spec/project-settings.js";
import type { Given, InlineRows, ProductTest } from "../../spec/read-test.js";
import { withoutConnection } from "../../spec/remote-file.js";
import type { Scratch } from "../../storage/local/scratch.js";
import { withoutChecks } from "./without-checks.js";

/** A JSON string keeps a value's exact text, and an empty string distinct from null. A `json` column gets its JSON. */
function cellJson(cell: string | null, column?: ExpectedColumn): string {
  if (cell === null || column?.type?.kind !== "json") return JSON.stringify(cell);
  try {
    JSON.parse(cell);
    return cell;
  } catch {
    return JSON.stringify(cell);
  }
}

function fileOf(
  { columns, values }: InlineRows,
  read: readonly string[],
  expected: readonly ExpectedColumn[],
): [extension: string, text: string] {
  // Without rows, only a header can name the columns. CSV quotes a name as SQL does.
  if (!values.length && read.length) return ["csv", `${read.map(identifier).join(",")}\n`];
  const written = columns.map(({ name }) => name);
  const wanted = read.map((name) => ({ name, required: true }));
  const found = findColumns(written, wanted);
  const names = [...written, ...wanted.flatMap((column) => (found.has(column) ? [] : column.name))];
  const rows = values.map((row) =>
    names.map((name, index) => `${JSON.stringify(name)}:${cellJson(row[index] ?? null, findNamed(expected, name))}`),
  );
  return ["json", `[${rows.map((members) => `{${members.join(",")}}`).join(",\n")}]`];
}

function givenInput(graph: Graph, { product, input: replaced }: NamedInput, given: Given, scratch: Scratch): DataInput {
  const input = replacementInput(graph, replaced, given);
  if (!("rows" in given)) return input;
  const { rows } = given;
  // The current contract gives the types of an older release's columns, but not which columns it had.
  if (replaced.kind === "product" && mayHaveOlderContract(replaced) && rows.values.length) {
    const headers = rows.columns.map(({ name }) => name);
    const found = [
      ...findColumns(
        headers,
        input.columns.map(({ name }) => ({ name, required: true })),
      ).keys(),
    ];
    input.columns = input.columns.filter(({ name }) => found.some((column) => column.name === name));
  }
  const replacesProduct = replaced.kind === "product" && !mayHaveOlderContract(replaced);
  const [extension, text] = fileOf(
    rows,
    columnsRead(product, input, graph, { replacesProduct, hasRows: rows.values.length > 0 }),
    expectedColumns(product, input),
  );
  const file = scratch.file(extension);
  writeFileSync(file, text);
  return fileInput(input, { ...input.settings, file });
}

/** A file target keeps only its format. Any other target becomes a Parquet file. */
function temporaryPort({ target, ...port }: Port, { adapters }: Settings, scratch: Scratch): Port {
  if (!target) return port;
  if (adapterNameIn(target, adapters) !== "file") return { ...port, target: { file: scratch.file("parquet") } };
  const real = String(target.file);
  const file = scratch.file(`${target.format ?? formatOf(real)}${isGzip(real) ? ".gz" : ""}`);
  return { ...port, target: { ...withoutConnection(target), file } };
}

export function testProject(project: Project, test: ProductTest, scratch: Scratch): Project {
  const given = graphOfTest(project.graph, test, (named, entry) => givenInput(project.graph, named, entry, scratch));
  const products = given.ids().map((id) => {
    const product = test.spec.checks === false ? withoutChecks(given.product(id)) : given.product(id);
    // A test is of one product, so the other members of its group are not built.
    return {
      ...product,
      group: undefined,
      ports: product.ports.map((port) => temporaryPort(port, project.settings, scratch)),
    };
  });
  // Settings are listed one by one, so that one which reaches outside the project is never passed on by accident.
  const { name, timezone, root, specs, adapters, variables, loadOptions } = project.settings;
  const settings: Settings = {
    name,
    timezone,
    root,
    specs,
    adapters,
    variables,
    loadOptions,
    releases: scratch.file("releases"),
    scratch: scratch.file("scratch"),
    alerts: [],
  };
  return { ...project, settings, graph: new Graph(products) };
}
