// What the person typed, with its date and what surrounded it.
import { html } from "../dom.js";
import { day, head, tail } from "../words.js";
import { fold, soft } from "./basics.js";

const AROUND = 140;
const AGENT_WORDS = 70;
const SHOWN = 5;

export const quote = (about, ...text) => html("blockquote", {}, soft(about), html("div", { class: "text" }, text));

// Its own line breaks would let it take more room than the quote.
const around = (text) => html("span", { class: "around" }, text);

const inContext = (entry) =>
  quote(
    [day(entry.ts), entry.agent_said && ` · after the agent said: ${head(entry.agent_said, AGENT_WORDS)}`],
    around(tail(entry.before, AROUND)),
    html("mark", {}, entry.quote),
    around(head(entry.after, AROUND)),
  );

export function latestQuotes({ id, evidence }) {
  const quotes = evidence.toReversed().map(inContext);
  return [
    quotes.slice(0, SHOWN),
    quotes.length > SHOWN && fold(`earlier-${id}`, `${quotes.length - SHOWN} earlier`, quotes.slice(SHOWN)),
  ];
}
