// The Progress view.

import test from "node:test";
import { Quest, lists, shows } from "./support.js";

test("the tally follows a loop that starts elsewhere, before there is a Log", async (t) => {
  const quest = Quest.contacts(t, {
    a: ["a@example.com", "wrong", "a@example.com"],
    b: ["b@gmail.com", "b@gmail.com"],
    c: ["c@example.com", "c@example.com"],
  });
  const page = await quest.serve();
  await shows(page, ".progress", "Start the quest");
  quest.loop("--max-items", "2");
  await shows(page, ".headline", "1 of 3 items passed");
  await shows(page, ".cards", "a minute");
  await shows(page, "#waiting", "1");
  await page.getByRole("link", { name: "email-format" }).click();
  await lists(page, ["a"]);
});

test("a sample's decisions give an estimate", async (t) => {
  const quest = Quest.worked(t);
  quest.run("review", "--sample", "1");
  quest.run("review", "--key", "k0", "--reject");
  await shows(await quest.serve(), ".cards", "1 of 1 sampled were wrong");
});
