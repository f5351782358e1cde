import { DataRaftError } from "../../base/errors.js";
import { LIMITS } from "../../base/limits.js";
import { addDays, dateAt, isDate } from "../../base/time.js";
import { list, number } from "../../base/words.js";
import { latestDueDate } from "../../governance/sla.js";
import type { Product } from "../../spec/definitions.js";

export function checkDate(text: string, option: string): string {
  if (isDate(text) && text >= "1000") return text;
  const words = option === "--business-date" ? ", or today, yesterday or due" : "";
  throw new DataRaftError("usage", `${option} ${text} is not a date.`, `Write it as 2026-10-02${words}.`);
}

function dueDate(products: readonly Product[], now: Date): string {
  const dates = [
    ...new Set(products.flatMap(({ ports }) => ports.flatMap(({ sla }) => (sla ? latestDueDate(sla, now) : [])))),
  ];
  if (dates[0] && dates.length === 1) return dates[0];
  if (!dates.length)
    throw new DataRaftError(
      "usage",
      "--business-date due needs a port with an SLA.",
      "Give a date, today or yesterday.",
    );
  throw new DataRaftError(
    "usage",
    `The selected ports are due for different dates: ${list(dates.sort())}.`,
    "Select products that share a schedule, or give a date.",
  );
}

/** An ISO date, `today`, `yesterday`, or `due` by the SLAs of these products. */
export function resolveDate(
  text: string,
  products: readonly Product[],
  zone: string,
  now: Date,
  option = "--business-date",
): string {
  if (text === "due") return dueDate(products, now);
  if (text === "today" || text === "yesterday") return addDays(dateAt(now, zone), text === "today" ? 0 : -1);
  return checkDate(text, option);
}

export function needsDate(reason: string): DataRaftError {
  return new DataRaftError(
    "usage",
    `${reason}, so it needs a business date.`,
    "Add --business-date with a date such as 2026-10-02, or today, yesterday or due.",
  );
}

/** A mistyped future date would stay the current release for years. */
export function refuseFuture(date: string, zone: string, now: Date): void {
  if (date <= addDays(dateAt(now, zone), 1)) return;
  throw new DataRaftError(
    "usage",
    `The business date ${date} is after tomorrow.`,
    "Correct it, or add --allow-future if this is intended.",
  );
}

/** Both ends are included. */
export function dateRange(from: string, to: string): string[] {
  const days = (Date.parse(to) - Date.parse(from)) / 86_400_000 + 1;
  if (days < 1)
    throw new DataRaftError("usage", `The range starts on ${from}, after its end on ${to}.`, "Swap --from and --to.");
  if (days > LIMITS.days)
    throw new DataRaftError(
      "usage",
      `A range is limited to ${number(LIMITS.days)} days.`,
      "Check the years, or split it.",
    );
  return Array.from({ length: days }, (_, index) => addDays(from, index));
}
