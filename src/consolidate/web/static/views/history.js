// Searching what the person typed, with the exchange around it.
import { link } from "../address.js";
import { post } from "../api.js";
import { html } from "../dom.js";
import { badge, button, callout, empty, fold, prose, soft } from "../parts/basics.js";
import { quote } from "../parts/quotes.js";
import { day, head, shortName, tail } from "../words.js";

const LIMIT = 30;
const AROUND = 250;
const AGENT_WORDS = 1000;

export async function load({ project, q, all }) {
  // A query that is refused must leave the box on screen.
  return q
    ? post("history", { project, all }, { query: q, limit: LIMIT }).then(
        (found) => ({ found }),
        (error) => ({ error }),
      )
    : {};
}

function form({ project, q, all }) {
  const box = html("input", {
    id: "query",
    type: "search",
    // What is half typed outlasts a refresh.
    value: document.getElementById("query")?.value ?? q,
    "aria-label": "Words that you typed",
    placeholder: "What did I say about…",
  });
  const search = () => {
    box.blur();
    location.hash = link({ view: "history", project, q: box.value.trim(), all: everywhere.checked && "1" });
  };
  const everywhere = html("input", { type: "checkbox", id: "everywhere", checked: Boolean(all) && "", change: search });
  box.addEventListener("keydown", (event) => event.key === "Enter" && !event.isComposing && search());
  if (!q) queueMicrotask(() => box.focus());
  const start = html("button", { hidden: "", "data-key": "/", click: () => box.select() });
  return html(
    "div",
    { class: "search", role: "search" },
    box,
    button("Search", search, { class: "primary" }),
    html("label", { class: "soft" }, everywhere, "All projects"),
    start,
  );
}

// Marks the query's words, and starts a long turn near the first of them.
function excerpt(text, query) {
  const words = query.match(/[\p{L}\p{N}_]{2,}/gu) ?? [];
  const pattern = new RegExp(`(?<![a-z])(${words.join("|") || "(?!)"})`, "iu");
  const first = Math.max(text.search(pattern), 0);
  const shown = tail(text.slice(0, first), AROUND) + head(text.slice(first), 2 * AROUND);
  return {
    isCut: shown !== text,
    parts: shown.split(pattern).map((part, at) => (at % 2 ? html("mark", {}, part) : part)),
  };
}

function card({ project, ts, text, weak, agent_before, agent_after }, at, { q, all }) {
  const { isCut, parts } = excerpt(text, q);
  const exchange = [
    agent_before && quote("The agent, before", tail(agent_before, AGENT_WORDS)),
    isCut && quote("You, in full", text),
    agent_after && quote("The agent, after", head(agent_after, AGENT_WORDS)),
  ].filter(Boolean);
  return html(
    "article",
    { class: "card found" },
    soft(weak && badge("Similar"), day(ts), all && ` · ${shortName(project)}`),
    html("p", { class: "text" }, parts),
    exchange.length > 0 && fold(`exchange-${at}`, "The exchange", exchange),
  );
}

function results({ found, error }, address) {
  if (error) return callout("bad", prose(error.message));
  if (!found)
    return empty(
      "Search what you typed",
      "By words, and then by meaning. It also covers sessions that your tools have since deleted.",
    );
  if (!found.length)
    return empty("Nothing found", address.all ? "Try other words." : "Try other words, or all projects.");
  return found.map((each, at) => card(each, at, address));
}

export const draw = (loaded, address) => html("div", { class: "column" }, form(address), results(loaded, address));
