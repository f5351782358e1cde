// What a port's location holds, after others have used it.
import { cpSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { COLUMNS, delivery, PUBLISH, port, statuses, visibleFiles } from "../support/publishing.js";
import { DAY, productIn, Sandbox } from "../support/sandbox.js";

const withPort = (file, target) =>
  new Sandbox().product(delivery("first"), COLUMNS, { outputs: [port("p", file, target)] });
const at = (OUT, code) => ({ env: { OUT }, code });
const statusOf = async (project, options) => (await project.json("status", options)).products[0];

describe("a variable in the target", () => {
  test("makes each of its values a location of its own", async () => {
    const project = withPort("${OUT}/t.csv");
    await project.cli(PUBLISH, at("prod-canary"));
    await project.write("t.csv", delivery("second")).cli(PUBLISH, at("trial"));
    expect(await statusOf(project, at("prod-canary"))).toMatchObject({
      delivery: "partial",
      notes: [{ problem: expect.stringContaining("does not have v000002") }],
    });
    await project.cli(PUBLISH, at("prod-canary"));
    expect(project.read("prod-canary/t.csv")).toBe(delivery("second"));
    for (const place of ["prod-canary", "trial"])
      expect((await statusOf(project, at(place))).delivery).toBe("published");
    expect(project.everything("releases")).not.toContain("canary");
  });

  test("a later date that went elsewhere supersedes nothing here", async () => {
    const project = withPort("${OUT}/t.csv");
    await project.cli(PUBLISH, at("prod"));
    await project.cli("publish --business-date 2026-10-03", at("trial"));
    await project.write("t.csv", delivery("corrected")).cli(PUBLISH, at("prod"));
    await project.cli(PUBLISH, at("trial"));
    expect([project.read("prod/t.csv"), project.read("trial/t.csv")]).toEqual([
      delivery("corrected"),
      delivery("first"),
    ]);
  });

  test("a first publication to a new place writes there, whatever went elsewhere", async () => {
    const project = withPort("${OUT}/t.csv");
    await project.cli(PUBLISH, at("trial"));
    await project.cli("publish --business-date 2026-10-03", at("trial"));
    await project.cli(PUBLISH, at("prod"));
    expect(project.read("prod/t.csv")).toBe(delivery("first"));
  });

  test("a delivery to another place does not clear one that failed here", async () => {
    const project = withPort("${OUT}/t.csv").write("prod", "in the way");
    await project.cli(PUBLISH, at("prod", 4));
    await project.cli(PUBLISH, at("trial"));
    project.remove("prod");
    expect((await statusOf(project, at("prod"))).delivery).toBe("partial");
    await project.cli("retry", at("prod"));
    expect(project.read("prod/t.csv")).toBe(delivery("first"));
  });

  test("an append table gets only its own dates, and is told of a rollback that was made elsewhere", async () => {
    const outputs = [{ id: "p", target: { duckdb: "${OUT}.duckdb", table: "t", mode: "append" } }];
    const project = new Sandbox().product(delivery("first", 1), COLUMNS, { outputs });
    const datesIn = async (name) => {
      const source = { duckdb: project.path(`${name}.duckdb`), table: "t", extra: "ignore" };
      const reader = new Sandbox().spec("Product", "t", {
        source,
        contract: { key: "business_date", columns: { business_date: "date" } },
      });
      return (await reader.accepted()).map(({ business_date }) => business_date.slice(8));
    };
    for (const [day, place] of ["prod", "trial", "prod"].entries())
      await project.cli(`publish --business-date 2026-10-0${day + 1}`, at(place));
    expect([await datesIn("prod"), await datesIn("trial")]).toEqual([["01", "03"], ["02"]]);
    await project.cli("rollback t --to v1", at("trial"));
    expect((await project.cli("verify", at("prod", 1))).said).toContain("withdrawn rows of 2026-10-03");
    await project.cli((await statusOf(project, at("prod"))).notes[0].command.replace("dataraft ", ""), at("prod"));
    expect(await datesIn("prod")).toEqual(["01"]);
  });

  test("may replace a path that is written out, and follow a folder that was moved", async () => {
    const project = withPort("out/t.csv");
    await project.publish();
    const before = visibleFiles(project);
    await project.edit("specs/Product-t.yaml", "out/", "${OUT}/").cli(PUBLISH, at(project.path("out")));
    expect(visibleFiles(project)).toEqual(before);
    await project.write("t.csv", delivery("second")).cli(PUBLISH, at("out"));
    cpSync(project.path("out"), project.path("moved"), { recursive: true });
    await project.write("t.csv", delivery("third")).cli(PUBLISH, at("moved"));
    expect([project.read("out/t.csv"), project.read("moved/t.csv")]).toEqual([delivery("second"), delivery("third")]);
  });

  test("that is not set leaves the answer unknown", async () => {
    const project = withPort("${OUT}/t.csv");
    await project.cli(PUBLISH, at("prod"));
    expect((await statusOf(project)).delivery).toBe("unknown");
    expect((await project.cli("verify -q")).said).toContain("OUT is not set");
    expect((await project.cli(PUBLISH, { code: 4 })).said).toContain("OUT is not set");
  });
});

describe.each(["out/t.csv", "out/{business_date}.csv"])("a changed %s", (file) => {
  const path = file.replace("{business_date}", DAY);

  test.each(["", `${delivery("first")}9,added\n`])("is reported, kept, and restored on request", async (text) => {
    const project = withPort(file);
    await project.publish();
    project.write(path, text);
    const { delivery: answer, notes } = await statusOf(project);
    expect(answer).toBe("modified");
    expect((await project.json("verify", { code: 1 })).ports).toMatchObject([{ location: path, status: "modified" }]);
    await project.cli(PUBLISH, { code: 4 });
    await project.cli("retry", { code: 4 });
    expect(project.read(path)).toBe(text);
    await project.cli(notes[0].command.replace("dataraft ", ""));
    expect([project.read(path), (await statusOf(project)).notes]).toEqual([delivery("first"), []]);
  });

  test("is restored at once with overwrite", async () => {
    const project = withPort(file, { overwrite: true });
    await project.publish();
    expect([(await project.write(path, "").publish()).status, project.read(path)]).toEqual([
      "cached",
      delivery("first"),
    ]);
  });
});

test("a file with a fixed name that a consumer took does not fail verify, and is restored", async () => {
  const project = withPort("out.csv");
  await project.publish();
  project.remove("out.csv");
  expect((await statusOf(project)).delivery).toBe("missing");
  const { ports } = await project.json("verify");
  expect(ports).toMatchObject([{ status: "collected", message: "out.csv is gone." }]);
  await project.cli(ports[0].command.replace("dataraft ", ""));
  expect(project.read("out.csv")).toBe(delivery("first"));
});

test("retry --redeliver restores a changed file from the release, and sends nothing else again", async () => {
  const outputs = [port("a", "a.csv"), port("b", "out/{business_date}.csv")];
  const project = new Sandbox().product(delivery("first"), COLUMNS, { outputs });
  await project.publish();
  for (const name of ["t.csv", "out"]) project.remove(name);
  await project.write("a.csv", "").call("retry", { redeliver: true });
  expect([project.read("a.csv"), project.exists("out")]).toEqual([delivery("first"), false]);
});

test("--redeliver does not replace a file that the port never wrote", async () => {
  const project = withPort("budget.csv").write("budget.csv", "precious");
  expect([statuses(await project.publish({ redeliver: true })), project.read("budget.csv")]).toEqual([
    ["failed"],
    "precious",
  ]);
});

test.each(["out/{business_date}.csv", "out/{release}.csv", "out/{business_date:%Y}/t.csv"])(
  "%s is handed over once for each content",
  async (file) => {
    const project = withPort(file);
    const collect = () => {
      const isThere = project.exists("out");
      if (isThere) project.remove("out");
      return isThere;
    };
    const sends = async (options) => {
      expect(statuses(await project.publish(options))).toEqual(["published"]);
      return collect();
    };
    expect([await sends(), await sends(), await sends({ redeliver: true }), await sends()]).toEqual([
      true,
      false,
      true,
      false,
    ]);
    expect([(await statusOf(project)).delivery, (await project.json("verify")).ports[0].status]).toEqual([
      "published",
      "collected",
    ]);
    expect(await sends({ force: true })).toBe(file.includes("release"));
    project.write("t.csv", delivery("corrected"));
    expect([await sends(), await sends()]).toEqual([true, false]);
    // The consumer has the withdrawn rows, and needs the earlier ones again unless they have a name of their own.
    await project.call("rollback", "t", { to: "v1" });
    expect(collect()).toBe(!file.includes("release"));
  },
);

describe("a current release that is dated in the future", () => {
  const follow = async (project, remedy) => {
    for (const command of /`(.*)`/.exec(remedy)[1].split(" && ")) await project.cli(command.replace("dataraft ", ""));
  };

  test.each([true, false])(
    "stops publications until its remedy is followed (earlier release: %s)",
    async (hasEarlier) => {
      const project = withPort("out.csv");
      if (hasEarlier) await project.publish({ businessDate: "2026-10-01" });
      await project.write("t.csv", delivery("second")).publish({ businessDate: "2162-10-02", allowFuture: true });
      if (!hasEarlier) project.write("t.csv", delivery("third"));
      expect((await statusOf(project)).notes[0].problem).toContain("in the future");
      const { error } = productIn(await project.json([...PUBLISH, "-q"], { code: 1 }));
      await follow(project, error.remedy);
      await project.cli(PUBLISH);
      expect(project.read("out.csv")).toBe(project.read("t.csv"));
    },
  );

  test("includes one for tomorrow that was written by a clock a day ahead", async () => {
    const project = withPort("out.csv").write(
      "ahead.cjs",
      "globalThis.Date = class extends Date { constructor(...a) { super(...(a.length ? a : [Date.now()])); } static now() { return super.now() + 864e5; } };",
    );
    const tomorrow = new Date(Date.now() + 864e5).toISOString().slice(0, 10);
    const meant = withPort("out.csv");
    await meant.publish({ businessDate: tomorrow });
    await meant.cli("publish");
    await project.cli("publish", { launcher: [process.execPath, "--require", project.path("ahead.cjs")] });
    expect((await project.cli("publish -q", { code: 1 })).said).toContain("in the future");
  });
});
