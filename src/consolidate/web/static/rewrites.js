// Rewrites beside their originals.
import { get } from "./api.js";
import { command, day, empty, html, soft } from "./dom.js";

const side = (title, ...text) => html("div", {}, html("h3", {}, title), html("div", { class: "text" }, text));

function card(rewrite) {
  const { original, proposed } = rewrite;
  const sent = rewrite.sent !== original;
  const shown = side(sent ? "Sent" : "Proposed, but not sent", original, html("ins", {}, proposed.slice(original.length)));
  // The additions come last, so a long prompt would hide them.
  requestAnimationFrame(() => (shown.lastChild.scrollTop = shown.lastChild.scrollHeight));
  return html(
    "article",
    { class: "card" },
    soft(
      html("span", { class: "badge" }, rewrite.mode),
      `${day(rewrite.ts)} · ${rewrite.rewrite_id}`,
      rewrite.restated.length > 0 && " · you went on to state this rule yourself",
    ),
    html("div", { class: "pair" }, side("You typed", original), shown),
    rewrite.error && html("p", { class: "bad" }, rewrite.error),
    html(
      "details",
      { class: "soft" },
      html("summary", {}, "Why"),
      rewrite.evidence.map(({ source, proof }) => html("pre", { class: "text" }, [source, ...proof].join("\n"))),
    ),
  );
}

export async function rewrites({ project }) {
  const found = await get("rewrites", { project });
  if (!found.length) {
    const advice = ["Once there are lessons, ", command("consolidate run --all"), " shows here which prompts they would go with."];
    return { element: empty("No rewrites yet", advice) };
  }
  return { element: html("div", {}, soft("The latest prompts that a rule concerned."), found.map(card)) };
}
