import Type, { type Static } from "typebox";
import * as S from "./parts.js";

const { optional, required } = S;

export const HttpSource = S.Fields({
  http: required(S.Name, "The URL of the first page."),
  rows: optional(S.Name, "The path to the array of rows, such as data.items. Default: the page is the array."),
  next: optional(S.Name, "The path to the next page's URL, or to its cursor. Default: the Link header's rel=next."),
  cursor_param: optional(S.Name, "The query parameter that takes the cursor found at next."),
  cursor_url: optional(S.Name, "Where the cursor is sent, absolute or relative. Default: the first page's URL."),
  offset_param: optional(S.Name, "The query parameter that takes the number of rows to skip."),
  page_param: optional(S.Name, "The query parameter that takes a page's number. The URL gives the first number."),
  total: optional(
    S.Either(Type.String({ minLength: 1 }), S.Flag),
    "The path to the number of rows in all pages, or false to ignore totals. Default: found by its usual names.",
  ),
  headers: optional(S.MapOf(S.Text()), "Request headers. They are sent only to the first page's origin."),
  timeout: optional(S.Seconds, "Seconds allowed for one request, from connecting to its last byte. Default: 60."),
  retries: optional(
    Type.Integer({ minimum: 0, maximum: 20 }),
    "How many times a page is retried after a temporary failure. Default: 3.",
  ),
  max_pages: optional(
    Type.Integer({ minimum: 1, maximum: 1_000_000 }),
    "The read fails if there are more pages than this. Default: 10,000.",
  ),
  first_page_only: optional(S.Flag, "Reads only the first page, even if there are more."),
  charset: optional(S.Name, "The pages' encoding, where the server names none or the wrong one. Default: UTF-8."),
});

export type HttpSourceSpec = Static<typeof HttpSource>;
