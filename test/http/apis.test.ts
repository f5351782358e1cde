// Small models of public APIs, with the reply shapes and the paging that their manuals describe.
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { failureOf, idsOf, projectOf, serve } from "./support.js";

const idsUpTo = (length) => Array.from({ length }, (_, index) => index + 1);

/** `answer` gets the query, a function that gives the page from an offset, the number of rows and the request. */
const APIS = {
  ArcGIS: {
    source: { rows: "features" },
    paging: { offset_param: "resultOffset" },
    answer: ({ resultOffset = 0 }, from, total) => ({
      objectIdFieldName: "id",
      fields: [{ name: "count", length: 50 }],
      features: from(resultOffset),
      exceededTransferLimit: +resultOffset + from(resultOffset).length < total || undefined,
    }),
  },
  "ArcGIS as GeoJSON": {
    source: { rows: "features" },
    paging: { offset_param: "resultOffset" },
    answer: ({ resultOffset = 0 }, from, total) => ({
      type: "FeatureCollection",
      properties: { exceededTransferLimit: +resultOffset + from(resultOffset).length < total },
      features: from(resultOffset),
    }),
  },
  PostgREST: {
    paging: { offset_param: "offset" },
    answer: ({ offset = 0 }, from, total, { headers }) => {
      const [rows, counts] = [from(offset), headers.prefer === "count=exact"];
      const range = `${rows.length ? `${offset}-${+offset + rows.length - 1}` : "*"}/${counts ? total : "*"}`;
      return [counts && rows.length < total ? 206 : 200, rows, { "content-range": range }];
    },
  },
  Elasticsearch: {
    source: { rows: "hits.hits" },
    paging: { offset_param: "from" },
    answer: (query, from, total) => ({
      took: 40,
      timed_out: false,
      _shards: { total: 50, successful: 50, skipped: 0, failed: 0 },
      hits: { total: { value: total, relation: "eq" }, max_score: 1, hits: from(query.from ?? 0) },
      aggregations: { total: { value: 9000 }, prices: { count: 9000 } },
    }),
  },
  "CKAN's datastore": {
    source: { rows: "result.records" },
    paging: { next: "result._links.next" },
    answer: ({ offset = 0 }, from, total, { size }) => ({
      success: true,
      result: { records: from(offset), _links: { start: "/", next: `/?offset=${+offset + size}` }, total },
    }),
  },
  "CKAN's datastore without a total": {
    source: { rows: "result.records" },
    paging: { next: "result._links.next" },
    neverLooksComplete: true,
    answer: ({ offset = 0 }, from, _, { size }) => ({
      result: { records: from(offset), _links: { start: "/", next: `/?offset=${+offset + size}` } },
    }),
  },
  "CKAN's search": {
    source: { rows: "result.results" },
    paging: { offset_param: "start" },
    answer: ({ start = 0 }, from, count) => ({
      result: { count, facets: { tags: { count: 99 } }, results: from(start) },
    }),
  },
  Airtable: {
    source: { rows: "records" },
    paging: { next: "offset", cursor_param: "offset" },
    answer: ({ offset = "itr/rec0" }, from, total, { size }) => {
      const start = Number(offset.replace("itr/rec", ""));
      return { records: from(start), offset: start + size < total ? `itr/rec${start + size}` : undefined };
    },
  },
  Kubernetes: {
    source: { rows: "items" },
    paging: { next: "metadata.continue", cursor_param: "continue" },
    answer: (query, from, total, { size }) => {
      const start = Number(query.continue?.replace("a+/&=", "") ?? 0);
      const rest = start + size < total && {
        continue: `a+/&=${start + size}`,
        remainingItemCount: total - start - size,
      };
      return { kind: "PodList", metadata: { resourceVersion: "10245", ...rest }, items: from(start) };
    },
  },
  "The World Bank": {
    source: { rows: 1 },
    paging: { page_param: "page" },
    answer: ({ page }, from, total, { size }) => [
      { page: +page, pages: Math.ceil(total / size), per_page: String(size), total },
      from((page - 1) * size),
    ],
  },
};

async function sourceOf({ source, answer }, total, size) {
  const rows = idsUpTo(total).map((id) => ({ id }));
  const { url } = await serve((path, { req: { headers } }) => {
    const query = Object.fromEntries(new URL(path, url).searchParams);
    return answer(query, (offset) => rows.slice(+offset, +offset + size), total, { headers, size });
  });
  return { http: `${url}/?page=1`, ...source };
}

describe.each(Object.entries(APIS))("%s", (_, api) => {
  test("the first page fails, naming the settings that then read every row", async () => {
    const source = await sourceOf(api, 5, 2);
    const failure = await failureOf(source);
    for (const [name, value] of Object.entries(api.paging)) expect(failure).toContain(`${name}: ${value}`);
    expect(await idsOf({ ...source, ...api.paging })).toEqual(idsUpTo(5));
  });

  test.skipIf(api.neverLooksComplete)("a complete reply needs no paging setting", async () => {
    expect(await idsOf(await sourceOf(api, 2, 2))).toEqual([1, 2]);
  });

  test("each row is read once, whatever the page size", async () => {
    const sizes = fc.sample(fc.tuple(fc.nat(9), fc.integer({ min: 1, max: 4 })), { seed: 3, numRuns: 2 });
    for (const [total, size] of [[0, 2], [2, 2], [4, 2], ...sizes]) {
      const project = projectOf({ ...(await sourceOf(api, total, size)), ...api.paging }, undefined, {
        allow_empty: true,
      });
      expect((await project.accepted()).map(({ id }) => Number(id))).toEqual(idsUpTo(total));
    }
  });
});

test("Elasticsearch's lower bound is no total, and its scroll reads past it", async () => {
  const hits = (ids, total) => ({ _scroll_id: "same==", hits: { total, hits: ids.map((id) => ({ id })) } });
  const batches = [[3], [4], []];
  const { url, requests } = await serve((path) => {
    if (path === "/t/_search") return hits([1, 2], { value: 2, relation: "gte" });
    return hits(path === "/t/_search?scroll=1m" ? [1, 2] : batches.shift(), { value: 4, relation: "eq" });
  });
  const scroll = { next: "_scroll_id", cursor_param: "scroll_id", cursor_url: "/_search/scroll?scroll=1m" };
  const failure = await failureOf({ http: `${url}/t/_search`, rows: "hits.hits" });
  for (const [name, value] of Object.entries(scroll)) expect(failure).toContain(`${name}: ${value}`);
  expect(await idsOf({ http: `${url}/t/_search?scroll=1m`, rows: "hits.hits", ...scroll })).toEqual([1, 2, 3, 4]);
  expect(requests.at(-1).url).toBe("/_search/scroll?scroll=1m&scroll_id=same%3D%3D");
});

test.each([{ timed_out: true }, { _shards: { total: 5, failed: 2 } }])(
  "a search with %j is tried again",
  async (flag) => {
    const { url } = await serve((path, _, tries) => ({
      ...((tries === 1 || path === "/always") && flag),
      hits: { total: 1, hits: [{ id: tries }] },
    }));
    expect(await idsOf({ http: url, rows: "hits.hits" })).toEqual([2]);
    expect(await failureOf({ http: `${url}/always`, rows: "hits.hits", retries: 0 })).toContain("was not complete");
  },
);

test("ArcGIS pages that a spatial filter may have shortened are not followed by offset", async () => {
  const { http, rows } = await sourceOf(APIS.ArcGIS, 5, 2);
  const sized = (size) => ({ http: `${http}&geometry=1,2,3,4&resultRecordCount=${size}`, rows, ...APIS.ArcGIS.paging });
  expect(await failureOf(sized(3))).toContain("spatial filter");
  expect(await idsOf(sized(2))).toEqual(idsUpTo(5));
});

test("PostgREST's own count and its estimate both page to the end", async () => {
  const source = { ...(await sourceOf(APIS.PostgREST, 5, 2)), offset_param: "offset" };
  expect(await idsOf({ ...source, headers: { Prefer: "count=exact" } })).toEqual(idsUpTo(5));
  const { url } = await serve((path) => [206, path === "/" ? [{ id: 1 }] : [], { "content-range": "0-0/900" }]);
  expect(await idsOf({ http: url, offset_param: "offset", headers: { Prefer: "count=planned" } })).toEqual([1]);
});
