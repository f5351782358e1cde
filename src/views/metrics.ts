import type { listReports, ReportVerification } from "../operations/frozen-reports.js";
import type { FrozenReport, Measurement } from "../store/frozen-reports.js";
import { bold, dim, formatTime, green, red } from "./style.js";
import { aligned, cellOf, indented, table } from "./table.js";

export function measurementView({ metric, release, business_date, by, where, values }: Measurement): string[] {
  const filters = Object.entries(where).map(([name, texts]) => `, ${name} = ${texts.join(" or ")}`);
  const scope = `on ${metric.product}@${release} for ${business_date}${filters.join("")}`;
  const head = `${bold(metric.id)} ${dim(metric.approved ? scope : `${scope}, not approved`)}`;
  const valueText = (row: Measurement["values"][number]): string => cellOf(row.value ?? null, 80);
  if (!by.length)
    return [
      head,
      ...indented(
        values.map((row) => `${valueText(row)} ${metric.unit ?? ""}`.trim()),
        2,
      ),
    ];
  const rows = values.map((row) => [...by.map((name) => cellOf(row[name] ?? null)), valueText(row)]);
  return [head, ...indented(table([...by, metric.unit ?? "value"], rows, [by.length]), 2)];
}

export function reportView({ name, frozen_at, frozen_by, metrics }: FrozenReport): string[] {
  return [
    `${bold(name)}, frozen by ${frozen_by} at ${formatTime(frozen_at)}`,
    ...metrics.flatMap((measurement) => ["", ...measurementView(measurement)]),
  ];
}

export function reportListView({ reports }: Awaited<ReturnType<typeof listReports>>): string[] {
  const rows = reports.map(({ name, frozen_at, metrics }) => [bold(name), formatTime(frozen_at), metrics.join(", ")]);
  return rows.length ? table(["report", "frozen", "metrics"], rows) : ["No report has been frozen."];
}

export function reportVerificationView({ name, verified, metrics }: ReportVerification, quiet: boolean): string[] {
  if (verified && quiet) return [];
  const lines = aligned(
    metrics.map(({ id, release, status, message }) => [
      bold(id),
      release,
      (status === "verified" ? green : red)(status),
      message,
    ]),
  );
  return [...lines, "", verified ? `${name} is verified: the values match.` : `${name} failed verification.`];
}
