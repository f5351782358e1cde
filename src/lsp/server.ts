// The language server. It reads specs and the store's records, but no rows, and it writes nothing.
import {
  type CodeAction,
  CodeActionKind,
  type Connection,
  type Location,
  type Position,
  type Range,
  type ServerCapabilities,
  type TextDocumentPositionParams,
  TextDocumentSyncKind,
  TextDocuments,
} from "vscode-languageserver";
import { TextDocument } from "vscode-languageserver-textdocument";
import { VERSION } from "../base/version.js";
import type { Span } from "../spec/diagnostic.js";
import type { LoadOptions } from "../spec/project-settings.js";
import { complete } from "./completion.js";
import { hoverText } from "./hover.js";
import type { Named } from "./names.js";
import { referencesTo } from "./navigation.js";
import type { OpenProject } from "./open-project.js";
import { outlineOf } from "./outline.js";
import { diagnosticOf, editOf } from "./problems.js";
import { productStatus } from "./product-status.js";
import type { ProjectNames } from "./project-names.js";
import { documentOf, rangeOf } from "./ranges.js";
import { FileSlots } from "./slots.js";
import { Workspace } from "./workspace.js";

export interface ServerOptions extends Pick<LoadOptions, "env" | "vars"> {
  /** Allows loading the projects' own adapters, which runs their code. */
  trust?: boolean;
}

/** In milliseconds. Not every editor watches files, so the server looks for changes itself. */
const POLL_INTERVAL = 1000;

const CAPABILITIES: ServerCapabilities = {
  textDocumentSync: { openClose: true, change: TextDocumentSyncKind.Incremental, save: true },
  completionProvider: { triggerCharacters: [".", "$", "{"] },
  codeActionProvider: { codeActionKinds: [CodeActionKind.QuickFix] },
  hoverProvider: true,
  definitionProvider: true,
  referencesProvider: true,
  workspace: { workspaceFolders: { supported: true, changeNotifications: true } },
};

interface Resolved {
  project: OpenProject;
  names: ProjectNames;
  named: Named;
  range: Range;
}

function isBefore(a: Position, b: Position): boolean {
  return a.line < b.line || (a.line === b.line && a.character < b.character);
}

function answerRequests(connection: Connection, workspace: Workspace): void {
  const resolve = async ({ textDocument, position }: TextDocumentPositionParams): Promise<Resolved | undefined> => {
    const { project, file } = workspace.find(textDocument.uri) ?? {};
    if (!project || !file) return undefined;
    const names = await project.names();
    const [slot, named] = new FileSlots(names, file).resolve(documentOf(file).offsetAt(position)) ?? [];
    return slot && named && { project, names, named, range: rangeOf({ ...slot, file }) };
  };
  const locationOf = (project: OpenProject, at: Span): Location => ({
    uri: workspace.uriOf(project, at.file.path),
    range: rangeOf(at),
  });

  connection.onCompletion(({ textDocument, position }) => {
    const { project, file } = workspace.find(textDocument.uri) ?? {};
    return project && file ? complete(project, file, documentOf(file).offsetAt(position)) : [];
  });
  connection.onHover(async (params) => {
    const found = await resolve(params);
    if (!found) return null;
    const { project, names, named, range } = found;
    const status =
      named.kind === "product" ? await productStatus(named.name, project.snapshot.source, workspace.options) : "";
    return { contents: { kind: "markdown", value: hoverText(named, names, status) }, range };
  });
  connection.onDefinition(async (params) => {
    const found = await resolve(params);
    return found?.named.at ? locationOf(found.project, found.named.at) : null;
  });
  connection.onReferences(async (params) => {
    const found = await resolve(params);
    if (!found) return [];
    const { project, names, named } = found;
    return referencesTo(named, names, params.context.includeDeclaration).map((at) => locationOf(project, at));
  });
  connection.onRequest("dataraft/outline", ({ uri }: { uri: string }) => {
    const project = workspace.projectAt(uri);
    return project ? outlineOf(project, workspace.options.env) : null;
  });
  connection.onCodeAction(async ({ textDocument: { uri }, range }) => {
    const names = await workspace.find(uri)?.project.names();
    const { project, file } = workspace.find(uri) ?? {};
    if (!names || !project || !file) return [];
    return project.problems.flatMap((problem): CodeAction | [] => {
      const fix = problem.found.file === file.path && problem.fix?.();
      if (!fix) return [];
      const diagnostic = diagnosticOf(problem, file);
      if (isBefore(diagnostic.range.end, range.start) || isBefore(range.end, diagnostic.range.start)) return [];
      return {
        title: `Change to ${fix.name}`,
        kind: CodeActionKind.QuickFix,
        diagnostics: [diagnostic],
        isPreferred: true,
        edit: { changes: { [uri]: [editOf(fix, file, names)] } },
      };
    });
  });
}

export function serve(connection: Connection, { trust, env, vars }: ServerOptions): void {
  const documents = new TextDocuments(TextDocument);
  const workspace = new Workspace(connection, documents, { env, vars, skipsAdapters: !trust });
  let hasFolderEvents = false;
  let timer: NodeJS.Timeout | undefined;

  connection.onInitialize(({ workspaceFolders, rootUri, capabilities }) => {
    for (const uri of workspaceFolders?.map((folder) => folder.uri) ?? (rootUri ? [rootUri] : []))
      workspace.folders.add(uri);
    hasFolderEvents = Boolean(capabilities.workspace?.workspaceFolders);
    return { capabilities: CAPABILITIES, serverInfo: { name: "dataraft", version: VERSION } };
  });
  connection.onInitialized(() => {
    if (hasFolderEvents)
      connection.workspace.onDidChangeWorkspaceFolders(({ added, removed }) => {
        for (const { uri } of removed) workspace.folders.delete(uri);
        for (const { uri } of added) workspace.folders.add(uri);
        workspace.refresh();
      });
    workspace.refresh();
    timer = setInterval(() => workspace.refresh(), POLL_INTERVAL).unref();
  });
  connection.onShutdown(() => {
    clearInterval(timer);
    return workspace.close();
  });
  connection.onDidChangeWatchedFiles(() => workspace.refresh());
  documents.onDidSave(() => workspace.refresh());
  documents.onDidOpen(() => workspace.refresh());
  documents.onDidChangeContent(({ document }) => workspace.changed(document.uri));
  documents.onDidClose(({ document }) => {
    workspace.changed(document.uri);
    workspace.refresh();
  });
  answerRequests(connection, workspace);
  documents.listen(connection);
  connection.listen();
}
