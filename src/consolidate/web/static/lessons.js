// Each lesson, and whether the repeating stopped.
import { get, post } from "./api.js";
import { command, counted, empty, html, soft } from "./dom.js";
import { attach, whereWritten } from "./review.js";
import { timeline } from "./timeline.js";

const percent = (share) => `${Math.round(100 * share)}%`;

function spell({ said, sessions, low, high }) {
  if (!sessions) return "no sessions";
  return `${said} of ${counted(sessions, "session")} (${percent(said / sessions)}, likely ${percent(low)} to ${percent(high)})`;
}

function figures(effect) {
  const parts = [`Said in ${spell(effect.before)} before, and in ${spell(effect.after)} since.`];
  if (effect.repeats_since) {
    parts.push(`${counted(effect.complaints_since, "complaint")}, ${counted(effect.requests_since, "request")}.`);
  }
  if (effect.verdict === "too_early" && effect.sessions_needed) {
    parts.push(`Needs ${counted(effect.sessions_needed, "more session")} without a repeat.`);
  }
  return parts.join(" ");
}

function card(lesson, starts, act) {
  const send = (action, body) => post(`lessons/${lesson.id}/${action}`, { project: lesson.project }, body);
  const button = (label, action) => html("button", { click: () => act(action) }, label);
  const rule = html("input", { value: lesson.text, "aria-label": "The rule's wording", hidden: "" });
  rule.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && !event.isComposing) {
      act(async () => whereWritten(await send("reword", { text: rule.value })));
    }
    if (event.key === "Escape") rule.hidden = true;
  });
  const { verdict } = lesson.effect;
  return html(
    "article",
    { class: "card" },
    html("h2", {}, html("span", { class: `badge ${verdict}` }, verdict.replace("_", " ")), lesson.text),
    rule,
    soft(figures(lesson.effect)),
    timeline(lesson, starts),
    html(
      "div",
      { class: "actions" },
      verdict === "ignored" && button("Attach to prompts", () => attach(lesson)),
      html("button", { click: () => ((rule.hidden = false), rule.focus()) }, "Reword"),
      button("Retire", async () => {
        await send("retire");
        return `Retired: ${lesson.text}\nPress u to undo.`;
      }),
    ),
  );
}

export async function lessons({ project, act }) {
  const report = await get("report", { project });
  const keys = { u: () => act(async () => `Undid ${(await post("undo", { project })).text}.`) };
  if (!report.lessons.length) {
    const advice = ["Confirm one under Review, or add one with ", command("consolidate teach RULE"), "."];
    return { keys, element: empty("No lessons yet", advice) };
  }
  const costs = Object.entries(report.block_tokens).map(
    ([path, tokens]) => `The block in ${path} costs each session about ${counted(tokens, "token")}. `,
  );
  const element = html(
    "div",
    {},
    soft("Each tick is a session. A filled dot is a complaint, and a ring is a request."),
    report.lessons.map((lesson) => card(lesson, report.sessions[lesson.project], act)),
    soft(report.avoidable > 0 && `An earlier yes could have saved up to ${counted(report.avoidable, "repeat")}. `, costs),
  );
  return { keys, element };
}
