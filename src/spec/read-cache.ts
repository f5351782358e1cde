// Keeps the definitions that one reading of the specs made, so that the next reads only what an edit affects.
// A definition is kept if reading it found no problem. It is used again if its file has the same text, and if
// everything that it looked up elsewhere gives the same answer.

import type { Diagnostics, SourceFile, Span } from "./diagnostic.js";
import type { Place } from "./place.js";
import type { SqlFiles } from "./read-steps.js";
import type { Registry } from "./registry.js";
import type { Variables } from "./variables.js";

/** What a document can look up outside its own file. */
export interface Outside {
  registries: ReadonlyMap<string, Registry<unknown>>;
  sqlFiles: SqlFiles;
}

type Lookup = [ask: (outside: Outside) => unknown, answer: unknown];

export interface SpecDocument<Kind extends string = string> {
  kind: Kind | undefined;
  at: Place;
  variables: Variables;
  /** Its position among the documents of its file. */
  index: number;
  /** Reading changes `at`, so a document is read only once. */
  isRead?: boolean;
  kept?: { value: unknown; lookups: Lookup[] };
}

export interface FileDocuments<Kind extends string = string> {
  documents: SpecDocument<Kind>[];
  /** False if the file may have more documents than these. */
  whole: boolean;
}

interface Entry extends FileDocuments {
  text: string;
}

export class ReadCache {
  #files = new Map<string, Entry>();
  #earlier = new Map<string, Entry>();
  #settings?: string;
  #shared: readonly unknown[] = [];
  #lookups?: Lookup[];
  /** The documents of this reading's files, as they are before any is read. */
  readonly #unread = new Map<string, () => SpecDocument[]>();

  /** Begins a reading. Nothing is kept from one that had other `settings`. */
  begin(settings: string): void {
    this.#earlier = settings === this.#settings ? this.#files : new Map();
    [this.#files, this.#settings] = [new Map(), settings];
    this.#unread.clear();
  }

  /** Documents of these kinds depend on the `shared` definitions without looking them up. */
  dependOn(shared: readonly unknown[], kinds: readonly string[]): void {
    const isSame = shared.length === this.#shared.length && shared.every((one, index) => one === this.#shared[index]);
    this.#shared = shared;
    for (const { documents } of isSame ? [] : [...this.#files.values(), ...this.#earlier.values()])
      for (const document of documents) if (kinds.includes(document.kind ?? "")) document.kept = undefined;
  }

  documentsOf<Kind extends string>(
    { path, text }: SourceFile,
    diagnostics: Diagnostics,
    parse: () => FileDocuments<Kind>,
  ): FileDocuments<Kind> {
    const [known, reports] = [this.#earlier.get(path), diagnostics.reports];
    const entry = known?.text === text ? known : { ...parse(), text };
    if (diagnostics.reports === reports) this.#files.set(path, entry);
    let unread: SpecDocument[] | undefined;
    this.#unread.set(path, () => {
      unread ??= parse().documents;
      return unread;
    });
    // Reading corrects a broken document, but the caller must see it as it is written.
    for (const document of entry.documents) if (!document.kept) this.#restore(document);
    return { documents: entry.documents as SpecDocument<Kind>[], whole: entry.whole };
  }

  #restore(document: SpecDocument): void {
    const { at, index, isRead } = document;
    if (isRead) document.at = this.#unread.get(at.file.path)?.()[index]?.at ?? at;
    document.isRead = false;
  }

  /** Records what the document that is being read has looked up. */
  #note(...lookup: Lookup): void {
    this.#lookups?.push(lookup);
  }

  /** The `onFind` of the registry of this kind. */
  recordingFinds(kind: string): (id: string, at: Span, value: unknown) => void {
    return (id, at, value) => this.#note(({ registries }) => registries.get(kind)?.find(id, at), value);
  }

  /** The same files, whose answers are recorded. */
  recording(files: SqlFiles): SqlFiles {
    return {
      findProducts: (documents) => files.findProducts(documents),
      pathOf: (id) => {
        this.#note(({ sqlFiles }) => sqlFiles.pathOf(id), files.pathOf(id));
        return files.pathOf(id);
      },
      query: (path, at) => {
        const query = files.query(path, at);
        this.#note(({ sqlFiles }) => sqlFiles.query(path, at)?.file.text, query?.file.text);
        return query;
      },
    };
  }

  /** The document's definition. `read` is called unless the kept one is still right. */
  definitionOf<T>(document: SpecDocument, outside: Outside, diagnostics: Diagnostics, read: () => T): T {
    const { kept } = document;
    // Asking again also reports what the reading would, such as an id that no longer exists.
    if (kept?.lookups.every(([ask, answer]) => ask(outside) === answer)) return kept.value as T;
    this.#restore(document);
    const [lookups, reports] = [[] as Lookup[], diagnostics.reports];
    [document.isRead, document.kept, this.#lookups] = [true, undefined, lookups];
    const value = read();
    this.#lookups = undefined;
    if (diagnostics.reports === reports) document.kept = { value, lookups };
    return value;
  }
}
