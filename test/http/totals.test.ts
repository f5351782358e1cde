import { expect, test } from "vitest";
import { failureOf, idsOf, projectOf, serve } from "./support.js";

const rowsOf = (...ids) => ids.map((id) => ({ id }));
const data = rowsOf(1, 2);

/** Serves these pages in turn, each with a link to the next. */
async function linkedPages(...pages) {
  const { url } = await serve((path) => {
    const index = Number(path.slice(1));
    return { next: index + 1 < pages.length ? `/${index + 1}` : null, ...pages[index] };
  });
  return { http: url, rows: "data", next: "next" };
}

test.each([
  [{ count: 3 }, {}, "count"],
  [{ meta: { pagination: { count: "3" } } }, {}, "meta.pagination.count"],
  [{ count: 2, summary: { total_count: 3 } }, {}, "summary.total_count"],
  [{ "@odata.count": 3 }, {}, "@odata.count"],
  [{ total_pages: 2 }, {}, "total_pages"],
  [{}, { "content-range": "items 0-1/3" }, "Content-Range"],
  [{}, { "x-total-count": "3" }, "X-Total-Count"],
])("%j with the headers %j is a first page, unless total is false", async (envelope, headers, name) => {
  const { url } = await serve(() => [200, { data, ...envelope }, headers]);
  expect(await failureOf({ http: url, rows: "data" })).toContain(`says in ${name} that there are`);
  expect(await idsOf({ http: url, rows: "data", total: false })).toEqual([1, 2]);
});

test.each([
  [{ count: 2, offset: 0, limit: 100 }, {}],
  [{ count: 100, total: 2, offset: "0" }, {}],
  [{ count: 50 }, {}],
  [{ total: 2, summary: { total: 1500 } }, {}],
  [{ total: 19.5, errors: { count: 7 }, groups: [{ total: 9 }] }, {}],
  [{ metadata: { continue: "" }, exceededTransferLimit: false }, {}],
  [{}, { "content-range": "0-1/2" }],
  [{}, { "content-range": "0-1/*" }],
  [{}, { "content-range": "bytes 0-27/28" }],
])("%j with the headers %j is complete", async (envelope, headers) => {
  const { url } = await serve(() => [200, { data, ...envelope }, headers]);
  expect(await idsOf({ http: `${url}/?count=50`, rows: "data" })).toEqual([1, 2]);
});

test("the fields of rows say nothing about paging", async () => {
  const rows = [{ count: 90, total: 90, offset: "UTC" }];
  const { url } = await serve((path) => (path === "/" ? rows : { rows }));
  for (const source of [{ http: url }, { http: `${url}/wrapped`, rows: "rows" }])
    expect(await projectOf(source, { count: "integer", total: "integer", offset: "string" }).accepted()).toHaveLength(
      1,
    );
});

test.each([
  [
    "on every page",
    [
      { data, total: 4 },
      { data: rowsOf(4), total: 4 },
    ],
  ],
  ["on the first page", [{ data, meta: { count: 4 } }, { data: rowsOf(4) }]],
  ["on the last page", [{ data }, { data: rowsOf(4), total: 4 }]],
  [
    "that shrinks, as when a deleted row makes the next page skip one",
    [
      { data, total: 4 },
      { data: rowsOf(4), total: 3 },
    ],
  ],
  ["on a page whose next is null", [{ data: rowsOf(1, 2, 3), total: 4 }]],
])("all pages together must reach a total %s", async (_, pages) => {
  expect(await failureOf(await linkedPages(...pages))).toMatch(/there are 4 rows, but the read has only 3.*next/);
});

test.each([
  [
    "grows",
    [
      { data, total: 3 },
      { data: rowsOf(3), total: 4 },
    ],
  ],
  [
    "counts each page alone",
    [
      { data, count: 2 },
      { data: [], count: 0 },
      { data: rowsOf(3), count: 1 },
    ],
  ],
  [
    "is not reached at an empty page",
    [
      { data, total: 3 },
      { data: [], total: 3 },
      { data: rowsOf(3), total: 3 },
    ],
  ],
  ["is an estimate", [{ data, total: 9, total_was_estimated: true }, { data: rowsOf(3) }]],
  [
    "is of something else",
    [
      { data, invoice: { total: 900 } },
      { data: rowsOf(3), invoice: { total: 900 } },
    ],
  ],
])("a total that %s does not stop the read", async (_, pages) => {
  expect(await idsOf(await linkedPages(...pages))).toEqual([1, 2, 3]);
});

test("an empty page ends endless links once the total is reached", async () => {
  const { url } = await serve((path) => ({ data: path === "/" ? data : [], total: 2, next: `${path}x` }));
  expect(await idsOf({ http: url, rows: "data", next: "next", max_pages: 2 })).toEqual([1, 2]);
});

test("total names the number to trust", async () => {
  const source = await linkedPages({ data, total: 900, found: 2, all: 3 });
  expect(await idsOf({ ...source, total: "found" })).toEqual([1, 2]);
  expect(await failureOf({ ...source, total: "all" })).toContain("says in all that there are 3 rows");
  expect(await failureOf({ ...source, total: "fuond" })).toContain("has no whole number at fuond");
});

test.each([{ offset_param: "skip" }, { page_param: "page" }, { next: "token", cursor_param: "after" }])(
  "a server that ignores the parameter of %j fails the read",
  async (paging) => {
    const { url } = await serve((_, __, tries) => ({ data, total: 4, token: `t${tries}` }));
    expect(await failureOf({ http: `${url}/?page=1`, rows: "data", ...paging })).toContain("the same rows as the page");
  },
);

test("offsets start at the URL's, which stays as written, and overlapping pages fail", async () => {
  const { url, requests } = await serve((path) => {
    const start = Number(/start=(\d)/.exec(path)?.[1] ?? 1) - 1;
    return { data: rowsOf(1, 2, 3).slice(start, start + 2), total: 3 };
  });
  const source = { rows: "data", offset_param: "start" };
  expect(await idsOf({ http: `${url}/?start=1&q=a%20b,c`, ...source })).toEqual([1, 2, 3]);
  expect(requests.map(({ url }) => url)).toEqual(["/?start=1&q=a%20b,c", "/?q=a%20b,c&start=3"]);
  expect(await failureOf({ http: url, ...source })).toContain("pages overlap");
});

test("pages may be numbered from 0, and a count of each page alone does not end them", async () => {
  const pages = [data, rowsOf(3), rowsOf(4), []];
  const { url } = await serve((path) => ({ data: pages[path.at(-1)], total: pages[path.at(-1)].length, last_page: 2 }));
  expect(await idsOf({ http: `${url}/?p=0`, rows: "data", page_param: "p" })).toEqual([1, 2, 3, 4]);
});

test.each([
  [{ page_param: "page" }, "the number of the first page"],
  [{ cursor_param: "after" }, "cursor_param needs next"],
  [{ cursor_url: "/more" }, "cursor_url needs cursor_param"],
  [{ next: "next", offset_param: "skip" }, "cannot be used together"],
])("the settings %j are invalid", async (settings, message) => {
  expect(JSON.stringify(await projectOf({ http: "http://127.0.0.1/", ...settings }).diagnostics())).toContain(message);
});
