// A text area for a document, with line numbers and with each finding shown where it is.
//
// The text area is transparent. Behind it lies a copy of its lines, which wraps as it does and
// carries the numbers and the marks.

import { make } from "../shared/dom.js";

export class DocumentEditor {
  input = make("textarea", { spellcheck: false, autocapitalize: "off" });
  #backdrop = make("div", { className: "backdrop", ariaHidden: "true" });
  element = make("div", "scroller", make("div", "code", this.#backdrop, this.input));
  /** @type {Finding[]} */
  #findings = [];

  /**
   * @param {string} name
   * @param {string} text
   */
  constructor(name, text) {
    this.input.ariaLabel = name;
    this.input.value = text;
    this.input.setSelectionRange(0, 0);
    this.input.addEventListener("input", () => this.mark([]));
    for (const type of ["keyup", "click"]) this.input.addEventListener(type, () => this.#explain());
    this.mark([]);
  }

  /** @param {Finding[]} findings Those of the text as it is now. */
  mark(findings) {
    this.#findings = findings;
    const lines = document.createDocumentFragment();
    let start = 0;
    for (const line of this.input.value.split("\n")) {
      lines.append(backdropLine(line, start, findings));
      start += line.length + 1;
    }
    this.#backdrop.replaceChildren(lines);
    this.#explain();
  }

  /** Spells out the findings of the line that the caret is on, beneath that line. */
  #explain() {
    this.#backdrop.querySelector(".callout")?.remove();
    const line = this.#lineAt(this.input.selectionStart);
    const here = this.#findings.filter(({ range }) => range && this.#lineAt(range[0]) === line);
    if (here.length === 0) return;
    const words = here.map(({ message, help }) => make("p", "", make("b", "", message), " ", help));
    line?.append(make("div", "callout", ...words));
  }

  /** @param {number} offset */
  #lineAt(offset) {
    const before = this.input.value.slice(0, offset);
    return this.#backdrop.children.item(before.split("\n").length - 1);
  }

  /** @param {[number, number]} range */
  goTo([start]) {
    this.input.focus({ preventScroll: true });
    this.input.setSelectionRange(start, start);
    this.#lineAt(start)?.scrollIntoView({ block: "center" });
    this.#explain();
  }
}

/**
 * A line that begins at the offset `start`. Its gravest finding is underlined.
 * @type {(line: string, start: number, findings: Finding[]) => HTMLElement}
 */
function backdropLine(line, start, findings) {
  const own = findings.filter(
    ({ range }) => range && range[0] >= start && range[0] <= start + line.length,
  );
  const finding = own.find(({ severity }) => severity === "error") ?? own[0];
  if (!finding?.range) return make("div", "line", line);
  const [from, to] = finding.range.map((offset) => offset - start);
  const tone = finding.severity === "error" ? "fail" : "review";
  const marked = make("mark", "", line.slice(from, to));
  return make("div", `line flagged ${tone}`, line.slice(0, from), marked, line.slice(to));
}
