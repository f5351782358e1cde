import { expect, test } from "vitest";
import { http } from "../../src/adapters/http/adapter.js";
import { DAY } from "../support/sandbox.js";
import { failureOf, idsOf, projectOf, serve } from "./support.js";

const data = [{ id: 1 }];

test.each([
  ["next", (link) => ({ next: link })],
  ["@odata.nextLink", (link) => ({ "@odata.nextLink": link })],
  [
    "links.next.href",
    (link) => ({ links: [{ rel: "self", href: "/" }, ...(link ? [{ rel: "next", href: link }] : [])] }),
  ],
])("follows %s through relative links, a redirect and an empty page", async (next, envelope) => {
  const pages = {
    "/": [302, "", { location: "/v1/a" }],
    "/v1/a": { data, ...envelope("b?page=2") },
    "/v1/b?page=2": { data: [], ...envelope("?page=3") },
    "/v1/b?page=3": { ...envelope(undefined), data: [{ id: 2 }] },
  };
  const { url } = await serve((path) => pages[path]);
  expect(await idsOf({ http: url, rows: "data", next })).toEqual([1, 2]);
});

test.each(['</2>; rel="next"', '</0>; rel="prev" , </2>; rel="next"', "</2>;REL=next", '</2>; rel="last next"'])(
  "follows the header Link: %s",
  async (link) => {
    const { url } = await serve((path) => (path === "/" ? [200, data, { link }] : [{ id: 2 }]));
    expect(await idsOf({ http: url })).toEqual([1, 2]);
  },
);

test.each([
  [{ next: "/2" }, undefined, "Set next: next."],
  [{ paging: { next: "/2" } }, "next", "Set next: paging.next."],
  [{ next: null }, "nxet", "Did you mean next: next?"],
  [{ following: "/2" }, "folowing", "Did you mean next: following?"],
  [{ next: "abc123" }, "next", "no URL at next, but a string"],
  [{ next: 2 }, "next", "no URL at next, but a number"],
  [{ next: { href: "/2" } }, "next", "an object with the key href"],
  [{ next: "file:///rows.json" }, "next", "not an http or https URL"],
  [{ next: "/#again" }, "next", "is page 1 again"],
  [{ has_more: true }, undefined, "says in has_more"],
  [{ has_more: true, next: null }, "next", "says in has_more"],
  [{ meta: { nextPageToken: "abc" } }, undefined, "says in meta.nextPageToken"],
  [{ cursor: "abc" }, "next", "says in cursor"],
  [{ total_count: 2 }, undefined, "says in total_count"],
])("%j with next: %s is not taken for the last page", async (envelope, next, expected) => {
  const { url } = await serve(() => ({ data, ...envelope }));
  expect(await failureOf({ http: url, rows: "data", next })).toContain(expected);
  expect(await idsOf({ http: url, rows: "data", first_page_only: true })).toEqual([1]);
});

test.each([
  [{}, "next"],
  [{ next: "" }, "next"],
  [{ prev_page_url: null, last_page_url: "/1" }, "next_page_url"],
  [{ has_more: false, next_cursor: "abc", total: 1, next_update: "2026/10/03" }, undefined],
])("%j with next: %s is the last page", async (envelope, next) => {
  const { url } = await serve(() => ({ data, ...envelope }));
  expect(await idsOf({ http: url, rows: "data", next })).toEqual([1]);
});

test("a Link header is never passed over", async () => {
  const { url } = await serve((path) => [200, { data }, { link: path === "/" ? "</2>; rel=next" : "/2; rel=next" }]);
  expect(await failureOf({ http: url, rows: "data", next: "next" })).toContain("Remove next");
  expect(await failureOf({ http: url, rows: "data", next: "token", cursor_param: "t" })).toContain("Remove next");
  expect(await failureOf({ http: `${url}/broken`, rows: "data" })).toContain("without one clear rel=next");
});

test("max_pages fails the read, and does not cut it short", async () => {
  const { url } = await serve((path) => ({ data, next: path.length < 3 ? `${path}x` : null }));
  const source = { http: url, rows: "data", next: "next" };
  expect(await idsOf({ ...source, max_pages: 3 })).toEqual([1, 1, 1]);
  expect(await failureOf({ ...source, max_pages: 2 })).toContain("max_pages allows 2 pages");
});

test("the same rows are cached in any envelope, and the URL takes the date", async () => {
  let pages = ['{"at":1,"data":[{"id":1,"v":{"a":[1.10," "]}},{"id":2,"v":"b"}]}'];
  const { url, requests } = await serve((path) => pages[path === "/2" ? 1 : 0]);
  const source = { http: `${url}/{business_date}.csv.gz`, rows: "data", next: "next" };
  const project = projectOf(source, { id: "integer", v: "string" });
  expect((await project.publish()).status).toBe("published");
  expect(requests[0].url).toBe(`/${DAY}.csv.gz`);
  pages = ['{"next": "/2", "data": [\n{"id": 1, "v": {\n "a": [ 1.10, " " ]}}\n]}', '{"data":[{ "id":2,"v":"b"}]}'];
  expect((await project.publish()).status).toBe("cached");
  pages[1] = '{"data":[{"id":2,"v":"c"}]}';
  expect((await project.publish()).status).toBe("published");
});

test("the example serves what is put there", async () => {
  const { settings, put, close } = await http.example("");
  expect(await failureOf(settings, "missing")).toContain("404");
  await put(["1", "2", "3", "4"].map((id) => ({ id })));
  expect(await idsOf(settings)).toEqual([1, 2, 3, 4]);
  await close();
});
