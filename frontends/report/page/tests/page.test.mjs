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

const DESKTOP = { width: 1180, height: 700 };
const PHONE = { width: 375, height: 700 };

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
 * @param {{width: number, height: number}} viewport
 */
async function withPage(model, flags, inspect, viewport = DESKTOP) {
  const name = basename(model);
  const file = join(folder, `${[name, ...flags].join("")}.html`);
  const binary = join(binaries, name.endsWith(".pml") ? "lasso-pml" : "lasso-tla");
  if (!existsSync(file)) {
    const run = spawnSync(binary, [name, ...flags, "--html", file], { cwd: dirname(model) });
    assert.ok(existsSync(file), String(run.error ?? run.stderr));
  }

  const page = await browser.newPage({ viewport });
  /** @type {string[]} */
  const events = [];
  page.on("pageerror", (error) => events.push(error.message));
  page.on("console", (message) => events.push(message.text()));
  page.on("request", (request) => events.push(request.url()));
  const url = pathToFileURL(file).href;
  await page.goto(url);
  await inspect(page);
  assert.deepEqual([...new Set(events)], [url]);
  if (process.env.SCREENSHOTS !== undefined) {
    const path = join(process.env.SCREENSHOTS, `${name}.${viewport.width}.png`);
    await page.screenshot({ path, fullPage: true });
  }
  await page.close();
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

test("a fairness row opens the step that it names", async () => {
  const flags = ["--config", "LeaseElectionWeak"];
  await withPage(join(root, "specs/LeaseElection.tla"), flags, async (page) => {
    const rows = await page.locator("#fairness tr", { hasText: "taken from" }).all();
    assert.ok(rows.length > 0);
    for (const row of rows) {
      await row.click();
      const actor = (await row.locator("th").textContent())?.slice(3);
      assert.deepEqual(await texts(page, "#action"), [actor]);
    }
  });
});

test("a page with no violation says what was checked, and how far", async () => {
  const model = join(root, "specs/Commit.tla");
  await withPage(model, [], async (page) => {
    const [scope] = await texts(page, "#scope");
    assert.match(scope, /found [\d,]+ distinct states .* None was left to explore.*SPECIFICATION/s);
  });
  await withPage(model, ["--hunt", "--max-states", "2000"], async (page) => {
    assert.match((await texts(page, "h1"))[0], /not everything is decided/);
    assert.match((await texts(page, "#scope"))[0], /2,000 states .* proves nothing/s);
  });
});

/**
 * Whether all of an element can be seen within a box that scrolls.
 * @param {Page} page
 * @param {string} selector
 * @param {string} boxSelector
 * @returns {Promise<boolean>}
 */
async function isWithin(page, selector, boxSelector) {
  const inner = await page.locator(selector).first().boundingBox();
  const box = await page.locator(boxSelector).boundingBox();
  assert.ok(inner !== null && box !== null);
  const isLevel = inner.y >= box.y - 1 && inner.y + inner.height <= box.y + box.height + 1;
  return isLevel && inner.x >= box.x - 1 && inner.x < box.x + box.width;
}

for (const viewport of [DESKTOP, PHONE]) {
  /** @type {(inspect: (page: Page) => Promise<void>) => Promise<void>} */
  const withWidePage = (inspect) => withPage(join(here, "Wide.tla"), [], inspect, viewport);
  const width = `at a width of ${viewport.width}`;

  test(`a large state is folded round what changed, ${width}`, async () => {
    await withWidePage(async (page) => {
      assert.equal(await press(page, "End"), "State 500 of 500: Timeout(27)");
      assert.deepEqual(await texts(page, "#state mark"), ["499", "3"]);
      const folds = await texts(page, "#state .fold");
      assert.deepEqual([folds[0], folds.at(-1)], ["26 unchanged", "173 unchanged"]);
      assert.ok(await isWithin(page, "#state mark >> nth=1", "#variables"));
      assert.ok(await isWithin(page, "#source mark >> nth=-1", "#source"));
      assert.match((await texts(page, "#source mark"))[0], /clock % 100 # 99/);

      await page.getByText("173 unchanged").click();
      assert.ok((await texts(page, "#state .key")).includes("200"));
      const box = await page.locator("#variables").boundingBox();
      assert.ok(box !== null && box.height > viewport.height / 2);
      await page.locator("#variables").evaluate((element) => element.scrollTo(0, 1e6));
      await press(page, "ArrowLeft");
      assert.ok(await isWithin(page, "#state mark >> nth=1", "#variables"));
      const mark = await page.locator("#state mark").last().boundingBox();
      assert.ok(mark !== null && mark.y > 0 && mark.y < viewport.height);
      const pageWidth = await page.locator("html").evaluate((element) => element.scrollWidth);
      assert.ok(pageWidth <= viewport.width);
    });
  });

  test(`an entry can be pinned, followed and linked to, ${width}`, async () => {
    await withWidePage(async (page) => {
      await press(page, "End");
      await page.getByLabel("Pin server[27].term", { exact: true }).click();
      await press(page, "Home");
      assert.deepEqual(await texts(page, "#pinned th, #pinned td"), ["server[27].term", "0"]);

      await page.getByLabel("History of server[27].term").click();
      assert.deepEqual(await texts(page, "#changes td"), ["0", "1", "2", "3"]);
      await page.locator("#changes tr").nth(2).click();
      assert.equal(await press(page), "State 300 of 500: Timeout(27)");
      assert.deepEqual(await texts(page, "#changes .current td"), ["2"]);

      const address = page.url();
      assert.match(address, /#state=300&pin=/);
      await page.goto(address.replace(/#.*/, "#state=7&pin=%7B"));
      await page.waitForSelector("#pins", { state: "hidden" });
      assert.match(await press(page), /^State 7 of/);
      await page.goto(address);
      await page.reload();
      assert.equal(await press(page), "State 300 of 500: Timeout(27)");
      assert.deepEqual(await texts(page, "#pinned mark"), ["2"]);
    });
  });

  test(`a search finds steps, and opens the entries that match, ${width}`, async () => {
    await withWidePage(async (page) => {
      await page.fill("#search", 'ROLE = "leader"');
      assert.deepEqual(await texts(page, "#matches"), ["2 steps"]);
      assert.equal(await press(page, "Enter", "Enter"), "State 201 of 500: Lead(164)");
      assert.equal(await press(page, "Shift+Enter", "ArrowRight"), "State 101 of 500: Lead(64)");
      await page.fill("#search", "server[199].peers.right");
      assert.deepEqual(await texts(page, "#state .found"), ["right200"]);
      assert.ok(await isWithin(page, "#state .found", "#variables"));
    });
  });

  test(`the chart shows the current step, ${width}`, async () => {
    /** @type {(page: Page) => Promise<void>} */
    const inspect = async (page) => {
      await press(page, "ArrowRight");
      assert.ok(await isWithin(page, "#chart circle", "#chart"));
      for (const name of ["client", "link", "server"]) {
        assert.ok(await isWithin(page, `#chart .names text:has-text("${name}")`, "#chart"));
      }
    };
    await withPage(join(here, "Relay.pml"), ["--fair", "weak"], inspect, viewport);
  });
}
