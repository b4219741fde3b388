// Turns a page into a newer version of itself by changing only what differs, so that the reader keeps their
// selection, the keyboard's focus, the open sections and their place on the page.

/** @type {Record<string, string | undefined>} attributes that the reader or this page sets, and not the server */
const READERS_OWN = { DETAILS: "open", AUDIO: "src" };

/** @param {Node} node */
const asElement = (node) => (node.nodeType === Node.ELEMENT_NODE ? /** @type {Element} */ (node) : null);

/** Nodes that differ in this are never turned into each other. @param {Node} node */
const kindOf = (node) => [node.nodeName, asElement(node)?.id, asElement(node)?.getAttribute("data-clip")].join();

/** A row or a card is known by its first cell or its heading, wherever it has moved. @param {Node} node */
const nameOf = (node) => kindOf(node) + (node.textContent && (asElement(node)?.firstElementChild ?? node).textContent);

/**
 * For each new node, the old one that it takes over, if any.
 * @param {ChildNode[]} old
 * @param {ChildNode[]} fresh
 */
function pair(old, fresh) {
  /** @type {(ChildNode | undefined)[]} */
  const partners = [];
  const free = new Set(old);
  for (const keyOf of [nameOf, kindOf]) {
    /** @type {Map<string, ChildNode[]>} */
    const waiting = new Map([...free].map((node) => [keyOf(node), []]));
    for (const node of free) waiting.get(keyOf(node))?.push(node);
    for (const [index, node] of fresh.entries()) {
      const partner = partners[index] ?? waiting.get(keyOf(node))?.shift();
      if (partner) free.delete(partner);
      partners[index] = partner;
    }
  }
  return { partners, unwanted: free };
}

/**
 * A selection survives in the parts of a text that stay.
 * @param {CharacterData} node
 * @param {string} text
 */
function patchText(node, text) {
  const { data } = node;
  const shared = Math.min(data.length, text.length);
  let [start, end] = [0, 0];
  while (start < shared && data[start] === text[start]) start++;
  while (start + end < shared && data[data.length - 1 - end] === text[text.length - 1 - end]) end++;
  if (data !== text) node.replaceData(start, data.length - start - end, text.slice(start, text.length - end));
}

/**
 * @param {Element} old
 * @param {Element} fresh
 * @param {Node | null} held it is never moved, since that would take the focus or the selection from it
 */
function patchElement(old, fresh, held) {
  for (const name of new Set([...old.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    if (name === READERS_OWN[old.nodeName] || value === old.getAttribute(name)) continue;
    if (value === null) old.removeAttribute(name);
    else old.setAttribute(name, value);
  }
  const children = [...fresh.childNodes];
  const { partners, unwanted } = pair([...old.childNodes], children);
  for (const node of unwanted) node.remove();
  let next = old.firstChild;
  for (const [index, child] of children.entries()) {
    const partner = partners[index];
    if (partner && (partner === next || partner.contains(held))) next = partner.nextSibling;
    else old.insertBefore(partner ?? child, next);
    if (!partner) continue;
    if (asElement(partner)) patchElement(/** @type {Element} */ (partner), /** @type {Element} */ (child), held);
    else patchText(/** @type {CharacterData} */ (partner), `${child.textContent}`);
  }
}

/**
 * The innermost element at this height of the window.
 * @param {Element} parent
 * @param {number} y
 * @returns {Element}
 */
function elementAt(parent, y) {
  const child = [...parent.children].find((each) => each.getBoundingClientRect().bottom > y);
  return child ? elementAt(child, y) : parent;
}

/**
 * @param {Document} page
 * @param {Document} fresh it is used up
 */
export function patch(page, fresh) {
  const window = /** @type {Window} */ (page.defaultView);
  const selection = page.getSelection();
  const held = selection && !selection.isCollapsed ? selection.anchorNode : page.activeElement;
  const landmark = window.scrollY ? elementAt(page.body, window.innerHeight / 3) : null;
  const top = landmark?.getBoundingClientRect().top ?? 0;
  patchElement(page.documentElement, fresh.documentElement, held);
  if (landmark?.isConnected) window.scrollBy({ top: landmark.getBoundingClientRect().top - top, behavior: "instant" });
}
