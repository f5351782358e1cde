import { present } from "../base/errors.js";
import { fold } from "../base/words.js";
import type { Product } from "../spec/definitions.js";
import { pinnedInputs, productMentions, referencedProducts } from "./dependencies.js";

/** Everything that `next` leads to from `start`, `start` included. */
function reach(start: Iterable<string>, next: (id: string) => readonly string[]): Set<string> {
  const found = new Set(start);
  for (const id of found) for (const other of next(id)) found.add(other);
  return found;
}

/** Which product is built from which. Mentions of products that do not exist are left out. */
export class Graph {
  readonly #products = new Map<string, Product>();
  readonly #parents = new Map<string, string[]>();
  readonly #children = new Map<string, string[]>();

  constructor(products: readonly Product[]) {
    for (const product of products.toSorted((a, b) => (a.id < b.id ? -1 : 1))) {
      this.#products.set(fold(product.id), product);
      this.#children.set(product.id, []);
    }
    for (const product of this.#products.values()) {
      const parents = this.#known(productMentions(product).map(({ name }) => name));
      this.#parents.set(product.id, parents);
      for (const parent of this.sources(product.id)) this.#children.get(parent)?.push(product.id);
    }
  }

  #known(names: readonly string[]): string[] {
    return [...new Set(names.flatMap((name) => this.find(name)?.id ?? []))];
  }

  ids(): string[] {
    return [...this.#parents.keys()];
  }

  /** Ignores case, as SQL does; ids cannot differ by case alone. */
  find(name: string): Product | undefined {
    return this.#products.get(fold(name));
  }

  product(id: string): Product {
    return present(this.find(id), `the product ${id}`);
  }

  /** Those that are built for it, in the same run. */
  parents(id: string): string[] {
    return this.#parents.get(id) ?? [];
  }

  /** Those whose stored releases it reads. */
  pinned(id: string): string[] {
    return this.#known(pinnedInputs(this.product(id)).map(({ product }) => product));
  }

  /** All that it reads, one way or the other. */
  sources(id: string): string[] {
    return [...new Set([...this.parents(id), ...this.pinned(id)])];
  }

  children(id: string): string[] {
    return this.#children.get(id) ?? [];
  }

  referenced(id: string): string[] {
    return this.#known(referencedProducts(this.product(id)));
  }

  upstream(ids: Iterable<string>): Set<string> {
    return reach(ids, (id) => this.sources(id));
  }

  downstream(ids: Iterable<string>): Set<string> {
    return reach(ids, (id) => this.children(id));
  }

  /** All that a run of these products builds. */
  needed(ids: Iterable<string>): Set<string> {
    return reach(ids, (id) => [...this.parents(id), ...this.referenced(id)]);
  }

  /** Parents before children, and a referenced or pinned product before its reader wherever that is possible. */
  ordered(ids: Iterable<string>): string[] {
    const wanted = new Set(ids);
    const done = new Set<string>();
    const waiting = new Set<string>();
    const visit = (id: string): void => {
      if (done.has(id) || waiting.has(id)) return;
      waiting.add(id);
      for (const parent of this.parents(id)) visit(parent);
      for (const other of [...this.referenced(id), ...this.pinned(id)]) {
        if (
          !done.has(other) &&
          ![...reach([other], (next) => this.parents(next))].some((needed) => waiting.has(needed))
        )
          visit(other);
      }
      waiting.delete(id);
      done.add(id);
    };
    for (const id of this.ids()) if (wanted.has(id)) visit(id);
    return [...done].filter((id) => wanted.has(id));
  }

  /** Each cycle as a path that ends where it starts, every product followed by one that it needs. */
  cycles(): string[][] {
    const cycles: string[][] = [];
    const seen = new Set<string>();
    const path: string[] = [];
    const visit = (id: string): void => {
      if (seen.has(id)) {
        if (path.includes(id)) cycles.push([...path.slice(path.indexOf(id)), id]);
        return;
      }
      seen.add(id);
      path.push(id);
      for (const parent of this.parents(id)) visit(parent);
      path.pop();
    };
    for (const id of this.ids()) visit(id);
    return cycles;
  }
}
