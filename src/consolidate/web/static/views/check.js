// A lesson's check: what it stops, what it would have stopped in past sessions, and its switch.
import { post } from "../api.js";
import { html } from "../dom.js";
import { button, callout, prose, segments, soft } from "../parts/basics.js";
import { lines } from "../parts/lines.js";
import { save } from "../saving.js";

const MODES = [
  { value: "watch", label: "Only count", key: "c" },
  { value: "once", label: "Stop it once a session", key: "o" },
  { value: "block", label: "Block", key: "b" },
];
const ADVICE_MODES = [MODES[0], { ...MODES[1], label: "Remind once a session" }];
const SHOWN = 3;

export const breachLines = (shown) => lines(shown.map((text) => ({ text, style: "hint", role: "evidence" })));

function replay({ switched_on, replay: history, shown, advice, wide }, proposed) {
  return [
    html("p", {}, html("b", {}, prose(switched_on))),
    html("p", {}, prose(history)),
    proposed && !advice && breachLines([...shown.since, ...shown.before].slice(0, SHOWN)),
    wide && callout("warning", "It would fire on nearly everything. Make sure that it says what you mean."),
  ];
}

export function checkPanel({ id, project, text }, { checks, proposed }) {
  const isAdvice = checks.every((check) => check.advice);
  const modes = new Set(checks.map((check) => check.mode));
  // Beside one that blocks, a reminder stays at once.
  const mode = proposed ? null : MODES.findLast(({ value }) => modes.has(value)).value;
  const choose = (value) =>
    value !== mode &&
    save(project, async () => {
      const reply = await post(
        `lessons/${id}/enforce`,
        { project },
        { mode: value, checks: checks.map((check) => check.id) },
      );
      return `${text}\n${reply.outcome}`;
    });
  const state = {
    null: "Proposed, and off until you choose. Switched on, it does this:",
    watch: "It only counts for now. Switched on, it does this:",
  }[mode];
  return [
    state && soft(state),
    checks.map((check) => replay(check, proposed)),
    isAdvice && soft("No action shows whether this lesson is followed, so it can remind but not block."),
    html(
      "div",
      { class: "labelled" },
      segments("At a breach", isAdvice ? ADVICE_MODES : MODES, mode, choose),
      !proposed && button("Remove the check", () => choose(null), { class: "quiet" }),
    ),
  ];
}
