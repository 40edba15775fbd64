// The server draws every page. This hands each click, key and form to the script that deals with it.

import { append, editor, goToLine, importTables, numberLines } from "./editor.js";
import { closeFinder, enter, openDialog, send } from "./forms.js";
import { listen, preview, stopListening } from "./live.js";
import { drafts } from "./morph.js";
import { busy, dialog, notify, root } from "./page.js";
import { drop } from "./requests.js";

const TYPING_PAUSE = 180;
let typing = 0;

const isTyping = () => Boolean(document.activeElement?.matches("input, textarea, select"));

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (!(form instanceof HTMLFormElement)) return;
  const isPost = form.getAttribute("method") === "post";
  if (!isPost && !form.hasAttribute("data-live")) return;
  event.preventDefault();
  const question = event.submitter?.dataset.confirm;
  if (question && !confirm(question)) return;
  clearTimeout(typing);
  delete root.dataset.typing;
  drop(form.dataset.live ?? "");
  if (form.hasAttribute("data-import")) busy(() => importTables(form));
  else if (form.id === "finder" && !event.submitter?.hasAttribute("name")) busy(() => enter(form));
  else busy(() => (isPost ? send(form, event.submitter) : preview(form)));
});

document.addEventListener("input", (event) => {
  const form = event.target instanceof Element ? event.target.closest("form") : null;
  if (!form?.hasAttribute("data-live")) return;
  // In a dialog, only choices and numbers bear on the rest of the form.
  if (form.closest("dialog") && event.target instanceof Element && event.target.closest("details")) return;
  if (form.hasAttribute("data-draft")) drafts.add(form);
  numberLines();
  clearTimeout(typing);
  root.dataset.typing = "";
  typing = setTimeout(() => {
    delete root.dataset.typing;
    if (form.isConnected) busy(() => preview(form));
  }, TYPING_PAUSE);
});

document.addEventListener("click", (event) => {
  const target = event.target;
  if (!(target instanceof Element)) return;
  // The second half of a double click would land on whatever the first half brought up.
  if (event.detail > 1 && target.closest("button, a")) return event.preventDefault();
  if (!target.closest("#finder, #found")) closeFinder();
  const control = target.closest("a, button");
  if (!(control instanceof HTMLElement)) return;
  const data = control.dataset;
  if ("dialog" in data) {
    event.preventDefault();
    closeFinder();
    busy(() => openDialog(control.getAttribute("href") ?? ""));
  } else if ("close" in data) {
    if (dialog().contains(control)) dialog().close();
    else notify();
  } else if (data.append) append(data.append);
  else if (data.line) goToLine(Number(data.line));
});

document.addEventListener("keydown", (event) => {
  const box = document.querySelector("#finder input");
  const focused = document.activeElement;
  if (event.key === "/" && !isTyping() && box instanceof HTMLElement) {
    event.preventDefault();
    box.focus();
  } else if (event.key === "Escape") {
    closeFinder();
    notify();
  } else if (event.key === "s" && (event.ctrlKey || event.metaKey) && editor()) {
    event.preventDefault();
    editor()?.form?.requestSubmit();
  } else if (["ArrowDown", "ArrowUp"].includes(event.key) && focused?.closest("#finder, #found")) {
    event.preventDefault();
    const stops = [box, ...document.querySelectorAll("#found :is(a, button)")];
    const next = stops[stops.indexOf(focused) + (event.key === "ArrowDown" ? 1 : -1)];
    if (next instanceof HTMLElement) next.focus();
  }
});

addEventListener("beforeunload", (event) => {
  const form = editor()?.form;
  if (form && drafts.has(form)) event.preventDefault();
});

document.addEventListener("visibilitychange", listen);
addEventListener("online", listen);
addEventListener("pagehide", stopListening);
addEventListener("pageshow", listen);
dialog().addEventListener("close", () => drop("dialog-body"));

numberLines();
const first = document.querySelector("form[data-at-once]");
if (first instanceof HTMLFormElement) busy(() => preview(first));
