// Asking the server.

import { parse } from "./page.js";

const RETRY_PAUSES = [400, 1200, 3000];

/** @param {number} milliseconds */
const pause = (milliseconds) => new Promise((resume) => setTimeout(resume, milliseconds));

/**
 * Asks the server. A request that is lost, or comes too soon after others, is made again.
 * @param {string} url
 * @param {RequestInit} [options]
 */
export async function ask(url, options) {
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

/** @param {string} part */
export function drop(part) {
  loading.get(part)?.abort();
  loading.delete(part);
}

/**
 * Fetches for one part of the page, and drops that part's earlier request.
 * @param {string} part
 * @param {string} url
 * @param {RequestInit} [options]
 */
export async function load(part, url, options) {
  drop(part);
  const controller = new AbortController();
  loading.set(part, controller);
  const response = await ask(url, { ...options, signal: controller.signal });
  return { response, page: parse(await response.text()) };
}

/**
 * @param {HTMLFormElement} form
 * @param {HTMLElement | null} [submitter]
 */
export function fieldsOf(form, submitter) {
  return new URLSearchParams([...new FormData(form, submitter)].map(([name, value]) => [name, String(value)]));
}
