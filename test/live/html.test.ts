import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { type Browser, chromium } from "playwright-core";
import { afterAll, beforeAll, expect, test } from "vitest";
import { HOSTILE, scene } from "../commands/evidence/scene.ts";

// To look at the pages, set SESSCTL_TEST_SCREENSHOTS to a folder.

let browser: Browser;
let site: Awaited<ReturnType<typeof scene>>;
beforeAll(async () => {
  site = await scene();
  browser = await chromium.launch({ executablePath: "/usr/bin/chromium" });
});
afterAll(() => browser?.close());

/** Opens a command's page, and checks what holds for every page. */
async function open(name: string, ...args: string[]) {
  const path = join(site.root, `${name}.html`);
  await site.text(...args, "--output", path);
  const page = await browser.newPage({ viewport: { width: 1100, height: 800 } });
  const events: string[] = [];
  page.on("request", (request) => events.push(request.url()));
  page.on("console", (message) => events.push(message.text()));
  await page.goto(pathToFileURL(path).href);
  expect(events).toEqual([pathToFileURL(path).href]);
  expect(await page.locator("script, img, a, link, iframe").count()).toBe(0);
  expect(await page.locator("main").innerText()).toContain(HOSTILE.markup);
  expect(await page.locator("main > :first-child").getAttribute("class")).toContain("verdict");

  const folder = process.env.SESSCTL_TEST_SCREENSHOTS ?? site.root;
  await page.screenshot({ path: join(folder, `${name}.png`), fullPage: true });
  const pdf = await page.pdf({ path: join(folder, `${name}.pdf`), format: "A4" });
  const overflowing = (selector: string) =>
    page.$$eval(selector, (all) =>
      all.filter((each) => each.scrollWidth > each.clientWidth + 1).map((each) => each.textContent),
    );
  await page.setViewportSize({ width: 390, height: 800 });
  expect(await overflowing("html")).toEqual([]);
  // The width of A4 inside the page's margins.
  await page.setViewportSize({ width: 703, height: 1000 });
  await page.emulateMedia({ media: "print" });
  await page.screenshot({ path: join(folder, `${name}-print.png`), fullPage: true });
  expect(await overflowing("html, .scroll, td, th")).toEqual([]);
  return Object.assign(page, { printedPages: pdf.toString("latin1").match(/\/Type \/Page\b/g).length });
}

test("the audit's chart has a bar for each app, as long as its findings", async () => {
  const page = await open("audit", "audit");
  const { findings } = (await site.run("audit")).json;
  expect(await page.locator(".verdict strong").innerText()).toBe("FAIL");
  expect(await page.locator(".chart b").allInnerTexts()).toEqual(["portal", "shop"]);
  const [portal, shop] = await page.$$eval(".bar", (bars) =>
    bars.map((bar) => [...bar.querySelectorAll("i")].reduce((sum, part) => sum + part.offsetWidth, 0)),
  );
  const count = (name: string) => findings.filter(({ app }) => app === name).length;
  expect(portal / shop).toBeCloseTo(count("portal") / count("shop"), 1);
  expect(await page.locator("h3").count()).toBe(findings.length);
});

test("the report's timeline shows when each way in closed or will close", async () => {
  const page = await open("leavers", "report", "--from", "leavers.csv");
  const table = page.locator("table", { hasText: "alice (id 2)" });
  const row = (text: string) => table.locator("tr", { hasText: text }).first();
  const x = async (text: string) => (await row(text).locator("circle").boundingBox()).x;
  expect(await row("session").innerText()).toMatch(/roles: .*staff\s+closed\s+(\d{4}-\d\d-\d\d [\d:]{8}\s+){2}/);
  expect(await row("jwt").innerText()).toMatch(/will close\s+\d{4}-/);
  expect(await row("sso").innerText()).toMatch(/accepted\s+\d{4}-/);
  expect(await x("jwt")).toBeGreaterThan((await x("session")) + 20);
  expect(await page.locator("tr", { hasText: "came back" }).innerText()).toContain("still open");
  expect(await page.locator("h2", { hasText: "malice" }).innerText()).toContain("never offboarded");
});

test("one leaver's report is one printed page", async () => {
  const page = await open("run", "report", "last");
  expect(page.printedPages).toBe(1);
  expect(await page.locator(".verdict strong").innerText()).toBe("UNKNOWN");
  expect(await page.locator("main").innerText()).toMatch(/shop: no run on record looked.*does not claim/s);
});
