// A lesson's card: its wording, where it is written, whether it worked, and how the agent is held to it.
import { get, post } from "../api.js";
import { html, refill } from "../dom.js";
import { actions, badge, button, callout, later, prose, section, soft } from "../parts/basics.js";
import { hasDraft, wordingBox } from "../parts/wording.js";
import { save } from "../saving.js";
import { day, within } from "../words.js";
import { checkPanel } from "./check.js";
import { effectOf } from "./effect.js";

const AUDIENCES = { team: "For the team", personal: "Just for you", user: "For all your projects" };
const STATES = {
  unwritten: "Not written",
  missing: "Line is gone",
  unreadable: "File is unreadable",
  no_folder: "In no file",
};
const VERDICTS = { ignored: ["Still repeated", "bad"], working: ["Working", "good"] };
const CONDUCT = { broken: ["Broken", "bad"], held: ["Held", "good"], kept: ["Kept", "good"] };
const MODES = { block: "Blocks", once: "Stops once", watch: "Watched" };

export function whereWritten({ text, files, notes }) {
  return [text, files.length ? `It is in ${files.join(", ")}.` : "It is saved, but in no file.", ...notes].join("\n");
}

function conductOf({ checks, broken }) {
  const verdicts = checks.length ? checks.map((check) => check.verdict) : [broken && "broken"];
  return Object.keys(CONDUCT).find((verdict) => verdicts.includes(verdict));
}

export const isInTrouble = (lesson) =>
  lesson.placement.state in STATES || lesson.effect.verdict === "ignored" || conductOf(lesson) === "broken";

// The agent's own actions tell sooner than repeats do, so their verdict leads.
export function badges(lesson) {
  const { placement, effect, reminder, checks } = lesson;
  const conduct = conductOf(lesson);
  const mode = Object.keys(MODES).find((each) => checks.some((check) => check.mode === each));
  const verdicts = [
    placement.state in STATES && badge(STATES[placement.state], "bad"),
    conduct && badge(...CONDUCT[conduct]),
    effect.verdict in VERDICTS && badge(...VERDICTS[effect.verdict]),
  ].filter(Boolean);
  return [
    verdicts.length ? verdicts : badge("Too early to tell"),
    mode && badge(MODES[mode]),
    reminder.on && badge("On prompts"),
  ];
}

// `describe` makes the notice from the reply.
const change = ({ id, project }, action, body, describe) =>
  save(project, async () => describe(await post(`lessons/${id}/${action}`, { project }, body)));

const restore = (lesson) => change(lesson, "restore", {}, whereWritten);

function facts({ project, audience, placement, paths, created_at, version }) {
  const parts = [
    AUDIENCES[audience],
    placement.files.length > 0 && `in ${placement.files.map((path) => within(project, path)).join(" and ")}`,
    paths.length > 0 && `only for ${paths.join(", ")}`,
    html("span", { class: "whole" }, `adopted ${day(created_at)}`),
    version > 1 && `wording ${version}`,
  ];
  return soft(parts.filter(Boolean).map((part, at) => [at > 0 && " · ", part]));
}

function trouble(lesson) {
  const { state, cause, remedy } = lesson.placement;
  const canWrite = ["missing", "unwritten", "untracked"].includes(state);
  return callout(
    state in STATES ? "bad" : "",
    html("p", {}, prose(within(lesson.project, `${cause} ${remedy}`))),
    canWrite && actions(button("Write it again", () => restore(lesson), { key: "w" })),
  );
}

function wording(lesson) {
  const { id, project, text } = lesson;
  const place = html("div");
  const submit = () => {
    const typed = box.element.value;
    if (typed === text) return close();
    change(lesson, "reword", { text: typed }, (reply) => {
      box.forget(typed);
      return whereWritten(reply);
    });
  };
  const box = wordingBox({ project, id, text, submit });
  const cancel = () => {
    box.set(text);
    close();
  };
  const open = () =>
    refill(place, () => [
      box.element,
      actions(
        button("Save", submit, { class: "primary" }),
        button("Cancel", cancel, { "data-key": "Escape" }),
        html("button", { hidden: "", "data-key": "e", click: box.focus }),
      ),
    ]);
  const reword = () => {
    open();
    box.focus();
  };
  const retire = () => change(lesson, "retire", {}, () => `Retired: ${text}`);
  const close = () =>
    refill(place, () => actions(button("Reword", reword, { key: "e" }), button("Retire", retire, { key: "x" })));
  (hasDraft(project, id) ? open : close)();
  return place;
}

function reminder(lesson) {
  const { on, whole_project, held_back } = lesson.reminder;
  const toggle = () =>
    change(
      lesson,
      "remind",
      { on: !on },
      () => `${on ? "No longer" : "Now"} added to the prompts that it concerns: ${lesson.text}`,
    );
  const state = on
    ? "Attached: the hook adds it to the prompts that it concerns."
    : "Not attached. The agent meets it only in its file.";
  return section(
    "Reminder",
    html("p", {}, whole_project ? "This project adds all of its lessons to the prompts that they concern." : state),
    on && held_back && callout("warning", prose(held_back)),
    actions(button(on ? "Detach from prompts" : "Attach to prompts", toggle, { key: "r", id: "reminder" })),
  );
}

export function lessonCard(lesson, starts) {
  const { id, project, checks } = lesson;
  const effect = html("div", {}, effectOf(lesson, starts, checks));
  const withProposal = (offer) => {
    refill(effect, () => effectOf(lesson, starts, offer.checks));
    return checkPanel(lesson, offer);
  };
  return html(
    "article",
    { class: "card" },
    html("p", {}, badges(lesson)),
    html("h2", {}, prose(lesson.text)),
    facts(lesson),
    lesson.placement.state !== "written" && trouble(lesson),
    !lesson.hooks &&
      (lesson.reminder.on || checks.some((check) => check.mode !== "watch")) &&
      callout(
        "warning",
        prose("No tool has the hooks yet, so nothing is stopped or added to prompts. Run `consolidate install`."),
      ),
    wording(lesson),
    section("Did it work?", effect),
    section(
      "Check",
      checks.length
        ? checkPanel(lesson, { checks })
        : later(() => get(`lessons/${id}/checks`, { project }), withProposal),
    ),
    reminder(lesson),
  );
}

export function retiredCard(lesson) {
  const buttons = actions(button("Restore", () => restore(lesson), { key: "o" }));
  return html(
    "article",
    { class: "card" },
    html("p", {}, badge("Retired")),
    html("h2", {}, prose(lesson.text)),
    buttons,
  );
}
