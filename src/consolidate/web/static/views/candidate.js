// "Is this a rule?": its wording, whom it is for, the diff that a yes would make, and the quotes in context.
import { get, post } from "../api.js";
import { html, refill } from "../dom.js";
import { keysFor } from "../keys.js";
import { showHint } from "../notices.js";
import { actions, button, callout, later, prose, section, segments, soft, staysShown } from "../parts/basics.js";
import { diff } from "../parts/diff.js";
import { lines } from "../parts/lines.js";
import { latestQuotes } from "../parts/quotes.js";
import { wordingBox } from "../parts/wording.js";
import { save, saved } from "../saving.js";
import { capital, counted } from "../words.js";
import { answer } from "./answering.js";
import { chooseLesson, wordByModel } from "./candidate-helps.js";

const TYPING_PAUSE_MS = 200;
// These choices are all a yes. They are picked first, so that each can be previewed.
const AUDIENCES = [
  { value: "yes", label: "The team", key: "t" },
  { value: "personal", label: "Just me", key: "p", previewed: { personal: true } },
  { value: "all projects", label: "All my projects", key: "a", previewed: { user: true } },
  { value: "folder only", label: "That folder", key: "f", previewed: { folder: true } },
];
const OWN_BUTTONS = ["no", "edit", "duplicate of a lesson", "word it for me", ...AUDIENCES.map(({ value }) => value)];
const LABELS = { remind: "Yes, and attach to prompts", check: "Yes, and check it" };
// By candidate. A card that is drawn again must not turn a rule for one person into one for the team.
const picked = new Map();

function quotesOf({ id, project, moments }) {
  const title = `What you typed: ${counted(moments, "quote")}, latest first`;
  return section(
    title,
    later(() => get(`candidates/${id}`, { project }), latestQuotes),
  );
}

// The card shows the quotes and what a yes would write in full, so it leaves their short forms out.
const remarks = ({ details }) => details.filter(({ role }) => role === "prose" || role === "quote");

function drawPreview(reply, project, known) {
  const isNew = reply.warning && !known.some((line) => line.text.startsWith(reply.warning));
  const change = reply.diff ? diff(reply.diff, project) : soft("No file changes. The lesson is saved and tracked.");
  return [isNew && callout("warning", prose(reply.warning)), change];
}

export function candidateCard(question, candidate, hasModel) {
  const { id, project, choices, wordings } = question;
  const audiences = AUDIENCES.filter(({ value }) => choices.includes(value));
  const others = choices.filter((choice) => !OWN_BUTTONS.includes(choice));
  const [controls, helps, preview] = [html("div"), html("div"), html("div", { class: "preview" })];
  const notes = remarks(question);
  let audience = choices.includes(picked.get(id)) ? picked.get(id) : "yes";
  let typing;
  let previews = 0;
  let isRead = false;

  const changed = () => {
    clearTimeout(typing);
    typing = setTimeout(showPreview, TYPING_PAUSE_MS);
  };
  const box = wordingBox({ project, id, text: candidate.rule, submit: () => agree(audience, true), changed });

  function agree(choice, fromBox = false) {
    if (choice in wordings && !(fromBox || isRead || box.edited())) {
      isRead = true;
      showHint("This may not read as a rule on its own. Reword it, or press Enter to keep it.");
      box.focus();
    } else answer(question, choice, "", box);
  }

  async function showPreview() {
    const ticket = ++previews;
    // An answer that is still on its way may change the same file.
    await saved();
    if (!(await staysShown(preview))) return;
    const drawn = await post(
      `candidates/${id}/preview`,
      { project },
      { text: box.edited(), ...AUDIENCES.find(({ value }) => value === audience).previewed },
    ).then(
      (reply) => drawPreview(reply, project, notes),
      (error) => callout("bad", prose(error.message)),
    );
    if (ticket === previews) refill(preview, () => drawn);
  }

  function choose(value) {
    picked.set(id, (audience = value));
    refill(controls, drawControls);
    showPreview();
  }

  function drawControls() {
    const keys = keysFor(others, "ynedwtpafgx");
    const other = (choice, at) =>
      button(LABELS[choice] ?? capital(choice), () => agree(choice), {
        key: keys[at],
        disabled: audience !== "yes" && "",
      });
    return [
      audiences.length > 1 &&
        html("div", { class: "labelled" }, soft("For"), segments("Audience", audiences, audience, choose)),
      actions(
        button("Yes", () => agree(audience), { key: "y", class: "primary" }),
        button("No", () => answer(question, "no", `Not a rule, and not asked again: ${candidate.headline}`), {
          key: "n",
        }),
        others.map(other),
        button("Edit", box.focus, { key: "e", class: "quiet" }),
        button("Duplicate…", () => chooseLesson(question, helps), { key: "d", class: "quiet" }),
        hasModel &&
          !candidate.written &&
          button("Word it for me", () => wordByModel(question, helps, box), { key: "w", class: "quiet" }),
      ),
    ];
  }

  choose(audience);
  return html(
    "article",
    { class: "card" },
    html("h2", {}, prose(question.text.replace(/ \(y\/n\)$/, ""))),
    box.element,
    controls,
    helps,
    html("div", { class: "remarks" }, lines(notes, project)),
    section("What a yes changes", preview),
    quotesOf(candidate),
  );
}

export function rejectedCard(candidate) {
  const { id, project, headline } = candidate;
  const reopen = () =>
    save(project, () => post(`candidates/${id}/reopen`, { project }).then(() => `Open again: ${headline}`));
  return html(
    "article",
    { class: "card" },
    html("h2", {}, prose(headline)),
    soft("You said that this is no rule, so it is not asked again."),
    actions(button("Reopen", reopen, { key: "o", class: "primary" })),
    quotesOf(candidate),
  );
}
