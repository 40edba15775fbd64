// Keeping the page current, and the parts of it that follow a form.

import { editor, numberLines } from "./editor.js";
import { drafts, morph, morphChildren } from "./morph.js";
import { busy, byId } from "./page.js";
import { drop, fieldsOf, load } from "./requests.js";

const RECONNECT_PAUSE = 3000;

async function refresh() {
  const { response, page } = await load("page", location.href);
  const next = response.headers.get("x-go-to") ?? ([401, 404].includes(response.status) && "/");
  if (next) return location.assign(next);
  const [fresh, questions] = [page.getElementById("page"), page.getElementById("questions")];
  if (!fresh || !questions) throw new Error("The table is not open.");
  const text = editor()?.value;
  morph(byId("page"), fresh);
  morph(byId("questions"), questions);
  document.title = page.title;
  const draft = editor()?.form;
  if (!draft || drafts.has(draft)) return;
  if (editor()?.textContent !== editor()?.value) draft.reset();
  if (editor()?.value !== text) await preview(draft);
}

/** @type {EventSource | undefined} */
let stream;
let isStale = false;
/** @type {Promise<void> | undefined} */
let catchingUp;

/** However fast changes come, one request at a time is out for them. */
export function catchUp() {
  isStale = true;
  catchingUp ??= busy(async () => {
    while (isStale) {
      isStale = false;
      await refresh();
    }
  }).finally(() => (catchingUp = undefined));
  return catchingUp;
}

/** Browsers allow six connections to a host, so only a visible tab holds a stream. */
export function listen() {
  stream?.close();
  if (document.hidden || !document.body.hasAttribute("data-listens")) return;
  const opened = new EventSource("/events");
  stream = opened;
  opened.onmessage = catchUp;
  opened.onerror = () => {
    byId("offline").hidden = false;
    catchUp();
    if (opened.readyState === EventSource.CLOSED) setTimeout(() => stream === opened && listen(), RECONNECT_PAUSE);
  };
}

export function stopListening() {
  stream?.close();
}

/**
 * Shows what a form would give. `data-live` names the part to fill from `data-source`; left empty, it is the page.
 * @param {HTMLFormElement} form
 */
export async function preview(form) {
  const { live, source } = form.dataset;
  const fields = fieldsOf(form);
  if (!live || form.hasAttribute("data-in-address")) {
    history.replaceState(null, "", `${form.getAttribute("action") ?? ""}?${fields}`);
  }
  if (!live) {
    drop("page");
    await catchingUp;
    return catchUp();
  }
  const { page } = form.hasAttribute("data-draft")
    ? await load(live, source ?? "", { method: "POST", body: fields })
    : await load(live, `${source}?${fields}`);
  morphChildren(byId(live), page.body);
  numberLines();
  // The rendered book takes longer than its faults, so it follows by itself.
  const follower = form.hasAttribute("data-draft") && document.getElementById("preview");
  if (follower) {
    const shown = await load("preview", follower.dataset.source ?? "", { method: "POST", body: fields });
    morphChildren(follower, shown.page.body);
  }
}
