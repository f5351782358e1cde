import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { placeName, productName } from "../../src/adapters/openlineage/names.js";
import { jobNamespace } from "../../src/adapters/openlineage/namespace.js";
import { placeOf } from "../../src/pipeline/notify/describe.js";
import { loadSettings } from "../../src/project/project.js";
import { COLUMNS, delivery, PUBLISH } from "../support/publishing.js";
import { DAY, Sandbox } from "../support/sandbox.js";
import { configured, linesOf, serve } from "./support.js";

const MARQUEZ_NAMESPACE = /^[a-zA-Z0-9:/_.@+-]{1,1024}$/;
const TO_FILE = { catalogs: [{ openlineage: "events.jsonl" }] };

function named(place, variables) {
  const { namespace, name } = placeName(place, { root: "/p", variables }, "t.source");
  return `${namespace} ${name}`;
}

const postgres = (place, table = "t") => ({ adapter: "postgres", place, table });
const trino = (server, place = "lake.s.t") => ({ adapter: "trino", place, server });

test.each([
  [postgres("postgresql://me@DB/shop", "Orders"), "postgres://db:5432 shop.public.orders"],
  [postgres("postgres://db:6000/my%20shop", 'Sales."Orders"'), "postgres://db:6000 my shop.sales.Orders"],
  [postgres("postgres://db/shop", '"a.b"'), "postgres://db:5432 shop.public.a.b"],
  [postgres("postgres://db/a?host=other&port=1&dbname=b"), "postgres://other:1 b.public.t"],
  [postgres("postgres://db/a?options=-c%20search_path%3DMart,public"), "postgres://db:5432 a.mart.t"],
  [postgres("postgres:///a?host=/run/postgresql"), "postgres://localhost:5432 a.public.t"],
  [postgres("postgres://me@db"), "postgres://db:5432 me.public.t"],
  [postgres("postgres://${U}:${P}@${HOST}:${PORT}/${DB}", "${S}.T"), "postgres://env.HOST:env.PORT ${DB}.${S}.t"],
  [postgres("${DB_URL}"), "postgres://env.DB_URL public.t"],
  [postgres("postgres://db/a?nonsense"), "postgres://unknown public.t"],
  [{ adapter: "postgres", place: "${URL}/shop", is_query: true }, "postgres://env.URL shop.query.t.source"],
  [trino("https://Trino.test/", 'Lake."S".t'), "trino://trino.test:443 lake.s.t"],
  [trino("http://trino.test"), "trino://trino.test:80 lake.s.t"],
  [trino("http://trino.test:8080"), "trino://trino.test:8080 lake.s.t"],
  [trino("${TRINO_URL}"), "trino://env.TRINO_URL lake.s.t"],
  [trino(undefined), "trino://unknown lake.s.t"],
  [{ adapter: "duckdb", place: "mart.duckdb", is_file: true, table: '"T"' }, "duckdb:/p/mart.duckdb main.t"],
  [{ adapter: "http", place: "https://me:***@API.test/Rows?key=***" }, "https://api.test /Rows"],
  [{ adapter: "http", place: "${API}/rows?page=1" }, "http://env.API /rows"],
])("%j is %s", (place, expected) => {
  for (const name of ["PGHOST", "PGHOSTADDR", "PGPORT", "PGDATABASE", "PGSERVICE", "PGOPTIONS"])
    vi.stubEnv(name, undefined);
  expect(named(place)).toBe(expected);
  vi.unstubAllEnvs();
});

test("a Trino table is named after the project's engine", async () => {
  const engine = { trino: "https://trino.test:8443", catalog: "lake", schema: "releases" };
  const settings = await loadSettings(configured({ engine }, new Sandbox()).root);
  expect(named(placeOf(settings, "target", { trino: "Lake.Mart.Orders" }, { businessDate: DAY }))).toBe(
    "trino://trino.test:8443 lake.mart.orders",
  );
});

test.each([
  ["postgres://me:canary@db:6000/shop?password=canary", "postgres://db:6000 shop.public.t"],
  ["postgres://me:can@ary@db/shop", "postgres://db:5432 shop.public.t"],
  ["postgres://me:1/canary@db/shop", "postgres://env.URL public.t"],
  ["postgres://db/shop?password=a@canary", "postgres://env.URL public.t"],
  ["host=db password=canary", "postgres://unknown public.t"],
])("a variable that is given as %s is named without credentials", (URL, expected) => {
  expect(named(postgres("${URL}"), { URL })).toBe(expected);
});

test("every namespace is valid for Marquez, and different projects keep different ones", () => {
  const piece = fc.constantFrom("postgres://", "https://", "${A}", "%20", "[::1]", "@", ":", "/", "x".repeat(1024));
  const text = fc.array(fc.oneof(piece, fc.string({ unit: "binary", maxLength: 3 }))).map((parts) => parts.join(""));
  const adapter = fc.oneof(fc.constantFrom("postgres", "trino", "duckdb", "http"), text);
  const place = fc.record({ adapter, place: text, server: text, table: text, is_file: fc.boolean() });
  fc.assert(
    fc.property(place, text, (place, other) => {
      expect(placeName(place, { root: "/a b", variables: { A: other } }, "t").namespace).toMatch(MARQUEZ_NAMESPACE);
      expect(productName(other, "t").namespace).toMatch(MARQUEZ_NAMESPACE);
      expect(jobNamespace(other)).toMatch(MARQUEZ_NAMESPACE);
    }),
    { seed: 1, numRuns: 500 },
  );
  const projects = ["a b", "a_b", "a%b", "販売", "在庫"];
  expect(new Set(projects.map((project) => productName(project, "t").namespace)).size).toBe(projects.length);
});

test("a variable's value is sent only if the catalog lists it", async () => {
  const outputs = [{ id: "p", target: { duckdb: "${DIR}/my mart.duckdb", table: "T" } }];
  const catalogs = [{ openlineage: "events.jsonl" }, { openlineage: "filled.jsonl", variables: { DIR: "${DIR}" } }];
  const project = configured({ name: "My Shop", catalogs }, new Sandbox().product(delivery("a"), COLUMNS, { outputs }));
  await project.cli(PUBLISH, { env: { DIR: "canary" } });
  const [hidden, filled] = [linesOf(project)[1], linesOf(project, "filled.jsonl")[1]];
  expect([hidden.job, ...hidden.outputs].map(({ namespace }) => namespace)).toEqual([
    "My_Shop",
    expect.stringMatching(/^dataraft:\/\/My_Shop-\w{8}$/),
    expect.stringMatching(/^duckdb:env\.DIR\/my_mart\.duckdb-\w{8}$/),
  ]);
  expect(project.read("events.jsonl")).not.toContain("canary");
  expect(filled.outputs[1]).toMatchObject({ namespace: expect.stringContaining("/canary/my_mart"), name: "main.t" });
});

/** The fields of the column lineage that Marquez would drop, because no input of the event has them in its schema. */
function droppedFields({ inputs, outputs }) {
  const known = inputs.flatMap(({ namespace, name, facets }) =>
    facets.schema.fields.map((field) => `${namespace} ${name} ${field.name}`),
  );
  const used = Object.values(outputs[0].facets.columnLineage.fields).flatMap(({ inputFields }) => inputFields);
  expect(used).not.toEqual([]);
  return used.filter(({ namespace, name, field }) => !known.includes(`${namespace} ${name} ${field}`));
}

test.each(["monthly_performance", "+monthly_performance"])(
  "inputs of %s list every field of the lineage",
  async (id) => {
    const project = configured(TO_FILE, new Sandbox().insurance());
    await project.call("publish", { select: [id], businessDate: DAY });
    expect(
      linesOf(project)
        .filter(({ outputs }) => outputs.length)
        .flatMap(droppedFields),
    ).toEqual([]);
  },
);

test("an input's schema has the types that the specs give, and a pinned one those of its release", async () => {
  const project = configured(TO_FILE, new Sandbox().product("id,v,n\n1,a,2\n", { ...COLUMNS, n: "integer" }));
  await project.publish();
  project.product(
    undefined,
    { id: "integer", twice: "string" },
    {
      contract: { version: "2.0.0" },
      recipe: [{ mutate: { twice: "V || v" } }, { select: ["id", "twice"] }],
    },
  );
  project.spec("Product", "u", {
    source: { product: "t", release: "v1" },
    recipe: [{ mutate: { more: "ID + 1" } }, { select: ["more"] }],
    contract: { columns: { more: "integer" } },
  });
  await project.publish();
  await project.publish({ id: "u" });
  const [changed, pinned] = [linesOf(project)[3], linesOf(project)[5]];
  expect([changed, pinned].map(({ inputs }) => inputs[0].facets.schema.fields)).toEqual([
    [{ name: "id", type: "integer" }, { name: expect.stringMatching(/^v$/i) }],
    [
      { name: "id", type: "integer" },
      { name: "v", type: "string" },
      { name: "n", type: "integer" },
    ],
  ]);
  expect([changed, pinned].flatMap(droppedFields)).toEqual([]);
});

test("a waiting event whose inputs have no columns is sent with their schema", async () => {
  const server = await serve(() => [503]);
  const project = configured({ catalogs: [{ openlineage: server.url }] });
  await project.publish();
  const folder = `releases/_outbox/${project.list("releases/_outbox")[0]}`;
  for (const name of project.list(folder)) {
    const record = JSON.parse(project.read(`${folder}/${name}`));
    delete record.event.product.inputs[0].columns;
    project.write(`${folder}/${name}`, JSON.stringify(record));
  }
  server.answer = () => [200];
  await project.call("retry");
  expect(droppedFields(server.taken[1])).toEqual([]);
});
