// Updating a page in place.

/** Forms whose unsaved text an update must leave alone. @type {WeakSet<Node>} */
export const drafts = new WeakSet();

/** @param {Node} node */
const keyOf = (node) => node.nodeName + (node instanceof Element ? `#${node.getAttribute("id") ?? ""}` : "");

/**
 * Makes `old` like `fresh`, keeping focus, scrolling, typed text and opened panels.
 * @param {Node} old
 * @param {Node} fresh
 */
export function morph(old, fresh) {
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
}

/**
 * @param {Element} old
 * @param {Element} fresh
 */
export function morphChildren(old, fresh) {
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
