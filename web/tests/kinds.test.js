// Quests that have more to show than texts: attachments, diffs, costs, labels and code.

import assert from "node:assert/strict";
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import path from "node:path";
import test from "node:test";
import { GATE, HOSTILE, PROJECT, Quest, assertNothingInjected, press, shows } from "./support.js";

/** A gate that sends every reply to a person. */
const gateWith = (frontMatter) => `---
${frontMatter}
---
## reins:Task
\`\`\`
Do it.
\`\`\`
## tangl:Subject
- this document is \`test\`
## tangl:Rules
- \`unseen\` when \`submission\` is not empty
## tangl:Cases
- in case of \`can pass\`
  - \`unseen\` is a counter rule, level review
`;

test("attachments are shown from the Log, and never as pages", async (t) => {
  const quest = new Quest(t);
  const picture = fs.readFileSync(path.join(PROJECT, "docs/review.png"));
  const files = {
    [`<b id=injected>.png`]: picture,
    "page.gif": `GIF89a<html><script>top.ran = 1</script>${HOSTILE}`,
    "page.pdf": `%PDF-1.4<html><script>top.ran = 1</script>${HOSTILE}`,
  };
  for (const [name, bytes] of Object.entries(files)) quest.write(name, bytes);
  quest.write("gate.md", gateWith("items: items.jsonl\nkey: id\nattach: files"));
  quest.writeLines("items.jsonl", [{ id: "a", files: Object.keys(files) }]);
  quest.writeLines("answers.jsonl", [{ key: "a", answers: ["A page."] }]);
  quest.loop();
  for (const name of Object.keys(files)) fs.rmSync(quest.path(name));

  for (const page of [await quest.serve("#item?key=a"), await quest.report("#item?key=a")]) {
    await page.waitForFunction(() => document.querySelector(".attachment img")?.naturalWidth > 0);
    const frame = await page.locator(".attachment iframe").getAttribute("src");
    assert.match(frame, /^blob:/);
    assert.equal(await page.locator(".attachment").count(), 3);
    await assertNothingInjected(page);
  }
});

test("a change is shown as a diff, and lands when it is accepted", async (t) => {
  const quest = new Quest(t);
  quest.write("gate.md", gateWith("repository: .\nitems: items.jsonl\nkey: id"));
  quest.writeLines("items.jsonl", [{ id: "a" }]);
  quest.write("notes.txt", "kept\n-- old\n");
  quest.git("init", "-b", "main");
  quest.git("add", "-A");
  quest.git("commit", "-m", "Start");
  quest.write("../new.txt", `kept\n${HOSTILE}\n`);
  quest.write("../agent.sh", `cp ${quest.path("../new.txt")} notes.txt; echo Done.\n`);
  quest.run("loop", "--model", `exec:sh ${quest.path("../agent.sh")}`);

  const served = await quest.serve("#item?key=a");
  for (const page of [served, await quest.report("#item?key=a")]) {
    await shows(page, ".source .diff .removed", "--- old");
    await shows(page, ".source .diff .added", HOSTILE);
    await assertNothingInjected(page);
  }
  await shows(await quest.report(), "#gate svg", "protected-path");
  assert.equal(await served.locator("textarea").count(), 0);
  await press(served, "a");
  await shows(served, "#announced", "Accepted");
  assert.equal(quest.git("show", "reins/gate:notes.txt"), `kept\n${HOSTILE}\n`);
});

test("the cost, the cost of a PASS and the accuracy are shown", async (t) => {
  const model = http.createServer((request, response) => {
    const choices = [{ message: { content: '{"email": "a@example.com"}' }, finish_reason: "stop" }];
    const usage = { prompt_tokens: 1000, completion_tokens: 100 };
    request.resume();
    response.setHeader("content-type", "application/json");
    response.end(JSON.stringify({ choices, usage }));
  });
  await once(model.listen(0, "127.0.0.1"), "listening");
  t.after(() => model.close());

  const quest = new Quest(t);
  const source = "a@example.com or b@example.com";
  quest.write("gate.md", GATE.replace("key: id", "key: id\ntruth: {email: label}"));
  quest.writeLines("items.jsonl", [
    { id: "a", source, label: "a@example.com" },
    { id: "b", source, label: "b@example.com" },
  ]);
  const address = `http://127.0.0.1:${model.address().port}/v1`;
  await quest.runAside("loop", "--model", "openai:m?price=100/200", "--base-url", address);

  for (const page of [await quest.serve(), await quest.report()]) {
    await shows(page, ".cards", /\$0\.24\s+The cost of a PASS is \$0\.12/);
    await shows(page, ".accuracy", /50%.*1 right and 1 wrong.*a@example.com.*b@example.com/s);
  }
  await shows(await quest.serve("#item?key=a"), ".event", "$0.12");
});

test("a text of several lines takes Enter as a new line, and keeps its own fences", async (t) => {
  const quest = new Quest(t);
  quest.write("gate.md", gateWith("items: items.jsonl\nkey: id\nreply: code"));
  quest.writeLines("items.jsonl", [{ id: "a" }]);
  quest.writeLines("answers.jsonl", [{ key: "a", answers: ["````\nRun:\n```\nls\n```\n````"] }]);
  const page = await quest.loop().serve("#item?key=a");
  await press(page, "c", "Control+End", "Enter");
  await page.keyboard.type("That is all.");
  await press(page, "Control+Enter");
  await shows(page, "#announced", "Corrected");
  assert.match(quest.result("a").submission, /^Run:\n```\nls\n```\n+That is all\.\n?$/);
});
