// The Review view, worked by keyboard.

import assert from "node:assert/strict";
import fs from "node:fs";
import test from "node:test";
import { GATE, Quest, press, settled, shows } from "./support.js";

const isOn = (page, key) =>
  shows(page, ".item[aria-busy=false] h1, .item:not([aria-busy]) h1", key).then(() =>
    settled(page),
  );

async function typeOver(page, text) {
  await page.keyboard.press("Control+a");
  await page.keyboard.type(text);
}

test("a queue is worked with one key for each decision", async (t) => {
  const quest = Quest.worked(t);
  const page = await quest.serve();
  await press(page, "3");
  await isOn(page, "k1");
  assert.deepEqual(await page.locator(".source mark").allTextContents(), ["u1@gmail.com"]);
  await shows(page, ".verdict", "freemail");

  await press(page, "a");
  await isOn(page, "k2");
  await press(page, "n");
  await isOn(page, "k3");
  await press(page, "m");
  await page.keyboard.type("a private address");
  await press(page, "Enter", "r");
  await shows(page, ".empty", "1 item still waits");

  assert.equal(quest.result("k1").review.accepted, true);
  assert.equal(quest.result("k2").review, undefined);
  const { accepted, by, note } = quest.result("k3").review;
  assert.deepEqual([accepted, by, note], [false, "kim", "a private address"]);

  await press(page, "u");
  await shows(page, ".decision", "a private address");
  await press(page, "a");
  await shows(page, ".empty", "That was the last item");
  assert.equal(quest.result("k3").review.accepted, true);
  quest.run("verify");
});

test("an edit is judged as it is typed, and recorded only if the gate allows it", async (t) => {
  const quest = Quest.worked(t);
  const page = await quest.serve("#item?key=k1&review=waiting");
  await press(page, "c");
  await typeOver(page, "made.up@example.com");
  await shows(page, ".live", "source-lacks-email");
  await press(page, "Enter");
  await shows(page, ".live", "Nothing was recorded");
  await press(page, "Escape", "a");
  await shows(page, ".notice", "You have edited the answer");
  assert.equal(quest.result("k1").review, undefined);

  await press(page, "e");
  await typeOver(page, "u1@example.com");
  await shows(page, ".live", "PASS");
  assert.deepEqual(await page.locator("mark.current").allTextContents(), ["u1@example.com"]);
  await press(page, "Escape", "n");
  await isOn(page, "k2");
  await press(page, "p");
  await isOn(page, "k1");
  await press(page, "c");
  await isOn(page, "k2");
  const { state, submission, review } = quest.result("k1");
  assert.deepEqual([state, submission.email, review.corrected], ["REVIEW", "u1@example.com", true]);
});

test("an item with no answer is corrected, and overriding the gate needs a note", async (t) => {
  const quest = Quest.worked(t);
  const page = await quest.serve("#item?key=k4");
  await press(page, "a");
  await shows(page, ".notice", "no answer to accept");
  await press(page, "c");
  await typeOver(page, "phoned@example.com");
  await press(page, "Enter");
  await shows(page, ".live", "Nothing was recorded");
  await press(page, "Escape", "o");
  await page.keyboard.type("they rang");
  await press(page, "Enter", "o");
  await shows(page, "#announced", "Corrected");
  const { overridden, note } = quest.result("k4").review;
  assert.deepEqual([overridden, note], [true, "they rang"]);
});

test("keys work under a Korean layout, and one that is held decides once", async (t) => {
  const quest = Quest.worked(t);
  const page = await quest.serve("#review");
  await isOn(page, "k1");
  const send = (init) =>
    page.evaluate((init) => dispatchEvent(new KeyboardEvent("keydown", init)), init);
  await send({ key: "ㅁ", code: "KeyA" });
  await isOn(page, "k2");
  await send({ key: "a", code: "KeyA", repeat: true });
  await press(page, "n");
  await isOn(page, "k3");
  assert.equal(quest.result("k1").review.accepted, true);
  assert.equal(quest.result("k2").review, undefined);
});

test("a double click decides one item", async (t) => {
  const quest = Quest.worked(t);
  const page = await quest.serve("#item?key=k1&review=waiting");
  const accept = page.getByRole("button", { name: "Accept" });
  await accept.click();
  await isOn(page, "k2");
  await accept.dispatchEvent("click", { detail: 2 });
  await press(page, "n");
  await isOn(page, "k3");
  assert.equal(quest.result("k2").review, undefined);
});

test("a decision made elsewhere is shown before it can be replaced", async (t) => {
  const quest = Quest.worked(t);
  const page = await quest.serve("#item?key=k1");
  quest.run("review", "--key", "k1", "--reject", "--by", "lee");
  await press(page, "a");
  await shows(page, ".notice", "another round or decision");
  await page.getByRole("button", { name: "Show it as it is now" }).click();
  await shows(page, ".decision", "lee");
  assert.equal(quest.result("k1").review.accepted, false);
});

test("a second reviewer sees the first one's correction, and seconds it", async (t) => {
  const quest = Quest.worked(t, GATE.replace("key: id", "key: id\nreviews_needed: 2"));
  quest.run("review", "--key", "k1", "--set", "email=u1@example.com", "--by", "kim");
  const page = await quest.serve("#review");
  await isOn(page, "k2");
  await page.getByLabel("Reviewer").fill("lee");
  await press(page, "Escape", "p");
  await isOn(page, "k1");
  await page.getByRole("button", { name: "Show this correction" }).click();
  await press(page, "c");
  await isOn(page, "k2");
  assert.equal(quest.result("k1").review.by, "kim, lee");
});

const ORDER_GATE = `---
items: items.jsonl
key: id
---
## reins:Task
\`\`\`
{{ item.text }}
\`\`\`
## tangl:Subject
- this document is \`order\`
## tangl:Definitions
- \`line\` means
  - has \`name\` as Text
  - has \`amount\` as Number
- \`submission\` means
  - has \`number\` as Integer
  - has \`kind\` as one of "sale", "refund"
  - has \`paid\` as Boolean
  - has \`remark\` as Text
  - may have \`first\` as \`line\`
  - has \`lines\` as a list of \`line\`
- \`checked\` means the outcome of command \`sh check.sh\`
## tangl:Rules
- \`refused\` when \`checked\`.\`exit code\` does not equal 0
## tangl:Cases
- in case of \`can pass\`
  - \`refused\` is a counter rule, level review
`;

function orderQuest(t) {
  const quest = new Quest(t);
  quest.write("gate.md", ORDER_GATE);
  quest.write("check.sh", "touch ran; exit 1\n");
  quest.writeLines("items.jsonl", [{ id: "a", text: "Tea 1.10, jam 2.20" }]);
  const lines = '[{"name": "Tea", "amount": 1.10}, {"name": "jam", "amount": 2.20}]';
  const fields = `"number": 9007199254740993, "kind": "sale", "paid": true, "remark": "a\\r\\nb"`;
  quest.writeLines("answers.jsonl", [{ key: "a", answers: [`{${fields}, "lines": ${lines}}`] }]);
  quest.loop();
  fs.rmSync(quest.path("ran"));
  return quest;
}

test("commands run only when they are asked for", async (t) => {
  const quest = orderQuest(t);
  const page = await quest.serve("#item?key=a");
  await page.getByLabel("number").fill("7");
  await shows(page, ".live", "needs the gate's commands");
  assert.equal(fs.existsSync(quest.path("ran")), false);
  await press(page, "Escape", "g");
  await shows(page, ".live", "refused");
  assert.equal(fs.existsSync(quest.path("ran")), true);
});

test("lists and choices are edited, and what is left alone stays exactly as it was", async (t) => {
  const quest = orderQuest(t);
  const page = await quest.serve("#item?key=a");
  await page.getByLabel("kind").selectOption("refund");
  await page.getByRole("button", { name: "Remove this entry" }).first().click();
  await page.getByRole("button", { name: "Add an entry" }).click();
  await page.keyboard.type("Ink");
  await press(page, "Tab");
  await page.keyboard.type("1,5");
  await shows(page, ".live", "submission-shape");
  assert.equal(await page.getByLabel("lines[1].amount").getAttribute("aria-invalid"), "true");
  await typeOver(page, "1.5");
  await press(page, "Enter");
  await shows(page, "#announced", "Corrected");

  assert.match(quest.read("gate-results.jsonl"), /"submission":\{"number":9007199254740993,/);
  const { kind, paid, remark, first, lines } = quest.result("a").submission;
  assert.deepEqual([kind, paid, remark, first], ["refund", true, "a\r\nb", undefined]);
  assert.deepEqual(lines, [
    { name: "jam", amount: 2.2 },
    { name: "Ink", amount: 1.5 },
  ]);
});
