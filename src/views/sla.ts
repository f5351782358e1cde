import type { SlaStatus } from "../governance/sla.js";
import type { SlaResult } from "../operations/sla.js";
import { bold, cyan, dim, formatTime, statusText } from "./style.js";
import { aligned, table } from "./table.js";

/** Each status has a symbol, so that the calendar is readable without colour. */
export const SLA_SYMBOLS: Record<SlaStatus, string> = {
  met: "✓",
  late: "L",
  missing: "✗",
  stale: "S",
  pending: "?",
  not_due: "·",
};
const DAYS = ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"];

export function slaTable(slas: readonly SlaResult[]): string[] {
  const rows = slas.map((sla) => [
    `${bold(sla.product)}.${sla.port}`,
    sla.business_date,
    statusText(sla.status),
    formatTime(sla.deadline),
    formatTime(sla.delivered_at),
  ]);
  return rows.length ? table(["port", "business date", "status", "deadline", "delivered"], rows) : [];
}

/** A calendar of one port's dates, with one week on each line. */
function calendar(dates: readonly SlaResult[]): string[] {
  const weeks: string[][] = [];
  for (const { business_date: date, status } of dates) {
    const weekday = (new Date(date).getUTCDay() + 6) % 7;
    const isNewMonth = date.endsWith("-01") || !weeks.length;
    if (isNewMonth || weekday === 0)
      weeks.push([isNewMonth ? date.slice(0, 7) : "", ...Array<string>(weekday).fill("")]);
    weeks.at(-1)?.push(statusText(status, `${date.slice(8).replace(/^0/, " ")} ${SLA_SYMBOLS[status]}`));
  }
  const legend = Object.entries(SLA_SYMBOLS).flatMap(([status, mark]) => {
    const days = dates.filter((date) => date.status === status).length;
    return days ? statusText(status, `${mark} ${days} ${status.replace("_", " ")}`) : [];
  });
  return [...aligned([["", ...DAYS.map(dim)], ...weeks], [1, 2, 3, 4, 5, 6, 7]), legend.join("   ")];
}

export function slaView(slas: readonly SlaResult[], asCalendar: boolean): string[] {
  if (!slas.length) return ["No selected port has an SLA."];
  const ports = [...new Set(slas.map(({ product, port }) => `${product}.${port}`))];
  const calendars = (): string[] =>
    ports
      .flatMap((name) => [
        bold(name),
        ...calendar(slas.filter(({ product, port }) => `${product}.${port}` === name)),
        "",
      ])
      .slice(0, -1);
  const missing = slas.findLast(({ status }) => status === "missing");
  const next = missing
    ? ["", `Run ${cyan(`dataraft status ${missing.product}`)} to see why a delivery is missing, and how to fix it.`]
    : [];
  return [...(asCalendar ? calendars() : slaTable(slas)), ...next];
}
