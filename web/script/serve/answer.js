// An answer that is being edited, with the gate's verdict on it as it stands.

import { afterPause, button, errorBox, fill, make } from "../shared/dom.js";
import { verdictBox } from "../shared/verdict.js";
import { say } from "../shared/words.js";
import { callServer } from "./api.js";
import { controlFor, focusFirstField } from "./fields.js";

const PAUSE_MILLISECONDS = 150;

export class AnswerEditor {
  element = make("div", "editor");
  /** The verdict on an edit. It stands apart, so that the fields stay still as it changes. */
  liveVerdict = make("div", { className: "live", ariaLive: "polite" });
  #fields = make("div", "form");
  /** Counts the judgments, so that one which has been overtaken is not shown. */
  #judgments = 0;
  #story;
  #form;
  #control;
  #original;
  /** @type {Quotation[]} */
  #quotations = [];
  /** @type {?import("../shared/source.js").SourcePane} */
  #source = null;
  onChange = () => {};

  /**
   * @param {Story} story
   * @param {NonNullable<Reviewable["form"]>} form
   */
  constructor(story, form) {
    this.#story = story;
    this.#form = form;
    this.#control = this.#fill(form.value);
    this.#original = this.reply();
    fill(
      this.element,
      story.verdict && verdictBox(story.verdict, say("The gate's verdict")),
      make("h2", "", say("Answer"), make("small", "quoted", say("stands in the source"))),
      this.#fields,
    );

    const judgeSoon = afterPause(PAUSE_MILLISECONDS, () => this.judge(false));
    this.#fields.addEventListener("input", () => {
      this.#judgments += 1;
      this.liveVerdict.ariaBusy = "true";
      this.onChange();
      judgeSoon();
    });
    this.#fields.addEventListener("focusin", () => this.#pointAtFocused());
    this.#showRecorded();
  }

  /** @param {import("../shared/source.js").SourcePane} source Where its quotations are marked. */
  markIn(source) {
    this.#source = source;
    source.mark(this.#quotations);
  }

  /** @param {Editable} value */
  #fill(value) {
    const control = controlFor(this.#form.shape, value, false);
    control.setPath("");
    fill(this.#fields, control.element);
    return control;
  }

  /** @param {Editable} value It takes the place of what is in the fields. */
  load(value) {
    this.#control = this.#fill(value);
    this.onChange();
    this.judge(false);
  }

  discard() {
    this.load(this.#form.value);
  }

  /** The answer as a model would have replied it. */
  reply() {
    const json = this.#control.json() ?? '""';
    return this.#form.shape.fields ? json : String(JSON.parse(json));
  }

  isEdited() {
    return this.reply() !== this.#original;
  }

  /** Goes to the field that the gate objects to, or else to the first. */
  focus() {
    if (!focusFirstField(this.#fields, "[aria-invalid=true]")) focusFirstField(this.#fields);
  }

  /** @param {boolean} runCommands */
  async judge(runCommands) {
    const judgment = ++this.#judgments;
    if (!this.isEdited() && !runCommands) return this.#showRecorded();
    this.liveVerdict.ariaBusy = "true";
    const draft = { key: this.#story.row.key, reply: this.reply(), run_commands: runCommands };
    try {
      /** @type {Judged} */
      const { verdict, quotations } = await callServer("judge", {}, draft);
      if (judgment !== this.#judgments) return;
      const box = verdict ? verdictBox(verdict, say("The verdict on your edit")) : this.#needsRun();
      this.#show(box, verdict, quotations);
    } catch (error) {
      if (judgment === this.#judgments) this.#show(errorBox(error), null, this.#quotations);
    }
  }

  /** @param {Verdict} verdict Why a decision was not recorded. */
  showRefusal(verdict) {
    this.#judgments += 1;
    this.#show(verdictBox(verdict, say("Nothing was recorded")), verdict, this.#quotations);
  }

  #needsRun() {
    return make(
      "div",
      "verdict todo",
      make("p", "", say("The verdict on your edit needs the gate's commands.")),
      button(say("Run them"), () => this.judge(true), "g"),
    );
  }

  #showRecorded() {
    const { verdict, quotations } = this.#story;
    this.#show(null, verdict, quotations);
  }

  /**
   * @param {?HTMLElement} box
   * @param {?Verdict} verdict
   * @param {Quotation[]} quotations
   */
  #show(box, verdict, quotations) {
    fill(this.liveVerdict, box);
    this.liveVerdict.ariaBusy = "false";
    this.#quotations = quotations;
    this.#source?.mark(quotations);
    this.#pointAtFocused();

    const places = verdict?.facts.map((fact) => fact.place) ?? [];
    for (const field of this.#fields.querySelectorAll("[data-path]")) {
      const path = field.getAttribute("data-path") ?? "";
      field.ariaInvalid = `${places.includes(path)}`;
      const isQuoted = quotations.some((quotation) => quotation.path === path);
      field.parentElement?.classList.toggle("quoted", isQuoted);
    }
    this.#fields.className = `form ${verdict?.outcome?.toLowerCase() ?? ""}`;
  }

  #pointAtFocused() {
    const path = document.activeElement?.getAttribute("data-path");
    if (typeof path === "string") this.#source?.pointAt(path);
  }
}
