import { readdirSync, readlinkSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { ifExists } from "../../src/base/files.js";
import { Database } from "../../src/engines/duckdb/database.js";
import { Locks } from "../../src/storage/local/locks.js";
import { DAY, Sandbox } from "../support/sandbox.js";

function openLockFiles() {
  const paths = readdirSync("/proc/self/fd").map((name) => ifExists(() => readlinkSync(`/proc/self/fd/${name}`)));
  return paths.filter((path) => path?.endsWith(".lock"));
}

// Closing any descriptor of a file ends the process's lock on it, even one that was taken since.
test.runIf(process.platform === "linux")(
  "closed locks leave no file open, and a later holder keeps its lock",
  async () => {
    const project = new Sandbox({ inBucket: false }).product("id\n1\n", { id: "integer" });
    const database = await Database.open({});
    const [first, other] = [await Locks.open(project.path("releases/_locks"), database), await database.connect()];
    expect(await first.tryTake("product-t")).toBe(true);
    await other.rows("select * from duckdb_tables()");
    await expect(other.rows("select * from missing")).rejects.toThrow();
    expect(openLockFiles()).toHaveLength(1);
    await first.close();
    expect(openLockFiles()).toEqual([]);

    const second = await Locks.open(project.path("releases/_locks"));
    expect(await second.tryTake("product-t")).toBe(true);
    await sleep(200);
    await project.cli(`publish t --business-date ${DAY} --wait 0`, { code: 3 });
    await second.close();
    await project.cli(`publish t --business-date ${DAY} --wait 0`);
  },
);
