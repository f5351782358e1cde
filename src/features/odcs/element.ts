// A mapping in an ODCS document. It tracks which keys were read, so that all other keys can be reported.

import { type Fields, fieldsOf, treeOf, unlessEmpty } from "../../conversion/tree.js";
import type { Diagnostics } from "../../spec/diagnostic.js";
import type { Place } from "../../spec/place.js";

/** Names the custom property for settings that ODCS cannot express, and the engine of DataRaft-only rules. */
export const DATARAFT_KEY = "dataraft";

function isNull(place: Place): boolean {
  return place.scalar === null && !place.entries && !place.items;
}

export class Element {
  readonly #read = new Set<string>();
  readonly #children: Element[] = [];
  /** The custom properties of other tools. */
  readonly #foreign: string[] = [];

  /** Notes refer to the element by `name`. A value of the wrong shape is reported to `diagnostics`. */
  constructor(
    readonly at: Place | undefined,
    public name: string,
    private readonly diagnostics: Diagnostics,
  ) {}

  /** Reads a key without marking it as imported. */
  peek(key: string): Place | undefined {
    const place = this.at?.entries?.get(key);
    return place && !isNull(place) ? place : undefined;
  }

  take(key: string): Place | undefined {
    this.#read.add(key);
    return this.peek(key);
  }

  #takeWithShape(key: string, fits: (place: Place) => unknown, shape: string): Place | undefined {
    const place = this.take(key);
    if (!place || fits(place)) return place;
    this.diagnostics.report(
      "invalid-odcs",
      place.label,
      `In ODCS, ${key} is ${shape}.`,
      `Write it as ${shape}, or remove it.`,
    );
    return undefined;
  }

  /** Returns the value as written. */
  text(key: string): string | undefined {
    return this.#takeWithShape(key, ({ entries, items }) => !entries && !items, "a single value")?.typed;
  }

  flag(key: string): boolean {
    const place = this.#takeWithShape(key, ({ typed }) => /^(true|false|yes|no)$/i.test(typed), "true or false");
    return /^[ty]/i.test(place?.typed ?? "");
  }

  items(key: string): Place[] | undefined {
    return this.#takeWithShape(key, ({ items }) => items, "a list")?.items;
  }

  /** Returns a list's values as written, without nulls. */
  texts(key: string): string[] | undefined {
    const isFlat = ({ items }: Place): unknown => items?.every((item) => !item.entries && !item.items);
    return this.#takeWithShape(key, isFlat, "a list of values")?.items?.flatMap((item) =>
      isNull(item) ? [] : item.typed,
    );
  }

  addChild(place: Place | undefined, name: string): Element {
    const child = new Element(place, name, this.diagnostics);
    this.#children.push(child);
    return child;
  }

  child(key: string): Element {
    const place = this.#takeWithShape(key, ({ entries }) => entries, "a mapping");
    return this.addChild(place, this.#nameOf(key));
  }

  /** Each item is named after the first `naming` key that it has, or else after its position. */
  list(key: string, ...naming: string[]): Element[] {
    const place = this.#takeWithShape(key, ({ items }) => items?.every(({ entries }) => entries), "a list of mappings");
    return (place?.items ?? []).map((item, index) => {
      const name = naming.map((field) => item.child(field)?.typed).find(Boolean);
      return this.addChild(item, this.#nameOf(name ?? `${key}[${index + 1}]`));
    });
  }

  #nameOf(part: string): string {
    return this.name ? `${this.name}.${part}` : part;
  }

  /** Reads another tool's custom property. `takeCustom` marks it as imported. */
  peekCustom(name: string): Place | undefined {
    const property = this.peek("customProperties")?.items?.find((item) => item.child("property")?.typed === name);
    const value = property?.child("value");
    return value && !isNull(value) ? value : undefined;
  }

  takeCustom(name: string): void {
    this.#read.add(`customProperties.${name}`);
  }

  /** Returns the settings that a DataRaft export stored under customProperties. Call it only once. */
  dataraftSettings(): Fields | undefined {
    const properties = this.peek("customProperties")?.items;
    if (!properties) return undefined;
    this.take("customProperties");
    const nameOf = (item: Place): string => item.child("property")?.typed ?? "";
    const settings = properties.find((item) => nameOf(item) === DATARAFT_KEY);
    this.#foreign.push(
      ...properties.filter((item) => item !== settings).map((item) => `customProperties.${nameOf(item)}`),
    );
    return settings && fieldsOf(treeOf(settings.get("value")));
  }

  /** The keys that are not empty and were not read. */
  unreadKeys(): string[] {
    const hasContent = (place?: Place): unknown => place && (place.entries?.size ?? place.items?.length ?? true);
    const keys = [...(this.at?.entries?.keys() ?? [])].filter(
      (key) => !this.#read.has(key) && hasContent(this.peek(key)),
    );
    return [...keys, ...this.#foreign.filter((key) => !this.#read.has(key))];
  }

  /** Marks everything as read, for an element that already has a note of its own. */
  markAllRead(): void {
    for (const key of this.unreadKeys()) this.take(key);
    this.#foreign.length = 0;
    this.#children.length = 0;
  }

  unread(): [key: string, owner: string][] {
    const own = this.unreadKeys().map((key): [string, string] => [key, this.name]);
    return [...own, ...this.#children.flatMap((child) => child.unread())];
  }
}

/** Writes the property that `Element.dataraftSettings` reads. */
export function customProperties(settings: Fields): Fields[] | undefined {
  return unlessEmpty(settings) && [{ property: DATARAFT_KEY, value: settings }];
}
