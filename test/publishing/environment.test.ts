// biome-ignore-all lint/suspicious/noTemplateCurlyInString: this is how specs name a variable
import { readdirSync, statSync } from "node:fs";
import { expect, test } from "vitest";
import { COLUMNS, delivery, port } from "../support/publishing.js";
import { Sandbox } from "../support/sandbox.js";

test("a path reads the environment, and the value is shown and stored nowhere", async () => {
  const outside = new Sandbox().write("canary/in/1.csv", delivery("x")).write("canary/out", "in the way");
  const project = new Sandbox().product(undefined, COLUMNS, {
    file: "${SHARE}/in/*.csv",
    quality: [{ check: "id > 0", action: "warn" }],
    outputs: [port("p", "${SHARE}/out/${RELEASE}.csv")],
  });
  const env = { SHARE: `${outside.path("canary")}/`, RELEASE: "canary2" };
  const said = [await project.cli("publish", { code: 4, env })];
  expect((await project.cli("retry", { code: 4 })).said).toContain("SHARE is not set");
  outside.remove("canary/out");
  for (const command of ["retry", "publish", "rows t", "inspect t", "lineage t@v1", "status"])
    said.push(await project.cli(command, { env }));
  outside.remove("canary/in");
  said.push(await project.cli("run", { code: 3, env }));
  expect(outside.read("canary/out/canary2.csv")).toBe(delivery("x"));
  const stored = readdirSync(project.root, { recursive: true }).filter((name) => statSync(project.path(name)).isFile());
  const everything = [...said.map((result) => result.said), ...stored.map((name) => project.read(name))].join("\n");
  expect([everything.includes("${SHARE}/in/1.csv"), everything.includes("canary")]).toEqual([true, false]);
});

test.each([
  ["{", "is damaged"],
  ['{"format_version":99}', "was written by a newer DataRaft"],
])("the message about the record %s does not show the store's variable", async (text, problem) => {
  const project = new Sandbox({ inBucket: false }).product(delivery("x"), COLUMNS);
  project.write("dataraft.yaml", "releases: ${STORE}/all").write("canary/all/t/_withdrawn.json", text);
  const { said } = await project.cli("publish t", { code: 3, env: { STORE: project.path("canary") } });
  expect(said).toContain(`\${STORE}/all/t/_withdrawn.json ${problem}`);
  expect(said + project.everything("canary/all/_runs")).not.toContain("canary");
});
