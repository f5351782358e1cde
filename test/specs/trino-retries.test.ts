// Requests to Trino that a gateway fails. Waits are recorded, and advance the clock without taking time.
import fc from "fast-check";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { TrinoConnection } from "../../src/engines/trino/connection.js";
import { Sandbox } from "../support/sandbox.js";
import { trinoStandIn } from "../support/trino-stand-in.js";

const waits = vi.hoisted(() => []);
vi.mock("node:timers/promises", () => ({ setTimeout: async (milliseconds) => waits.push(milliseconds) }));
const waited = () => waits.reduce((sum, wait) => sum + wait, 0);

beforeEach(() => {
  waits.length = 0;
  vi.spyOn(performance, "now").mockImplementation(waited);
});
afterEach(() => vi.restoreAllMocks());

const pages = [[[1], [2]], [], [[3]], [[4]]];
const ROWS = pages.flat();
const connect = ({ url }) => new TrinoConnection({ trino: url }, { root: ".", timezone: "UTC" });

test("whichever answers are lost, a statement runs once and gives each row once", async () => {
  let faults = [];
  const trino = await trinoStandIn({ pages, fault: () => faults.shift() });
  const fault = fc.constantFrom(undefined, "reset", "cut", ...[429, 502, 503, 504].map((status) => ({ status })));
  await fc.assert(
    fc.asyncProperty(fc.array(fault, { maxLength: 20, size: "max" }), async (given) => {
      faults = [...given];
      trino.started.clear();
      expect([await connect(trino).rows("insert"), trino.started.size]).toEqual([ROWS, 1]);
    }),
    { seed: 434, numRuns: 40 },
  );
});

test.each([
  [429, { "retry-after": "7" }, 7000],
  [503, { "retry-after": "120" }, 120_000],
  [503, { "retry-after": "Fri, 02 Oct 2026 10:00:09 GMT", date: "Fri, 02 Oct 2026 10:00:00 GMT" }, 9000],
  [429, { "retry-after": "0" }, 100],
  [429, { "retry-after": "soon" }, 100],
])("the status %i with %j waits %i ms", async (status, headers, wait) => {
  const faults = [undefined, { status, headers }];
  expect(await connect(await trinoStandIn({ pages, fault: () => faults.shift() })).rows("select")).toEqual(ROWS);
  expect(waits).toEqual([wait]);
});

test("a query outlasts an outage of most of a minute", async () => {
  const trino = await trinoStandIn({ pages, fault: () => waited() < 55_000 && { status: 503 } });
  expect(await connect(trino).rows("select")).toEqual(ROWS);
});

test("a longer outage is waited for once, and the next one is waited for again", async () => {
  let faults = Array(100).fill({ status: 503 });
  const trino = await trinoStandIn({ pages, fault: () => faults.shift() });
  for (const statement of ["first", "second"])
    await expect(connect(trino).rows(statement)).rejects.toThrow("answered with the status 503");
  expect(Math.floor(waited() / 10_000)).toBe(6);
  faults = [undefined, { status: 503 }];
  expect(await connect(trino).rows("third")).toEqual(ROWS);
});

test.each([
  [{ status: 429, headers: { "retry-after": "3600" } }, "asks for a wait of 3,600 seconds; the limit is 120"],
  [{ status: 500 }, "the status 500"],
  [{ status: 410 }, "the status 410"],
  [{ status: 401 }, "did not accept the credentials"],
  [{ status: 200 }, "does not answer like a Trino server"],
])("%j fails at once, and cancels the query", async (failure, message) => {
  const trino = await trinoStandIn({ pages, fault: ({ method }) => method === "GET" && failure });
  await expect(connect(trino).rows("select")).rejects.toThrow(message);
  expect([waits, trino.requests]).toEqual([[], ["POST", "GET", "DELETE"]]);
});

test("SIGINT ends a wait, and the clean-up does not wait either", async () => {
  let isDown = false;
  const fault = ({ statement }) => {
    isDown ||= statement.startsWith("create table");
    return isDown && { status: 503, headers: { "retry-after": "1" } };
  };
  const trino = await trinoStandIn({ fault });
  const project = new Sandbox()
    .write("dataraft.yaml", JSON.stringify({ engine: { trino: trino.url, catalog: "lake", schema: "s" } }))
    .product(`id\n${"1000000\n".repeat(3000)}`, { id: "integer" });
  const { child, ended } = project.start(["run"]);
  await expect.poll(() => isDown, { timeout: 60_000 }).toBe(true);
  child.kill("SIGINT");
  const { code, stdout, stderr } = await ended;
  expect([code, stdout + stderr]).toEqual([3, expect.stringContaining("interrupted")]);
  expect(trino.posted.filter((statement) => statement.includes("system.runtime.queries"))).toHaveLength(1);
});
