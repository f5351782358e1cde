import { expect, test, vi } from "vitest";
import { failureOf, idsOf, projectOf, serve } from "./support.js";

const rows = [{ id: 1 }];

test.each([202, 204, 206, 304, 400, 401])("%i fails at once", async (status) => {
  const { url, requests } = await serve(() => [status, rows]);
  expect(await failureOf({ http: url })).toContain(`Page 1 of ${url} answered ${status}`);
  expect(requests).toHaveLength(1);
});

test("only the first page can be missing", async () => {
  const { url } = await serve((path) => (path === "/" ? [200, rows, { link: "</2>; rel=next" }] : [404]));
  expect(await failureOf({ http: `${url}/2` }, "missing")).toContain("Page 1");
  expect(await failureOf({ http: url })).toContain("Page 2");
});

test.each([408, 429, 500])("%i is tried again, within bounds", async (status) => {
  const { url, requests } = await serve(() => [status]);
  expect(await failureOf({ http: url, retries: 1 })).toContain("tried 2 times");
  expect(requests).toHaveLength(2);
});

test.each([
  { "retry-after": "1" },
  { "retry-after": "Fri, 02 Oct 2026 09:00:01 GMT", date: "Fri, 02 Oct 2026 09:00:00 GMT" },
])("waits for %j", async (headers) => {
  const { url, requests } = await serve((_, __, nth) => (nth === 1 ? [429, "", headers] : rows));
  expect(await idsOf({ http: url })).toEqual([1]);
  expect(requests[1].at - requests[0].at).toBeGreaterThan(990);
});

test("a long Retry-After fails at once", async () => {
  const { url, requests } = await serve(() => [503, "", { "retry-after": "3600" }]);
  expect(await failureOf({ http: url })).toContain("a wait of 3,600 seconds; the limit is 120");
  expect(requests).toHaveLength(1);
});

test("rows that were written before a page broke off are taken back", async () => {
  const ids = Array.from({ length: 40_000 }, (_, id) => id);
  const body = JSON.stringify(ids.slice(1).map((id) => ({ id })));
  const first = [200, [{ id: 0 }], { link: "</2>; rel=next" }];
  const { url } = await serve((_, __, nth) => [first, body.slice(0, -5), body][nth - 1]);
  expect(await idsOf({ http: url })).toEqual(ids);
});

test.each([
  ["silence", () => undefined],
  ["a stalled body", (response) => response.write("[")],
  [
    "a dripping body",
    (response) => {
      const timer = setInterval(() => response.write(" "), 20);
      response.on("close", () => clearInterval(timer));
    },
  ],
])("%s times out", async (_, act) => {
  const { url } = await serve((_, response) => void act(response));
  expect(await failureOf({ http: url, timeout: 0.2, retries: 0 })).toContain("within 0.2 seconds");
});

test("redirects are bounded", async () => {
  const { url } = await serve(() => [307, "", { location: "/" }]);
  expect(await failureOf({ http: url })).toContain("redirects more than 10 times");
});

test("a server without TLS is not tried again", async () => {
  const { url } = await serve(() => rows);
  expect(await failureOf({ http: url.replace("http", "https") })).toContain("no trusted TLS connection");
});

test.each([
  ["a request", undefined],
  ["a wait", [429, "", { "retry-after": "100" }]],
])("SIGINT ends %s", async (_, answer) => {
  const { url, requests } = await serve(() => answer);
  const { child, ended } = projectOf({ http: url }).start(["run"]);
  await vi.waitUntil(() => requests.length, { timeout: 20_000 });
  child.kill("SIGINT");
  const { stdout, stderr } = await ended;
  expect(stdout + stderr).toMatch(/interrupted/i);
  expect(performance.now() - requests[0].at).toBeLessThan(5000);
});

test.each([
  [{ http: "ftp://127.0.0.1/rows" }, "not an http or https URL"],
  [{ http: "http://127.0.0.1:port/" }, "not an http or https URL"],
  [{ headers: { "Api Key": "a" } }, "invalid name"],
  [{ headers: { A: "a\nb" } }, "no header can hold"],
  [{ headers: { A: "a", a: "b" } }, "twice"],
  [{ headers: { Host: "a" } }, "belongs to the connection"],
  [{ http: "http://u:p@127.0.0.1/", headers: { Authorization: "a" } }, "Both"],
  [{ rows: "$.data[*]" }, "not a dotted path"],
  [{ next: "next", first_page_only: true }, "cannot be used together"],
])("validate refuses %j", async (settings, expected) => {
  const diagnostics = await projectOf({ http: "http://127.0.0.1/", ...settings }).diagnostics();
  expect(diagnostics.map(({ message }) => message)).toEqual([expect.stringContaining(expected)]);
});
