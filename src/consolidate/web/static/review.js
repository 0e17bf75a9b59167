// The candidates: quotes in context, the diff that a yes would make, and the answer.
import { get, post } from "./api.js";
import { command, counted, day, empty, html, keysOf, notify, soft } from "./dom.js";
import { otherQuestion } from "./questions.js";

const CONTEXT = 280;
let position = 0;
let undone = null;

const tail = (text) => (text.length > CONTEXT ? `…${text.slice(-CONTEXT)}` : text);
const head = (text) => (text.length > CONTEXT ? `${text.slice(0, CONTEXT)}…` : text);

export function whereWritten(lesson) {
  const place = lesson.files.length ? `Written to ${lesson.files.join(", ")}.` : "Saved, but in no file.";
  return [place, ...lesson.notes].join("\n");
}

export async function attach(lesson) {
  await post(`lessons/${lesson.id}/remind`, { project: lesson.project });
  return "It now goes with the prompts that it concerns, once the hooks are installed.";
}

function quote(entry) {
  return html(
    "blockquote",
    { class: "quote" },
    soft(day(entry.ts), entry.agent_said && ` · after the agent said: ${tail(entry.agent_said)}`),
    html("div", { class: "text" }, tail(entry.before), html("mark", {}, entry.quote), head(entry.after)),
  );
}

function diffOf(text) {
  if (!text) return soft("No file would change. The lesson would only be saved and tracked.");
  const lines = text.trimEnd().split("\n").filter((line) => !/^(--- |@@ )/.test(line));
  const element = (line) =>
    line.startsWith("+++ ")
      ? html("b", {}, line.slice(4))
      : html({ "+": "ins", "-": "del" }[line[0]] ?? "span", {}, line);
  return html("pre", { class: "diff" }, lines.map(element));
}

// How the candidate relates to the other candidates, the lessons and the instruction files.
function standing({ opposites, contradicts, written }, others) {
  const note = (...text) => html("p", { class: "standing" }, text);
  return [
    others
      .filter((other) => opposites.includes(other.id))
      .map((other) => note(`In ${counted(other.sessions, "session")} you said the reverse: `, html("q", {}, other.headline))),
    contradicts?.replaces && note("Yes retires this lesson, which you have stopped repeating: ", html("q", {}, contradicts.text)),
    contradicts?.replaces === false && note("You still repeat that lesson. Edit the rule to say when this exception applies."),
    written && note(html("b", {}, "Already written, still repeated."), ` ${written.path} says `, html("q", {}, written.text)),
  ];
}

function question(candidate, others, act, undo) {
  const path = `candidates/${candidate.id}`;
  const query = { project: candidate.project };
  const rule = html("input", { value: candidate.rule, "aria-label": "The rule's wording", maxlength: 2000 });
  const diff = html("div");
  const quotes = html("div");
  const wording = () => (rule.value === candidate.rule ? {} : { text: rule.value });
  const accept = (personal) =>
    act(async () => whereWritten(await post(`${path}/accept`, query, { ...wording(), personal })));
  const reject = () =>
    act(async () => {
      await post(`${path}/reject`, query);
      return `Not a rule, and not asked again: ${candidate.headline}`;
    });
  const remind = () =>
    // The yes stands even if the gate refuses, so the page must move on either way.
    act(() =>
      post(`questions/${candidate.id}/answer`, query, { choice: "remind", ...wording() }).then(
        (reply) => reply.outcome,
        (error) => error.message,
      ),
    );
  const actions = [
    ["y", "Yes", () => accept(false)],
    candidate.written ? ["r", "Yes, and attach to prompts", remind] : ["p", "Yes, just for me", () => accept(true)],
    ["e", "Edit", () => (rule.focus(), rule.setSelectionRange(rule.value.length, rule.value.length))],
    ["n", "No", reject],
    ["u", "Undo", undo],
  ];

  async function preview() {
    const asked = rule.value;
    const shown = await post(`${path}/preview`, query, wording()).then(
      (reply) => html("div", {}, reply.warning && html("p", { class: "bad" }, reply.warning), diffOf(reply.diff)),
      (error) => html("p", { class: "bad" }, error.message),
    );
    if (asked === rule.value) diff.replaceChildren(shown);
  }
  let typing;
  rule.addEventListener("input", () => {
    clearTimeout(typing);
    typing = setTimeout(preview, 150);
  });
  rule.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && !event.isComposing) accept(false);
    if (event.key === "Escape") rule.blur();
  });
  preview();
  get(path, query).then(
    (full) => quotes.replaceChildren(...full.evidence.toReversed().map(quote)),
    (error) => notify(error.message, true),
  );

  const buttons = actions.map(([key, label, click]) =>
    html("button", { click, class: key === "y" && "primary" }, html("kbd", {}, key), label),
  );
  return {
    keys: keysOf(actions),
    element: html(
      "article",
      { class: "card" },
      html("h2", {}, candidate.question),
      standing(candidate, others),
      html("h3", {}, "The rule"),
      rule,
      html("div", { class: "actions" }, buttons),
      html("h3", {}, "What a yes changes"),
      diff,
      html("h3", {}, `What you typed (${counted(candidate.moments, "quote")}, latest first)`),
      quotes,
    ),
  };
}

export async function review({ project, act }) {
  const [found, questions] = await Promise.all([get("candidates", { project }), get("questions", { project })]);
  // Candidates have a fuller card, which shows an opposite too.
  const candidates = [...found, ...questions.filter((each) => !["candidate", "conflict"].includes(each.kind))];
  const undo = () =>
    act(async () => {
      const reply = await post("undo", { project });
      undone = reply.id;
      return `Undid ${reply.text}.`;
    });
  if (!candidates.length) {
    const advice = [command("consolidate run --all"), " looks for new rules in your transcripts."];
    return { element: empty("Nothing to review", advice), keys: { u: undo } };
  }
  const back = candidates.findIndex((candidate) => candidate.id === undone);
  undone = null;
  const element = html("div", { class: "review" });
  const keys = {};
  const moves = { j: () => select(position + 1), k: () => select(position - 1) };
  const items = candidates.map((candidate, index) =>
    html(
      "button",
      { click: () => select(index) },
      candidate.headline ?? candidate.text,
      html("span", { class: "soft" }, candidate.kind ?? counted(candidate.sessions, "session"), candidate.written && " · already written"),
    ),
  );
  const hint = soft(html("kbd", {}, "j"), html("kbd", {}, "k"), `${counted(items.length, "question")}, likeliest first`);
  const list = html("ol", { class: "candidates" }, items.map((item) => html("li", {}, item)));
  element.append(html("div", {}, hint, list), html("article"));

  function select(index) {
    position = Math.max(0, Math.min(index, candidates.length - 1));
    items.forEach((item, each) => (item.ariaCurrent = each === position ? "true" : null));
    items[position].scrollIntoView({ block: "nearest" });
    const item = candidates[position];
    const shown = item.kind ? otherQuestion(item, act, undo) : question(item, found, act, undo);
    element.lastChild.replaceWith(shown.element);
    for (const key of Object.keys(keys)) delete keys[key];
    Object.assign(keys, shown.keys, moves);
  }
  select(back < 0 ? position : back);
  return { element, keys };
}
