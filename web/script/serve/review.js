// The Review view: one item, and a person's decision on it.

import { addressOf, filtersOf } from "../shared/address.js";
import { button, errorBox, fill, make, spelled } from "../shared/dom.js";
import { answerParts, itemPage } from "../shared/item.js";
import { SourcePane } from "../shared/source.js";
import { STANDINGS, standingTag } from "../shared/tags.js";
import { verdictBox } from "../shared/verdict.js";
import { say } from "../shared/words.js";
import { AnswerEditor } from "./answer.js";
import { ServerError, callServer, serverStore } from "./api.js";
import { announce, reviewerName, showWaiting } from "./frame.js";
import { firstInQueue } from "./queue.js";

/** @type {Map<string, {version: number, editor: AnswerEditor}>} Edits not yet recorded, by key. */
const unrecordedEdits = new Map();
let lastDecidedAddress = "";

export function goToLastDecided() {
  if (lastDecidedAddress) location.assign(lastDecidedAddress);
}

/** @type {() => boolean} */
export function hasUnrecordedEdits() {
  return unrecordedEdits.size > 0;
}

/** @type {(query: Record<string, string>) => Promise<View>} */
export async function reviewView(query) {
  return new Review(await callServer("item", { key: query.key ?? "" }), query);
}

/** @implements {View} */
class Review {
  #note = make("input", { autocomplete: "off", placeholder: say("Note"), ariaLabel: say("Note") });
  #trouble = make("div", "");
  #accept = button(say("Accept"), () => this.#decide("accept"), "a");
  #reject = button(say("Reject"), () => this.#decide("reject"), "r");
  #correct = button(say("Correct"), () => this.#correctOrEdit(), "c");
  #override = button(say("Record it anyway"), () => this.#overrideGate(), "o");
  #discard = button(say("Discard the edit"), () => this.#editor?.discard(), "z");
  /** Whether a decision or a move is under way, during which no other may start. */
  #isBusy = false;
  #address = location.hash;
  #item;
  #filters;
  #source;
  #editor;

  /**
   * @param {Reviewable} item
   * @param {Record<string, string>} query
   */
  constructor(item, query) {
    this.#item = item;
    this.#filters = filtersOf(query);
    this.#source = new SourcePane(item.story, serverStore);
    this.#editor = this.#openEditor();
    showWaiting(item.waiting);

    const controls = make(
      "div",
      "moves",
      button(say("Previous"), () => this.#move("before"), "p"),
      button(say("Next"), () => this.#move("after"), "n"),
    );
    const parts = { source: this.#source.element, answer: this.#answerSide(), controls };
    this.element = itemPage(item.story, query, parts);
    this.#showEditedOrNot();
  }

  keys = {
    a: () => this.#decide("accept"),
    r: () => this.#decide("reject"),
    c: () => this.#correctOrEdit(),
    e: () => this.#editor?.focus(),
    o: () => this.#override.hidden || this.#overrideGate(),
    z: () => this.#editor?.discard(),
    g: () => this.#editor?.judge(true),
    m: () => this.#note.focus(),
    n: () => this.#move("after"),
    p: () => this.#move("before"),
    q: () => this.#source.pointAtNext(),
    j: () => this.#source.scroll(1),
    k: () => this.#source.scroll(-1),
  };

  onShown() {
    this.#source.pointAtVerdict();
  }

  /** A new editor, or the one in which this item was left half edited. */
  #openEditor() {
    const { story, form, version } = this.#item;
    const earlier = unrecordedEdits.get(story.row.key);
    unrecordedEdits.delete(story.row.key);
    if (!form) return null;
    const editor = earlier?.version === version ? earlier.editor : new AnswerEditor(story, form);
    editor.markIn(this.#source);
    editor.onChange = () => this.#showEditedOrNot();
    editor.element.onkeydown = (event) => this.#onKeyInField(event);
    return editor;
  }

  #answerSide() {
    const { story, fault } = this.#item;
    const side = make("section", "answer", fault && errorBox(fault), ...this.#decisionsSoFar());
    side.append(...(this.#editor ? [this.#editor.element] : answerParts(story, this.#source)));
    if (!this.#canDecide()) return side;

    this.#accept.className = "pass";
    this.#reject.className = "fail";
    this.#correct.className = "entry";
    this.#correct.hidden = !this.#editor;
    // The second click of a double one would fall on the next item's button.
    side.addEventListener("click", (event) => event.detail > 1 && event.stopPropagation(), true);
    this.#note.onkeydown = (event) => {
      if (event.key === "Enter" && !event.isComposing) this.#note.blur();
    };
    const choices = [this.#accept, this.#reject, this.#correct, this.#override, this.#discard];
    const remarks = [this.#editor?.liveVerdict, this.#trouble, this.#note];
    side.append(make("div", "decide", ...remarks, make("div", "", ...choices)));
    return side;
  }

  #canDecide() {
    return this.#item.story.row.state !== "TODO" && !this.#item.fault;
  }

  /** The decision that stands, or each of those that wait for another person to agree. */
  #decisionsSoFar() {
    const { story, pending } = this.#item;
    const last = story.entries.findLast((entry) => entry.decision);
    const isDecided = story.row.standing && story.row.standing !== "waiting";
    if (isDecided && last?.decision) {
      const hint = make("small", "", say("A new decision replaces it."));
      return [decisionLine({ ...last.decision, by: last.by }, hint)];
    }
    return pending.map(({ value, ...decision }) => {
      const load = value && button(say("Show this correction"), () => this.#editor?.load(value));
      return decisionLine(decision, load);
    });
  }

  #showEditedOrNot() {
    const { story, version, can_accept } = this.#item;
    const editor = this.#editor;
    const isEdited = editor?.isEdited() ?? false;
    if (editor && isEdited) unrecordedEdits.set(story.row.key, { version, editor });
    else unrecordedEdits.delete(story.row.key);
    this.#accept.disabled = isEdited || !can_accept;
    this.#correct.classList.toggle("primary", isEdited);
    this.#discard.hidden = !isEdited;
    this.#override.hidden = true;
    fill(this.#trouble);
  }

  /**
   * Enter records the correction, but in a text of several lines that takes Ctrl as well.
   * @param {KeyboardEvent} event
   */
  #onKeyInField(event) {
    const { target } = event;
    if (event.key !== "Enter" || event.isComposing || event.shiftKey) return;
    if (!(target instanceof HTMLTextAreaElement || target instanceof HTMLSelectElement)) return;
    if (target.value.includes("\n") && !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    if (this.#editor?.isEdited() && !event.repeat) this.#decide("correct");
  }

  #correctOrEdit() {
    if (this.#editor?.isEdited()) this.#decide("correct");
    else this.#editor?.focus();
  }

  #overrideGate() {
    if (this.#note.value.trim()) return this.#decide("correct", true);
    fill(this.#trouble, errorBox(say("Say in the note why the gate is wrong.")));
    this.#note.focus();
  }

  /** @param {"accept" | "reject" | "correct"} choice */
  #obstacleTo(choice) {
    if (choice !== "accept") return null;
    if (this.#editor?.isEdited())
      return say("You have edited the answer. Correct it, or discard the edit.");
    return this.#item.can_accept
      ? null
      : say("There is no answer to accept. Correct or reject it.");
  }

  /** @param {"accept" | "reject" | "correct"} choice */
  #decide(choice, overrides = false) {
    if (!this.#canDecide()) return;
    const obstacle = this.#obstacleTo(choice);
    if (obstacle) return fill(this.#trouble, errorBox(obstacle));
    const { key } = this.#item.story.row;
    const proposal = {
      key,
      choice: choice === "correct" ? { correct: this.#editor?.reply() } : choice,
      by: reviewerName(),
      note: this.#note.value.trim(),
      overrides,
      seen: this.#item.version,
    };
    return this.#exclusively(async () => {
      const { refusal, standing } = await callServer("decide", {}, proposal);
      if (refusal) return this.#showRefusal(refusal, choice === "correct");
      unrecordedEdits.delete(key);
      lastDecidedAddress = this.#address;
      const words = standing === "waiting" ? say("Recorded. It waits for another person") : null;
      const { name, tone } = STANDINGS[/** @type {ReviewStanding} */ (standing)];
      const link = make("a", { href: this.#address }, spelled(key));
      announce(tone, `${words ?? name}: `, link, " ", make("kbd", "", "u"));
      await this.#goOn("after");
    });
  }

  /**
   * @param {Verdict} verdict
   * @param {boolean} canOverride
   */
  #showRefusal(verdict, canOverride) {
    if (!this.#editor) return fill(this.#trouble, verdictBox(verdict, say("Nothing was recorded")));
    this.#editor.showRefusal(verdict);
    this.#override.hidden = !canOverride;
  }

  /** @param {"before" | "after"} direction */
  #move(direction) {
    return this.#exclusively(() => this.#goOn(direction));
  }

  /** @param {"before" | "after"} direction */
  async #goOn(direction) {
    const next = await firstInQueue({
      ...this.#filters,
      [direction]: `${this.#item.story.row.id}`,
    });
    if (location.hash !== this.#address) return;
    if (next) location.assign(next);
    else if (direction === "after") location.assign(addressOf("review", { end: "yes" }));
    else announce("", say("No item comes before this one."));
  }

  /** @param {() => Promise<unknown>} work */
  async #exclusively(work) {
    if (this.#isBusy) return;
    this.#isBusy = true;
    this.element.ariaBusy = "true";
    try {
      await work();
    } catch (error) {
      const isOutdated = error instanceof ServerError && error.isConflict;
      const reload = button(say("Show it as it is now"), () =>
        dispatchEvent(new Event("hashchange")),
      );
      fill(this.#trouble, errorBox(error), isOutdated && reload);
      // A gate that cannot judge an edit may be overridden too.
      this.#override.hidden = isOutdated || !this.#editor?.isEdited();
    }
    // Once the address has moved on, this view takes no more decisions.
    this.#isBusy = location.hash !== this.#address;
    this.element.ariaBusy = `${this.#isBusy}`;
  }
}

/**
 * @param {{by: string, standing: ReviewStanding, note: string}} decision
 * @param {?HTMLElement} extra
 */
function decisionLine({ by, standing, note }, extra) {
  return make(
    "p",
    "decision",
    standingTag(standing),
    make("b", "", by),
    make("span", "", note),
    extra,
  );
}
