// The Progress view, which follows the Log while loops run elsewhere.

import { errorBox, fill, make, sleep } from "../shared/dom.js";
import { callServer, fromTemplate } from "./api.js";
import { showWaiting } from "./frame.js";

const REFRESH_MILLISECONDS = 1500;
/** How many times as long as it took to work out the accuracy the server then rests from it. */
const ACCURACY_REST = 20;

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
      await sleep(REFRESH_MILLISECONDS);
      if (element.isConnected && !document.hidden) await refresh();
    }
  }

  // This reads the whole Log, so the longer it takes, the more seldom it is asked for.
  async function followAccuracy() {
    while (element.isConnected) {
      const started = performance.now();
      // If the server is in trouble, the figures above say so.
      const answer = document.hidden ? null : await callServer("accuracy").catch(() => null);
      if (answer) replaceKeepingFocus(accuracy, fromTemplate(answer.html));
      await sleep(REFRESH_MILLISECONDS + ACCURACY_REST * (performance.now() - started));
    }
  }

  await refresh();
  return { element, onShown: () => void Promise.all([keepRefreshing(), followAccuracy()]) };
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
