// Opens the pages of `--html` in Chromium. Needs `cargo build`, and `chromium` on PATH.
// LASSO_BIN names another folder of binaries, and SCREENSHOTS a folder to save pictures in.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, delimiter, dirname, join, resolve } from "node:path";
import { after, test } from "node:test";
import { fileURLToPath, pathToFileURL } from "node:url";

import { chromium } from "playwright-core";

/** @typedef {import("playwright-core").Page} Page */

const here = fileURLToPath(new URL(".", import.meta.url));
const root = resolve(here, "../../../..");
const binaries = resolve(root, process.env.LASSO_BIN ?? "target/debug");
const folder = mkdtempSync(join(tmpdir(), "lasso-page-"));
const folders = (process.env.PATH ?? "").split(delimiter);
const executablePath = folders.map((path) => join(path, "chromium")).find(existsSync);
assert.ok(executablePath, "chromium is not on PATH");
const browser = await chromium.launch({ executablePath });

after(async () => {
  await browser.close();
  rmSync(folder, { recursive: true });
});

/**
 * Checks a model, and inspects its page, which must raise no error and fetch nothing.
 * @param {string} model
 * @param {string[]} flags
 * @param {(page: Page) => Promise<void>} inspect
 */
async function withPage(model, flags, inspect) {
  const name = basename(model);
  const file = join(folder, `${name}.html`);
  const binary = join(binaries, name.endsWith(".pml") ? "lasso-pml" : "lasso-tla");
  const run = spawnSync(binary, [name, ...flags, "--html", file], { cwd: dirname(model) });
  assert.ok(existsSync(file), String(run.error ?? run.stderr));

  const page = await browser.newPage({ viewport: { width: 1180, height: 700 } });
  /** @type {string[]} */
  const events = [];
  page.on("pageerror", (error) => events.push(error.message));
  page.on("console", (message) => events.push(message.text()));
  page.on("request", (request) => events.push(request.url()));
  const url = pathToFileURL(file).href;
  await page.goto(url);
  await inspect(page);
  assert.deepEqual(events, [url]);
  if (process.env.SCREENSHOTS !== undefined) {
    await page.screenshot({ path: join(process.env.SCREENSHOTS, `${name}.png`), fullPage: true });
  }
}

/** @type {(page: Page, selector: string) => Promise<string[]>} */
const texts = (page, selector) => page.locator(selector).allTextContents();

/**
 * Presses keys, and says where that leads.
 * @param {Page} page
 * @param {string[]} keys
 * @returns {Promise<string>}
 */
async function press(page, ...keys) {
  for (const key of keys) {
    await page.keyboard.press(key);
  }
  return (await texts(page, "#position, #action")).join(": ");
}

test("the keys step through a lasso, beside the changes and the source", async () => {
  const flags = ["--config", "LeaseElectionWeak", "--suggest-fairness"];
  await withPage(join(root, "specs/LeaseElection.tla"), flags, async (page) => {
    assert.equal(await press(page, "ArrowLeft"), "State 1 of 5: Initial predicate");
    assert.equal(await press(page, "End", "ArrowRight"), "Back to state 2: Expire");
    assert.equal(await press(page, "ArrowRight"), "State 3 of 5, in the loop: Campaign(b)");
    assert.equal(await press(page, "Home", "l"), "State 2 of 5, in the loop: Campaign(a)");

    await page.locator("#fairness tr", { hasText: "WF Win(a)" }).click();
    assert.equal(await press(page), "State 4 of 5, in the loop: Win(b)");
    assert.deepEqual(await texts(page, "#state mark"), ['"leader"', "b", "1"]);
    assert.equal((await texts(page, "#source mark"))[0], '/\\ role[n] = "candidate"');
    assert.deepEqual(await texts(page, "#drawing .here"), ["4"]);
    assert.match((await texts(page, "#neglected td"))[0], /SF on Win\(a\) excludes this loop/);
    assert.equal(await page.isVisible("#messages"), false);
  });
});

test("a trace of 500 states is drawn whole, and can be crossed in strides", async () => {
  await withPage(join(here, "Long.tla"), [], async (page) => {
    assert.equal(await press(page, "End"), "State 500 of 500, in the loop: Climb");
    assert.equal(await press(page, "ArrowRight"), "Back to state 201: Fall");
    assert.equal(await press(page, "l", "Shift+ArrowLeft"), "State 191 of 500: Climb");
    assert.deepEqual(await texts(page, "#state mark"), ["191"]);
    const track = await page.locator("#drawing path.taken").boundingBox();
    assert.ok(track !== null && track.x > 0 && track.x + track.width < 1180);
  });
});

test("markup in a specification stays text", async () => {
  await withPage(join(here, "Markup.tla"), [], async (page) => {
    const script = `"</script><script>document.title = 'taken'</script>"`;
    assert.deepEqual(await texts(page, "#state td"), ['"<b>&amp;</b>"']);
    assert.equal(await press(page, "ArrowRight"), `State 2 of 2: Write(${script})`);
    assert.deepEqual(await texts(page, "#state mark"), [script]);
    assert.ok((await texts(page, "#cause"))[0].includes(script));
    assert.ok((await texts(page, "#source"))[0].includes("<!-- <script> <img src=x"));
    assert.equal(await page.locator("script, img").count(), 2);
    assert.equal(await page.title(), "Markup.tla · Lasso");
  });
});

test("a Promela run has a message sequence chart", async () => {
  await withPage(join(here, "Relay.pml"), ["--fair", "weak"], async (page) => {
    const processes = await texts(page, "#chart .names text");
    assert.deepEqual(processes, ["client[0]", "link[1]", "server[2]"]);
    const payloads = (await texts(page, "#chart .payload")).filter((text) => text !== "loop");
    assert.deepEqual(payloads.slice(0, 2), ["up!(request, 0)", "up?(request, 0)"]);
    const receives = payloads.filter((text) => text.includes("?"));
    assert.equal(await page.locator("#chart .message:not(.unread)").count(), receives.length);
    await page.locator("#chart rect").nth(3).click();
    assert.match(await press(page), /^State 4 of/);
  });
});

test("the chart has every statement, and a copy leaves its message in the channel", async () => {
  await withPage(join(here, "Peek.pml"), [], async (page) => {
    const labels = await texts(page, "#chart .label");
    assert.equal(labels.indexOf("box!(8)") - labels.indexOf("n++"), 8);
    assert.deepEqual(await texts(page, "#chart .payload"), ["box!(8)", "box?<(8)>", "box?(8)"]);
    assert.equal(await page.locator("#chart .message.copied").count(), 1);
    assert.equal(await page.locator("#chart .message:not(.copied, .unread)").count(), 1);
    assert.equal(labels.filter((text) => /^\(\d+ more statements\)$/.test(text)).length, 1);
    assert.ok(labels.includes("assert(n < 200)"));
  });
});

test("an algorithm shows each process at its label", async () => {
  await withPage(join(root, "specs/SpinLock.tla"), [], async (page) => {
    /** @type {(label: string) => Promise<string[]>} */
    const at = (label) => texts(page, `#source > :has-text("${label}:") .process`);
    await press(page, "Home");
    assert.deepEqual(await at("idle"), ["client(a)", "client(b)"]);
    assert.match(await press(page, "End"), /process client\(b\), label wait/);
    assert.deepEqual([await at("wait"), await at("work")], [["client(a)"], ["client(b)"]]);
  });
});

test("a pass shows its verdicts, and no trace", async () => {
  await withPage(join(root, "specs/Retransmit.tla"), [], async (page) => {
    assert.deepEqual(await texts(page, "h1"), ["Every property holds."]);
    assert.equal(await page.isVisible("#trace"), false);
  });
});
