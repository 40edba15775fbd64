// The Workshop's editor.

import { byId, dialog, notify, parse } from "./page.js";
import { ask } from "./requests.js";

export const editor = () => /** @type {HTMLTextAreaElement | null} */ (document.querySelector("textarea#editor"));

/** Lays an unseen copy of the text under the editor, which numbers the lines and marks those at fault. */
export function numberLines() {
  const text = editor();
  if (!text) return;
  const lines = text.value.split("\n").map((line) => {
    const row = document.createElement("div");
    row.textContent = line || " ";
    return row;
  });
  for (const fault of document.querySelectorAll("[data-line]")) {
    const row = lines[Number(fault.getAttribute("data-line")) - 1];
    if (!row || row.dataset.severity === "error") continue;
    row.dataset.severity = fault.getAttribute("data-severity") ?? "";
    row.dataset.message = fault.getAttribute("data-message") ?? "";
  }
  byId("lines").replaceChildren(...lines);
}

/** @param {number} line */
export function goToLine(line) {
  const text = editor();
  if (!text) return;
  const start = text.value.split("\n", line - 1).reduce((sum, before) => sum + before.length + 1, 0);
  text.focus({ preventScroll: true });
  text.setSelectionRange(start, start);
  byId("lines").children[line - 1]?.scrollIntoView({ block: "center" });
}

/** @param {string} markdown */
export function append(markdown) {
  const text = editor();
  if (!text) return;
  const before = text.value.trim() ? `${text.value.trimEnd()}\n\n` : "";
  text.value = before + markdown;
  text.dispatchEvent(new Event("input", { bubbles: true }));
  goToLine(before.split("\n").length);
}

/**
 * Turns pasted text or a chosen file into Markdown at the end of the editor.
 * @param {HTMLFormElement} form
 */
export async function importTables(form) {
  const fields = new FormData(form);
  const file = fields.get("file");
  const chosen = file instanceof File && file.name ? file : null;
  const url = `${form.getAttribute("action")}?${new URLSearchParams({ name: chosen?.name ?? "" })}`;
  const body = chosen ?? String(fields.get("pasted"));
  const response = await ask(url, { method: "POST", body });
  if (!response.ok) return byId("dialog-notice").replaceChildren(...parse(await response.text()).body.childNodes);
  const { markdown, notice } = await response.json();
  dialog().close();
  notify(parse(notice));
  append(markdown);
}
