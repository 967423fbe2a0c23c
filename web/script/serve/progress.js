// The Progress view, which follows the Log while loops run elsewhere.

import { errorBox, fill, make } from "../shared/dom.js";
import { callServer, fromTemplate } from "./api.js";
import { showWaiting } from "./frame.js";

const REFRESH_MILLISECONDS = 1500;

/** @type {() => Promise<View>} */
export async function progressView() {
  const trouble = make("div", "");
  const figures = make("div", "");
  const accuracy = make("div", "");
  const element = make("div", "progress", trouble, figures, accuracy);
  let shown = "";

  async function refresh() {
    try {
      const { html, waiting } = await callServer("progress");
      fill(trouble);
      showWaiting(waiting);
      if (html === shown) return;
      replaceKeepingFocus(figures, fromTemplate(html));
      shown = html;
    } catch (error) {
      fill(trouble, errorBox(error));
    }
  }

  async function keepRefreshing() {
    while (element.isConnected) {
      await new Promise((resolve) => setTimeout(resolve, REFRESH_MILLISECONDS));
      if (element.isConnected && !document.hidden) await refresh();
    }
  }

  // This reads the whole Log, so it is done once for each visit.
  async function showAccuracy() {
    try {
      fill(accuracy, ...fromTemplate((await callServer("accuracy")).html));
    } catch (error) {
      fill(accuracy, errorBox(error));
    }
  }

  await refresh();
  return { element, onShown: () => void Promise.all([keepRefreshing(), showAccuracy()]) };
}

/** @type {(parent: HTMLElement, children: Node[]) => void} */
function replaceKeepingFocus(parent, children) {
  const links = () => [...parent.querySelectorAll("a")];
  const focused = links().find((link) => link === document.activeElement);
  parent.replaceChildren(...children);
  if (focused)
    links()
      .find((link) => link.href === focused.href)
      ?.focus({ preventScroll: true });
}
