// Finds the page after this one: by link, by cursor, by offset or by page number.
import { unescape as decoded } from "node:querystring";
import { number } from "../../base/words.js";
import { type Envelope, kindOf, shownName } from "../../formats/json/envelope.js";
import type { HttpSourceSpec } from "../../spec/schema/http.js";
import { ENDLESS_LINK, type Progress, refuseUnreadRows } from "./completeness.js";
import { PageFailure, TransientFailure } from "./failures.js";
import { type PageResponse, resolveLink } from "./fetch-page.js";
import { nextInHeader } from "./link-header.js";
import type { Page } from "./page.js";
import { isCursor, isLinkAt, type PagingHints, pagingHintsOf } from "./paging-hints.js";
import { cursorRemedy } from "./remedies.js";

/** The other parameters stay exactly as they were written. */
function withParameter(url: URL, name: string, value: string | number): URL {
  const others = url.search
    .slice(1)
    .split("&")
    .filter((pair) => pair && decoded(pair.split("=")[0] ?? "") !== name);
  const search = [...others, `${encodeURIComponent(name)}=${encodeURIComponent(value)}`].join("&");
  return Object.assign(new URL(url), { search });
}

function linkAt(envelope: Envelope, path: string): string | undefined {
  const value = envelope.get(path) ?? "";
  if (value === "" || value === false) return undefined;
  if (isLinkAt(path, value)) return value;
  const remedy = isCursor(value) ? `That looks like a cursor. ${cursorRemedy(path)}` : "Point next at a URL.";
  throw new PageFailure(`has no URL at ${shownName(path)}, but ${kindOf(value)}`, remedy);
}

function cursorAt(envelope: Envelope, path: string): string | undefined {
  const value = envelope.get(path) ?? "";
  if (typeof value === "object" || value === true)
    throw new PageFailure(`has no cursor at ${shownName(path)}, but ${kindOf(value)}`, "Point next at the cursor.");
  if (typeof value === "number" && !Number.isSafeInteger(value)) {
    const message = `has a cursor at ${shownName(path)} that cannot be kept exactly as a number`;
    throw new PageFailure(message, "Point next at the cursor as text, if the API gives that too.");
  }
  return value ? String(value) : undefined;
}

function refuseLinkHeader(headers: Headers, next: string): void {
  if (nextInHeader(headers) === undefined) return;
  const message = `has nothing at ${shownName(next)}, but its Link header names a next page`;
  throw new PageFailure(message, "Remove next to follow the header.");
}

/** ArcGIS applies a spatial filter after it cuts the page, so an offset that counts the rows received would repeat some. */
function refuseFilteredPage({ searchParams }: URL, { rows }: Page): void {
  if (!searchParams.get("geometry") || rows === Number(searchParams.get("resultRecordCount") ?? -1)) return;
  throw new PageFailure(
    "may have been shortened by the spatial filter, so the next page's offset is not known",
    "Put a resultRecordCount in the URL that the server allows. If that does not help, filter with where and not with geometry.",
  );
}

export class Paging {
  readonly #read: Progress = { pages: 0, rows: 0, expected: {} };
  #cursor?: string;

  constructor(
    private readonly settings: HttpSourceSpec,
    private readonly first: URL,
  ) {}

  /** A total that is not larger than the page may count only that page, so it does not prove the end. */
  #hasReachedTotal(page: Page, { total, inexact }: PagingHints): boolean {
    if (!total?.isReliable || inexact || this.#read.rows < total.value) return false;
    return total.value > page.rows || total.name === this.settings.total;
  }

  #byLink({ url, headers }: PageResponse, page: Page, hints: PagingHints): URL | undefined {
    const { next } = this.settings;
    const link = next ? linkAt(page.envelope, next) : nextInHeader(headers);
    if (link === undefined && next) refuseLinkHeader(headers, next);
    // Other APIs may send an empty page before the end, so an empty page alone does not stop the read.
    const isPastEnd = !page.rows && !hints.more && (next === ENDLESS_LINK || this.#hasReachedTotal(page, hints));
    return link === undefined || isPastEnd ? undefined : resolveLink(link, url);
  }

  #byCursor(parameter: string, { headers }: PageResponse, page: Page, hints: PagingHints): URL | undefined {
    const { next = "", cursor_url } = this.settings;
    const [sent, cursor] = [this.#cursor, cursorAt(page.envelope, next)];
    this.#cursor = cursor;
    if (!cursor) refuseLinkHeader(headers, next);
    if (!cursor || hints.end || (!page.rows && (cursor === sent || this.#hasReachedTotal(page, hints))))
      return undefined;
    return withParameter(cursor_url ? resolveLink(cursor_url, this.first) : this.first, parameter, cursor);
  }

  /** A short page is not the end: the server may have a lower limit than the URL asks for. */
  #byNumber(parameter: string, page: Page, hints: PagingHints): URL | undefined {
    const { rows, pages } = this.#read;
    const isByPage = parameter === this.settings.page_param;
    const position = Number(this.first.searchParams.get(parameter)) + (isByPage ? pages : rows);
    if (hints.more && parameter === "resultOffset") refuseFilteredPage(this.first, page);
    if (hints.more) return page.rows || isByPage ? withParameter(this.first, parameter, position) : undefined;
    if (this.#hasReachedTotal(page, hints)) {
      if (rows === hints.total?.value) return undefined;
      throw new PageFailure(
        `brings the read to ${number(rows)} rows, which is more than the API's total: pages overlap`,
        "Run again, in case rows changed during the read. If the API counts rows from 1, give that first offset in the URL.",
      );
    }
    const isLastPage = isByPage && hints.pages?.isReliable && Math.min(pages, position - 1) >= hints.pages.value;
    return !page.rows || hints.end || isLastPage ? undefined : withParameter(this.first, parameter, position);
  }

  /** The next page's URL, or undefined once every row has been read. */
  after(answer: PageResponse, page: Page): URL | undefined {
    const read = this.#read;
    const hints = pagingHintsOf(answer, page.envelope, this.settings, !read.pages);
    if (hints.partial)
      throw new TransientFailure(`says in ${shownName(hints.partial)} that its search was not complete`);
    read.pages++;
    read.rows += page.rows;
    if (!read.expected.total) read.expected = hints;
    const { cursor_param, offset_param, page_param } = this.settings;
    const counter = offset_param ?? page_param;
    let url: URL | undefined;
    if (cursor_param) url = this.#byCursor(cursor_param, answer, page, hints);
    else url = counter ? this.#byNumber(counter, page, hints) : this.#byLink(answer, page, hints);
    if (!url) refuseUnreadRows(page.envelope, hints, read, this.settings);
    return url;
  }
}
