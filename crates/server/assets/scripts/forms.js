// Opening dialogs, and sending forms in place.

import { editor } from "./editor.js";
import { catchUp, preview } from "./live.js";
import { drafts } from "./morph.js";
import { byId, dialog, focusIn, notify, parse } from "./page.js";
import { drop, fieldsOf, load } from "./requests.js";

/** @param {string} url */
export async function openDialog(url) {
  const body = byId("dialog-body");
  body.replaceChildren(Object.assign(document.createElement("p"), { className: "waiting", textContent: "Working…" }));
  byId("dialog-notice").replaceChildren();
  if (!dialog().open) dialog().showModal();
  const { page } = await load("dialog-body", url);
  body.replaceChildren(...page.body.childNodes);
  focusIn(body);
}

/** A request keeps its id until the server has answered it, so sending it again repeats nothing. @type {Map<string, string>} */
const unanswered = new Map();
/** @type {Set<string>} */
const sending = new Set();

/**
 * @param {HTMLFormElement} form
 * @param {HTMLElement | null} submitter
 */
export async function send(form, submitter) {
  const url = submitter?.getAttribute("formaction") ?? form.getAttribute("action") ?? "";
  const body = fieldsOf(form, submitter);
  const key = `${url}?${body}`;
  if (sending.has(key)) return;
  const id = unanswered.get(key) ?? crypto.getRandomValues(new Uint32Array(4)).join("-");
  unanswered.set(key, id);
  body.set("_request", id);
  sending.add(key);
  const { response, page } = await load(key, url, { method: "POST", body })
    .catch((error) => {
      notify(parse(byId("unanswered").innerHTML));
      throw error;
    })
    .finally(() => sending.delete(key));
  drop(key);
  unanswered.delete(key);

  const next = response.headers.get("x-go-to");
  if (next) return location.assign(next);
  if (!response.ok && dialog().contains(form)) {
    byId("dialog-notice").replaceChildren(...page.body.childNodes);
  } else {
    dialog().close();
    notify(page);
  }
  const saved = response.headers.get("x-saved");
  if (saved) {
    form.querySelector("[name=loaded]")?.setAttribute("value", saved);
    if (editor()?.value === body.get("text")) drafts.delete(form);
  } else if (response.ok) {
    if (form.closest("#found")) document.forms.namedItem("finder")?.reset();
    form.reset();
    closeFinder();
  }
  await catchUp();
  const question = [...document.querySelectorAll("#questions .mine")].pop();
  if (question && response.ok && !page.body.hasChildNodes()) focusIn(question);
  if (saved) await preview(form);
}

export function closeFinder() {
  drop("found");
  document.getElementById("found")?.replaceChildren();
}

/**
 * Enter in the box that finds and rolls. Words that name nothing whole take what was found for them.
 * @param {HTMLFormElement} box
 */
export async function enter(box) {
  if (/^[^\d(]+$/.test(fieldsOf(box).get("text") ?? "")) {
    await preview(box);
    const best = document.querySelector("#found .best :is(a, button)");
    if (best instanceof HTMLElement) return best.click();
  }
  await send(box, null);
}
