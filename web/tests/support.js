// A scratch quest, its server, and a page in Chromium that fails a test on any error.

import assert from "node:assert/strict";
import { execFile, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { createInterface } from "node:readline";
import { after } from "node:test";
import { fileURLToPath, pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { chromium } from "playwright-core";

export const PROJECT = fileURLToPath(new URL("../..", import.meta.url));
const REINS = process.env.REINS ?? path.join(PROJECT, "target/debug/reins");
const CHROMIUM =
  process.env.CHROMIUM ?? execFileSync("sh", ["-c", "command -v chromium"]).toString().trim();

export const GATE = fs
  .readFileSync(path.join(PROJECT, "gate.md"), "utf8")
  .replace("examples/contacts/items.csv", "items.jsonl");

/** Markup that would show itself, or run, if it were ever taken for markup. */
export const HOSTILE = `</script></textarea><img src=x onerror="window.ran=1"><b id=injected>'&#x3c;`;

const browser = await chromium.launch({ executablePath: CHROMIUM });
after(() => browser.close());

export class Quest {
  constructor(test) {
    this.home = fs.mkdtempSync(path.join(os.tmpdir(), "reins-page-"));
    this.folder = path.join(this.home, "quest");
    this.cleanups = [() => fs.rmSync(this.home, { recursive: true })];
    this.faults = [];
    test.after(async () => {
      for (const cleanup of this.cleanups.reverse()) await cleanup();
      assert.deepEqual(this.faults, []);
    });
  }

  /** `items` maps each key to its source and the addresses that the model answers with. */
  static contacts(test, items, gate = GATE) {
    const quest = new Quest(test);
    const entries = Object.entries(items);
    quest.write("gate.md", gate);
    quest.writeLines(
      "items.jsonl",
      entries.map(([id, [source]]) => ({ id, source })),
    );
    quest.writeLines(
      "answers.jsonl",
      entries.map(([key, [, ...emails]]) => ({ key, answers: emails.map((email) => ({ email })) })),
    );
    return quest;
  }

  /** k0 passes, k1 to k3 wait for a person, and k4 runs out of tries. */
  static worked(test, gate = GATE) {
    const items = {};
    const answers = [["u0@example.com"], ["u1@gmail.com"], ["u2@gmail.com"], ["u3@gmail.com"]];
    [...answers, ["x", "y", "z"]].forEach((emails, n) => {
      items[`k${n}`] = [`Write to u${n}@example.com or u${n}@gmail.com.`, ...emails];
    });
    return Quest.contacts(test, items, gate).loop();
  }

  static example(test, name) {
    const quest = new Quest(test);
    const filter = (source) => !/\.reins|-results/.test(path.basename(source));
    fs.cpSync(path.join(PROJECT, "examples", name), quest.folder, { recursive: true, filter });
    return quest.loop();
  }

  path(name) {
    return path.join(this.folder, name);
  }

  read(name) {
    return fs.readFileSync(this.path(name), "utf8");
  }

  write(name, content) {
    fs.mkdirSync(path.dirname(this.path(name)), { recursive: true });
    fs.writeFileSync(this.path(name), content);
  }

  writeLines(name, values) {
    this.write(name, values.map((value) => `${JSON.stringify(value)}\n`).join(""));
  }

  /** How reins is started: in the folder, with no key, proxy or Log from the environment. */
  get settings() {
    const env = { PATH: process.env.PATH, HOME: this.home, OPENAI_API_KEY: "none" };
    return { cwd: this.folder, env, encoding: "utf8", stdio: "pipe" };
  }

  run(...words) {
    return execFileSync(REINS, words, this.settings);
  }

  /** Like `run`, but this process can meanwhile answer as the model. */
  runAside(...words) {
    return promisify(execFile)(REINS, words, this.settings);
  }

  git(...words) {
    const author = ["-c", "user.name=Kim", "-c", "user.email=kim@example.com"];
    return execFileSync("git", [...author, ...words], this.settings);
  }

  loop(...words) {
    try {
      this.run("loop", "--model", "answers:answers.jsonl", ...words);
    } catch (error) {
      // Exit 3 leaves items open, as --max-items does.
      if (error.status !== 3) throw error;
    }
    return this;
  }

  /** The item's line of the results file. */
  result(key) {
    const lines = this.read("gate-results.jsonl").trim().split("\n");
    return lines.map((line) => JSON.parse(line)).find((line) => line.key === key);
  }

  async serve(hash = "", options = {}) {
    if (!this.address) {
      const words = ["serve", "--json", "--by", "kim"];
      const server = spawn(REINS, words, { ...this.settings, stdio: ["ignore", "pipe", "ignore"] });
      const exited = once(server, "exit");
      this.cleanups.push(() => server.kill() && exited);
      const [line] = await once(createInterface(server.stdout), "line");
      this.address = JSON.parse(line).address;
    }
    const page = await this.open(this.address + hash, options);
    await settled(page);
    return page;
  }

  report(hash = "", options = {}) {
    this.run("report", "--force");
    return this.open(pathToFileURL(this.path("report.html")) + hash, options);
  }

  async open(address, options) {
    const context = await browser.newContext({ locale: "en-US", ...options });
    const page = await context.newPage();
    const { faults } = this;
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("console", (message) => {
      if (message.text().includes("Content Security Policy")) faults.push(message.text());
    });
    page.on("request", (request) => {
      const isOwn = /^(http:\/\/127\.0\.0\.1:|file:|blob:|data:|chrome)/.test(request.url());
      if (!isOwn) faults.push(`fetched ${request.url()}`);
    });
    this.cleanups.push(() => context.close());
    await page.goto(address);
    return page;
  }
}

/** Waits until nothing on the page is loading. */
export async function settled(page) {
  await page.evaluate(() => new Promise((resolve) => setTimeout(resolve)));
  await page.locator("[aria-busy=true]").first().waitFor({ state: "detached" });
}

/** Presses each key, and waits for what it starts. */
export async function press(page, ...keys) {
  for (const key of keys) {
    await page.keyboard.press(key);
    await settled(page);
  }
}

/** Waits until an element that `selector` finds shows `text`. */
export function shows(page, selector, text) {
  return page.locator(selector).filter({ hasText: text }).first().waitFor();
}

/** Waits until the list has these keys, and no others. */
export async function lists(page, keys) {
  const links = page.locator(".list .key a");
  for (let tries = 0; tries < 300; tries += 1) {
    if (`${await links.allTextContents()}` === `${keys}`) return;
    await page.waitForTimeout(100);
  }
  assert.deepEqual(await links.allTextContents(), keys);
}

export async function assertNothingInjected(page) {
  assert.equal(await page.locator("#injected, img[src=x]").count(), 0);
  assert.equal(await page.evaluate(() => window.ran), undefined);
}

export async function assertFitsWidth(page) {
  const widths = await page.evaluate(() => [document.documentElement.scrollWidth, innerWidth]);
  assert.ok(widths[0] <= widths[1], `${page.url()} is ${widths[0]} wide`);
}
