// Imports ODCS SLA properties: one SLA for each time of availability, and the ports that use it.
import { exactText, multiply, parseExact } from "../../base/exact.js";
import { freeName, idOf } from "../../conversion/ids.js";
import { type Notes, Untranslatable } from "../../conversion/notes.js";
import { ExactNumber, type Fields, fieldsOf } from "../../conversion/tree.js";
import { type DraftTable, tableNamed } from "./draft.js";
import type { Element } from "./element.js";

const SYNONYMS: [RegExp, string][] = [
  [/^(timeOfAvailability|toa)$/i, "time"],
  [/^(latency|ly|freshness)$/i, "freshness"],
  [/^(frequency|fy)$/i, "frequency"],
];

export interface ImportedSlas {
  slas: Fields[];
  ports: Map<DraftTable, Fields[]>;
}

function hoursOf(property: Element): number {
  const [, value = "", suffix] = /^([\d.]*)\s*(.*)$/s.exec(property.text("value") ?? "") ?? [];
  const unit = property.text("unit") ?? suffix ?? "";
  const sizes = { "min(ute)?s?": 1n, "h|hrs?|hours?": 60n, "d|days?": 1440n, "w|weeks?": 10_080n };
  const size = Object.entries(sizes).find(([names]) => new RegExp(`^(${names})$`, "i").test(unit))?.[1];
  const amount = parseExact(value);
  if (!size || !amount) throw new Untranslatable("It is not a number of minutes, hours, days or weeks.");
  return Number(exactText(multiply(amount, { units: size, scale: 0 }))) / 60;
}

function refreshOf(frequency: Element, exportedSla: Fields): Fields {
  const [value, unit] = [frequency.text("value") ?? "", frequency.text("unit") ?? ""];
  if (frequency.peek("valueExt")?.typed === value) frequency.take("valueExt");
  const period = `${value} ${unit}`.trim().toLowerCase();
  if (/^(daily|1 ?(d|days?)|24 ?(h|hours?))$/.test(period)) return {};
  if (/^(weekly|1 ?(w|weeks?)|7 ?(d|days?))$/.test(period) && exportedSla.weekday)
    return { refresh: "weekly", weekday: exportedSla.weekday };
  if (/^(monthly|1 ?(mo|months?))$/.test(period) && exportedSla.day)
    return { refresh: "monthly", day: exportedSla.day };
  throw new Untranslatable(`The frequency ${period} does not say which dates are due.`);
}

function deadlineOf(time: Element): Fields {
  const text = time.text("value") ?? "";
  const [, clock, offset] = /^(\d\d?:\d\d(?::\d\d)?) ?(Z|UTC|[+-]\d\d(?::?00)?|[A-Za-z]+\/\S+)?$/.exec(text) ?? [];
  if (!clock) throw new Untranslatable(`${text} is not a time of day, with at most an offset of whole hours.`);
  if (!offset || offset.includes("/")) return { available_by: clock, ...(offset && { timezone: offset }) };
  const hours = Number(offset.slice(0, 3)) || 0;
  // The sign of an Etc/GMT zone is the opposite of its offset.
  return { available_by: clock, timezone: hours ? `Etc/GMT${hours > 0 ? "-" : "+"}${Math.abs(hours)}` : "UTC" };
}

/** `exported` holds the first table's ports from a DataRaft export. Their properties have ids such as `port-time`. */
export function importSlas(
  root: Element,
  tables: readonly DraftTable[],
  exported: unknown,
  notes: Notes,
): ImportedSlas {
  const properties = root.list("slaProperties", "property");
  const keptPorts = (Array.isArray(exported) ? exported : []).map(fieldsOf);
  const portOf = (property: Element): Fields | undefined =>
    keptPorts.find(({ id }) => property.peek("id")?.typed.startsWith(`${id}-`));
  const tableOf = (property: Element): DraftTable | undefined => {
    const element = property.peek("element") ?? root.peek("slaDefaultElement");
    return tableNamed(tables, element?.typed.split(".")[0] ?? "");
  };
  const ofKind = (kind: string): Element[] =>
    properties.filter((one) => SYNONYMS.find(([names]) => names.test(one.text("property") ?? ""))?.[1] === kind);
  const imported: ImportedSlas = { slas: [], ports: new Map(tables.map((table) => [table, []])) };
  const [used, slaOf] = [new Set<Element>(), new Map<Fields, string>()];
  for (const time of ofKind("time")) {
    const [port, table] = [portOf(time), tableOf(time)];
    const applies = (other: Element): boolean =>
      (portOf(other) ?? port) === port && (tableOf(other) ?? table) === table;
    const [frequency, freshness] = ["frequency", "freshness"].map((kind) => ofKind(kind).find(applies));
    const { weekday, day, ...exportedSla } = fieldsOf(port?.sla);
    used.add(time);
    const sla = notes.attempt("detail", `SLA ${time.name}`, () => ({
      ...exportedSla,
      ...deadlineOf(time),
      ...(frequency && refreshOf(frequency, { weekday, day })),
      description: time.text("description"),
    }));
    if (!sla) continue;
    const hours = freshness && notes.attempt("detail", `SLA ${freshness.name}`, () => hoursOf(freshness));
    for (const part of [time, frequency ?? [], freshness ?? []].flat()) {
      used.add(part);
      if (port) part.take("id");
    }
    const name = String(port?.id ?? time.text("driver") ?? "sla");
    const taken = imported.slas.map((other) => other.id);
    const id = freeName(idOf(`${(table ?? tables[0])?.id ?? "contract"}_${name}`), taken);
    imported.slas.push({
      kind: "SLA",
      id,
      ...sla,
      freshness: hours === undefined ? hours : new ExactNumber(String(hours)),
    });
    if (port && !slaOf.has(port)) slaOf.set(port, id);
    else for (const owner of table ? [table] : tables) imported.ports.get(owner)?.push({ id, sla: id });
  }
  if (tables[0])
    imported.ports.get(tables[0])?.unshift(...keptPorts.map((port) => ({ ...port, sla: slaOf.get(port) })));
  const partial = [...ofKind("frequency"), ...ofKind("freshness")];
  for (const property of properties.filter((other) => !used.has(other))) {
    const reason = partial.includes(property)
      ? "No timeOfAvailability was carried over for it."
      : "An SLA cannot express this.";
    notes.add("detail", `SLA ${property.name}`, reason);
    property.markAllRead();
  }
  return imported;
}
