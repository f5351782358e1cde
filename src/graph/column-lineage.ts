// Column lineage across products, in both directions.
import type { Graph } from "./graph.js";
import { traceRecipe } from "./recipe-lineage.js";
import { type ColumnRef, combined, keyOf, type Trace, type TracedTable, traceIn, UNKNOWN } from "./trace.js";

export interface ColumnEdge {
  from: ColumnRef;
  to: ColumnRef;
  kind: "value" | "steering";
}

/** Everything that a traversal from some columns reached. */
export interface Walk {
  /** Reached through values alone. */
  values: ColumnRef[];
  /** Reached only through a join, a filter or a group. */
  steering: ColumnRef[];
  edges: ColumnEdge[];
  /** Columns on the way whose lineage cannot be determined exactly from the SQL. */
  unknown: ColumnRef[];
}

export class ColumnLineage {
  readonly #tables = new Map<string, TracedTable>();

  constructor(private readonly graph: Graph) {}

  /** The direct sources of a column. An input file's column has none. */
  direct({ product, column, input }: ColumnRef): Trace | undefined {
    if (input) return undefined;
    const table = this.#tables.get(product) ?? traceRecipe(this.graph, this.graph.product(product));
    this.#tables.set(product, table);
    return combined([traceIn(table, column) ?? UNKNOWN, table.rows]);
  }

  #edgesInto(to: ColumnRef): ColumnEdge[] {
    const { values = [], steering = [] } = this.direct(to) ?? {};
    const isValue = new Set(values.map(keyOf));
    return [
      ...values.map((from): ColumnEdge => ({ from, to, kind: "value" })),
      ...steering.flatMap((from): ColumnEdge[] => (isValue.has(keyOf(from)) ? [] : [{ from, to, kind: "steering" }])),
    ];
  }

  #walk(starts: readonly ColumnRef[], edgesAt: (ref: ColumnRef) => ColumnEdge[], far: "from" | "to"): Walk {
    const reach = (kinds: ColumnEdge["kind"][]): Map<string, ColumnRef> => {
      const found = new Map(starts.map((ref) => [keyOf(ref), ref]));
      for (const ref of found.values()) {
        for (const edge of edgesAt(ref))
          if (kinds.includes(edge.kind) && !found.has(keyOf(edge[far]))) found.set(keyOf(edge[far]), edge[far]);
      }
      return found;
    };
    const [byValue, all] = [reach(["value"]), reach(["value", "steering"])];
    const edges = [...all.values()].flatMap(edgesAt);
    const unknown = [...byValue.values()]
      .slice(far === "to" ? starts.length : 0)
      .filter((ref) => this.direct(ref)?.unknown);
    const steering = [...all].flatMap(([key, ref]) => (byValue.has(key) ? [] : ref));
    return { values: [...byValue.values()].slice(starts.length), steering, edges, unknown };
  }

  upstream(start: ColumnRef): Walk {
    return this.#walk([start], (ref) => this.#edgesInto(ref), "from");
  }

  downstream(starts: readonly ColumnRef[]): Walk {
    const leaving = new Map<string, ColumnEdge[]>();
    for (const product of this.graph.ordered(this.graph.downstream(starts.map((start) => start.product)))) {
      for (const { name } of this.graph.product(product).contract.columns) {
        for (const edge of this.#edgesInto({ product, column: name }))
          leaving.set(keyOf(edge.from), [...(leaving.get(keyOf(edge.from)) ?? []), edge]);
      }
    }
    return this.#walk(
      [...new Map(starts.map((ref) => [keyOf(ref), ref])).values()],
      (ref) => leaving.get(keyOf(ref)) ?? [],
      "to",
    );
  }
}
