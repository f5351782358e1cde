// Finds the .sql files of a project. One below the specs folder is a product, unless a step names it.
import { basename, resolve } from "node:path";
import { projectPath } from "../base/files.js";
import { foldName } from "../base/words.js";
import type { Diagnostics, SourceFile, Span } from "../spec/diagnostic.js";
import { instancesOf } from "../spec/for-each.js";
import { Place } from "../spec/place.js";
import type { Settings } from "../spec/project-settings.js";
import { NOT_A_PRODUCT, type SqlFiles, stepFilesOf } from "../spec/read-steps.js";
import type { Variables } from "../spec/variables.js";
import { parseDocuments } from "../spec/yaml.js";
import { tokensOf } from "../sql/tokens.js";
import { isSqlFile, readFile, type SpecSource, withoutIgnoredSql } from "./source.js";

/** What a file that was never meant to be a product, such as a migration, is likely to be refused for. */
const HINTS: SourceFile["hints"] = {
  "sql-syntax": NOT_A_PRODUCT,
  "sql-not-allowed": NOT_A_PRODUCT,
  "sql-not-deterministic": NOT_A_PRODUCT,
  "unknown-id": NOT_A_PRODUCT,
  "unknown-table": NOT_A_PRODUCT,
};

/** The query of a .sql file. Unlike a YAML string, it has no quoting, so an offset in it is an offset in the file. */
class Query extends Place {
  constructor(file: SourceFile) {
    super(file, 0, file.text.length);
    // The query is used inside others, where its closing semicolon would be an error.
    const last = file.text.includes(";") && tokensOf(file.text).findLast(({ kind }) => kind !== "comment");
    this.scalar = last && last.text === ";" ? file.text.slice(0, last.start) : file.text;
  }

  override within(offset: number, length: number): Span {
    return { file: this.file, start: offset, end: offset + Math.max(1, length) };
  }
}

const ID = /^[A-Za-z]\w{0,99}$/;

function idOf(path: string): string {
  return basename(path).slice(0, -".sql".length);
}

/** The document `{ kind: Product, id: ID }`, placed at the start of the file. */
function bareDocument(id: string, file: SourceFile): Place {
  const document = new Place(file, 0, 0);
  const scalar = (text: string): Place => Object.assign(new Place(file, 0, 0), { scalar: text, typed: text });
  document.entries = new Map(Object.entries({ kind: scalar("Product"), id: scalar(id) }));
  return document;
}

export class ProjectSqlFiles implements SqlFiles {
  readonly #queries = new Map<string, Query | undefined>();
  /** The paths of the files that are products, by case-folded id. */
  readonly #products = new Map<string, string>();

  constructor(
    private readonly source: SpecSource,
    private readonly settings: Settings,
    private readonly diagnostics: Diagnostics,
  ) {}

  /** The .sql files below the specs folder that are not ignored. */
  #list(): string[] {
    const { specs, releases, ignoredSql } = this.settings;
    const paths = withoutIgnoredSql(this.source, ignoredSql).list(specs, releases) ?? [];
    return paths.filter(isSqlFile);
  }

  /** The names of those files, without reading any. */
  ids(): string[] {
    return this.#list()
      .map(idOf)
      .filter((id) => ID.test(id));
  }

  /** Those files, and the ones that the steps in these specs name. */
  files(specs: readonly (SourceFile | undefined)[], variables: Variables): (SourceFile | undefined)[] {
    const steps = specs
      .flatMap((file) => (file && /\.sql\b/i.test(file.text) ? parseDocuments(file, this.diagnostics).documents : []))
      .flatMap((document) => instancesOf(document, variables, this.diagnostics) ?? [])
      .flatMap(({ at }) => stepFilesOf(at))
      .map((path) => resolve(this.source.root, path));
    return [...this.#list(), ...steps.filter(isSqlFile)].map((path) => this.#read(path)?.file);
  }

  #read(path: string): Query | undefined {
    if (!this.#queries.has(path)) {
      const file = readFile(this.source, path, this.diagnostics);
      // The fingerprint must not depend on how a checkout ends its lines.
      const text = file?.text.replaceAll("\r\n", "\n").normalize("NFC") ?? "";
      this.#queries.set(path, file && new Query({ ...file, text }));
    }
    return this.#queries.get(path);
  }

  #add(path: string, at: Span): boolean {
    const id = idOf(path);
    const first = this.#products.get(foldName(id));
    if (!ID.test(id)) {
      const message = `A .sql file is a product with the file's name as its id, but ${id} is not a valid id.`;
      const remedy = `Use a letter followed by letters, digits and _. ${NOT_A_PRODUCT}`;
      this.diagnostics.report("invalid-name", at, message, remedy);
    } else if (first) {
      const message = `A Product called ${idOf(first)} is already defined in ${projectPath(this.source.root, first)}.`;
      this.diagnostics.report("duplicate-name", at, message, `Rename one of them. ${NOT_A_PRODUCT}`);
    } else this.#products.set(foldName(id), path);
    return this.#products.get(foldName(id)) === path;
  }

  findProducts(documents: readonly Place[]): Place[] {
    const { root } = this.source;
    const steps = new Set(documents.flatMap(stepFilesOf).map((path) => resolve(root, path)));
    const written = new Set(documents.map((document) => document.child("id")?.typed));
    const projectFile = { file: { path: "dataraft.yaml", text: "" }, start: 0, end: 0 };
    return (this.diagnostics.attempt(projectFile, () => this.#list()) ?? []).flatMap((path) => {
      if (steps.has(path)) return [];
      const file = this.#read(path)?.file ?? { path: projectPath(root, path), text: "" };
      if (!this.#add(path, { file, start: 0, end: 0 }) || written.has(idOf(path))) return [];
      file.hints = HINTS;
      return bareDocument(idOf(path), file);
    });
  }

  pathOf(id: string): string | undefined {
    const path = this.#products.get(foldName(id));
    return path && idOf(path) === id ? projectPath(this.source.root, path) : undefined;
  }

  query(written: string, at: Span): Place | undefined {
    const path = resolve(this.source.root, written);
    if (!isSqlFile(path)) {
      this.diagnostics.report("invalid-path", at, `${written} does not end in .sql.`, "Name a .sql file.");
    } else if (this.#queries.has(path) || this.source.read(path)) {
      return this.#read(path);
    } else {
      const remedy = "Correct the path, which starts from the project's root.";
      this.diagnostics.report("invalid-path", at, `The file ${written} does not exist.`, remedy);
    }
    return undefined;
  }
}
