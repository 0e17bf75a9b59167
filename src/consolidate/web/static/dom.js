// Building elements. A string child always becomes a text node, so no transcript can become markup.

const present = (children) =>
  children.flat(Infinity).filter((child) => child !== false && child != null && child !== "");

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else if (value !== false && value != null) element.setAttribute(name, value);
  }
  element.append(...present(children));
  return element;
}

export const html = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);

export const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

// Replaces an element's children, and keeps the focus, the caret and what was scrolled or unfolded, by their ids.
export function refill(element, build) {
  const focused = document.activeElement;
  const caret = [focused.selectionStart, focused.selectionEnd];
  const kept = [...element.querySelectorAll("[id]")].map(({ id, scrollTop, open }) => ({ id, scrollTop, open }));
  element.replaceChildren(...present([build()]));
  for (const { id, scrollTop, open } of kept) {
    const now = document.getElementById(id);
    if (now && open !== undefined) now.open = open;
    if (now && scrollTop) now.scrollTop = scrollTop;
  }
  const again = focused.isConnected ? focused : document.getElementById(focused.id);
  if (!again || again === document.activeElement) return;
  again.focus({ preventScroll: true });
  if (caret[0] != null) again.setSelectionRange(...caret);
}
