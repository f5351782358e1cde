// Exports a product's ports. Their SLAs become SLA properties whose ids start with the port's id.

import type { Notes } from "../../conversion/notes.js";
import { type Fields, unlessEmpty } from "../../conversion/tree.js";
import type { Product } from "../../spec/definitions.js";

const FREQUENCIES = {
  daily: { value: 1, unit: "d" },
  weekly: { value: 7, unit: "d" },
  monthly: { value: 1, unit: "month" },
};

/** `outputs` holds what SLA properties cannot express. Targets are omitted, so that an import writes nowhere. */
export function portsOf(product: Product, notes: Notes): { slaProperties: Fields[]; outputs: Fields[] } {
  const slaProperties: Fields[] = [];
  const outputs = (product.definition.outputs ?? []).map(({ target, sla, ...port }): Fields => {
    if (target)
      notes.add("detail", `${product.id}.${port.id}.target`, "Where a port delivers is not part of a contract.");
    if (typeof sla !== "object") return port;
    const { kind: _kind, id: _id, description, available_by, timezone, refresh = "daily", freshness, ...rest } = sla;
    const isUtc = timezone === "UTC";
    // A zone with daylight saving time has no fixed offset, so its name is used.
    const value = `${available_by}${isUtc ? "+00:00" : ` ${timezone}`}`;
    slaProperties.push(
      { id: `${port.id}-time`, property: "timeOfAvailability", value, description },
      { id: `${port.id}-frequency`, property: "frequency", ...FREQUENCIES[refresh] },
      ...(freshness ? [{ id: `${port.id}-latency`, property: "latency", value: freshness, unit: "h" }] : []),
    );
    return { ...port, sla: unlessEmpty(rest) };
  });
  return { slaProperties, outputs };
}
