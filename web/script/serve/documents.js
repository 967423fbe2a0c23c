// The Documents view: editing the gate or the turn, and seeing what the edit does before saving it.

import { addressOf } from "../shared/address.js";
import { afterPause, button, errorBox, fill, fold, make } from "../shared/dom.js";
import { tag } from "../shared/tags.js";
import { say } from "../shared/words.js";
import { ServerError, callServer, fromTemplate } from "./api.js";
import { DocumentEditor } from "./editor.js";
import { announce } from "./frame.js";

const CHECK_PAUSE_MILLISECONDS = 300;

/** @type {(query: Record<string, string>) => Promise<View>} */
export async function documentsView(query) {
  const role = query.file === "turn" ? "turn" : "gate";
  return new DocumentPage(role, await callServer("document", { role }));
}

/** @type {(role: string) => string} The name under which an edit outlasts a reload. */
const draftName = (role) => `draft of ${role}`;

/** @type {() => boolean} */
export function hasUnsavedDocuments() {
  return ["gate", "turn"].some((role) => sessionStorage.getItem(draftName(role)) !== null);
}

/** @implements {View} */
class DocumentPage {
  #findings = make("div", { className: "findings", ariaLive: "polite" });
  #trouble = make("div", "");
  #effects = make("div", "effects");
  #flips = make("div", "flips");
  #pictures = make("div", "pictures");
  #preview = button(say("Preview"), () => this.#showPreview());
  #save = button(say("Save"), () => this.#saveFile());
  #revert = button(say("Discard the edit"), () => this.#reopen());
  /** @type {?string} The text whose effects are on the screen. */
  #previewed = null;
  #role;
  /** The file as it was when the edit began. */
  #file;
  #editor;

  /**
   * @param {"gate" | "turn"} role
   * @param {DocumentFile} onDisk
   */
  constructor(role, onDisk) {
    this.#role = role;
    const draft = JSON.parse(sessionStorage.getItem(draftName(role)) ?? "null");
    this.#file = /** @type {DocumentFile} */ (draft?.file ?? onDisk);
    this.#editor = new DocumentEditor(onDisk.name, draft?.text ?? onDisk.text);
    this.#save.className = "entry primary";
    if (this.#file.version !== onDisk.version) this.#showConflict();

    const checkSoon = afterPause(CHECK_PAUSE_MILLISECONDS, () => this.#check());
    this.#editor.input.addEventListener("input", () => {
      this.#showStage();
      checkSoon();
      this.#keepDraft();
    });
    const side = [this.#trouble, this.#findings, this.#flips, this.#effects];
    this.element = make(
      "div",
      "documents",
      this.#header(),
      make("div", "sides", this.#editor.element, make("aside", { tabIndex: 0 }, ...side)),
      this.#pictures,
    );
    this.#showStage();
  }

  keys = {
    e: () => this.#editor.input.focus(),
    "ctrl+s": () => (this.#save.disabled ? this.#preview : this.#save).click(),
  };

  onShown() {
    this.#check();
    this.#showPreview();
  }

  #header() {
    const link = (/** @type {string} */ file, /** @type {string} */ name) => {
      const ariaCurrent = file === this.#role ? "page" : null;
      return make("a", { href: addressOf("documents", { file }), ariaCurrent }, name);
    };
    return make(
      "header",
      "",
      make("nav", "tabs", link("gate", say("The gate")), link("turn", say("The turn"))),
      make("h1", { tabIndex: -1 }, this.#file.name),
      this.#file.is_built_in && make("small", "", say("Built in. Saving makes the file.")),
      make("div", "moves", this.#revert, this.#preview, this.#save),
    );
  }

  get #text() {
    return this.#editor.input.value;
  }

  #isEdited() {
    return this.#text !== this.#file.text;
  }

  #keepDraft() {
    const name = draftName(this.#role);
    if (!this.#isEdited()) return sessionStorage.removeItem(name);
    sessionStorage.setItem(name, JSON.stringify({ file: this.#file, text: this.#text }));
  }

  /** An edit can be saved only once its effects have been shown. */
  #showStage() {
    const isPreviewed = this.#previewed === this.#text;
    this.#revert.hidden = !this.#isEdited();
    this.#preview.disabled = !this.#isEdited();
    this.#save.disabled = !this.#isEdited() || !isPreviewed;
    for (const part of [this.#effects, this.#flips, this.#pictures]) {
      part.classList.toggle("outdated", !isPreviewed);
    }
  }

  /**
   * The server's answer about the text, or null if it failed or the text has changed meanwhile.
   * @param {string} path
   */
  async #askAboutText(path) {
    const text = this.#text;
    try {
      const answer = await callServer(path, {}, { role: this.#role, text });
      return text === this.#text ? answer : null;
    } catch (error) {
      if (text === this.#text) fill(this.#effects, errorBox(error));
      return null;
    }
  }

  async #check() {
    /** @type {?Finding[]} */
    const findings = await this.#askAboutText("check");
    if (!findings) return;
    this.#editor.mark(findings);
    const none = findings.length === 0 && make("p", "note", say("No errors or warnings."));
    const rows = findings.map((finding) => this.#findingRow(finding));
    fill(this.#findings, make("h2", "", say("Findings")), none, ...rows);
  }

  /** @param {Finding} finding */
  #findingRow({ severity, place, range, message, help, code }) {
    const kind = severity === "error" ? tag(say("Error"), "fail") : tag(say("Warning"), "review");
    const where = range ? button(place, () => this.#editor.goTo(range)) : make("span", "", place);
    where.className = "link";
    return make(
      "div",
      "finding",
      make("p", "", kind, " ", where, " ", make("small", "", code)),
      make("p", "text", message),
      make("p", "text note", help),
    );
  }

  async #showPreview() {
    const text = this.#text;
    fill(this.#flips);
    const preview = await this.#askAboutText("preview");
    if (!preview) return;
    fill(this.#effects, ...fromTemplate(preview.effects));
    fill(this.#pictures, ...fromTemplate(preview.pictures));
    for (const part of [this.#effects, this.#pictures]) part.classList.remove("outdated");
    if (!preview.can_save) return;
    if (this.#isEdited()) {
      fill(this.#flips, make("p", "note", say("Replaying the recorded attempts…")));
      const flips = await this.#askAboutText("flips");
      fill(this.#flips, ...fromTemplate(flips?.html ?? ""));
      if (!flips) return;
    }
    this.#previewed = text;
    this.#showStage();
  }

  async #saveFile() {
    const edit = { role: this.#role, text: this.#text, version: this.#file.version };
    this.#save.disabled = true;
    try {
      this.#file = await callServer("save", {}, edit);
      this.#keepDraft();
      fill(this.#trouble);
      announce("pass", say("Saved {name}.", { name: this.#file.name }));
      await this.#showPreview();
    } catch (error) {
      if (error instanceof ServerError && error.isConflict) this.#showConflict().focus();
      else fill(this.#trouble, errorBox(error));
    }
    this.#showStage();
  }

  /** Gives the button that it shows. */
  #showConflict() {
    const words = say("{name} has changed on disk since you began, and will not be overwritten.", {
      name: this.#file.name,
    });
    const open = button(say("Open it as it is now"), () => this.#reopen());
    fill(this.#trouble, errorBox(words), open);
    return open;
  }

  /** Loads the file again. The edit stays on the page, to be copied from. */
  async #reopen() {
    const mine = fold(say("Your discarded edit"), false, make("pre", "", this.#text));
    try {
      this.#file = await callServer("document", { role: this.#role });
    } catch (error) {
      return fill(this.#trouble, errorBox(error));
    }
    this.#editor.input.value = this.#file.text;
    this.#editor.input.dispatchEvent(new Event("input"));
    fill(this.#trouble, mine);
    await this.#showPreview();
  }
}
