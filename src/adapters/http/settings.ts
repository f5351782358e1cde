// Validates what the schema cannot. No message here quotes a value.
import type { HttpSourceSpec } from "../../spec/schema/http.js";
import type { SettingProblem } from "../protocol.js";

const USER = /(?<=^https?:\/\/)[^/?#]*@/i;
const HEADER_NAME = /^[\w!#$%&'*+.^`|~-]+$/;
const HEADER_VALUE = /^[\t\x20-\x7e\xa0-\xff]*$/;
/** fetch refuses these, or silently replaces them. */
const CONNECTION_HEADER = /^(host|connection|keep-alive|content-length|transfer-encoding|upgrade|expect)$/i;

/** Removes the login, which may be a token and does not change the location. */
export function withoutUser(url: string): string {
  return url.replace(USER, "");
}

function checkUrl(url: string): SettingProblem[] {
  // Values from the environment are checked later, when the source is read.
  const isValid =
    url.startsWith("${") || (/^https?:\/\/[^/\s]/i.test(url) && (url.includes("${") || URL.canParse(url)));
  const remedy = "Write it as https://host/path. A password that has / ? or # in it goes in as ${NAME}.";
  return isValid ? [] : [{ key: "http", message: "This is not an http or https URL.", remedy }];
}

function checkHeaders({ http, headers = {} }: HttpSourceSpec): SettingProblem[] {
  const names = Object.keys(headers).map((name) => name.toLowerCase());
  return Object.entries(headers).flatMap(([name, value], index) => {
    const problem = (message: string, remedy: string): SettingProblem => ({ key: "headers", message, remedy });
    if (!HEADER_NAME.test(name))
      return problem(`Header ${index + 1} has an invalid name.`, "Use letters, digits and -, as in X-Api-Key: value.");
    if (CONNECTION_HEADER.test(name)) return problem(`The header ${name} belongs to the connection.`, "Remove it.");
    if (names.indexOf(name.toLowerCase()) < index)
      return problem(`The header ${name} is there twice.`, "Keep one: the names of headers ignore case.");
    if (!HEADER_VALUE.test(value.trim()))
      return problem(`The header ${name} has a character that no header can hold.`, "Keep it to one line of Latin-1.");
    if (names[index] === "authorization" && USER.test(http))
      return problem("Both the URL and the header Authorization have credentials.", "Keep one of them.");
    return [];
  });
}

/** Each of these settings selects a way of paging, so only one may be set. */
const PAGING = ["first_page_only", "next", "offset_param", "page_param"] as const;

function checkPaging(settings: HttpSourceSpec): SettingProblem[] {
  const { http, next, cursor_param, cursor_url, offset_param, page_param } = settings;
  const problem = (key: string, message: string, remedy: string): SettingProblem[] => [{ key, message, remedy }];
  const [one, another] = PAGING.filter((key) => settings[key]);
  if (another) return problem(another, `${one} and ${another} cannot be used together.`, "Keep one of them.");
  if (cursor_param && !next)
    return problem("cursor_param", "cursor_param needs next.", "Set next to the path of the cursor in a page.");
  if (cursor_url && !cursor_param)
    return problem("cursor_url", "cursor_url needs cursor_param.", "Set it to the parameter that takes the cursor.");
  const parameter = page_param ?? offset_param;
  if (!parameter || /\$\{/.test(http + parameter) || !URL.canParse(http)) return [];
  // Some APIs number their pages from 0 and some from 1. A wrong guess would skip a page.
  if (/^\d+$/.test(new URL(http).searchParams.get(parameter) ?? (page_param ? "" : "0"))) return [];
  return problem(
    page_param ? "page_param" : "offset_param",
    "The URL must give this parameter the number of the first page or row.",
    "Add it to the URL, as in ?page=1, or ?page=0 if the API counts from 0.",
  );
}

export function check(settings: HttpSourceSpec): SettingProblem[] {
  const problems = [...checkUrl(settings.http), ...checkHeaders(settings), ...checkPaging(settings)];
  for (const key of ["rows", "next", "total"] as const) {
    if (/^\$?\.|\.$|\.\.|\[(\*|\d*)\]/.test(String(settings[key])))
      problems.push({
        key,
        message: "This is not a dotted path.",
        remedy: "Write it as data.items or results.0.rows.",
      });
  }
  return problems;
}
