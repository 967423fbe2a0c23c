// What holds of every view: text stays text, and it fits a phone, the dark and Korean.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import test from "node:test";
import {
  GATE,
  HOSTILE,
  PROJECT,
  Quest,
  assertFitsWidth,
  assertNothingInjected,
  press,
  shows,
} from "./support.js";

test("markup in keys, items, replies, notes and documents is shown as text", async (t) => {
  const gate = GATE.replace("`contact address`", `\`${HOSTILE}\``)
    .replaceAll("freemail", HOSTILE)
    .replace("## tangl:Subject", `\`\`\`\n${HOSTILE}\n\`\`\`\n\n## tangl:Subject`)
    .replace("## reins:Task", "## Task")
    .replace("## reins:Manual", "## reins:Task")
    .split("## reins:Examples")[0];
  const key = `${HOSTILE} #?&=%`;
  const source = `${HOSTILE} \u202eevil u@gmail.com`;
  const quest = Quest.contacts(t, { [key]: [source, HOSTILE, "u@gmail.com"] }, gate).loop();
  quest.run("review", "--key", key, "--reject", "--note", HOSTILE, "--by", HOSTILE);

  for (const page of [await quest.serve("#items"), await quest.report("#items")]) {
    await shows(page, ".list .key", key);
    await assertNothingInjected(page);
    await page.locator(".list .key a").click();
    await shows(page, ".item h1", key);
    await shows(page, ".source", `${HOSTILE} \\u202eevil`);
    await shows(page, ".event.decision .text", HOSTILE);
    await assertNothingInjected(page);
  }

  const page = await quest.serve();
  await shows(page, ".pair a", HOSTILE);
  await assertNothingInjected(page);
  await press(page, "4");
  await page.locator(".code textarea").fill(gate.replace('"gmail.com", ', ""));
  await press(page, "Control+s");
  await shows(page, ".flips a", key);
  await assertNothingInjected(page);
});

test("every view fits 360 px, in the dark and in Korean", async (t) => {
  const quest = Quest.example(t, "invoices");
  const options = { viewport: { width: 360, height: 700 }, colorScheme: "dark", locale: "ko-KR" };
  for (const [hash, selector, words] of [
    ["#progress", ".headline", "개 통과"],
    ["#items", ".pager", "개 항목 중"],
    ["#review", ".decide", "승인"],
    ["#documents", ".pictures", "그림"],
  ]) {
    const page = await quest.serve(hash, options);
    await shows(page, selector, words);
    await assertFitsWidth(page);
    const paper = await page.evaluate(() => getComputedStyle(document.body).backgroundColor);
    assert.equal(paper, "rgb(21, 25, 31)");
  }
  const report = await quest.report("", options);
  await report.locator(".list .key a").first().waitFor();
  await assertFitsWidth(report);
  await report.locator(".list .key a").first().click();
  await report.locator(".item").waitFor();
  await assertFitsWidth(report);
});

test("the language can be changed, and the view stays", async (t) => {
  const page = await Quest.worked(t).serve("#item?key=k1");
  await page.getByRole("button", { name: "한국어" }).click();
  await shows(page, ".decide", "거부");
  await press(page, "?");
  await shows(page, "dialog[open]", "메모 쓰기");
});

test("every phrase has its Korean, with the same blanks", () => {
  const web = path.join(PROJECT, "web");
  const korean = JSON.parse(fs.readFileSync(path.join(web, "korean.json"), "utf8"));
  const blanks = (phrase) => [...new Set(phrase.match(/\{\w+\}/g))].sort();
  for (const folder of ["script/shared", "script/serve", "script/report", "templates"]) {
    for (const name of fs.readdirSync(path.join(web, folder))) {
      const code = fs.readFileSync(path.join(web, folder, name), "utf8");
      for (const [, phrase] of code.matchAll(/\bsay\(\s*"([^"]*)"/g)) {
        assert.ok(phrase in korean, phrase);
        assert.deepEqual(blanks(korean[phrase]), blanks(phrase));
      }
    }
  }
});
