// What an answer is held to: the item's fields with the quotations marked, its attachments and its
// diff.

import { diffBox } from "./diff.js";
import { errorBox, fill, make, spelled } from "./dom.js";
import { say } from "./words.js";

/** A longer text gets its name above it, and not beside it. */
const MAX_INLINE_LENGTH = 80;
/** A text with such a gap is laid out with spaces, and needs letters of one width. */
const COLUMN_GAP = /\S {3,}\S/;

export class SourcePane {
  element = make("section", { className: "source", tabIndex: 0, ariaLabel: say("Source") });
  /** @type {Map<HTMLElement, string[]>} Each mark, with the paths of the values that quote it. */
  #marks = new Map();
  #leaves;
  #texts;
  /** The path of the value that the verdict's first fact is about. */
  #objection;

  /**
   * @param {Story} story
   * @param {ItemStore} store
   */
  constructor(story, store) {
    const { key, source } = story.row;
    this.#leaves = source;
    this.#objection = story.verdict?.facts[0]?.place;
    this.#texts = source.map(() => make("div", "text"));
    fill(
      this.element,
      make("h2", "", say("Source")),
      ...source.map((leaf, index) => leafBox(leaf, this.#texts[index])),
      ...story.attachments.map((attachment) => attachmentBox(store, key, attachment)),
      story.change && diffBox(story.change),
    );
    this.mark(story.quotations);
  }

  /** @param {Quotation[]} quotations They replace any earlier ones. */
  mark(quotations) {
    this.#marks.clear();
    this.#leaves.forEach(({ text }, index) => {
      const own = quotations.filter((quotation) => quotation.leaf === index);
      this.#texts[index].replaceChildren(...this.#markedPieces(text, own));
    });
  }

  /**
   * Cuts the text wherever a quotation starts or ends, since quotations may overlap.
   * @param {string} text
   * @param {Quotation[]} quotations
   */
  #markedPieces(text, quotations) {
    const ends = quotations.flatMap(({ start, end }) => [start, end]);
    const cuts = [...new Set([0, ...ends, text.length])].sort((a, b) => a - b);
    return cuts.slice(1).map((end, index) => {
      const start = cuts[index];
      const covering = quotations.filter((each) => each.start <= start && end <= each.end);
      if (covering.length === 0) return text.slice(start, end);
      const paths = covering.map((each) => each.path);
      const mark = make("mark", { title: paths.join(", ") }, text.slice(start, end));
      this.#marks.set(mark, paths);
      return mark;
    });
  }

  /** @param {string} path Its quotations stand out, and the first comes into view. */
  pointAt(path) {
    this.#pointAtMarks([...this.#marks].filter(([, paths]) => paths.includes(path)));
  }

  /** Goes to the next quotation, and from the last to the first. */
  pointAtNext() {
    const marks = [...this.#marks];
    const current = marks.findIndex(([mark]) => mark.classList.contains("current"));
    this.#pointAtMarks(marks.length > 0 ? [marks[(current + 1) % marks.length]] : []);
  }

  /** @param {[HTMLElement, string[]][]} chosen */
  #pointAtMarks(chosen) {
    for (const mark of this.#marks.keys()) mark.classList.remove("current");
    for (const [mark] of chosen) mark.classList.add("current");
    if (chosen.length > 0) this.#reveal(chosen[0][0]);
  }

  /** Points at what the gate objected to, or else only brings the first quotation into view. */
  pointAtVerdict() {
    const [first] = this.#marks.keys();
    if (first) this.#reveal(first);
    this.pointAt(this.#objection ?? "");
  }

  /** @param {HTMLElement} mark Only this pane scrolls, so that a field in use stays in view. */
  #reveal(mark) {
    const pane = this.element.getBoundingClientRect();
    const { top, bottom } = mark.getBoundingClientRect();
    if (top < pane.top || bottom > pane.bottom - pane.height / 5) {
      this.element.scrollBy(0, top - pane.top - pane.height / 3);
    }
  }

  /** @param {1 | -1} direction */
  scroll(direction) {
    this.element.scrollBy(0, (direction * this.element.clientHeight) / 2);
  }
}

/** @type {(leaf: Leaf, text: HTMLElement) => HTMLElement} */
export function leafBox({ name, text }, element) {
  const isShort = text.length <= MAX_INLINE_LENGTH && !text.includes("\n");
  element.dir = "auto";
  element.classList.toggle("columns", COLUMN_GAP.test(text));
  return make(
    "div",
    name && isShort ? "leaf short" : "leaf",
    name && make("h3", "", name),
    element,
  );
}

/** @type {(store: ItemStore, key: string, attachment: Attachment) => HTMLElement} */
function attachmentBox(store, key, attachment) {
  const { media_type } = attachment;
  const path = spelled(attachment.path);
  const box = make("div", "leaf attachment", make("h3", "", path));
  const show = (/** @type {Blob} */ bytes) => {
    // A script in a PDF can read the PDF's address, so that must not hold the token.
    const src = URL.createObjectURL(new Blob([bytes], { type: media_type }));
    addEventListener("hashchange", () => URL.revokeObjectURL(src), { once: true });
    if (media_type === "application/pdf") {
      box.append(make("iframe", { src: `${src}#navpanes=0&view=FitH`, title: path, tabIndex: -1 }));
    } else {
      const image = make("img", { src, alt: path, onclick: () => box.classList.toggle("zoomed") });
      box.append(image);
    }
  };
  store.attachment(key, attachment).then(show, (error) => box.append(errorBox(error)));
  return box;
}
