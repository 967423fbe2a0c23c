// The Documents view.

import assert from "node:assert/strict";
import test from "node:test";
import { Quest, press, shows } from "./support.js";

/** Types `typed` in place of the first `old` in the editor. */
async function retype(page, old, typed) {
  await page.locator(".code textarea").evaluate((input, old) => {
    const start = input.value.indexOf(old);
    input.focus();
    input.setSelectionRange(start, start + old.length);
  }, old);
  await page.keyboard.insertText(typed);
}

const saveButton = (page) => page.getByRole("button", { name: "Save", exact: true });
const previewed = (page) => saveButton(page).and(page.locator(":enabled")).waitFor();

test("an edit shows its findings, its witness and its flips before it is saved", async (t) => {
  const quest = Quest.worked(t);
  const original = quest.read("gate.md");
  const page = await quest.serve("#documents");
  await retype(page, "# Find the", "# 😀 한글 Find the");
  await retype(page, "is in `free mail hosts`", "is in `free hosts`");
  await shows(page, ".backdrop .flagged mark", /^`free hosts`$/);
  await shows(page, ".callout", "free hosts");
  await press(page, "Control+s");
  await shows(page, ".effects", "cannot be saved");

  await retype(
    page,
    "is in `free hosts`",
    'is in `free mail hosts`\n- `u2` when `email` equals "u2@gmail.com"',
  );
  await retype(page, "  - `freemail` is a", "  - `u2` is a counter rule\n  - `freemail` is a");
  assert.ok(await saveButton(page).isDisabled());
  await press(page, "Control+s");
  await previewed(page);
  await shows(page, ".effects .added", "u2");
  await shows(page, ".witness", /old: +REVIEW.*new: +FAIL/s);
  await shows(page, ".flips tr", /k2.*REVIEW → FAIL/s);
  await shows(page, ".promised", "proved");
  assert.equal(await page.locator(".pictures svg").count(), 2);
  assert.equal(quest.read("gate.md"), original);

  await press(page, "Control+s");
  await shows(page, "#announced", "Saved gate.md");
  assert.match(quest.read("gate.md"), /`u2` is a counter rule/);
  await page.locator(".pictures svg").nth(1).waitFor({ state: "detached" });
});

test("a turn that breaks a promise is refused, and a sound one becomes a file", async (t) => {
  const quest = Quest.worked(t);
  const page = await quest.serve("#documents?file=turn");
  await retype(page, "`lock as REVIEW`", "`lock as PASS`");
  await press(page, "Control+s");
  await shows(page, ".promises tr", /Broken.*PASS is locked only/s);
  assert.ok(await saveButton(page).isDisabled());

  await page.getByRole("button", { name: "Discard the edit" }).click();
  await shows(page, "aside", "Your discarded edit");
  await retype(page, "`max tries` means 3", "`max tries` means 2");
  await press(page, "Control+s");
  await shows(page, ".flips tr", /k4.*TODO → DONE/s);
  await saveButton(page).click();
  await shows(page, "#announced", "Saved turn.md");
  assert.match(quest.read("turn.md"), /`max tries` means 2/);
});

test("a file that changed on disk is not overwritten, and the edit is not lost", async (t) => {
  const quest = Quest.worked(t);
  const page = await quest.serve("#documents");
  await retype(page, "naver.com", "mine.example");
  await page.reload();
  await previewed(page);
  const theirs = quest.read("gate.md").replace("yahoo.com", "theirs.example");
  quest.write("gate.md", theirs);
  await saveButton(page).click();
  await shows(page, ".notice", "will not be overwritten");
  assert.equal(quest.read("gate.md"), theirs);

  await page.getByRole("button", { name: "Open it as it is now" }).click();
  await page.getByText("Your discarded edit").click();
  await shows(page, "aside pre", "mine.example");
  assert.equal(await page.locator(".code textarea").inputValue(), theirs);
});
