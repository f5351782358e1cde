// Classified values stay out of the statements that are sent to Trino.
import { expect, test } from "vitest";
import { Sandbox } from "../support/sandbox.js";
import { trinoStandIn } from "../support/trino-stand-in.js";

const PII = { type: "string", classification: "pii" };
const PLAIN = { id: "integer", email: "string" };
const TABLE = { trino: "lake.raw.t" };
const FILE = { file: "t.csv" };
const LIST = { file: "list.csv" };
const SECRET = { classification: "confidential" };

function configure(project, engine) {
  const own = { trino: "https://trino.example.com", catalog: "lake", schema: "s", ...engine };
  return project.write("dataraft.yaml", JSON.stringify({ engine: own }));
}

/** Unless its fields say otherwise, a product has an id and a classified email. */
function projectOf(products, engine) {
  const project = configure(new Sandbox(), engine);
  for (const [id, fields] of Object.entries(products))
    project.spec("Product", id, { contract: { columns: { id: "integer", email: PII } }, ...fields });
  return project;
}

const plain = (source) => ({ source, contract: { columns: PLAIN } });
const withList = (list, ...recipe) => ({ t: { source: TABLE, inputs: { list }, recipe } });
const lookup = (by, columns) => ({ lookup: { from: "list", by, columns } });
const KEEP = { select: ["id", "email"] };

test.each([
  ["a file", { t: { source: FILE } }],
  ["a database", { t: { source: { duckdb: "a.duckdb", table: "t" } } }],
  ["an API", { t: { source: { http: "https://api.example.com/t" } } }],
  ["a classified contract", { t: { source: FILE, contract: { columns: PLAIN, governance: SECRET } } }],
  ["a column that is renamed", { t: { source: FILE, recipe: [{ rename: { email: "mail" } }] } }],
  ["a column that is computed", { t: { source: FILE, recipe: [{ sql: "select id, a || b as email from data" }] } }],
  [
    "a column that the recipe drops",
    {
      t: {
        source: { ...FILE, contract: { columns: { id: "integer", email: PII } } },
        recipe: [{ drop: ["email"] }],
        contract: { columns: { id: "integer" } },
      },
    },
  ],
  ["a consumer's consumer", { t: plain(FILE), u: plain({ product: "t" }), v: { source: { product: "u" } } }],
  ["a consumer of the latest release", { t: plain(FILE), u: { source: { product: "t", release: "latest" } } }],
  [
    "a consumer's input contract",
    { t: plain(FILE), u: plain({ product: "t", contract: { columns: { id: "integer", email: PII } } }) },
  ],
  [
    "an extra column that a consumer classifies",
    {
      t: { source: FILE, contract: { columns: { id: "integer" }, allow_extra: true } },
      u: { source: { product: "t" } },
    },
  ],
  ["one of two files", { t: { source: FILE, inputs: { list: LIST }, recipe: [lookup("id"), KEEP] } }],
  ["a column that a lookup brings", withList(LIST, lookup("id", { email: "mail" })), "The input list of t"],
  ["a lookup's key", withList(LIST, lookup({ email: "mail" }, ["n"]), KEEP), "The input list of t"],
  [
    "a reference",
    {
      t: { source: FILE, contract: { columns: { mail: { type: "string", references: "u.email" } } } },
      u: { source: TABLE },
    },
  ],
  [
    "a union by position",
    withList(LIST, { sql: "select * from data union all select * from list" }),
    "The input list of t",
  ],
])("validate refuses %s, unless the engine allows it", async (_, products, input = "The source of t") => {
  const project = projectOf(products);
  expect(await project.diagnostics()).toMatchObject([
    {
      message: expect.stringMatching(new RegExp(`^${input} .* classified column \\w+\\.\\w+, .* query log`)),
      remedy: expect.stringContaining("allow_classified_in_query_log: true"),
    },
  ]);
  expect(await configure(project, { allow_classified_in_query_log: true }).diagnostics()).toEqual([]);
});

const PUBLIC_LIST = {
  ...LIST,
  contract: { columns: { email: { type: "string", classification: "public" }, n: "integer" } },
};

const ACCEPTED = [
  ["a lookup beside a classified column", withList(LIST, lookup("id"), KEEP), "id,n"],
  ["a join in SQL", withList(LIST, { sql: "select * from data join list using (id)" }, KEEP), "id,n"],
  ["a list that only filters", withList(LIST, { filter: "id in (select id from list)" }), "id,n"],
  ["a public list of keys", withList(PUBLIC_LIST, lookup("email"), KEEP), "email,n"],
];

test.each([
  ...ACCEPTED,
  ["a table", { t: { source: TABLE } }],
  [
    "an internal column",
    { t: { source: FILE, contract: { columns: PLAIN, governance: { classification: "internal" } } } },
  ],
  ["a pinned release, which may be a table", { t: { source: TABLE }, u: { source: { product: "t", release: "v1" } } }],
])("validate accepts %s", async (_, products) => {
  expect(await projectOf(products).diagnostics()).toEqual([]);
});

test.each([
  [{ source: { product: "nothing" } }],
  [{ source: { product: "nothing", release: "v1" } }],
  [{ source: { product: "t" } }],
  [{ source: FILE, recipe: [{ mutate: { email: "lower(" } }] }],
  [{ source: FILE, recipe: [{ mutate: { email: "(select max(a) from nothing)" } }] }],
  [{ source: FILE, recipe: [lookup("id")] }],
])("a broken spec gets its own diagnostic: %j", async (t) => {
  expect((await projectOf({ t }).diagnostics()).map(({ message }) => message)).toEqual([
    expect.not.stringContaining("query log"),
  ]);
});

/** Enough rows that they are stored in the cluster at once. */
const delivery = (header) => `${header}\n${Array.from({ length: 1000 }, (_, n) => `${n},${n}7654321\n`).join("")}`;

/** The run's error, and whether any of the delivery's values reached the server. Its tables have an id and an email. */
async function run(project, id, options) {
  const { url, posted } = await trinoStandIn({ columns: ["id", "EMail"] });
  const { products } = await configure(project, { trino: url }).call("run", { select: [id], ...options });
  return [products.find((product) => product.id === id).error?.message, posted.join().includes("7654321")];
}

const REFUSED = [expect.stringContaining("query log"), false];

test.each(ACCEPTED)("a run sends %s", async (_, products, header) => {
  expect((await run(projectOf(products).write("list.csv", delivery(header)), "t"))[1]).toBe(true);
});

test.each([
  ["has the classified column", withList(LIST, lookup("id"), KEEP), "id,email"],
  ["has it, and it is never read", withList(LIST, { filter: "id in (select id from list)" }), "id,Email"],
  ["has what it is computed from", withList(LIST, lookup("id"), { mutate: { email: "lower(mail)" } }, KEEP), "id,mail"],
  ["misnames a column that no table has", withList(LIST, lookup("id"), { mutate: { email: "mail" } }, KEEP), "id,mial"],
  ["is united with the table", withList(LIST, { union: ["list"] }), "id,email"],
  [
    "adds columns to a classified contract",
    {
      t: {
        ...withList(LIST, lookup("id")).t,
        contract: {
          columns: { id: { type: "integer", classification: "public" } },
          allow_extra: true,
          governance: SECRET,
        },
      },
    },
    "id,salary",
  ],
])("a run refuses a file that %s", async (_, products, header) => {
  expect(await run(projectOf(products).write("list.csv", delivery(header)), "t")).toEqual(REFUSED);
});

test("a lookup in JSON without rows is not taken to have the classified column", async () => {
  const project = projectOf(withList({ file: "list.json" }, lookup("id"), KEEP)).write("list.json", "[]");
  expect(String((await run(project, "t"))[0])).not.toContain("query log");
});

test.each(["id,email", "id,adress"])("a run refuses a file with %s in place of a table", async (header) => {
  const project = projectOf({ t: plain(TABLE), u: { source: { product: "t" } } }).write("t.csv", delivery(header));
  expect(await run(project, "t", { sources: { t: project.path("t.csv") } })).toEqual(REFUSED);
});

test.each([
  ["when it was published", PII, PLAIN, PLAIN, true],
  ["by its product now", "string", { id: "integer", email: PII }, PLAIN, true],
  ["by the reader, and its product no longer has it", "string", { id: "integer" }, { id: "integer", email: PII }, true],
  ["nowhere", "string", PLAIN, PLAIN, false],
])("a release from before the move, with a column classified %s", async (_, email, now, read, isRefused) => {
  const project = new Sandbox().product(delivery("id,email"), { id: "integer", email });
  await project.publish();
  project
    .spec("Product", "t", { source: TABLE, contract: { columns: now } })
    .spec("Product", "u", { source: { product: "t", release: "v1" }, contract: { columns: read } });
  const outcome = await run(project, "u");
  expect(outcome).toEqual(isRefused ? REFUSED : [expect.not.stringContaining("query log"), true]);
});
