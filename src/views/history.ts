import { count, number } from "../base/words.js";
import type { History } from "../operations/history.js";
import type { Verification } from "../operations/verify.js";
import { bold, dim, green, moment, red, toned } from "./style.js";
import { aligned, table } from "./table.js";

/** `most` of each list, the newest. */
export function historyView({ product, releases, runs }: History, most: number): string[] {
  const section = (noun: string, headers: string[], rows: string[][], right: number[] = []): string[] => {
    if (!rows.length) return [`${product} has no ${noun}s.`];
    const cut =
      rows.length > most
        ? [dim(`${count(rows.length - most, `earlier ${noun}`)} not shown; raise --limit to see more.`)]
        : [];
    return [...cut, ...table(headers, rows.slice(-most), right)];
  };
  const released = releases.map(
    ({ id, business_date, rows, created_at, current, withdrawn, pruned, delivered_date, error }) => [
      bold(id),
      business_date,
      rows === null ? "" : number(rows),
      moment(created_at),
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
  const ran = runs.map((run) => [
    run.run_id,
    run.command,
    run.business_date,
    toned(run.status),
    toned(run.validation),
    run.release ?? "",
  ]);
  return [
    ...section("release", ["release", "business date", "rows", "committed"], released, [2]),
    "",
    ...section("run", ["run", "command", "business date", "status", "validation", "release"], ran),
  ];
}

export function verifyView({ releases }: Verification, quiet: boolean): string[] {
  const damaged = releases.filter(({ status }) => status !== "verified" && status !== "pruned");
  const pruned = releases.filter(({ status }) => status === "pruned").length;
  const shown = quiet || releases.length > 30 ? damaged : releases;
  const lines = aligned(shown.map(({ product, id, status, message }) => [`${product}@${id}`, toned(status), message]));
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
