import { symlinkSync } from "node:fs";
import { expect, test } from "vitest";
import { Sandbox } from "../support/sandbox.js";

function small() {
  return new Sandbox().product("id\n1\n", { id: "integer" });
}

test("the default is under the project's root, and --out starts from the working folder", async () => {
  const project = small().write("below/.keep", "");
  const cwd = project.path("below");
  expect((await project.cli("docs", { cwd })).stdout).toContain(project.path("site/index.html"));
  expect(await project.json("docs --out a/b", { cwd })).toMatchObject({
    index: project.path("below/a/b/index.html"),
    products: 1,
  });
  expect(project.read("below/a/b/site.css")).toContain("color-scheme");
  expect((await project.cli("docs --quiet")).said).toBe("");
});

test("the page of a removed product goes, and other people's files stay", async () => {
  const project = small().product("id\n1\n", { id: "integer" }, { id: "old" });
  await project.call("docs");
  project.write("site/CNAME", "mine").write("site/product-notes.html", "mine").remove("specs/Product-old.yaml");
  expect((await project.call("docs")).removed).toEqual(["product-old.html"]);
  expect(project.exists("site/product-old.html")).toBe(false);
  expect([project.read("site/CNAME"), project.read("site/product-notes.html")]).toEqual(["mine", "mine"]);

  project.product("id\n1\n", { id: "integer" }, { id: "notes" });
  await expect(project.call("docs")).rejects.toThrow("would replace product-notes.html");
  expect(project.read("site/product-notes.html")).toBe("mine");
});

test("neither the list nor a link leads out of the folder", async () => {
  const project = small().write("precious", "mine");
  await project.call("docs");
  project.write("site/.dataraft-site", `${project.read("site/.dataraft-site")}../precious\n`).remove("site/index.html");
  symlinkSync(project.path("precious"), project.path("site/index.html"));
  await project.call("docs");
  expect(project.read("precious")).toBe("mine");
  expect(project.read("site/index.html")).toContain("<!doctype html>");
});

test.each([
  ["web", "files that `dataraft docs` did not write"],
  [".", "files that `dataraft docs` did not write"],
  ["specs", "specs folder"],
  ["link/site", "specs folder"],
  ["releases/site", "releases folder"],
  ["t.csv", "would replace a file"],
  ["-", "A site is a folder"],
])("--out %s is refused", async (out, why) => {
  const project = small().write("web/index.html", "mine");
  symlinkSync(project.path("specs"), project.path("link"));
  const before = [project.list("."), project.list("specs")];
  const { stderr } = await project.cli(["docs", "--out", out], { code: 2 });
  expect(stderr).toContain(why);
  expect(stderr).toContain("Give --out");
  expect([project.list("."), project.list("specs")]).toEqual(before);
  expect(project.read("web/index.html")).toBe("mine");
});
