import { foldName } from "../base/words.js";
import type { Port, Product } from "./definitions.js";
import { reportRepeats } from "./names.js";
import { checkPath } from "./path-template.js";
import type { Place } from "./place.js";
import { checkTextSettings, readPortSla, type Scope } from "./read-product.js";
import type { GroupSpec } from "./schema/group.js";

export interface Group {
  id: string;
  products: string[];
  /** Each target lacks the name of the member that it writes. */
  ports: Port[];
  at: Place;
}

export function readGroup({ id, products, outputs = [] }: GroupSpec, at: Place, scope: Scope): Group {
  const { diagnostics } = scope;
  const named = outputs.map((port, index) => ({ name: port.id, at: at.get("outputs", index, "id") }));
  reportRepeats(named, "port", diagnostics);
  const ports = outputs.map(({ id: port, sla, target }, index): Port => {
    const place = at.get("outputs", index);
    checkPath(target.folder, place.get("target", "folder"), ["business_date"], diagnostics);
    checkTextSettings(target, target.format, place.get("target"), diagnostics);
    const { folder, ...style } = target;
    return {
      id: `${id}.${port}`,
      sla: readPortSla(sla, place.get("sla"), scope),
      target: { "group-folder": folder, ...style, members: products },
    };
  });
  return { id, products, ports, at };
}

/** The group of each member, by its case-folded id. */
export function groupsByMember(groups: readonly Group[], { diagnostics }: Scope): Map<string, Group> {
  const found = new Map<string, Group>();
  for (const group of groups) {
    for (const [index, id] of group.products.entries()) {
      const other = found.get(foldName(id));
      const remedy = "List it once. Products that share a member belong in one group.";
      const at = group.at.get("products", index);
      if (other) diagnostics.report("duplicate-name", at, `${id} is already in the group ${other.id}.`, remedy);
      else found.set(foldName(id), group);
    }
  }
  return found;
}

/** A group's port is a port of each member, so that it is retried, checked and reported like any other. */
export function asMember(product: Product, group: Group): Product {
  const ports = group.ports.map((port) => ({ ...port, target: { ...port.target, member: product.id } }));
  return { ...product, group: group.id, ports: [...product.ports, ...ports] };
}
