// Building elements. A string child always becomes a text node, so no transcript can become markup.

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else if (value !== false && value != null) element.setAttribute(name, value);
  }
  element.append(...children.flat(Infinity).filter((child) => child !== false && child != null));
  return element;
}

export const html = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);

export const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

export const counted = (number, noun) => `${number.toLocaleString()} ${noun}${number === 1 ? "" : "s"}`;

export const day = (ts) => (ts ? ts.slice(0, 10) : "undated");

export const soft = (...children) => html("p", { class: "soft" }, children);

export const empty = (title, ...advice) =>
  html("div", { class: "card empty" }, html("h2", {}, title), html("p", {}, advice));

// An action is its key, its label and what it does.
export const keysOf = (actions) => Object.fromEntries(actions.map(([key, , action]) => [key, action]));

export const command = (text) => html("code", {}, text);

export const table = (header, rows) =>
  html("table", {}, html("tr", {}, header.map((name) => html("th", {}, name))), rows);

export function notify(text, failed = false) {
  const notice = document.getElementById("notice");
  notice.textContent = text;
  notice.classList.toggle("failed", failed);
}
