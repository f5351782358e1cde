// Suggests the paging settings for an API, based on the fields that its page has.
import { shownName } from "../../formats/json/envelope.js";
import type { PagingHints } from "./paging-hints.js";

export const ONE_PAGE = "If this one page is all that you want, set first_page_only: true.";

const BY_PAGE =
  "Set page_param to the parameter that takes a page's number, as in page_param: page, and put page=1 in the URL.";

/** APIs that can be recognised by the exact path of a field. */
const KNOWN: [path: RegExp, remedy: string][] = [
  // ArcGIS
  [/(^|\.)exceededTransferLimit$/, "Set offset_param: resultOffset."],
  // PostgREST
  [/^Content-Range$/, "Set offset_param: offset, and sort the rows by a unique column, as with order=id."],
  // Elasticsearch
  [
    /^hits\.total/,
    "Set offset_param: from. For 10,000 rows or more, put scroll=1m in the URL instead, and set next: " +
      "_scroll_id, cursor_param: scroll_id and cursor_url: /_search/scroll?scroll=1m.",
  ],
  // CKAN's package_search
  [/^result\.count$/, "Set offset_param: start."],
  // The World Bank
  [/^0\.(total|pages)$/, BY_PAGE],
];

/** Airtable and Kubernetes use the same name for the cursor in the response and in the request. */
export function cursorRemedy(path: string): string {
  const [name] = /^offset$|(?<=^metadata\.)continue$/.exec(path) ?? [];
  const parameter = name ? `cursor_param: ${name}` : "set cursor_param to the query parameter that takes its value";
  return `Set next: ${shownName(path)} and ${parameter}.`;
}

/** For a read without paging settings, where `path` says that there are more rows. */
export function pagingRemedy(path: string, { cursor, pages }: PagingHints): string {
  const known = KNOWN.find(([pattern]) => pattern.test(path))?.[1];
  const any = "Set next, offset_param or page_param, whichever fits the API's paging.";
  return known ?? (cursor ? cursorRemedy(cursor) : pages ? BY_PAGE : any);
}
