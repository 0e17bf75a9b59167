// Drafting with the person's own model: what would be sent, their consent, and the button that starts a run.
import { post } from "../api.js";
import { html } from "../dom.js";
import { actions, button, fold, prose, soft } from "../parts/basics.js";
import { startRun } from "../run.js";
import { save } from "../saving.js";
import { counted, head, shortName } from "../words.js";

const NAMED_PROJECTS = 3;

export function runButton({ model }) {
  const label = model ? `Read, and draft with ${head(model, 24)}` : "Read new transcripts";
  return button(label, () => startRun({ draft: Boolean(model) }), { key: "R" });
}

function describe({ projects, turns, tokens, max_tokens, agent_words }) {
  const others = projects.length - NAMED_PROJECTS;
  const where =
    projects.slice(0, NAMED_PROJECTS).map(shortName).join(", ") +
    (others > 0 ? ` and ${counted(others, "other project")}` : "");
  const cap = tokens > max_tokens ? `, at most ${max_tokens.toLocaleString("en")} in a run` : "";
  const agent = agent_words ? ", and the agent's last words where you only say “remember that”" : "";
  return (
    `It is sent ${counted(turns, "turn")} from ${where}: about ${counted(Number(tokens.toPrecision(2)), "token")}${cap}. ` +
    `That is what you typed, with dates and without secrets or pasted logs, your lessons${agent}.`
  );
}

export function draftingOffer({ offer }) {
  if (!offer) return null;
  const agree = (tool, at) =>
    button(`Send them to ${tool}`, () => startRun({ draft: true, before: () => post("drafting", {}, { tool }) }), {
      class: !at && "primary",
    });
  const refuse = async () => {
    await post("drafting", {}, { tool: null });
    return "Nothing was sent. `consolidate draft on` asks again.";
  };
  const offered = fold(
    "offer",
    "Your own model finds more rules than this, and words them for you",
    html("p", {}, describe(offer)),
    soft(prose("A yes also holds for later runs here and in a terminal, until `consolidate draft off`.")),
    actions(
      offer.tools.map(agree),
      button("No, and do not ask again", () => save(null, refuse, { undoable: false })),
    ),
  );
  return html("div", { class: "callout banner" }, offered);
}
