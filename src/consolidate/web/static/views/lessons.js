// The lessons, those in trouble first, and teaching a new one.
import { address as currentAddress, go, note } from "../address.js";
import { get, post } from "../api.js";
import { html, refill } from "../dom.js";
import { actions, button, callout, empty, prose, segments, soft } from "../parts/basics.js";
import { split } from "../parts/split.js";
import { wordingBox } from "../parts/wording.js";
import { save } from "../saving.js";
import { counted, within } from "../words.js";
import { badges, isInTrouble, lessonCard, retiredCard, whereWritten } from "./lesson.js";

const NEW = "new";
const AUDIENCES = [
  { value: false, label: "The team" },
  { value: true, label: "Just me" },
];

export async function load({ project, issues }) {
  const stories = await get("stories", { project });
  // A lesson that has no check yet is known to be broken from the question about it.
  const broken = issues.filter(({ payload }) => payload.why === "broken").map(({ payload }) => payload.lesson);
  const lessons = stories.lessons.map((each) => ({ ...each, broken: broken.includes(each.id), hooks: stories.hooks }));
  return { ...stories, lessons };
}

function teachingCard(project) {
  const audience = html("div", { class: "labelled" });
  let personal = false;
  const choose = (value) => {
    personal = value;
    refill(audience, () => [soft("For"), segments("Audience", AUDIENCES, personal, choose)]);
  };
  const submit = () => {
    const text = box.element.value;
    save(project, async () => {
      const lesson = await post("lessons", { project }, { text, personal });
      box.forget(text);
      if (currentAddress().id === NEW) note({ id: lesson.id });
      return whereWritten(lesson);
    });
  };
  const box = wordingBox({ project, id: NEW, text: "", submit, label: "The new rule" });
  choose(personal);
  queueMicrotask(box.focus);
  const buttons = actions(
    button("Save", submit, { class: "primary" }),
    button("Cancel", () => go({ id: null }), { "data-key": "Escape" }),
  );
  return html("article", { class: "card" }, html("h2", {}, "Teach a rule"), box.element, audience, buttons);
}

function costs({ avoidable, block_tokens }, project) {
  const cost = ([path, tokens]) =>
    soft(`The lessons in ${within(project, path)} cost each session about ${counted(tokens, "token")}.`);
  return [
    avoidable > 0 && soft(`An earlier yes could have saved up to ${counted(avoidable, "repeat")}.`),
    Object.entries(block_tokens).map(cost),
  ];
}

export function draw(stories, address) {
  const { project } = address;
  const item = (lesson, more) => ({ id: lesson.id, title: lesson.text, data: lesson, ...more });
  const items = [
    ...(address.id === NEW ? [{ id: NEW, title: "A new rule", card: () => teachingCard(project) }] : []),
    ...stories.lessons
      .toSorted((one, other) => isInTrouble(other) - isInTrouble(one))
      .map((each) => item(each, { note: badges(each), card: () => lessonCard(each, stories.sessions[each.project]) })),
    ...stories.retired.map((each) => item(each, { group: "Retired", card: () => retiredCard(each) })),
  ];
  const teach = button("Teach a rule", () => go({ id: NEW }), { key: "t" });
  if (!items.length)
    return empty("No lessons yet", "A yes under Review makes one, or you can state one yourself.", teach);
  const faults = stories.faults.map((fault) => callout("bad banner", prose(within(project, fault))));
  return [faults, split(items, address, actions(teach), costs(stories, project))];
}
