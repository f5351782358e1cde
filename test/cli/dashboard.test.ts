import { readdirSync, statSync } from "node:fs";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { Watch } from "../../src/features/watch/watch.js";
import { clipped, wrapped } from "../../src/views/dashboard/fit.js";
import { printable, red, widthOf } from "../../src/views/style.js";
import { Sandbox } from "../support/sandbox.js";
import { hasTmux, shellIn, terminal } from "../support/terminal.js";

const small = () => new Sandbox().product("n\n1\n", { n: "integer" }, { outputs: [{ id: "out" }] });

function everyFile(project) {
  return readdirSync(project.root, { recursive: true }).map((name) => [name, statSync(project.path(name)).mtimeMs]);
}

test.each([
  ["ui", "needs a terminal"],
  ["ui --json", "no JSON output"],
])("%s is refused, and points to status", async (command, why) => {
  const { stderr } = await small().cli(command, { code: 2 });
  expect(stderr).toMatch(new RegExp(`${why}.*dataraft status`, "s"));
});

test("a watch asks again only about what has changed, and what is made from it", async () => {
  const project = small()
    .product("n\n1\n", { n: "integer" }, { id: "other" })
    .spec("Product", "after", { source: { product: "t" }, contract: { columns: { n: "integer" } } });
  const watch = new Watch(project.root, new AbortController().signal);
  const { products: before } = await watch.poll();
  const loaded = watch.project;
  expect(await watch.poll()).toBeUndefined();
  await project.publish();
  const { products } = await watch.poll();
  expect(products.filter((product) => !before.includes(product)).map(({ id }) => id)).toEqual(["t", "after"]);
  expect(watch.project).toBe(loaded);
  expect(await watch.poll()).toBeUndefined();

  const data = project.list("releases/t/v000001").find((name) => name.endsWith(".parquet"));
  project.write(`releases/t/v000001/${data}`, "damaged");
  expect((await watch.poll()).products.find(({ id }) => id === "t").integrity).toBe("modified");
  project.write("releases/_history/other.jsonl", "{damaged}");
  const other = (await watch.poll()).products.find(({ id }) => id === "other");
  expect([other.execution, other.notes[0].problem]).toEqual(["unknown", expect.stringContaining("other.jsonl")]);
});

test("no line is wider than its room, and wrapping loses no text", () => {
  const text = fc.string({ unit: fc.constantFrom("a", " ", "界", "e\u0301", "\x1b", "\n", red("b c")), maxLength: 80 });
  fc.assert(
    fc.property(text, fc.integer({ min: 8, max: 40 }), fc.nat(30), (line, width, left) => {
      const lines = wrapped(line, width);
      for (const one of [...lines, clipped(line, width, left)]) expect(widthOf(one)).toBeLessThanOrEqual(width);
      expect(printable(lines.join("")).replaceAll(" ", "")).toBe(printable(line).replace(/\s/g, ""));
    }),
  );
});

describe.runIf(hasTmux)("in a terminal", () => {
  test("every pane is reached by keyboard, and nothing is written", async () => {
    const project = new Sandbox().insurance();
    await project.cli("publish --business-date today");
    await project.cli("publish --business-date today --source policies=fixtures/bad/policies.csv", { code: 1 });
    const before = everyFile(project);
    const { press, shows, screen } = terminal(project, "ui");
    await shows(/^ {2}monthly_performance +skipped +passed +published +\w+ +verified +blocked$/m);
    expect(screen().split("\n")[23]).toContain("q quit");
    press("/", "blocked", "Enter");
    await shows(/› policies +blocked +failed.*1 of 3.*failed type:premium/s);
    press("Enter");
    await shows(/\[1 Overview\].*ended as blocked/s);
    press("Tab");
    await shows(/failed premium_non_negative.*passed readable/s);
    press("3");
    await shows(/fixtures\/bad\/policies.csv:\d+ +\d+/);
    press("n", "n", "4");
    await shows(/reporting_extract published/);
    press("5");
    await shows(/Mon +Tue +Wed/);
    press("6");
    await shows(/v000001 .* current/);
    press("7");
    await shows(/Upstream.*─ fixtures\/policies.csv.*Downstream/s);
    press("Escape");
    await shows("› monthly_performance");
    press("q");
    await shows(/^exit 0\n/);
    expect(everyFile(project)).toEqual(before);
  });

  test("it follows runs and specs, under CI too, and outlives what is broken", async () => {
    const project = small();
    const { shows, press, screen } = terminal(project, "ui", { CI: "true" });
    await shows(/t +never run/);
    await project.publish();
    await shows(/t +published +passed/);
    project.write("specs/broken.yaml", "kind: Prodct\nid: x\n");
    await shows(/specs\/broken.yaml:1:\d.*t +published/s);
    project.remove("specs/broken.yaml");
    project.product("n\n1\n", { n: "integer" }, { id: "u" });
    await shows(/u +never run/);
    expect(screen()).not.toContain("broken");
    project.write("releases/t/v000001/manifest.json", "{");
    await shows(/t +published .* unreadable/);
    press("6");
    await shows(/v000001.*The record/);
  });

  test("500 products scroll, and the screen follows its size", async () => {
    const project = new Sandbox();
    const ids = Array.from({ length: 500 }, (_, index) => `a_product_with_a_very_long_name_${1000 + index}`);
    const spec = (id) => `kind: Product\nid: ${id}\nsource: {file: t.csv}\ncontract: {columns: {n: integer}}\n`;
    const { shows, press, tmux, screen } = terminal(project.write("specs/all.yaml", ids.map(spec).join("---\n")), "ui");
    await shows(/› a_product\w*…\w*1000 +never run.* none\n/);
    press("jjjk", "Down");
    await shows(" 4 of 500");
    press("NPage");
    await shows(" 18 of 500");
    press("End");
    await shows(/› \S+1499/);
    for (const [columns, rows, header] of [
      [160, 50, "dependencies"],
      [80, 24, "inputs"],
    ]) {
      tmux("resize-window", "-x", `${columns}`, "-y", `${rows}`);
      await shows(new RegExp(`${header}.*\\n─{${columns}}\\n[^\\n]*q quit\\n$`, "s"));
      expect(screen().split("\n")).toHaveLength(rows + 1);
    }
    tmux("resize-window", "-x", "30", "-y", "5");
    await shows("too small");
  });

  test.each([
    ["ui", false],
    ["ui --reveal", true],
  ])("%s scrolls wide rows, masks as it is told, and obeys no control character", async (command, isRevealed) => {
    const wide = Array.from({ length: 12 }, (_, index) => `a_wide_column_${index}`);
    const project = new Sandbox().product(
      `n,secret,note,${wide}\nx,hidden-value,\x1b]2;taken\x07\x1b[2J,${wide}\n`,
      {
        n: "integer",
        secret: { type: "string", classification: "pii" },
        ...Object.fromEntries(["note", ...wide].map((name) => [name, "string"])),
      },
      { description: "\x1b]2;taken\x07" },
    );
    await project.check();
    const { shows, press, screen, tmux } = terminal(project, command);
    await shows("› t");
    press("1");
    await shows("\\u001b]2;taken");
    press("3");
    await shows("\\u001b[2J");
    expect(screen().includes("hidden-value")).toBe(isRevealed);
    press("l".repeat(20));
    await shows(/a_wide_column_11$/m);
    expect(tmux("display", "-p", "#{pane_title}")).not.toContain("taken");
  });

  test.each(["q", "C-c", "SIGTERM"])("%s gives the terminal back as it was", async (how) => {
    const project = small();
    const line = `echo before; stty -g >was; sh -c 'echo $$ >pid; exec dataraft ui'; code=$?; stty -g >is; echo "exit $code"; sleep 100`;
    const { shows, press, tmux } = shellIn(project, line);
    const modes = () => tmux("display", "-p", "#{alternate_on} #{cursor_flag} #{wrap_flag}");
    await shows("never run");
    expect(modes()).toBe("1 0 0\n");
    if (how === "SIGTERM") process.kill(Number(project.read("pid")), how);
    else press(how);
    await shows(/^before\nexit 0\n+$/);
    expect([modes(), project.read("is")]).toEqual(["0 1 1\n", project.read("was")]);
  });
});
