// The projects that are open in the editor, and the documents that belong to them.
import { resolve } from "node:path";
import { pathToFileURL } from "node:url";
import type { Connection, Diagnostic, TextDocuments } from "vscode-languageserver";
import type { TextDocument } from "vscode-languageserver-textdocument";
import { projectPath } from "../base/files.js";
import type { SourceFile } from "../spec/diagnostic.js";
import type { ReadOptions } from "../spec/read-configuration.js";
import { type Located, locate } from "./locate.js";
import { type Host, OpenProject } from "./open-project.js";
import { diagnosticOf, type Problem } from "./problems.js";

export class Workspace implements Host {
  readonly folders = new Set<string>();
  readonly #projects = new Map<string, OpenProject>();
  /** By URI. */
  readonly #open = new Map<string, Located>();
  /** The diagnostics that the editor has, as JSON, by project and URI. */
  readonly #shown = new Map<OpenProject, Map<string, string>>();

  constructor(
    private readonly connection: Connection,
    private readonly documents: TextDocuments<TextDocument>,
    readonly options: ReadOptions,
  ) {}

  buffers(): Record<string, string> {
    return Object.fromEntries(
      [...this.#open].map(([uri, { path }]) => [path, this.documents.get(uri)?.getText() ?? ""]),
    );
  }

  /** Opens and closes projects to match the folders and documents, and checks those whose files have changed. */
  refresh(): void {
    this.#open.clear();
    for (const uri of this.documents.keys()) {
      const located = locate(uri);
      if (located) this.#open.set(uri, located);
    }
    const ofFolders = [...this.folders].flatMap((uri) => locate(uri) ?? []);
    const roots = new Set([...ofFolders, ...this.#open.values()].map(({ root }) => root));
    for (const [root, project] of this.#projects) {
      if (roots.has(root)) project.checkIfDiskChanged();
      else {
        void project.close();
        this.report(project, []);
        this.#shown.delete(project);
        this.#projects.delete(root);
      }
    }
    for (const root of roots) {
      if (this.#projects.has(root)) continue;
      const project = new OpenProject(root, this);
      this.#projects.set(root, project);
      project.check();
    }
  }

  changed(uri: string): void {
    const { path, root = "" } = this.#open.get(uri) ?? {};
    this.#projects.get(root)?.check(path);
  }

  async close(): Promise<void> {
    await Promise.all([...this.#projects.values()].map((project) => project.close()));
    this.#projects.clear();
  }

  /** The project whose root is this folder, with the changes on the disk so far. */
  projectAt(uri: string): OpenProject | undefined {
    this.refresh();
    return this.#projects.get(locate(uri)?.path ?? "");
  }

  /** The open document as a file of its project. */
  find(uri: string): { project: OpenProject; file: SourceFile } | undefined {
    const { path, root = "" } = this.#open.get(uri) ?? {};
    const [project, text] = [this.#projects.get(root), this.documents.get(uri)?.getText()];
    if (!path || !project || text === undefined) return undefined;
    return { project, file: { path: projectPath(root, path), text: text.replace(/^\ufeff/, "") } };
  }

  /** An open document keeps the address that the editor gave it, which may be encoded differently or use a link. */
  uriOf({ root }: OpenProject, file: string): string {
    const path = resolve(root, file);
    return [...this.#open].find(([, open]) => open.path === path)?.[0] ?? pathToFileURL(path).href;
  }

  report(project: OpenProject, problems: readonly Problem[], only?: string): void {
    const shown = this.#shown.get(project) ?? new Map<string, string>();
    this.#shown.set(project, shown);
    const open = [...this.#open].flatMap(([uri, { root }]) => (root === project.root ? uri : []));
    const uris = only === undefined ? [...open, ...shown.keys()] : [this.uriOf(project, only)];
    const byUri = new Map(uris.map((uri): [string, Diagnostic[]] => [uri, []]));
    for (const problem of problems) {
      const { file: path } = problem.found;
      if (only !== undefined && path !== only) continue;
      const [uri, file] = [this.uriOf(project, path), project.snapshot.fileOf(path) ?? { path, text: "" }];
      if (!byUri.has(uri)) byUri.set(uri, []);
      byUri.get(uri)?.push(diagnosticOf(problem, file));
    }
    // An opened file can get a new spelling of its URI. Clearing the old one last would clear both in the editor.
    for (const [uri, diagnostics] of [...byUri].sort(([, a], [, b]) => a.length - b.length)) {
      const params = { uri, version: this.documents.get(uri)?.version, diagnostics };
      const json = JSON.stringify(params);
      if (shown.get(uri) !== json) void this.connection.sendDiagnostics(params);
      if (diagnostics.length || this.#open.has(uri)) shown.set(uri, json);
      else shown.delete(uri);
    }
  }
}
