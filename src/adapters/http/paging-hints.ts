// Finds paging hints in a page (links, cursors, flags and totals) by the names that APIs usually give them.

import { type Envelope, shownName } from "../../formats/json/envelope.js";
import type { HttpSourceSpec } from "../../spec/schema/http.js";
import { PageFailure } from "./failures.js";
import type { PageResponse } from "./fetch-page.js";
import { rowRangeOf } from "./row-range.js";

// These match a path in lower case, without _ and -.
const NEXT =
  /(^|[.@:])(next(page|records|results)?|continuation|continue|cursor|more)(\.?(url|uri|link|href|path|token|cursor|offset|number|after|marker|key))?$/;
const CURSOR = /(token|cursor|continue|offset|marker)$/;
const HAS_MORE = /(^|\.)((has)?more(results|pages|items|records|data)?|hasnext(page)?|exceededtransferlimit)$/;
const TRUNCATED = /(^|\.)(is|records)?truncated$/;
const LAST = /(^|\.)((is)?last(page)?|done)$/;
const TOTAL_ROWS =
  /(^|[.@:])(total(count|results|items|rows|records|elements|entries|size|hits|\.value)?|odata\.count|numfound|numbermatched)$/;
const COUNT = /(^|\.)count$/;
const TOTAL_PAGES = /(^|\.)(totalpages|pagecount|numpages|lastpage|pages)$/;
const ESTIMATE = /(^|\.)(totalwasestimated|total\.relation)$/;
const PARTIAL = /^(timedout|incompleteresults|shards\.failed)$/;
/** The objects in which APIs describe their paging. */
const PAGING_OBJECT = /^(meta|metadata|pagination|paging|pager|page|pages|pageinfo|info|resultset|total|@?odata)$/;
/** A search engine counts other things than rows in these. */
const OTHER_COUNTS = /(^|\.)(shards|clusters|aggregations|(search)?facets)\./;
const TOTAL_HEADERS = ["X-Total-Count", "X-Total", "X-WP-Total"];

const YES: unknown[] = [true, "true", 1];
const NO: unknown[] = [false, "false", 0];

/** A number of rows or of pages, with the path or the header that gives it. */
export interface Total {
  name: string;
  value: number;
  /** The number is in a header, next to the rows or in a paging object. A number elsewhere may count anything. */
  isReliable: boolean;
}

/** Each string is the path of a field in the page. */
export interface PagingHints {
  link?: string;
  cursor?: string;
  /** A flag which says that more rows follow. */
  more?: string;
  /** A flag which says that no more rows follow. */
  end?: string;
  /** The server gave up before it had searched everything. */
  partial?: string;
  total?: Total;
  /** The total is an estimate, or only a lower bound. */
  inexact?: "estimate" | "minimum";
  pages?: Total;
}

interface Field {
  path: string;
  /** The path as the patterns expect it. */
  name: string;
  value: unknown;
  isReliable: boolean;
}

/** A bare word or number is a valid relative URL too, but far more likely a cursor. */
export function isLink(value: unknown): value is string {
  return typeof value === "string" && /[/?]|\.json$/.test(value);
}

export function isCursor(value: unknown): boolean {
  return typeof value !== "object" && Boolean(value) && !(Number(value) <= 0);
}

function normalised(path: string): string {
  return path.toLowerCase().replace(/[_-]/g, "");
}

/** A cursor may hold a slash too, as base64 does. */
export function isLinkAt(path: string, value: unknown): value is string {
  return isLink(value) && (!CURSOR.test(normalised(path)) || /^https?:|\?/.test(value));
}

function countOf(value: unknown): number | undefined {
  return typeof value !== "object" && /^\d+$/.test(String(value)) ? Number(value) : undefined;
}

function fieldsOf(envelope: Envelope, rows = ""): Field[] {
  const rowsPath = normalised(rows).split(".");
  return [...envelope].flatMap(([path, value]) => {
    const name = normalised(path);
    const parents = name.split(".").slice(0, -1);
    const branchAt = parents.findIndex((key, index) => key !== rowsPath[index]);
    const sidePath = branchAt === -1 ? [] : parents.slice(branchAt);
    // The World Bank's page is an array: its paging details, then its rows.
    if (rows === "1" && sidePath[0] === "0") sidePath.shift();
    // A field inside any other array describes that item, and not the page.
    if (sidePath.some((key) => /^\d+$/.test(key))) return [];
    return { path, name, value, isReliable: sidePath.every((key) => PAGING_OBJECT.test(key)) };
  });
}

function countsIn(fields: Field[], pattern: RegExp): Total[] {
  return fields.flatMap(({ path, name, value, isReliable }) => {
    const count = pattern.test(name) && !OTHER_COUNTS.test(name) ? countOf(value) : undefined;
    return count === undefined ? [] : { name: path, value: count, isReliable };
  });
}

/** The largest reliable total or, if none is reliable, the largest of all. */
function mostLikely(totals: Total[]): Total | undefined {
  return totals.sort((a, b) => Number(b.isReliable) - Number(a.isReliable) || b.value - a.value)[0];
}

function foundTotal(fields: Field[], { url, headers }: PageResponse): Total | undefined {
  const inHeaders = [
    { name: "Content-Range", value: rowRangeOf(headers)?.total },
    ...TOTAL_HEADERS.map((name) => ({ name, value: countOf(headers.get(name)) })),
  ].flatMap(({ name, value }) => (value === undefined ? [] : { name, value, isReliable: true }));
  const totals = [...inHeaders, ...countsIn(fields, TOTAL_ROWS)];
  if (totals.some(({ isReliable }) => isReliable)) return mostLikely(totals);
  // Without a total, a count may be one, unless it only repeats the page size that was asked for.
  const pageSize = countOf(url.searchParams.get("count"));
  const counts = countsIn(fields, COUNT).filter(({ value, isReliable }) => isReliable && value !== pageSize);
  // A count may also be that of this page alone, so it must not hide a larger total elsewhere.
  return [mostLikely(counts), mostLikely(totals)].reduce((count, total) =>
    total && total.value > (count?.value ?? -1) ? total : count,
  );
}

function namedTotal(envelope: Envelope, path: string, isFirst: boolean): Total | undefined {
  const value = countOf(envelope.get(path));
  if (value !== undefined) return { name: path, value, isReliable: true };
  if (!isFirst) return undefined;
  throw new PageFailure(`has no whole number at ${shownName(path)}`, "Set total to the path of the number of rows.");
}

export function pagingHintsOf(
  answer: PageResponse,
  envelope: Envelope,
  settings: HttpSourceSpec,
  isFirst: boolean,
): PagingHints {
  const fields = fieldsOf(envelope, settings.rows);
  const reliable = fields.filter(({ isReliable }) => isReliable);
  const find = (
    among: Field[],
    pattern: RegExp,
    accepts: (value: unknown, path: string) => boolean,
  ): string | undefined => among.find(({ path, name, value }) => pattern.test(name) && accepts(value, path))?.path;
  const isYes = (value: unknown): boolean => YES.includes(value);
  const hints: PagingHints = {
    link: find(fields, NEXT, (value, path) => isLinkAt(path, value)),
    cursor:
      find(fields, NEXT, isCursor) ??
      // Airtable's offset is a cursor. Elsewhere it is the number of rows skipped.
      find(fields, /^offset$/, (value) => isCursor(value) && Number.isNaN(Number(value))),
    more:
      find(fields, HAS_MORE, isYes) ?? find(fields, TRUNCATED, isYes) ?? find(fields, LAST, (value) => value === false),
    end: find(reliable, HAS_MORE, (value) => NO.includes(value)),
    partial: find(fields, PARTIAL, (value) => Number(value) > 0),
  };
  const { total, headers = {} } = settings;
  if (total === false) return hints;
  const isPlanned = Object.values(headers).some((value) => /\bcount=(planned|estimated)\b/.test(value));
  if (isPlanned || find(reliable, ESTIMATE, isYes)) hints.inexact = "estimate";
  if (find(reliable, ESTIMATE, (value) => value === "gte")) hints.inexact = "minimum";
  return {
    ...hints,
    total: typeof total === "string" ? namedTotal(envelope, total, isFirst) : foundTotal(fields, answer),
    pages: mostLikely(countsIn(fields, TOTAL_PAGES)),
  };
}
