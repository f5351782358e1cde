// What every ObjectStore must do. An implementation's test file calls this with a function that opens an empty one.
import { readFileSync, writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { sha256 } from "../../src/base/hash.js";

const text = async (objects, key) => (await objects.get(key))?.toString();
const names = async (objects, folder) => (await objects.list(folder)).filter((name) => !name.startsWith(".")).sort();

export function testObjectStore(open) {
  test("objects are written, replaced, listed and deleted", async () => {
    const objects = await open();
    expect([await objects.get("a/b"), await objects.hash("a/b"), await objects.list("a")]).toEqual([
      undefined,
      undefined,
      [],
    ]);
    await objects.put("a/b", "old");
    const stamp = await objects.stamp("a");
    await objects.put("a/b", "néw");
    await objects.put("a/c/empty", "");
    expect([await text(objects, "a/b"), await text(objects, "a/c/empty")]).toEqual(["néw", ""]);
    expect(await names(objects, "a")).toEqual(["b", "c"]);
    expect(await objects.stamp("a")).not.toBe(stamp);
    await objects.delete("a/b");
    await objects.delete("a/b", true);
    await objects.delete("a/c/empty/below-an-object");
    await objects.deleteFolderIfEmpty("a/c");
    expect([await objects.exists("a/b"), await objects.exists("a/c/empty")]).toEqual([false, true]);
    await objects.deleteFolder("a");
    await objects.createFolder("d");
    expect(await names(objects, "")).toEqual(["d"]);
    await objects.deleteFolderIfEmpty("d");
    expect(await names(objects, "")).toEqual([]);
  });

  test("of concurrent writers, one creates or moves an object, and all append", async () => {
    const objects = await open();
    const writers = ["1", "2", "3", "4"];
    const winners = async (act) => (await Promise.all(writers.map(act))).flatMap((won, at) => (won ? writers[at] : []));
    const created = await winners((id) => objects.putIfAbsent("a/one", id));
    expect(created).toEqual([await text(objects, "a/one")]);
    const moved = await winners((id) => objects.move("a/one", `b/${id}`));
    expect([moved.length, await objects.exists("a/one"), await names(objects, "b")]).toEqual([1, false, moved]);
    expect(await objects.move("b", "c")).toBe(true);
    expect(await text(objects, `c/${moved[0]}`)).toBe(created[0]);
    await Promise.all(writers.map((id) => objects.append("log/all", id)));
    expect([...(await text(objects, "log/all"))].sort()).toEqual(writers);
  });

  test("a new folder exists from its commit, until it is retracted", async () => {
    const objects = await open();
    await objects.put(`${await objects.beginFolder("p/1")}/left-by-a-kill`, "x");
    const first = await objects.beginFolder("p/1");
    await objects.putFile(`${first}/data`, async (file) => writeFileSync(file, "rows"), true);
    expect(await objects.persist(`${first}/data`)).toEqual({ sha256: sha256("rows"), bytes: 4 });
    expect(await names(objects, "p")).not.toContain("1");
    await objects.commitFolder("p/1", "manifest", "one");
    await objects.abortFolder("p/1");
    expect(await names(objects, "p/1")).toEqual(["data", "manifest"]);
    await objects.put(`${await objects.beginFolder("p/2")}/aborted`, "x");
    await objects.abortFolder("p/2");
    expect(await names(objects, "p")).toEqual(["1"]);
    const file = await objects.localFile("p/1/data");
    expect(readFileSync(file, "utf8")).toBe("rows");
    expect(objects.localFolders().some((folder) => file.startsWith(folder))).toBe(true);
    expect([await objects.hash("p/1/data"), await objects.isUnrestricted("p/1/data")]).toEqual([sha256("rows"), false]);
    expect([await objects.size("p/1/data"), await objects.size("p/1/none")]).toEqual([4, undefined]);
    await objects.retractFolder("p/1");
    expect(await names(objects, "p")).toEqual([]);
  });

  test("a lease has one holder until it is released or closed", async () => {
    const objects = await open();
    const [first, second] = [await objects.openLeases(), await objects.openLeases()];
    expect([await first.tryTake("a-0"), await second.take("a-0", 0)]).toEqual([true, false]);
    expect(await second.takeFirstFree((slot) => `a-${slot}`)).toBe("a-1");
    await first.release("a-0");
    expect(await second.tryTake("a-0")).toBe(true);
    second.close();
    expect(await first.tryTake("a-1")).toBe(true);
    first.close();
  });
}
