import { randomUUID } from "node:crypto";
import { expect, test } from "vitest";
import { DAY, Sandbox } from "../support/sandbox.js";
import { openMetadata } from "./openmetadata-server.js";
import { configured } from "./support.js";

test("a product becomes a table with its owner, linked to the table that it is read from", async () => {
  const [team, raw] = [
    { id: randomUUID(), teamType: "Group" },
    { id: randomUUID(), columns: [{ name: "ID" }, { name: "net.sum" }] },
  ];
  const { server, catalog, edges, table } = await openMetadata({
    "teams/name/Risk Analytics": team,
    "tables/name/pg.a.b.raw": raw,
  });
  const columns = {
    id: "integer",
    "net.sum": { type: "decimal(12,2)", nullable: true, description: "Net" },
    v: "string",
  };
  const project = new Sandbox().product("id,net.sum,v\n1,2,a\n", columns, {
    key: "id",
    description: "Sums",
    contract: { owner: "Risk Analytics" },
  });
  await configured({ catalogs: [{ ...catalog, sources: { t: "pg.a.b.raw" } }] }, project).publish();
  expect(table("t")).toMatchObject({
    description: "Sums",
    owners: [{ id: team.id, type: "team" }],
    tableConstraints: [{ constraintType: "PRIMARY_KEY", columns: ["id"] }],
    columns: [
      { dataType: "BIGINT", constraint: "NOT_NULL" },
      { dataType: "DECIMAL", precision: 12, scale: 2, description: "Net" },
      { dataType: "STRING" },
    ],
  });
  expect(edges[0].columnsLineage).toEqual([
    { fromColumns: ["pg.a.b.raw.ID"], toColumn: 'lake."v1.0".mart.t.id' },
    { fromColumns: ['pg.a.b.raw."net.sum"'], toColumn: 'lake."v1.0".mart.t."net.sum"' },
  ]);
  expect(new Set(server.requests.map(({ headers }) => headers.authorization))).toEqual(new Set(["Bearer abc"]));
});

test("products that are built on the way are views, unless they have a release of their own", async () => {
  const { catalog, edges, table } = await openMetadata();
  const project = configured({ catalogs: [catalog] }, new Sandbox().insurance());
  await project.publish({ id: "brokers" });
  expect((await project.call("publish", { businessDate: DAY })).warnings).toEqual([]);
  expect(["brokers", "portfolio", "monthly_performance"].map((id) => table(id).tableType)).toEqual([
    "Regular",
    "View",
    "Regular",
  ]);
  const links = edges.map(({ from, to }) => [from, to].map((name) => name.split(".").at(-1)).join(" > "));
  expect(links).toEqual(
    expect.arrayContaining(["brokers > portfolio", "payments > payment_totals", "portfolio > monthly_performance"]),
  );
});

test("a failed publication changes nothing, and an absent schema keeps the event waiting", async () => {
  const { server, catalog } = await openMetadata();
  const project = configured({ catalogs: [catalog] });
  await project.write("out/latest.csv", "theirs").publish();
  expect(server.requests).toEqual([]);
  server.answer = () => [404];
  project.remove("out/latest.csv");
  expect((await project.call("retry")).catalogs).toMatchObject([{ waiting: 1, refused: 0 }]);
});

test("changed descriptions reach a table that has some, and one that only people wrote stays", async () => {
  const { server, catalog, table } = await openMetadata();
  const project = configured({ catalogs: [catalog] }, new Sandbox());
  const publish = (description) => {
    const columns = { id: "integer", v: { type: "string", description: `${description} v` } };
    return project.product("id,v\n1,a\n", columns, { description }).publish({ force: true });
  };
  const descriptions = () => [table("t"), ...table("t").columns].map(({ description }) => description);
  await publish("Old");
  table("t").columns[0].description = "By hand";
  await publish("New");
  await publish("New");
  expect(descriptions()).toEqual(["New", "By hand", "New v"]);
  await project.call("rollback", "t", { to: "v1" });
  expect(descriptions()).toEqual(["Old", "By hand", "Old v"]);
  expect(server.requests.filter(({ method }) => method === "PATCH")).toHaveLength(2);
});

test("column names that OpenMetadata refuses are changed, stay apart and keep their lineage", async () => {
  const raw = { id: randomUUID(), columns: [{ name: "age__reserved__arrow__65" }, { name: "a_b" }] };
  const { catalog, edges, table } = await openMetadata({ "tables/name/pg.a.b.raw": raw });
  const names = ["age>65", "a>b", "a_b", "a::b", 'a"b'];
  const columns = Object.fromEntries(names.map((name) => [name, "integer"]));
  const header = names.map((name) => `"${name.replaceAll('"', '""')}"`);
  const project = new Sandbox().product(`${header}\n1,2,3,4,5\n`, columns, { key: "a>b" });
  project.spec("Product", "u", { source: { product: "t" }, contract: { columns } });
  configured({ catalogs: [{ ...catalog, sources: { t: "pg.a.b.raw" } }] }, project);
  expect((await project.call("publish", { select: ["+u"] })).warnings).toEqual([]);
  expect(table("t").columns.map(({ name, displayName = name }) => displayName)).toEqual(names);
  const links = edges.map(({ columnsLineage }) =>
    columnsLineage.map(({ fromColumns, toColumn }) => [...fromColumns, toColumn].map((name) => name.split(".").at(-1))),
  );
  expect(links).toEqual([
    [
      ["age__reserved__arrow__65", "age_65"],
      ["a_b", "a_b"],
    ],
    table("t").columns.map(({ name }) => [name, name]),
  ]);
});

test("a table or an input under sources that is not found is a warning", async () => {
  const { catalog, table } = await openMetadata();
  const project = configured({ catalogs: [{ ...catalog, sources: { t: "pg.a.b.absent", "t.sorce": "pg.a.b.raw" } }] });
  const { stderr } = await project.cli("publish --quiet");
  expect(stderr.trimEnd().split("\n")).toEqual([
    expect.stringMatching(/^warning: .*sources has t\.sorce.*Did you mean t\.source/),
    expect.stringMatching(/^warning: The catalog .* has no table pg\.a\.b\.absent, so t is not linked/),
  ]);
  expect([table("t").name, (await project.call("retry")).catalogs[0].waiting]).toEqual(["t", 0]);
});

test("a wrong schema is named in the server's words", async () => {
  const { catalog } = await openMetadata();
  expect((await configured({ catalogs: [{ ...catalog, schema: "typo" }] }).call("publish")).warnings).toEqual([
    expect.stringMatching(/1 event waiting.*databaseSchema instance for .*typo not found/),
  ]);
});
