// After the last page, checks that the API does not indicate any more rows.
import { count, nearest, number } from "../../base/words.js";
import { type Envelope, shownName } from "../../formats/json/envelope.js";
import type { HttpSourceSpec } from "../../spec/schema/http.js";
import { PageFailure } from "./failures.js";
import { isLink, type PagingHints } from "./paging-hints.js";
import { ONE_PAGE, pagingRemedy } from "./remedies.js";

/** CKAN's datastore gives this link on every page, even past the last row. */
export const ENDLESS_LINK = "result._links.next";

const OTHER_LINK = /prev|first|last|self/i;
const IGNORE_TOTAL = "If that number is not the total of these rows, set total to the right path, or to false.";

/** What has been read so far. */
export interface Progress {
  pages: number;
  rows: number;
  /** The total from the first page that gave one. Rows that are added during the read are not required. */
  expected: Pick<PagingHints, "total" | "inexact">;
}

function refuseMisspelt(envelope: Envelope, { next = "", cursor_param }: HttpSourceSpec): void {
  const paths = [...envelope]
    .filter(([path, value]) => (cursor_param || value === null || isLink(value)) && !OTHER_LINK.test(path))
    .map(([path]) => path);
  const meant = nearest(next, paths);
  if (meant) throw new PageFailure(`has nothing at ${shownName(next)}`, `Did you mean next: ${shownName(meant)}?`);
}

function refuseUnfollowedLink({ link, total, inexact }: PagingHints, rows: number, next: string | undefined): void {
  if (!link || link === next || (link === ENDLESS_LINK && total && !inexact && rows >= total.value)) return;
  const message = `has a link at ${shownName(link)}${next ? `, but none at ${shownName(next)}` : " that nothing follows"}`;
  throw new PageFailure(message, `Set next: ${shownName(link)}. ${ONE_PAGE}`);
}

/** `envelope` and `hints` are those of the last page. */
export function refuseUnreadRows(
  envelope: Envelope,
  hints: PagingHints,
  read: Progress,
  settings: HttpSourceSpec,
): void {
  const { next, cursor_param, offset_param, page_param } = settings;
  const hasParameter = Boolean(cursor_param ?? offset_param ?? page_param);
  const isFirst = read.pages === 1;
  const lacksNext = next === undefined || !envelope.has(next);
  // In this case, the read ended only because no setting says how to get the next page.
  const isUnpaged = isFirst && lacksNext && !offset_param && !page_param;
  const remedy = (path: string): string =>
    isUnpaged
      ? `${pagingRemedy(path, hints)} ${ONE_PAGE}`
      : "Run again, in case rows changed during the read. Otherwise check next, offset_param or page_param against the API's manual.";
  const saysMore = (path: string): PageFailure =>
    new PageFailure(`says in ${shownName(path)} that there are more rows, but paging ends there`, remedy(path));

  if (isUnpaged || !hasParameter) refuseUnfollowedLink(hints, read.rows, next);
  if (isUnpaged && next) refuseMisspelt(envelope, settings);
  if (hints.more) throw saysMore(hints.more);
  // A last page may still have a cursor, so a cursor only counts if paging never began.
  if (isUnpaged && hints.cursor && hints.cursor !== hints.link && !hints.end) throw saysMore(hints.cursor);

  const { total, inexact } = read.expected;
  if (total && (isUnpaged || (total.isReliable && inexact !== "estimate"))) {
    if (read.rows < total.value) {
      const message = `says in ${shownName(total.name)} that there are ${count(total.value, "row")}`;
      const subject = isFirst ? "" : "is the last, and the API ";
      throw new PageFailure(
        `${subject}${message}, but the read has only ${number(read.rows)}`,
        `${remedy(total.name)} ${IGNORE_TOTAL}`,
      );
    }
    if (isUnpaged && inexact === "minimum") throw saysMore(total.name);
  }
  const { pages } = hints;
  if (pages && read.pages < pages.value && (isUnpaged || (pages.isReliable && !total))) throw saysMore(pages.name);
}
