// What every page has: the dialog, the notice, and the signs of being busy or out of touch.

const NOTICE_STAYS = 15_000;
export const root = document.documentElement;

/** @param {string} id */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
export const dialog = () => /** @type {HTMLDialogElement} */ (byId("dialog"));

/** @param {string} html */
export const parse = (html) => new DOMParser().parseFromString(html, "text/html");

let working = 0;

/**
 * Marks the page as busy until some work is over.
 * @param {() => Promise<unknown>} work
 */
export async function busy(work) {
  working += 1;
  root.dataset.busy = "";
  try {
    await work();
    byId("offline").hidden = true;
  } catch (error) {
    if (!(error instanceof DOMException && error.name === "AbortError")) byId("offline").hidden = false;
  } finally {
    working -= 1;
    if (working === 0) delete root.dataset.busy;
  }
}

/** @param {Element} part */
export function focusIn(part) {
  const controls = ".fields > label > :is(input:not([type=hidden]), select), input[name=answer], button.primary";
  const first = part.querySelector("[autofocus], [data-first]") ?? part.querySelector(controls);
  if (first instanceof HTMLElement) first.focus();
  if (first instanceof HTMLInputElement && first.type === "text") first.select();
}

/** @param {Document} [page] */
export function notify(page) {
  byId("notice").replaceChildren(...(page?.body.childNodes ?? []));
  // An entry stays in the journal, so its notice need not cover the page for long.
  const told = byId("notice").querySelector(".told");
  setTimeout(() => told?.matches(":focus-within") || told?.remove(), NOTICE_STAYS);
}
