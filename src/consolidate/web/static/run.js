// A run of the agents: starting it, its progress, and what came of it.
import { get, post } from "./api.js";
import { html, refill } from "./dom.js";
import { clearNotices, complain, notify } from "./notices.js";
import { button } from "./parts/basics.js";
import { counted } from "./words.js";

const POLL_MS = 400;
const SHOWN = 3;
const bar = document.getElementById("run");
let ended;

function drawProgress({ step, done, total, stopped }) {
  const label = stopped ? "Stopping after this item…" : `${step}${total > 1 ? `: ${done} of ${total}` : "…"}`;
  // The button is made once, since a click is lost on one that is replaced meanwhile.
  if (!bar.children.length) {
    const stop = () => post("run/stop").catch((error) => complain(error.message));
    refill(bar, () => [html("span"), html("progress", { "aria-label": "Progress" }), button("Stop", stop)]);
  }
  const [text, progress] = bar.children;
  text.textContent = label;
  if (total > 1) Object.assign(progress, { max: total, value: done });
  else progress.removeAttribute("value");
}

function firstFew(lines) {
  const more = lines.length - SHOWN;
  return [...lines.slice(0, SHOWN), ...(more > 0 ? [`And ${counted(more, "more line")}.`] : [])];
}

function summary({ stopped, turns, sessions }) {
  if (stopped) return "Stopped. What was done is kept.";
  const read = `Read so far: ${counted(turns, "turn")} in ${counted(sessions, "session")}.`;
  return `The run is done. ${turns ? read : "It found nothing that you typed. `consolidate sources` shows where it looks."}`;
}

async function follow(run) {
  try {
    while (run.running) {
      drawProgress(run);
      await new Promise((resolve) => setTimeout(resolve, POLL_MS));
      run = await get("run");
    }
    await ended();
    if (run.failures.length) complain(firstFew(run.failures).join("\n"));
    else notify([summary(run), ...firstFew(run.notes)].join("\n"));
  } catch (error) {
    complain(error.message);
  }
  bar.replaceChildren();
}

// `before` is a request that must succeed first.
export async function startRun({ draft = false, before } = {}) {
  clearNotices();
  try {
    await before?.();
    follow(await post("run", {}, { draft }));
    ended();
  } catch (error) {
    complain(error.message);
  }
}

// A run goes on across a reload.
export async function watchRun(callback) {
  ended = callback;
  const run = await get("run").catch(() => ({}));
  if (run.running) follow(run);
}
