import type { SourceFile, Span } from "./diagnostic.js";

export type Scalar = string | number | boolean | null;

/** The value of a variable, or an item of its list. */
export interface SingleValue {
  type: "string" | "number" | "boolean" | "date";
  /** As it was written, so that no digit is lost. */
  text: string;
}

/** A YAML value that knows where it was written. Aliases and merges are already expanded. */
export class Place implements Span {
  /** The position of the key, if this is a mapping's value. */
  key?: Span;
  entries?: Map<string, Place>;
  items?: Place[];
  scalar: Scalar = null;
  /** A scalar's text as written, before YAML converted it to a number or a boolean. */
  typed = "";
  /** The text before variables were filled in, if it has any. */
  template?: string;
  /** The variable's value, if the whole scalar is one. */
  value?: SingleValue;
  /** Written between braces or brackets, where a comma ends a value. */
  flow = false;

  constructor(
    readonly file: SourceFile,
    readonly start: number,
    readonly end: number,
  ) {}

  child(step: string | number): Place | undefined {
    return this.entries?.get(String(step)) ?? this.items?.[Number(step)];
  }

  /** The value at `path`. Steps that do not exist are skipped, so the result is the nearest written value. */
  get(...path: (string | number)[]): Place {
    return path.reduce<Place>((place, step) => place.child(step) ?? place, this);
  }

  /** The key if there is one. For a whole mapping or list, a diagnostic should point at the key. */
  get label(): Span {
    return this.key ?? this;
  }

  /** A mapping's entries in written order, which an object loses for keys like `2026`. */
  ordered<T>(record: Record<string, T>): [name: string, value: T, at: Place][] {
    return [...(this.entries ?? [])].map(([name, at]) => [name.normalize("NFC"), record[name] as T, at]);
  }

  /** The part of the file that holds these characters of a string, whatever its quoting and folding. */
  within(offset: number, length: number): Span {
    const text = String(this.scalar);
    const token = text.slice(offset, offset + Math.max(1, length)).split("\n")[0];
    if (!token) return this;
    const written = this.file.text.slice(this.start, this.end);
    let found = -1;
    for (let seen = text.indexOf(token); seen !== -1 && seen <= offset; seen = text.indexOf(token, seen + 1)) {
      found = written.indexOf(token, found + 1);
      if (found === -1) return this;
    }
    return { file: this.file, start: this.start + found, end: this.start + found + token.length };
  }

  toValue(): unknown {
    if (this.entries) return Object.fromEntries([...this.entries].map(([name, place]) => [name, place.toValue()]));
    return this.items ? this.items.map((item) => item.toValue()) : this.scalar;
  }
}
