import type { DateTime } from "luxon";
import { addDays, dateAt, instantText, timeOf } from "../base/time.js";
import type { Sla } from "../spec/definitions.js";

export type SlaStatus = "not_due" | "pending" | "missing" | "late" | "stale" | "met";

export interface SlaEvidence {
  status: SlaStatus;
  deadline: string | null;
  delivered_at: string | null;
}

export interface SlaDelivery {
  /** The port's first delivery for the business date. */
  at: Date;
  /** No later business date has been delivered. */
  isLatest: boolean;
}

const WEEKDAYS = ["sunday", "monday", "tuesday", "wednesday", "thursday", "friday", "saturday"];
const HOUR = 3_600_000;

function weekdayOf(date: string): string | undefined {
  return WEEKDAYS[new Date(date).getUTCDay()];
}

function isWorkingDay(sla: Sla, date: string): boolean {
  const isWeekend = weekdayOf(date) === "saturday" || weekdayOf(date) === "sunday";
  return !(sla.weekdays_only && isWeekend) && !sla.holidays?.includes(date);
}

export function isDue(sla: Sla, date: string): boolean {
  if (!isWorkingDay(sla, date)) return false;
  if (sla.refresh === "weekly") return weekdayOf(date) === sla.weekday;
  if (sla.refresh !== "monthly") return true;
  const [day, isLast] = [Number(date.slice(8)), addDays(date, 1).endsWith("-01")];
  return day === Number(sla.day) || (isLast && (sla.day === "last" || Number(sla.day) > day));
}

function deadlineDay(sla: Sla, date: string): string {
  let day = date;
  for (let left = sla.offset_days ?? 0; left > 0; ) {
    day = addDays(day, 1);
    if (isWorkingDay(sla, day)) left--;
  }
  return day;
}

/** A local time that daylight saving skips moves forward; a repeated one is its first occurrence. */
function instantOf(day: string, time: string, zone: string): number {
  const local: DateTime = timeOf(`${day}T${time.replace(/^\d:/, "0$&")}`, zone);
  return Math.min(...local.getPossibleOffsets().map((candidate) => candidate.toMillis()));
}

/** The instant after which a delivery is stale: `hours` later, counting working days only. */
function staleAfter(sla: Sla, delivered: Date, hours: number): number {
  let [from, left] = [delivered.getTime(), hours * HOUR];
  for (let day = dateAt(delivered, sla.timezone); ; day = addDays(day, 1)) {
    const dayEnd = instantOf(addDays(day, 1), "00:00", sla.timezone);
    if (isWorkingDay(sla, day)) {
      if (from + left < dayEnd) return from + left;
      left -= dayEnd - from;
    }
    from = dayEnd;
  }
}

export function evaluateSla(sla: Sla, date: string, delivery: SlaDelivery | undefined, now: Date): SlaEvidence {
  const delivered = delivery && delivery.at <= now ? delivery : undefined;
  const delivered_at = delivered ? instantText(delivered.at) : null;
  if (!isDue(sla, date)) return { status: "not_due", deadline: null, delivered_at };
  const deadline = new Date(instantOf(deadlineDay(sla, date), sla.available_by, sla.timezone));
  const evidence = (status: SlaStatus): SlaEvidence => ({ status, deadline: instantText(deadline), delivered_at });
  if (!delivered) return evidence(now < deadline ? "pending" : "missing");
  if (delivered.at > deadline) return evidence("late");
  const isStale = delivered.isLatest && sla.freshness && now.getTime() > staleAfter(sla, delivered.at, sla.freshness);
  return evidence(isStale ? "stale" : "met");
}

/** The latest due date whose deadline is today or earlier, in the SLA's zone. */
export function latestDueDate(sla: Sla, now: Date): string {
  const today = dateAt(now, sla.timezone);
  let date = today;
  while (!isDue(sla, date) || deadlineDay(sla, date) > today) date = addDays(date, -1);
  return date;
}

/** The latest due date whose deadline has passed. */
export function latestPastDueDate(sla: Sla, now: Date): string {
  let date = latestDueDate(sla, now);
  while (evaluateSla(sla, date, undefined, now).status !== "missing") date = addDays(date, -1);
  return date;
}
