// The server draws every page. This script sends forms in place, opens dialogs and keeps the page current.
"use strict";

(() => {
  const TYPING_PAUSE = 180;
  const NOTICE_STAYS = 15_000;
  const RETRY_PAUSES = [400, 1200, 3000];
  const root = document.documentElement;
  const theme = localStorage.getItem("theme");
  if (theme) root.dataset.theme = theme;

  /** @param {string} id */
  const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
  const dialog = () => /** @type {HTMLDialogElement} */ (byId("dialog"));

  /** @param {string} html */
  const parse = (html) => new DOMParser().parseFromString(html, "text/html");

  // Updating in place

  /** Forms whose unsaved text an update must leave alone. @type {WeakSet<Node>} */
  const drafts = new WeakSet();

  /** @param {Node} node */
  const keyOf = (node) => node.nodeName + (node instanceof Element ? `#${node.getAttribute("id") ?? ""}` : "");

  /**
   * Makes `old` like `fresh`, keeping focus, scrolling, typed text and opened panels.
   * @param {Node} old
   * @param {Node} fresh
   */
  function morph(old, fresh) {
    if (!(old instanceof Element && fresh instanceof Element)) {
      if (old.nodeValue !== fresh.nodeValue) old.nodeValue = fresh.nodeValue;
      return;
    }
    if (drafts.has(old) || old.hasAttribute("data-keep")) return;
    for (const name of new Set([...old.getAttributeNames(), ...fresh.getAttributeNames()])) {
      const value = fresh.getAttribute(name);
      if (name === "open" || value === old.getAttribute(name)) continue;
      if (value === null) old.removeAttribute(name);
      else old.setAttribute(name, value);
    }
    morphChildren(old, fresh);
    if (old === editor() && old.textContent !== editor()?.value) editor()?.form?.reset();
  }

  /**
   * @param {Element} old
   * @param {Element} fresh
   */
  function morphChildren(old, fresh) {
    const wanted = [...fresh.childNodes];
    /** @type {Map<string, ChildNode[]>} */
    const spare = new Map();
    for (const node of old.childNodes) {
      const alike = spare.get(keyOf(node));
      if (alike) alike.push(node);
      else spare.set(keyOf(node), [node]);
    }
    const matches = wanted.map((node) => spare.get(keyOf(node))?.shift());
    for (const node of [...spare.values()].flat()) node.remove();
    let place = old.firstChild;
    wanted.forEach((node, index) => {
      const match = matches[index];
      if (match && match === place) place = place.nextSibling;
      else old.insertBefore(match ?? node, place);
      if (match) morph(match, node);
      else if (node instanceof Element) node.setAttribute("data-new", "");
    });
  }

  let working = 0;

  /**
   * Marks the page as busy until some work is over.
   * @param {() => Promise<unknown>} work
   */
  async function busy(work) {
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

  /** @param {number} milliseconds */
  const pause = (milliseconds) => new Promise((resume) => setTimeout(resume, milliseconds));

  /**
   * Asks the server. A request that is lost, or comes too soon after others, is made again.
   * @param {string} url
   * @param {RequestInit} [options]
   */
  async function ask(url, options) {
    const { game } = document.body.dataset;
    const request = { ...options, headers: { "x-in-place": "1", ...(game && { "x-game": game }) } };
    for (const wait of RETRY_PAUSES) {
      const response = await fetch(url, request).catch(() => options?.signal?.throwIfAborted());
      if (response && response.status !== 429) return response;
      await pause(wait);
    }
    return fetch(url, request);
  }

  /** @type {Map<string, AbortController>} */
  const loading = new Map();

  /**
   * Fetches for one part of the page, and drops that part's earlier request.
   * @param {string} part
   * @param {string} url
   * @param {RequestInit} [options]
   */
  async function load(part, url, options) {
    loading.get(part)?.abort();
    const controller = new AbortController();
    loading.set(part, controller);
    const response = await ask(url, { ...options, signal: controller.signal });
    return { response, page: parse(await response.text()) };
  }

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
    if (draft && editor()?.value !== text) await preview(draft);
  }

  const isTyping = () => Boolean(document.activeElement?.matches("input, textarea, select"));

  /** @param {Element} part */
  function focusIn(part) {
    const controls = ".fields > label > :is(input:not([type=hidden]), select), input[name=answer], button.primary";
    const first = part.querySelector("[autofocus], [data-first]") ?? part.querySelector(controls);
    if (first instanceof HTMLElement) first.focus();
    if (first instanceof HTMLInputElement && first.type === "text") first.select();
  }

  /** @param {Document} [page] */
  function notify(page) {
    byId("notice").replaceChildren(...(page?.body.childNodes ?? []));
    // An entry stays in the journal, so its notice need not cover the page for long.
    const told = byId("notice").querySelector(".told");
    setTimeout(() => told?.matches(":focus-within") || told?.remove(), NOTICE_STAYS);
  }

  // Dialogs

  /** @param {string} url */
  async function openDialog(url) {
    const body = byId("dialog-body");
    body.replaceChildren(Object.assign(document.createElement("p"), { className: "waiting", textContent: "Working…" }));
    byId("dialog-notice").replaceChildren();
    if (!dialog().open) dialog().showModal();
    const { page } = await load("dialog-body", url);
    body.replaceChildren(...page.body.childNodes);
    focusIn(body);
  }

  // Sending forms

  /**
   * @param {HTMLFormElement} form
   * @param {HTMLElement | null} [submitter]
   */
  function fieldsOf(form, submitter) {
    return new URLSearchParams([...new FormData(form, submitter)].map(([name, value]) => [name, String(value)]));
  }

  /** A request keeps its id until the server has answered it, so sending it again repeats nothing. @type {Map<string, string>} */
  const unanswered = new Map();
  /** @type {Set<string>} */
  const sending = new Set();

  /**
   * @param {HTMLFormElement} form
   * @param {HTMLElement | null} submitter
   */
  async function send(form, submitter) {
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
    loading.delete(key);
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

  /**
   * Shows what a form would give. `data-live` names the part to fill from `data-source`; left empty, it is the page.
   * @param {HTMLFormElement} form
   */
  async function preview(form) {
    const { live, source } = form.dataset;
    const fields = fieldsOf(form);
    if (!live || form.hasAttribute("data-in-address")) {
      history.replaceState(null, "", `${form.getAttribute("action") ?? ""}?${fields}`);
    }
    if (!live) {
      loading.get("page")?.abort();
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

  function closeFinder() {
    loading.get("found")?.abort();
    document.getElementById("found")?.replaceChildren();
  }

  // The Workshop's editor

  const editor = () => /** @type {HTMLTextAreaElement | null} */ (document.querySelector("textarea#editor"));

  /** Lays an unseen copy of the text under the editor, which numbers the lines and marks those at fault. */
  function numberLines() {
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
  function goToLine(line) {
    const text = editor();
    if (!text) return;
    const start = text.value.split("\n", line - 1).reduce((sum, before) => sum + before.length + 1, 0);
    text.focus({ preventScroll: true });
    text.setSelectionRange(start, start);
    byId("lines").children[line - 1]?.scrollIntoView({ block: "center" });
  }

  /** @param {string} markdown */
  function append(markdown) {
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
  async function importTables(form) {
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

  // Listening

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
    loading.get(form.dataset.live ?? "")?.abort();
    if (form.hasAttribute("data-import")) busy(() => importTables(form));
    else busy(() => (isPost ? send(form, event.submitter) : preview(form)));
  });

  let typing = 0;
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
    } else if ("switchTheme" in data) {
      const isDark = (root.dataset.theme ?? (matchMedia("(prefers-color-scheme: dark)").matches && "dark")) === "dark";
      root.dataset.theme = isDark ? "light" : "dark";
      localStorage.setItem("theme", root.dataset.theme);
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

  // Browsers allow six connections to a host, so only a visible tab holds a stream.

  /** @type {EventSource | undefined} */
  let stream;
  let isStale = false;
  /** @type {Promise<void> | undefined} */
  let catchingUp;

  /** However fast changes come, one request at a time is out for them. */
  function catchUp() {
    isStale = true;
    catchingUp ??= busy(async () => {
      while (isStale) {
        isStale = false;
        await refresh();
      }
    }).finally(() => (catchingUp = undefined));
    return catchingUp;
  }

  function listen() {
    stream?.close();
    if (document.hidden || !document.body.hasAttribute("data-listens")) return;
    const opened = new EventSource("/events");
    stream = opened;
    opened.onmessage = catchUp;
    opened.onerror = () => {
      byId("offline").hidden = false;
      catchUp();
      if (opened.readyState === EventSource.CLOSED) setTimeout(() => stream === opened && listen(), RETRY_PAUSES[2]);
    };
  }

  document.addEventListener("visibilitychange", listen);
  addEventListener("online", listen);
  addEventListener("pagehide", () => stream?.close());
  addEventListener("pageshow", listen);
  document.addEventListener("DOMContentLoaded", () => {
    dialog().addEventListener("close", () => loading.get("dialog-body")?.abort());
    numberLines();
    const form = editor()?.form;
    if (form) busy(() => preview(form));
  });
})();
