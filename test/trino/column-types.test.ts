// Every column type of Trino is read exactly, at any depth, or refused by name.
import { expect, test } from "vitest";
import { asText } from "../../src/engines/trino/as-text.js";
import { TrinoConnection } from "../../src/engines/trino/connection.js";
import { checkNamed, nullable } from "../support/sandbox.js";
import { cluster, Lakehouse, sql } from "./support.js";

const UUID = "12151fd2-7586-11e9-8f9e-2a86e4085a59";
const DIGITS = "12345678901234567890.123456789012345678";

/** A value, its text, and its JSON where that is not the quoted text. */
const VALUES = [
  ["x'00ff41'", "\\x00ff41"],
  ["x''", "\\x"],
  [`uuid '${UUID}'`, UUID],
  ["ipaddress '2001:db8::1'", "2001:db8::1"],
  ["cast(' a' as char(4))", " a"],
  ["time '01:02:03.123456789012'", "01:02:03.123456789012"],
  ["time '01:02:03.5 +05:45'", "01:02:03.5+05:45"],
  ["timestamp '2026-10-02 01:02:03.123456789012'", "2026-10-02 01:02:03.123456789012"],
  ["timestamp '2026-10-02 06:00:00.123456789 Asia/Kathmandu'", "2026-10-02T00:15:00.123456789Z"],
  ["interval '-14' month", "-1-2"],
  ["interval '1 02:03:04.005' day to second", "1 02:03:04.005"],
  ["date '1500-01-01'", "1500-01-01"],
  ["'a\"é'", 'a"é'],
  ["true", "true", "true"],
  ["bigint '9007199254740993'", "9007199254740993", "9007199254740993"],
  [`decimal '${DIGITS}'`, DIGITS, DIGITS],
  ["json '[1]'", "[1]", "[1]"],
  ["array[x'01']", '["\\\\x01"]', '["\\\\x01"]'],
];

test("each type has the same text alone and inside arrays, maps and rows", async () => {
  const connection = new TrinoConnection({ trino: cluster.url }, { root: ".", timezone: "America/New_York" });
  for (const [value, text, json = JSON.stringify(text)] of VALUES) {
    const forms = [
      ["v", text],
      ["if(false, v)", null],
      ["array[v, null]", `[${json},null]`],
      ["map(array[v], array[v])", `{${JSON.stringify(text)}:${json}}`],
      ["row(v, 1)", `[${json},1]`],
      ["array[map(array[1], array[row(array[v], if(false, v))]), null]", `[{"1":[[${json}],null]},null]`],
      ["array[if(false, row(v))]", "[null]"],
    ];
    const query = `select ${forms.map(([form], index) => `${form} as c${index}`).join(", ")} from (select ${value} as v)`;
    let columns = [];
    for await (const page of connection.pages(`${query} limit 0`)) columns = page.columns ?? columns;
    const texts = columns.map(({ name, typeSignature }) => asText(name, typeSignature));
    expect(await connection.rows(`select ${texts.join(", ")} from (${query})`)).toEqual([
      forms.map(([, expected]) => expected),
    ]);
  }
});

test("a table with bytes, and rows of instants, uuids and times, is published", async () => {
  const project = new Lakehouse({ timezone: "Asia/Kathmandu" });
  const type = "row(at timestamp(6) with time zone, id uuid, clock time(6), n decimal(4,2))";
  const source = await project.table(
    "raw",
    `select id, bytes, cast(event as ${type}) as event from (values
      (1, x'00ff', row(timestamp '2026-10-02 12:00:00.123456 +02:00', uuid '${UUID}', time '01:02:03.000004', 1.50)),
      (2, x'', row(null, null, null, null)),
      (3, null, null)) as raw(id, bytes, event)`,
  );
  const columns = { id: "integer", bytes: nullable("string"), event: nullable("string") };
  expect((await project.spec("Product", "t", { source, contract: { columns } }).publish()).status).toBe("published");
  expect(await sql(`select bytes, event from ${project.releaseTable()} order by id`)).toEqual([
    ["\\x00ff", `{"at":"2026-10-02T10:00:00.123456Z","id":"${UUID}","clock":"01:02:03.000004","n":1.50}`],
    ["\\x", '{"at":null,"id":null,"clock":null,"n":null}'],
    [null, null],
  ]);
});

test("a type without an exact text is refused by name, unless its column is left out", async () => {
  const project = new Lakehouse();
  const source = { trino: project.name("raw") };
  await sql(`create schema lake.${project.schema}`);
  await sql(`create view ${source.trino} as
    select cast(row(x'01') as row("A ""b"", c" varbinary)) as v, array[approx_set(1)] as sketches`);
  const contract = { columns: { v: "string" } };
  expect(checkNamed(await project.spec("Product", "t", { source, contract }).check(), "readable")).toMatchObject({
    message: expect.stringContaining("the type HyperLogLog in the column sketches"),
    remedy: expect.stringContaining("extra: ignore"),
  });
  project.spec("Product", "t", { source: { ...source, extra: "ignore" }, contract });
  expect(JSON.parse((await project.accepted())[0].v)).toEqual({ 'A "b", c': "\\x01" });
});
