import { count, number } from "../base/words.js";
import type { History } from "../operations/history.js";
import type { Verification } from "../operations/verify.js";
import { bold, cyan, dim, formatTime, green, red, statusText } from "./style.js";
import { aligned, table } from "./table.js";

/** Shows the newest `limit` releases and runs. */
export function historyView({ product, releases, runs }: History, limit: number): string[] {
  const section = (noun: string, headers: string[], rows: string[][], right: number[] = []): string[] => {
    if (!rows.length) return [`${product} has no ${noun}s.`];
    const omitted =
      rows.length > limit
        ? [dim(`${count(rows.length - limit, `earlier ${noun}`)} not shown; increase --limit to see more.`)]
        : [];
    return [...omitted, ...table(headers, rows.slice(-limit), right)];
  };
  const releaseRows = releases.map(
    ({ id, business_date, rows, created_at, current, withdrawn, pruned, delivered_date, error }) => [
      bold(id),
      business_date,
      rows === null ? "" : number(rows),
      formatTime(created_at),
      [
        current ? green("current") : [],
        withdrawn ? red("withdrawn") : [],
        pruned ? dim("pruned") : [],
        delivered_date === business_date ? [] : dim(`corrects ${delivered_date}`),
        error ? red(error) : [],
      ]
        .flat()
        .join(" "),
    ],
  );
  const runRows = runs.map((run) => [
    run.run_id,
    run.command,
    run.business_date,
    statusText(run.status),
    statusText(run.validation),
    run.release ?? "",
  ]);
  return [
    ...section("release", ["release", "business date", "rows", "committed"], releaseRows, [2]),
    "",
    ...section("run", ["run", "command", "business date", "status", "validation", "release"], runRows),
  ];
}

function releaseLines({ releases }: Verification, quiet: boolean): string[] {
  const damaged = releases.filter(({ status }) => status !== "verified" && status !== "pruned");
  const pruned = releases.filter(({ status }) => status === "pruned").length;
  const shown = quiet || releases.length > 30 ? damaged : releases;
  const lines = aligned(
    shown.map(({ product, id, status, message }) => [`${product}@${id}`, statusText(status), message]),
  );
  if (damaged.length)
    return [
      ...lines,
      "",
      `${damaged.length} of ${count(releases.length, "release")} failed. Restore them from a backup, or publish their dates again.`,
    ];
  return quiet
    ? []
    : [
        ...lines,
        ...(lines.length ? [""] : []),
        releases.length
          ? `${count(releases.length - pruned, "release")} verified${pruned ? `, ${pruned} pruned` : ""}.`
          : "There are no releases.",
      ];
}

export function verifyView(verification: Verification, quiet: boolean): string[] {
  const { ports } = verification;
  const problems = ports.flatMap(({ product, port, status, message, command }) =>
    message
      ? [`${product}.${port}  ${statusText(status)}  ${message}`, ...(command ? [`  ${cyan(command)}`] : [])]
      : [],
  );
  const verified = ports.filter(({ status }) => status === "verified").length;
  const summary = verified && !quiet ? [`${count(verified, "port location")} verified.`] : [];
  const rebuilt = verification.releases.flatMap(({ product, id, rebuilt }) =>
    rebuilt && !quiet ? `${product}@${id} equals a rebuild from its deliveries.` : [],
  );
  return [...releaseLines(verification, quiet), ...rebuilt, ...summary, ...problems];
}
