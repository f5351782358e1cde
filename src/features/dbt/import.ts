// Converts a dbt manifest to the files of a project. Nothing is written here.
import { count, list } from "../../base/words.js";
import { freeName, idOf } from "../../conversion/ids.js";
import { Notes } from "../../conversion/notes.js";
import { Database } from "../../engines/duckdb/database.js";
import { importConstraints, importDataTest } from "./data-tests.js";
import { allDrafts, columnOf, type Draft, draftsOf, type Extra, type Import } from "./draft.js";
import { importSeed, importSource } from "./inputs.js";
import { noteLeftOut } from "./left-out.js";
import { type Manifest, nodesOf } from "./manifest.js";
import { importMetric } from "./metrics.js";
import { importModel } from "./models.js";
import { readManifest } from "./read-manifest.js";
import { importUnitTest } from "./unit-tests.js";
import { type Files, filesOf, inferColumns, validFiles } from "./valid-project.js";

/** The folder, beside the specs, for the products that need an edit before they validate. */
export const UNFINISHED = "unfinished";

export interface Conversion {
  name?: string;
  products: string[];
  specs: Files;
  unfinished: Files;
  notes: Notes;
}

async function importTables(manifest: Manifest, root: string): Promise<Import> {
  const notes = new Notes();
  const database = await Database.open({ threads: "1", autoinstall_known_extensions: "false" });
  try {
    const session = await database.connect();
    const words = await session.rows(
      "select keyword_name from duckdb_keywords() where keyword_category <> 'unreserved'",
    );
    const functions = await session.rows("select distinct lower(function_name) from duckdb_functions()");
    const context = {
      manifest,
      notes,
      drafts: draftsOf(manifest, notes),
      keywords: new Set(words.map(String)),
      functions: new Set(functions.map(String)),
    };
    for (const draft of allDrafts(context)) {
      if (draft.node.resource_type === "seed") importSeed(draft, context, root);
      else if (draft.node.resource_type === "source") await importSource(draft, context, root, session);
      else importModel(draft, context);
      draft.isDeclared = draft.columns !== undefined;
    }
    session.close();
    return context;
  } finally {
    database.close();
  }
}

function importExtras(context: Import): Extra[] {
  const ids = allDrafts(context).map(({ id }) => id);
  return nodesOf(context.manifest, "unit_test", "metric").flatMap((node) => {
    const id = freeName(idOf(node.name), ids);
    ids.push(id);
    const extra =
      node.resource_type === "metric"
        ? context.notes.attempt("detail", `metric ${node.name}`, () => importMetric(node, id, context))
        : context.notes.attempt("check", node.name, () => importUnitTest(node, id, context));
    return extra ?? [];
  });
}

function noteGaps(context: Import): void {
  const { notes } = context;
  const drafts = allDrafts(context);
  // The products that need an edit come before those that only read them.
  const isReader = ({ reads }: Draft): number => Number(reads.some(({ problem }) => problem));
  for (const draft of drafts.toSorted((a, b) => isReader(a) - isReader(b))) {
    const { id, path, problem, checks, node } = draft;
    const lost = Object.values(node.columns).filter(({ name, description }) => description && !columnOf(draft, name));
    const withChecks = checks.length ? `, with ${count(checks.length, "check")}` : "";
    if (problem)
      notes.add(
        "product",
        id,
        `${problem} It is in ${UNFINISHED}/${path}.${draft.source ? "yaml" : "sql"}${withChecks}.`,
      );
    else if (lost.length)
      notes.add("detail", `descriptions in ${id}`, `It is not known to have ${list(lost.map(({ name }) => name))}.`);
  }
  const unknown = drafts.filter(({ node, columns }) => node.resource_type === "source" && !columns).map(({ id }) => id);
  const message =
    "SQL that reads them is checked only when it runs. For full contracts, run `dbt docs generate` and import again.";
  if (unknown.length) notes.add("remark", `The columns of ${list(unknown)} are not known`, message);
}

/** `root` is the folder of the new project, from which the paths of its inputs start. */
export async function convertManifest(file: string, root: string): Promise<Conversion> {
  const manifest = await readManifest(file);
  const context = await importTables(manifest, root);
  const [{ notes }, drafts] = [context, allDrafts(context)];
  await inferColumns(context, root);
  for (const draft of drafts) importConstraints(draft, context);
  for (const test of nodesOf(manifest, "test")) notes.attempt("check", test.name, () => importDataTest(test, context));
  const specs = await validFiles(context, importExtras(context), root);
  noteGaps(context);
  noteLeftOut(context);
  const unfinished = filesOf(
    drafts.filter(({ problem }) => problem),
    [],
    context,
  );
  return {
    name: manifest.name,
    products: drafts.flatMap(({ id, problem }) => (problem ? [] : id)),
    specs,
    unfinished,
    notes,
  };
}
