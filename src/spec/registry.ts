import { fold, suggest } from "../base/words.js";
import type { Diagnostics, Span } from "./diagnostic.js";
import type { Place } from "./place.js";

/** The documents of one kind, by id. One that is too broken to read still holds its id, so nothing dangles. */
export class Registry<T> {
  readonly #entries = new Map<string, { id: string; at: Place; value?: T }>();
  /** False once a document could not be read at all: any id may be in it. */
  complete = true;

  constructor(
    readonly kind: string,
    private readonly diagnostics: Diagnostics,
  ) {}

  add(id: string, at: Place, value: T | undefined): void {
    const first = this.#entries.get(fold(id));
    if (!first) {
      this.#entries.set(fold(id), { id, at, value });
      return;
    }
    const message = `A ${this.kind} called ${first.id} is already defined in ${first.at.file.path}.`;
    this.diagnostics.report(at.get("id"), message, "Rename one of them; ids may not differ by case alone.");
  }

  has(id: string): boolean {
    return this.#entries.get(fold(id))?.id === id;
  }

  ids(): string[] {
    return [...this.#entries.values()].map(({ id }) => id);
  }

  values(): T[] {
    return [...this.#entries.values()].flatMap(({ value }) => (value === undefined ? [] : [value]));
  }

  /** Reports an id that nothing has. `others` are further names that would have done. */
  find(id: string, at: Span, others: readonly string[] = []): T | undefined {
    if (this.has(id)) return this.#entries.get(fold(id))?.value;
    const remedy = suggest(id, [...others, ...this.ids()], `Define it in a document with kind: ${this.kind}.`);
    if (this.complete)
      this.diagnostics.report(at, `No ${this.kind}${others.length ? " or input" : ""} is called ${id}.`, remedy);
    return undefined;
  }
}
