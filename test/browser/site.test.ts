// The catalog site in Chromium, opened from disk.
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { dailyReleases, HOSTILE, hostileProject, largeProject } from "../site/projects.js";
import { Sandbox } from "../support/sandbox.js";

// biome-ignore lint/suspicious/noImplicitAnyLet: tests have no annotations
let browser;

beforeAll(async () => {
  const executablePath = process.env.PATH.split(delimiter)
    .map((folder) => join(folder, "chromium"))
    .find(existsSync);
  if (!executablePath) throw new Error("These tests need `chromium` on PATH. On Debian: apt-get install chromium.");
  browser = await chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
});
afterAll(() => browser?.close());

/** Whatever a test then does, no request may leave the site, no dialog open, and no script fail or be refused. */
async function visit(project, options = {}) {
  await project.cli("docs");
  const site = `${pathToFileURL(project.path("site"))}/`;
  const page = await browser.newPage({ offline: true, ...options });
  const faults = [];
  page.on("request", (request) => request.url().startsWith(site) || faults.push(request.url()));
  page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("dialog", (dialog) => faults.push("a dialog") && dialog.dismiss());
  onTestFinished(async () => {
    await page.close();
    expect(faults).toEqual([]);
  });
  const open = (file) => page.goto(site + file);
  await open("index.html");
  return { page, open };
}

test("the graph leads from product to product, by mouse and by keyboard", async () => {
  const { page } = await visit(new Sandbox().insurance());
  await page.getByRole("link", { name: "Lineage" }).click();
  await page.locator("#node-portfolio").click();
  await page.waitForURL(/product-portfolio\.html$/);
  await page.locator("#node-brokers").focus();
  expect(await page.locator(".edge.near").count()).toBe(2);
  await page.keyboard.press("Enter");
  await page.waitForURL(/product-brokers\.html$/);
  expect(await page.locator("h1").textContent()).toBe("brokers");
});

test("search finds products and columns, from the keyboard", async () => {
  const { page } = await visit(new Sandbox().insurance());
  await page.keyboard.press("/");
  await page.keyboard.type("region");
  expect(await page.locator("#found b").allTextContents()).toEqual([
    "brokers.region",
    "monthly_performance.region",
    "portfolio.region",
    "brokers",
    "portfolio",
  ]);
  for (const key of ["ArrowDown", "ArrowDown", "Enter"]) await page.keyboard.press(key);
  await page.waitForURL(/product-monthly_performance\.html#column-region$/);
  expect(await page.locator("tr:target").textContent()).toContain("brokers.region");
  await page.fill("#search", "no such thing");
  expect(await page.locator("#found").textContent()).toBe("Nothing found");
  await page.keyboard.press("Escape");
  expect(await page.locator("#found").isVisible()).toBe(false);
});

test("the theme follows the system until it is toggled, and then holds across pages", async () => {
  const { page, open } = await visit(new Sandbox().insurance(), { colorScheme: "dark" });
  const isDark = () =>
    page.evaluate(() => Number(getComputedStyle(document.body).backgroundColor.match(/\d+/)[0]) < 128);
  expect(await isDark()).toBe(true);
  await page.getByRole("button", { name: "Dark theme", pressed: true }).click();
  expect(await isDark()).toBe(false);
  await open("lineage.html");
  expect(await isDark()).toBe(false);
});

test("hostile text does not run, even without the content security policy", async () => {
  const project = await hostileProject();
  const { page, open } = await visit(project, { bypassCSP: true });
  for (const file of project.list("site").filter((name) => name.endsWith(".html"))) {
    await open(file);
    await page.fill("#search", "onerror");
    expect(await page.locator("#found li").count()).toBe(2);
    expect(await page.locator("img, script:not([src]), [onerror], [href^=javascript]").count()).toBe(0);
    expect(await page.title()).toContain(HOSTILE);
  }
  await page.locator("#found a").first().click();
  expect(await page.locator("tr:target").textContent()).toContain(HOSTILE);
});

test("on a phone and without scripts, each page is there and fits", async () => {
  const { page, open } = await visit(await dailyReleases(3), {
    viewport: { width: 360, height: 700 },
    javaScriptEnabled: false,
  });
  for (const file of ["index.html", "lineage.html", "product-t.html"]) {
    await open(file);
    expect(await page.locator("main a[href='product-t.html']").isVisible()).toBe(true);
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(360);
  }
});

test("500 products can be filtered, searched, zoomed and panned", async () => {
  const { page } = await visit(largeProject());
  await page.fill("#filter", "p26");
  expect(await page.locator("#products tbody tr:visible").count()).toBe(11);
  await page.check("#attention");
  expect(await page.locator("#filtered").textContent()).toBe("10 of 500");
  await page.fill("#search", "p26");
  expect(await page.locator("#found p").textContent()).toBe("The first 30 of 99 found");
  await page.keyboard.press("Enter");
  await page.waitForURL(/product-p26\.html$/);
  expect(await page.locator(".node").count()).toBeLessThanOrEqual(21);
  expect(await page.locator("#lineage").textContent()).toContain("Only its nearest neighbours");

  await page.getByRole("link", { name: "See it in the whole graph" }).click();
  await page.waitForURL(/lineage\.html#node-p26$/);
  expect(await page.locator("a.node").count()).toBe(500);
  const canvas = page.locator(".canvas");
  await page.getByRole("button", { name: "Fit" }).click();
  expect(await canvas.evaluate((box) => box.scrollHeight - box.clientHeight)).toBe(0);
  for (let step = 0; step < 3; step++) await page.getByRole("button", { name: "Zoom in" }).click();
  const before = await canvas.evaluate((box) => box.scrollTop);
  await page.mouse.move(60, 400);
  await page.mouse.down();
  await page.mouse.move(60, 300, { steps: 4 });
  await page.mouse.up();
  expect(await canvas.evaluate((box) => box.scrollTop)).toBeGreaterThan(before);
});
