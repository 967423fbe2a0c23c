// The list of items. Everything from the Log enters the page as a text node, never as markup.
"use strict";

const PAGE_SIZE = 25;
const TROUBLE = { SERVICE: "The model could not be reached", ITEM: "This item could not be judged" };
const byId = (id) => document.getElementById(id);
const grouped = (count) => count.toLocaleString("en");
const counted = (count, noun) => `${grouped(count)} ${noun}${count === 1 ? "" : "s"}`;
const folded = (text) => text.normalize("NFC").toLowerCase();

/** @type {(tag: string, className: string, ...children: (Node | string | false | null)[]) => HTMLElement} */
function make(tag, className, ...children) {
  const element = document.createElement(tag);
  element.className = className;
  element.append(...children.filter(Boolean));
  return element;
}

/** @type {(word: string, tone?: string) => HTMLElement} */
const tag = (word, tone = word.toLowerCase()) => make("span", `tag ${tone}`, word);
const decision = (accepted) => (accepted ? tag("Accepted", "pass") : tag("Rejected", "fail"));

/** With no headings, each row's first cell is its heading.
 * @type {(rows: string[][], headings?: string[]) => HTMLElement} */
function table(rows, headings) {
  const row = (cells, isHeading) => make("tr", "", ...cells.map((cell, n) => make(isHeading(n) ? "th" : "td", "", cell)));
  const head = headings && make("thead", "", row(headings, () => true));
  return make("table", "", head, make("tbody", "", ...rows.map((cells) => row(cells, (n) => !headings && n === 0))));
}

/** @typedef {{key: string, state: string, attempts: number, causes: string[], accepted: ?boolean, batch: number, place: number}} Item */
/** @type {Item[]} */
const items = [...document.querySelectorAll("script.rows")].flatMap((rows, batch) =>
  JSON.parse(rows.textContent).map(([key, state, attempts, causes, accepted], place) => (
    { key, state, attempts, causes, accepted, batch, place })));
const batches = document.querySelectorAll("script.stories");

/** @type {(item: Item) => HTMLElement} */
function story(item) {
  const command = `reins log --key '${item.key.replaceAll("'", "'\\''")}'`;
  const [lines, stories] = JSON.parse(batches[item.batch].textContent);
  if (!stories[item.place]) return make("p", "story note", `This page had no room for the story. See: ${command}`);
  const text = (numbers) => numbers && numbers.map((n) => lines[n] ?? `[Cut short. For the rest: ${command}]`).join("\n");
  const texts = (rows) => rows.map((cells) => cells.map(text));
  const [fields, entries] = stories[item.place];
  let attempts = 0;
  const told = entries.map(([[time, version, driver, state], tried, review]) => {
    const when = text(time).replace("T", " ").replace("Z", " UTC");
    const stamp = [when, text(driver) && `by reins ${text(driver)}`, version && `documents version ${version}`];
    if (review) {
      return block(review[0] ? "pass" : "fail", ["A person's decision ", decision(review[0])], [when], make("p", "", text(review[1])));
    }
    const ending = text(state) !== "TODO" && make("p", "", "Locked as ", tag(text(state)));
    if (!tried) return block(text(state).toLowerCase(), ["With no attempt"], stamp, ending);
    const [words, facts, grounds, tokens] = tried;
    return attempt(++attempts, stamp, words.map(text), texts(facts), texts(grounds), tokens, ending);
  });
  const untried = !told.length && make("p", "note", "No attempt has been made.");
  const element = make("div", "story", make("h4", "", "The item"), table(texts(fields)), untried);
  told.forEach((entry) => element.append(entry));
  return element;
}

/** @type {(tone: string, title: (Node | string)[], notes: unknown[], ...body: (Node | false)[]) => HTMLElement} */
function block(tone, title, notes, ...body) {
  return make("div", `attempt ${tone}`, make("h3", "", ...title), make("small", "", notes.filter(Boolean).join(" · ")), ...body);
}

/** @type {(number: number, stamp: unknown[], words: ?string[], facts: string[][], grounds: string[][], tokens: ?number[], ending: Node | false) => HTMLElement} */
function attempt(number, stamp, [model, system, prompt, reply, outcome, cause], facts, grounds, tokens, ending) {
  const fold = (title, content, open) => Object.assign(make("details", "", make("summary", "", title), content), { open });
  const quote = (title, words, open) => typeof words === "string" && fold(title, make("pre", "", words || "(empty)"), open);
  const isJudged = outcome && !TROUBLE[outcome];
  const spent = tokens.map((count, n) => count !== null && counted(count, ["prompt token", "reply token"][n]));
  return block(
    isJudged ? outcome.toLowerCase() : "todo",
    [`Attempt ${number} `, isJudged ? tag(outcome) : tag("No verdict", "todo")],
    [...stamp, model, ...spent],
    quote("Standing instructions", system || null, false),
    quote("Prompt", prompt || null, true),
    quote("Reply", reply, true),
    grounds.length > 0 && fold("What the gate looked up", table(grounds), false),
    cause && make("h4", "", isJudged ? `Root cause: ${cause}` : TROUBLE[outcome]),
    cause && !isJudged && make("pre", "", cause),
    facts.length > 0 && table(facts.map((fact) => fact.slice(0, 4)), ["Rule", "Where", "Expected", "Found"]),
    ...facts.map(([rule, , , , evidence]) => quote(`Evidence for ${rule}`, evidence || null, true)),
    ending,
  );
}

/** @type {(item: Item, open: boolean) => HTMLElement} */
function listed(item, open) {
  const notes = make("small", "", [counted(item.attempts, "attempt"), ...item.causes].join(" · "));
  const summary = make("summary", "", make("b", "", item.key), tag(item.state), item.accepted !== null && decision(item.accepted), notes);
  const details = make("details", "", summary);
  details.addEventListener("toggle", () => details.append(story(item)), { once: true });
  return Object.assign(details, { open });
}

let found = items;
let page = 1;

/** @type {(wanted: number) => void} */
function turnTo(wanted) {
  const pages = Math.max(1, Math.ceil(found.length / PAGE_SIZE));
  page = Math.min(Math.max(1, Math.trunc(wanted) || 1), pages);
  const first = (page - 1) * PAGE_SIZE;
  const shown = found.slice(first, first + PAGE_SIZE);
  byId("list").replaceChildren(...shown.map((item) => listed(item, found.length === 1 || item.key === byId("search").value)));
  Object.assign(byId("page"), { value: page, max: pages });
  byId("earlier").disabled = page === 1;
  byId("later").disabled = page === pages;
  const range = `Items ${grouped(first + 1)} to ${grouped(first + shown.length)} of ${grouped(found.length)}`;
  byId("range").textContent = found.length ? range : "No item matches.";
}

/** An item whose whole key was typed comes first. */
function filter() {
  const [key, state, cause] = [folded(byId("search").value.trim()), byId("state").value, byId("cause").value];
  const inState = (item) => (state === "waiting" ? item.state === "REVIEW" && item.accepted === null : item.state === state);
  found = items.filter((item) =>
    (!state || inState(item)) && (!cause || item.causes.includes(cause)) && (!key || folded(item.key).includes(key)));
  const exact = found.findIndex((item) => item.key === byId("search").value);
  if (exact > 0) found.unshift(...found.splice(exact, 1));
  turnTo(1);
}

/** Makes each name in the summary a way into the list.
 * @type {(selector: string, control: string) => void} */
function link(selector, control) {
  for (const name of document.querySelectorAll(selector)) {
    const button = make("button", "link", name.textContent);
    button.addEventListener("click", () => {
      for (const id of ["search", "state", "cause"]) byId(id).value = id === control ? name.textContent : "";
      filter();
      byId(control).focus();
      byId("items").scrollIntoView();
    });
    name.replaceWith(button);
  }
}

for (const id of ["search", "state", "cause"]) byId(id).addEventListener("input", filter);
byId("earlier").addEventListener("click", () => turnTo(page - 1));
byId("later").addEventListener("click", () => turnTo(page + 1));
byId("page").addEventListener("change", () => turnTo(Number(byId("page").value)));
link("[data-key]", "search");
link("[data-cause]", "cause");
byId("unscripted").hidden = true;
byId("browser").hidden = false;
filter();
