// The main flows in Firefox, over WebDriver BiDi. test_kairo_replicas.py runs this, and checks what was stored.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";

const [executablePath, library, axe, link] = process.argv.slice(2);
const browser = await createRequire(import.meta.url)(library).launch({ browser: "firefox", executablePath });
const page = await browser.newPage();
page.setDefaultTimeout(60_000);
await page.setViewport({ width: 1360, height: 900 });
const faults = [];
page.on("pageerror", (error) => faults.push(error.message));

const until = (condition, ...values) => page.waitForFunction(condition, { polling: 50 }, ...values);
const settle = () =>
  until(() => document.querySelector("main h1") && !document.querySelector(".skeleton, [aria-busy=true]"));

/** In the topmost dialog, or else on the page. */
const find = (selector, text = "") =>
  until(
    (selector, text) =>
      [...([...document.querySelectorAll("dialog")].at(-1) ?? document).querySelectorAll(selector)].find(
        (each) => each.checkVisibility({ opacityProperty: true }) && (each.ariaLabel ?? each.textContent).includes(text),
      ),
    selector,
    text,
  );

async function click(selector, text) {
  await (await find(selector, text)).click();
  await settle();
}

async function type(key, text) {
  const control = await find(`[data-field="${key}"] :is(input, textarea)`);
  await control.evaluate((input) => (input.focus(), input.select()));
  await page.keyboard.type(text);
}

async function go(at) {
  await page.evaluate(
    (hash) => new Promise((arrived) => ((onhashchange = () => arrived()), (location.hash = hash))),
    `#/${at}`,
  );
  await settle();
}

async function act(row, entry) {
  await click("button", `Actions for ${row}`);
  await click(".menu-item", entry);
}

async function escape() {
  await page.keyboard.press("Escape");
  await until(() => !document.querySelector("dialog"));
  await settle();
}

try {
  await page.goto(link);
  await find(".who", "operator@localhost");

  await go("config.list?tenant=fox");
  await act("prompt.default_execution_mode", "Set");
  await type("value", "pipeline");
  await escape();
  await act("prompt.default_execution_mode", "Set");
  await click("[type=submit]");
  await escape();
  await act("support.signature", "Remove");
  await click("[type=submit]");
  await find(".terms", "fox");
  await click(".danger");
  await find(".notice", "Done");
  await escape();

  await go("features.list?tenant=fox");
  await click("[role=switch]", "kairo.prompt.registry");
  await find("[role=switch][aria-checked=false]");

  await go("tenants");
  await act("fox", "Update");
  await type("name", "Red fox");
  await click("[type=submit]");
  await escape();

  await go("prompts.get?key=reply&version:=1");
  await click(".tab", "Render");
  await type("question", "one");
  await page.keyboard.down("Shift");
  await page.keyboard.press("Enter");
  await page.keyboard.up("Shift");
  await page.keyboard.type("two");
  await (await find("[type=submit]")).click({ count: 2 });
  await find("pre", "Answer briefly: one\ntwo");
  await page.evaluate(readFileSync(axe, "utf8"));
  const violations = await page.evaluate("axe.run().then((all) => all.violations.map((each) => each.id))");
  assert.deepEqual(violations, []);
  await page.reload();
  await find("[data-field=question] textarea");

  await click("button", "Sign out");
  await find(".sign-in");
  assert.deepEqual(faults, []);
} finally {
  await browser.close();
}
