// The fields in which an answer is edited, made from its shape.

import { button, fill, make, spelled } from "../shared/dom.js";
import { say } from "../shared/words.js";

/**
 * A part of the form. `json` gives its value, or null while it is left empty. `setPath` tells it
 * where it stands in the answer, which changes as a list's entries come and go.
 * @typedef {{element: HTMLElement, json: () => ?string, setPath: (path: string) => void}} Control
 */

const JSON_NUMBER = /^-?(0|[1-9]\d*)(\.\d+)?([eE][+-]?\d+)?$/;
const MAX_COLUMNS = 5;
const ABSENT = { literal: "null" };

/** @type {(value: Editable) => string} */
function jsonOf({ text, literal, list, fields }) {
  if (list) return `[${list.map(jsonOf).join(",")}]`;
  if (fields) return objectJson(fields.map(([name, value]) => [name, jsonOf(value)]));
  return literal ?? JSON.stringify(text);
}

/** @type {(members: [string, ?string][]) => string} */
function objectJson(members) {
  const given = members.filter(([, json]) => json !== null);
  return `{${given.map(([name, json]) => `${JSON.stringify(name)}:${json}`).join(",")}}`;
}

/** @type {(value: Editable) => boolean} */
const isAbsent = (value) => value.literal === ABSENT.literal;

/** @type {(shape: Shape, value: Editable, optional: boolean) => Control} */
export function controlFor(shape, value, optional) {
  if (shape.fields) return fieldsControl(shape.fields, value, optional);
  if (shape.entry) return listControl(shape.entry, value, optional);
  if (shape.choices) return choiceControl(shape.choices, value);
  return textControl(shape.kind, value, optional);
}

/** @type {(input: HTMLElement) => (path: string) => void} */
function pathSetter(input) {
  return (path) => {
    input.dataset.path = path;
    input.ariaLabel = path || say("Answer");
  };
}

/** @type {(kind: Shape["kind"], value: Editable, optional: boolean) => Control} */
function textControl(kind, value, optional) {
  const isPlain = kind !== "json" && value.text !== undefined;
  const start = isAbsent(value) ? "" : isPlain ? (value.text ?? "") : jsonOf(value);
  const input = make("textarea", { value: start, rows: 1, spellcheck: false, dir: "auto" });
  // A field changes its text's line breaks, so one that is left alone gives back what it was given.
  const untouched = input.value;
  const hidden = spelled(start) !== untouched && make("small", "fail", spelled(start));

  function json() {
    const typed = input.value;
    if (typed === untouched && !isAbsent(value)) return jsonOf(value);
    if (typed === "" && (optional || kind !== "text")) return null;
    // What is not of its kind goes as text, and the gate then says what is wrong with it.
    if (kind === "number" && JSON_NUMBER.test(typed.trim())) return typed.trim();
    if (kind === "json" && isJson(typed)) return typed;
    return JSON.stringify(typed);
  }
  return { element: make("div", "control", input, hidden), json, setPath: pathSetter(input) };
}

/** @type {(text: string) => boolean} */
function isJson(text) {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}

/** @type {(choices: Editable[], value: Editable) => Control} */
function choiceControl(choices, value) {
  const options = new Map([["null", ""]]);
  for (const choice of isAbsent(value) ? choices : [...choices, value]) {
    options.set(jsonOf(choice), spelled(choice.text ?? jsonOf(choice)));
  }
  const select = make("select", "");
  options.forEach((label, json) => select.append(new Option(label, json)));
  select.value = jsonOf(value);
  return {
    element: make("div", "control", select),
    json: () => (select.value === "null" ? null : select.value),
    setPath: pathSetter(select),
  };
}

/** @type {(fields: NonNullable<Shape["fields"]>, value: Editable, optional: boolean) => Control} */
function fieldsControl(fields, value, optional) {
  const given = new Map(value.fields);
  const element = make("div", "fields");
  const parts = fields.map((field) => {
    const control = controlFor(field.shape, given.get(field.name) ?? ABSENT, field.optional);
    const isNested = Boolean(field.shape.fields ?? field.shape.entry);
    const name = make("span", "name", field.name);
    const row = isNested
      ? make("div", "field nested")
      : make("label", `field is-${field.shape.kind}`);
    fill(row, name, control.element);
    element.append(row);
    return { name: field.name, control };
  });

  function json() {
    /** @type {[string, ?string][]} */
    const members = parts.map(({ name, control }) => [name, control.json()]);
    const isBlank = members.every(([, json]) => json === null || json === '""' || json === "[]");
    return optional && isBlank ? null : objectJson(members);
  }
  /** @param {string} path */
  function setPath(path) {
    for (const { name, control } of parts) control.setPath(path ? `${path}.${name}` : name);
  }
  return { element, json, setPath };
}

/**
 * Whether entries of this shape fit on a row each.
 * @type {(shape: Shape) => boolean}
 */
function isTabular({ fields }) {
  if (!fields || fields.length > MAX_COLUMNS) return false;
  return fields.every(({ shape }) => !shape.fields && !shape.entry);
}

/** @type {(entryShape: Shape, value: Editable, optional: boolean) => Control} */
function listControl(entryShape, value, optional) {
  /** @type {Set<Control>} */
  const entries = new Set();
  let ownPath = "";
  const adder = button(say("Add an entry"), () => {
    const added = add(ABSENT);
    changed();
    focusFirstField(added);
  });
  const element = make("div", isTabular(entryShape) ? "entries tabular" : "entries", adder);

  /** @param {Editable} entryValue */
  function add(entryValue) {
    const control = controlFor(entryShape, entryValue, false);
    const remover = button("×", () => {
      entries.delete(control);
      row.remove();
      changed();
      adder.focus();
    });
    remover.ariaLabel = remover.title = say("Remove this entry");
    const row = make("div", "listed", control.element, remover);
    entries.add(control);
    adder.before(row);
    return row;
  }
  function changed() {
    setPath(ownPath);
    element.dispatchEvent(new Event("input", { bubbles: true }));
  }
  /** @param {string} path */
  function setPath(path) {
    ownPath = path;
    [...entries].forEach((entry, index) => entry.setPath(`${path}[${index}]`));
  }
  function json() {
    if (entries.size === 0 && optional && !value.list) return null;
    return `[${[...entries].map((entry) => entry.json() ?? "null").join(",")}]`;
  }

  for (const entry of value.list ?? (isAbsent(value) ? [] : [value])) add(entry);
  return { element, json, setPath };
}

/** @type {(parent: HTMLElement, selector?: string) => boolean} */
export function focusFirstField(parent, selector = "[data-path]") {
  const field = parent.querySelector(selector);
  if (field instanceof HTMLElement) field.focus();
  if (field instanceof HTMLTextAreaElement && !field.value.includes("\n")) field.select();
  return field !== null;
}
