// The list of items, which the served page and the report share.

import assert from "node:assert/strict";
import test from "node:test";
import { Quest, lists, press, shows } from "./support.js";

const keysFrom = (first, count) => Array.from({ length: count }, (_, n) => `k${first + n}`);

for (const where of ["serve", "report"]) {
  test(`${where}: filters have addresses, and Back keeps them in step with the list`, async (t) => {
    const quest = Quest.worked(t);
    quest.run("review", "--key", "k2", "--reject");
    const page = await quest[where]("#items?review=waiting");
    const field = (name) => page.locator(`[name=${name}]`);
    await lists(page, ["k1", "k3"]);
    assert.equal(await field("review").inputValue(), "waiting");

    await field("q").fill("U3@");
    await lists(page, ["k3"]);
    await page.getByRole("link", { name: "k3" }).last().click();
    await shows(page, ".item .source mark", "u3@gmail.com");
    await page.reload();
    await shows(page, ".item .history", "Attempt 1");

    await page.goBack();
    await lists(page, ["k3"]);
    assert.equal(await field("q").inputValue(), "U3@");
    await page.goBack();
    await lists(page, ["k1", "k3"]);
    assert.equal(await field("q").inputValue(), "");

    await field("review").selectOption("");
    await lists(page, keysFrom(0, 5));
    await field("cause").selectOption("email-format");
    await lists(page, ["k4"]);
    assert.ok(page.url().endsWith("#items?cause=email-format"));
  });

  test(`${where}: pages follow one another, both ways`, async (t) => {
    const quest = Quest.contacts(t, Object.fromEntries(keysFrom(0, 530).map((k) => [k, ["text"]])));
    quest.run("scan");
    const page = await quest[where]("#items?after=480");
    await lists(page, keysFrom(480, 25));
    await page.locator(".pager").getByText("Next").click();
    await lists(page, keysFrom(505, 25));
    assert.equal(await page.locator(".pager").getByText("Next").getAttribute("href"), null);
    await page.locator(".pager").getByText("Previous").click();
    await lists(page, keysFrom(480, 25));
    await shows(page, ".pager", "25 of 530 items");
    await page.locator("[name=q]").fill("k52");
    await lists(page, ["k52", ...keysFrom(520, 10)]);
  });

  test(`${where}: an item's history has its decisions and its earlier rounds`, async (t) => {
    const quest = Quest.worked(t);
    quest.run("review", "--key", "k1", "--set", "email=u1@example.com", "--by", "lee");
    quest.run("redo", "--key", "k1");
    const page = await quest[where]("#item?key=k1");
    await page.locator(".history").waitFor();
    const titles = await page.locator(".event > h3").allTextContents();
    assert.deepEqual(
      titles.map((title) => title.trim()),
      ["Attempt 1", "A person's decision Corrected", "Round 2 was opened"],
    );
    await shows(page, ".event.decision", "lee");
  });
}

test("the list is searched and opened by keyboard", async (t) => {
  const page = await Quest.worked(t).serve();
  await press(page, "2");
  await lists(page, keysFrom(0, 5));
  await press(page, "/");
  await page.keyboard.type("u2");
  await press(page, "Enter");
  await lists(page, ["k2"]);
  await press(page, "j", "Enter");
  await shows(page, ".item h1", "k2");
  await page.goBack();
  await shows(page, ".list a:focus", "k2");
});
