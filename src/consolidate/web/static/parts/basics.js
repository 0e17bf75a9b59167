// The small elements that every view uses.
import { html } from "../dom.js";

export const kbd = (key) => html("kbd", { "aria-hidden": "true" }, key);

export const button = (label, click, { key, ...attributes } = {}) =>
  html(
    "button",
    { type: "button", click, "data-key": key, "aria-keyshortcuts": key, ...attributes },
    key && kbd(key),
    label,
  );

export const actions = (...buttons) => html("div", { class: "actions" }, buttons);

export const soft = (...children) => html("p", { class: "soft" }, children);

export const badge = (label, tone = "") => html("span", { class: `badge ${tone}` }, label);

export const callout = (tone, ...children) => html("div", { class: `callout ${tone}` }, children);

export const section = (title, ...children) => html("section", {}, html("h3", {}, title), children);

export const fold = (id, summary, ...children) => html("details", { id }, html("summary", {}, summary), children);

export const empty = (title, advice, ...buttons) =>
  html("div", { class: "card empty" }, html("h2", {}, title), html("p", {}, advice), actions(buttons));

// The server's messages mark commands with backticks.
export const prose = (text) =>
  text.split(/`([^`\n]+)`/).map((part, index) => (index % 2 ? html("code", {}, part) : part));

// One of several, each as `{ value, label, key }`.
export function segments(label, options, chosen, choose) {
  const segment = ({ value, label: text, key }) =>
    button(text, () => choose(value), {
      key,
      id: `${label} ${value}`.replaceAll(" ", "-"),
      "aria-pressed": String(value === chosen),
    });
  return html("div", { class: "segments", role: "group", "aria-label": label }, options.map(segment));
}

// A card that only flies past, under a key that is held down, should ask the server nothing.
export const staysShown = (element) => new Promise((resolve) => setTimeout(() => resolve(element.isConnected), 60));

// Holds the place of what a request brings.
export function later(request, draw) {
  const place = html("div", { "aria-busy": "true" });
  staysShown(place).then(async (stays) => {
    if (!stays) return;
    const drawn = await request().then(draw, (error) => callout("bad", prose(error.message)));
    place.replaceWith(html("div", {}, drawn));
  });
  return place;
}
