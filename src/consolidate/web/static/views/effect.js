// Whether a lesson worked: the chart, the counts, and the quotes and actions behind each count.
import { post } from "../api.js";
import { html } from "../dom.js";
import { button, fold, soft } from "../parts/basics.js";
import { chart } from "../parts/chart.js";
import { quote } from "../parts/quotes.js";
import { save } from "../saving.js";
import { capital, counted, day, head } from "../words.js";
import { breachLines } from "./check.js";

const PERIODS = ["before", "since"];
const FOUND_BY = { model: " · found by your model", wording: " · matched by wording" };
const percent = (share) => `${Math.round(100 * share)}%`;
const aside = (text) => text && [" ", html("span", { class: "soft whole" }, `(${text})`)];

const count = (id, summary, behind) =>
  behind.length ? fold(id, summary, behind) : html("p", { class: "unfolding" }, summary);

function countedQuote({ id, project }, entry) {
  const strike = () =>
    save(project, async () => {
      await post(`lessons/${id}/strike`, { project }, { quote: entry.id });
      return `No longer counted as a repeat: ${head(entry.quote, 160)}`;
    });
  const about = [day(entry.ts), entry.kind === "complaint" && " · a correction", FOUND_BY[entry.found_by]];
  return quote(
    [about, button("Strike", strike, { class: "quiet inline", title: "This is no repeat of the lesson" })],
    entry.quote,
  );
}

function repeats(lesson, period) {
  const { said, sessions, low, high } = lesson.effect[period === "since" ? "after" : period];
  const quotes = lesson.quotes.filter((each) => each.since === (period === "since")).toReversed();
  const drawn = quotes.map((each) => countedQuote(lesson, each));
  const summary = sessions ? `You said it in ${said} of ${counted(sessions, "session")}` : "No sessions";
  return count(
    `said-${period}-${lesson.id}`,
    [summary, said > 0 && aside(`likely ${percent(low)} to ${percent(high)}`)],
    drawn,
  );
}

function breaches(check, period) {
  const { broken, occasions, asked, all_sessions } = check[period];
  const stopped = period === "since" ? check.stopped : 0;
  const notes = [asked > 0 && `${asked} at your request`, stopped > 0 && `${stopped} stopped`].filter(Boolean);
  const outOf = occasions > broken ? ` in ${counted(occasions, "occasion")}` : "";
  const summary = [`${broken ? counted(broken, "breach", "breaches") : "No breach"}${outOf}`, aside(notes.join(", "))];
  return (
    (all_sessions > 0 || stopped > 0) &&
    count(`broken-${period}-${check.id}`, summary, breachLines(check.shown[period]))
  );
}

export function effectOf(lesson, starts, checks) {
  const judged = checks.filter((check) => !check.advice);
  const points = [
    ...lesson.timeline.map(({ kind, ts, quote: title }) => ({ kind, ts, title })),
    ...judged.flatMap((check) => check.timeline).map(({ kind, ts, action: title }) => ({ kind, ts, title })),
  ];
  const column = (period) =>
    html(
      "div",
      { class: period },
      html("h4", {}, `${capital(period)} adoption`),
      judged.map((check) => breaches(check, period)),
      repeats(lesson, period),
    );
  return [
    chart(lesson.created_at, starts, points),
    html("div", { class: "periods" }, PERIODS.map(column)),
    soft([lesson.effect.outlook, lesson.effect.counted].join(" ")),
  ];
}
