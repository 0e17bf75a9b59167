// A list beside the card of its selected item. At a phone's width the list folds away above the card.
import { go, note } from "../address.js";
import { html } from "../dom.js";
import { holdAnswers } from "../saving.js";
import { button, prose } from "./basics.js";

let last = {};
let movedTo;
let unfolded = false;

function select(id) {
  unfolded = false;
  movedTo = id;
  go({ id });
}

function row(item, isCurrent) {
  const attributes = { id: `item-${item.id}`, "aria-current": isCurrent && "true" };
  const label = [html("span", { class: "title" }, prose(item.title)), html("span", { class: "soft" }, item.note)];
  return html(
    "li",
    {},
    button(label, () => select(item.id), attributes),
  );
}

function bringIntoView(list, card) {
  const current = list.querySelector("[aria-current]");
  const lowest = current.offsetTop + current.offsetHeight - list.clientHeight;
  list.scrollTop = Math.min(Math.max(list.scrollTop, lowest), current.offsetTop);
  if (card.getBoundingClientRect().top < 0) scrollTo(0, 0);
}

// An item has an `id`, a `title`, a `note`, perhaps a `group`, and a `card()` that is drawn from its `data`.
export function split(items, { view, project, id }, ...footer) {
  const place = `${view} ${project}`;
  const wanted = items.findIndex((item) => item.id === id);
  const index = wanted >= 0 ? wanted : place === last.place ? Math.min(last.index, items.length - 1) : 0;
  const item = items[index];
  const isAnother = place !== last.place || item.id !== last.id;
  // The person did not move here, so their next key may still be meant for the last item.
  if (isAnother && place === last.place && item.id !== movedTo) holdAnswers();
  movedTo = undefined;
  const data = JSON.stringify(item.data);
  const card = !isAnother && data === last.data && last.card.isConnected ? last.card : item.card();
  last = { place, index, id: item.id, data, card };
  note({ id: item.id });

  const rows = items.map((each, at) => [
    each.group !== items[at - 1]?.group && html("li", { class: "group" }, each.group),
    row(each, at === index),
  ]);
  const list = html("ol", { id: "items" }, rows);
  const step = (label, key, by) =>
    button(label, () => select(items[index + by].id), { key, class: "quiet", disabled: !items[index + by] && "" });
  const toggle = () => {
    unfolded = !unfolded;
    go({});
  };
  const position = `${index + 1} of ${items.length}`;
  const bar = html(
    "div",
    { class: "steps" },
    html("span", { class: "soft wide-only" }, position),
    button(position, toggle, { class: "narrow-only", "aria-expanded": String(unfolded) }),
    step("Previous", "k", -1),
    step("Next", "j", 1),
  );
  if (isAnother) queueMicrotask(() => list.isConnected && bringIntoView(list, card));
  return html(
    "div",
    { class: "split" },
    html("aside", { class: unfolded && "unfolded" }, bar, list),
    card,
    html("div", { class: "after" }, footer),
  );
}
