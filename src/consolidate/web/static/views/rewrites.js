// Prompts, with the lines that lessons added to them or would have.
import { get } from "../api.js";
import { html } from "../dom.js";
import { badge, callout, empty, fold, prose, soft } from "../parts/basics.js";
import { day, head } from "../words.js";

const SHOWN_CHARACTERS = 500;

export const load = ({ project }) => get("rewrites", { project });

function card({ rewrite_id, original, sent, changes, reasons, restated, error, ts }) {
  const isLong = original.length > SHOWN_CHARACTERS;
  return html(
    "article",
    { class: "card" },
    soft(
      sent === original ? badge("Proposed, not sent") : badge("Sent", "good"),
      day(ts),
      restated.length > 0 && " · you went on to state this rule yourself",
    ),
    html("p", { class: "text" }, head(original, SHOWN_CHARACTERS)),
    changes.map((change) => html("p", { class: "added quoted" }, prose(change.text))),
    error && callout("bad", prose(error)),
    fold(
      `why-${rewrite_id}`,
      "Why",
      reasons.map((reason) => html("p", {}, prose(reason))),
    ),
    isLong && fold(`whole-${rewrite_id}`, "The whole prompt", html("p", { class: "text" }, original)),
  );
}

export function draw(rewrites) {
  if (!rewrites.length)
    return empty(
      "No rewrites yet",
      "Once there are lessons, a run shows here which of your prompts they would go with.",
    );
  return html(
    "div",
    { class: "column" },
    soft("The latest prompts that a lesson concerned, with the lines to add."),
    rewrites.map(card),
  );
}
