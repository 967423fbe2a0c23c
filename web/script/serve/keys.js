// Commands of one key.

/**
 * Carries out the command for each key that is pressed outside a field, or anywhere with Ctrl.
 * Escape leaves a field.
 * @param {() => Record<string, () => unknown>} commands Those in force now.
 */
export function listenForKeys(commands) {
  addEventListener("keydown", (event) => {
    const { target } = event;
    if (event.defaultPrevented || event.altKey || document.querySelector("dialog[open]")) return;
    const hasControl = event.ctrlKey || event.metaKey;
    if (!hasControl && target instanceof HTMLElement && target.matches("input, textarea, select")) {
      if (event.key === "Escape" && !event.isComposing) target.blur();
      return;
    }
    const key = (hasControl ? "ctrl+" : "") + latinKey(event);
    const command = commands()[key];
    if (!command) return;
    event.preventDefault();
    // A key that is held down must not decide item after item.
    if (!event.repeat || key === "j" || key === "k") command();
  });
}

/**
 * Under a Korean layout, the key marked A gives `ㅁ` or `Process`, and is still taken as `a`.
 * @type {(event: KeyboardEvent) => string}
 */
function latinKey({ key, code }) {
  const isLatin = /^[ -~]$/.test(key);
  return (!isLatin && code.startsWith("Key") ? code.slice("Key".length) : key).toLowerCase();
}
