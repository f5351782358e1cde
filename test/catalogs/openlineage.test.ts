import { expect, test } from "vitest";
import { appendLine } from "../../src/adapters/openlineage/append-line.js";
import { COLUMNS, delivery, PUBLISH } from "../support/publishing.js";
import { DAY, Sandbox } from "../support/sandbox.js";
import { configured, linesOf, serve, types } from "./support.js";

const TO_FILE = { catalogs: [{ openlineage: "events.jsonl" }] };

test("a publication is a START and a COMPLETE that describe the release and its targets", async () => {
  const project = configured(TO_FILE);
  await project.publish();
  const [start, end, more] = linesOf(project);
  expect([start.eventType, start.outputs, end.eventType, more]).toEqual(["START", [], "COMPLETE", undefined]);
  expect(start.run.runId).toMatch(/^[0-9a-f]{8}-[0-9a-f]{4}-7[0-9a-f]{3}-8[0-9a-f]{3}-[0-9a-f]{12}$/);
  expect(end).toMatchObject({ run: { runId: start.run.runId }, job: { namespace: "shop", name: "t" } });
  const source = { namespace: "file", name: project.path("t.csv") };
  expect(end.inputs).toMatchObject([source]);
  expect(end.inputs[0].inputFacets.dataQualityAssertions.assertions).toContainEqual(
    expect.objectContaining({ assertion: "type:id", column: "id", success: true }),
  );
  expect(end.outputs.map(({ name }) => name)).toEqual([
    "t",
    project.path("out/latest.csv"),
    project.path("out/v000001.csv"),
  ]);
  expect(end.outputs[0]).toMatchObject({
    namespace: "dataraft://shop",
    facets: {
      schema: {
        fields: [
          { name: "id", type: "integer" },
          { name: "v", type: "string" },
        ],
      },
      version: { datasetVersion: "v000001" },
      columnLineage: { fields: { v: { inputFields: [{ ...source, field: "v" }] } } },
    },
    outputFacets: { outputStatistics: { rowCount: 3, fileCount: 1 } },
  });
});

test("lineage goes through products that are only built, and stops at those that are published", async () => {
  const project = configured(TO_FILE, new Sandbox().insurance());
  const direct = ({ outputs }) =>
    outputs[0].facets.columnLineage.fields.outstanding.inputFields.flatMap(({ name, transformations }) =>
      transformations[0].type === "DIRECT" ? name : [],
    );
  await project.publish({ id: "monthly_performance" });
  expect(direct(linesOf(project).at(-1)).sort()).toEqual([
    project.path("fixtures/payments.csv"),
    project.path("fixtures/policies.csv"),
  ]);
  await project.call("publish", { select: ["+monthly_performance"], businessDate: DAY, force: true });
  const last = linesOf(project).at(-1);
  expect([last.job.name, ...new Set(direct(last))]).toEqual(["monthly_performance", "portfolio", "payment_totals"]);
  expect(new Set(linesOf(project).map(({ run }) => run.runId)).size).toBe(linesOf(project).length / 2);
});

test.each([
  ["blocked", (project) => project.write("t.csv", "id,v\ncanary,a\n"), /t failed type:id/],
  ["missing", (project) => project.remove("t.csv"), /ended as missing/],
  ["partial", (project) => project.write("out/latest.csv", "theirs"), /port latest failed/],
])("a %s publication is a FAIL without outputs or values", async (status, harm, message) => {
  const project = configured(TO_FILE);
  harm(project);
  expect((await project.publish()).status).toBe(status);
  const events = linesOf(project);
  expect([types(events), events.flatMap(({ outputs }) => outputs)]).toEqual([["START", "FAIL"], []]);
  expect(events[1].run.facets.errorMessage.message).toMatch(message);
  expect(project.read("events.jsonl")).not.toContain("canary");
});

test("a swapped file is the input, and an upstream failure is told of the product that it stops", async () => {
  const project = configured(TO_FILE, new Sandbox().insurance());
  await project.cli([...PUBLISH, "--source", "policies=fixtures/bad/policies.csv"], { code: 1 });
  const [, { inputs, run }] = linesOf(project);
  const { assertions } = inputs.find(({ name }) => name === project.path("fixtures/bad/policies.csv")).inputFacets
    .dataQualityAssertions;
  expect(assertions.some(({ success }) => !success)).toBe(true);
  expect(run.facets.errorMessage.message).toMatch(/skipped: it needs policies. policies failed/);
});

test.each(["retry", PUBLISH.join(" ")])(
  "`%s` that finishes a partial release is a run that completes",
  async (command) => {
    const project = configured(TO_FILE).write("out/latest.csv", "theirs");
    await project.publish();
    project.remove("out/latest.csv");
    if (command === "retry") project.write("specs/broken.yaml", "kind: Nonsense");
    await project.cli(command);
    expect(types(linesOf(project))).toEqual(["START", "FAIL", "START", "COMPLETE"]);
    expect(linesOf(project)[3].outputs).toHaveLength(3);
  },
);

test("cached, run and test send nothing; a rollback names the release that is current again", async () => {
  const project = configured({ ...TO_FILE, hooks: { published: ["tee", "-a", "hooked"] } });
  project.spec("Test", "publishes", {
    product: "t",
    publish: true,
    business_date: DAY,
    expect: { status: "published" },
  });
  await project.cli("test");
  await project.check();
  expect([project.exists("events.jsonl"), project.exists("hooked")]).toEqual([false, false]);
  await project.publish();
  expect((await project.publish()).status).toBe("cached");
  await project.write("t.csv", delivery("second")).publish();
  await project.call("rollback", "t", { to: "v1" });
  const versions = linesOf(project).flatMap(({ outputs }) => outputs[0]?.facets.version.datasetVersion ?? []);
  expect(versions).toEqual(["v000001", "v000002", "v000001"]);
  expect(linesOf(project, "hooked").map(({ command }) => command)).toEqual(["publish", "publish", "rollback"]);
});

test("a variable in a path stays as written", async () => {
  const project = configured(
    TO_FILE,
    new Sandbox().write("canary/t.csv", delivery("a")).product(undefined, COLUMNS, { file: "${DIR}/t.csv" }),
  );
  await project.cli([...PUBLISH, "t"], { env: { DIR: project.path("canary") } });
  expect(linesOf(project)[1].inputs[0].name).toBe("${DIR}/t.csv");
  expect(project.read("events.jsonl")).not.toContain("canary");
});

test.each([
  [{}, "", "/api/v1/lineage"],
  [{}, "/api/v1/lineage/", "/api/v1/lineage"],
  [{}, "/behind/api?tenant=a", "/behind/api/v1/lineage?tenant=a"],
  [{ endpoint: "/events" }, "", "/events"],
])("with %j, the URL's path %j leads to %s", async (settings, path, expected) => {
  const server = await serve();
  await configured({ catalogs: [{ openlineage: server.url + path, ...settings }] }).publish();
  expect(server.requests.map((request) => `${request.method} ${request.path}`)).toEqual(
    Array(2).fill(`POST ${expected}`),
  );
});

test.each([
  ['{"a":1}\n{"b', '{"a":1}\n{"b":2}\n'],
  ['{"a":1}\n{"b":2}\n', '{"a":1}\n{"b":2}\n'],
  ['{"a":1}', '{"a":1}\n{"b":2}\n'],
])("a file that was left as %j gets the line whole, and once", (before, after) => {
  const project = new Sandbox().write("events", before);
  appendLine(project.path("events"), '{"b":2}');
  expect(project.read("events")).toBe(after);
});
