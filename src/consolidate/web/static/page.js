// The frame: which view and project are shown, and where keys go.
import { get, takeToken } from "./api.js";
import { empty, html, notify } from "./dom.js";
import { lessons } from "./lessons.js";
import { queue } from "./queue.js";
import { review } from "./review.js";
import { rewrites } from "./rewrites.js";

const VIEWS = { review, lessons, queue, rewrites };
const main = document.querySelector("main");
const picker = document.getElementById("project");
let keys = {};
let latest = 0;
let busy = false;

// One action at a time, so that a double press cannot answer a question that has not been seen yet.
async function act(action) {
  if (busy) return;
  busy = true;
  try {
    notify((await action()) ?? "");
    await show();
  } catch (error) {
    notify(error.message, true);
  } finally {
    busy = false;
  }
}

async function show() {
  const wanted = location.hash.slice(1);
  const name = Object.hasOwn(VIEWS, wanted) ? wanted : "review";
  const ticket = ++latest;
  keys = {};
  document.querySelector("nav").replaceChildren(
    ...Object.keys(VIEWS).map((each, index) =>
      html(
        "a",
        { href: `#${each}`, "aria-current": each === name && "page" },
        html("kbd", {}, index + 1),
        each[0].toUpperCase() + each.slice(1),
      ),
    ),
  );
  const view = await VIEWS[name]({ project: picker.value, act }).catch((error) => ({
    element: empty("This cannot be shown", error.message),
  }));
  if (ticket !== latest) return;
  main.replaceChildren(view.element);
  main.dataset.view = name;
  keys = view.keys ?? {};
}

async function start() {
  takeToken();
  // If this fails, the view meets the same fault and explains it.
  const projects = await get("projects").catch(() => []);
  picker.replaceChildren(...projects.map((each) => new Option(each.name, each.name, false, each.current)));
  picker.hidden = !projects.length;
  await show();
}

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.matches("input, select")) return;
  const view = Object.keys(VIEWS)[event.key - 1];
  if (view) location.hash = view;
  else if (Object.hasOwn(keys, event.key)) {
    event.preventDefault();
    // A key that is held down may move, but not answer.
    if (!event.repeat || "jk".includes(event.key)) keys[event.key]();
  }
});
picker.addEventListener("change", () => {
  picker.blur();
  show();
});
addEventListener("hashchange", () => {
  notify("");
  (location.hash.startsWith("#token=") ? start : show)();
});
start();
