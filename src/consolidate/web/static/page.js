// The frame: it loads the view that the address names, and draws it.
import { address, link, note } from "./address.js";
import { get, takeToken } from "./api.js";
import { html, refill } from "./dom.js";
import { listenForKeys } from "./keys.js";
import { empty, kbd, prose } from "./parts/basics.js";
import { watchRun } from "./run.js";
import { afterEachSave, isStale, undo } from "./saving.js";
import * as audit from "./views/audit.js";
import * as history from "./views/history.js";
import * as lessons from "./views/lessons.js";
import * as queue from "./views/queue.js";
import * as review from "./views/review.js";
import * as rewrites from "./views/rewrites.js";
import { capital, shortName } from "./words.js";

// Each has `load(address)`, and `draw(loaded, address)`, which is called again when only the selection changes.
const VIEWS = { review, lessons, audit, history, rewrites, queue };
const main = document.querySelector("main");
const picker = document.getElementById("project");
let shown = {};
let latest = 0;
let loading;
let failed = 0;

// What a load depends on.
const subject = () => link({ ...address(), id: null, rejected: null });

function drawNavigation() {
  const { view, project } = address();
  const tab = (name, index) =>
    html(
      "a",
      {
        id: `to-${name}`,
        href: link({ view: name, project }),
        "data-key": index + 1,
        "aria-current": name === view && "page",
      },
      kbd(index + 1),
      capital(name),
      name === "queue" && failed > 0 && html("span", { class: "badge bad", title: "Failed" }, failed),
    );
  refill(document.querySelector("nav"), () => Object.keys(VIEWS).map(tab));
  document.title = [capital(view), project && shortName(project), "consolidate"].filter(Boolean).join(" · ");
}

function drawPicker(projects) {
  const { project } = address();
  const listed =
    !project || projects.some((each) => each.name === project) ? projects : [...projects, { name: project }];
  const names = listed.map((each) => shortName(each.name));
  const option = ({ name, candidates }, index) => {
    const label = names.filter((other) => other === names[index]).length > 1 ? name : names[index];
    return new Option(
      candidates && name !== project ? `${label} (${candidates})` : label,
      name,
      false,
      name === project,
    );
  };
  picker.replaceChildren(...listed.map(option));
  picker.hidden = !listed.length;
  picker.title = project ?? "";
}

function draw() {
  const { view } = address();
  const fault = (error) => empty("This cannot be shown", prose(error.message));
  refill(main, () => (shown.error ? fault(shown.error) : VIEWS[view].draw(shown.loaded, address())));
  main.dataset.view = view;
  main.removeAttribute("aria-busy");
}

// A load that another overtakes ends when that one does.
const load = () => (loading = fetchAndDraw());

async function fetchAndDraw() {
  const ticket = ++latest;
  takeToken();
  if (!Object.hasOwn(VIEWS, address().view)) note({ view: "review" });
  if (subject() !== shown.subject) {
    // Keys must not reach the last view, or another project's question, while this one loads.
    shown = {};
    main.replaceChildren();
    main.ariaBusy = "true";
    drawNavigation();
  }
  // If these fail, the view meets the same fault and explains it.
  const [projects, issues] = await Promise.all(["projects", "issues"].map((path) => get(path).catch(() => [])));
  if (!address().project) note({ project: (projects.find((each) => each.current) ?? projects[0])?.name });
  const wanted = subject();
  const result = await VIEWS[address().view].load({ ...address(), issues }).then(
    (loaded) => ({ loaded }),
    (error) => ({ error }),
  );
  if (ticket !== latest) return loading;
  shown = { subject: wanted, ...result };
  failed = issues.filter((issue) => issue.failed).length;
  drawNavigation();
  drawPicker(projects);
  draw();
}

picker.addEventListener("change", () => {
  picker.blur();
  location.hash = link({ view: address().view, project: picker.value });
});
document.getElementById("undo").addEventListener("click", (event) => {
  // Until the first load has named a project, an undo could reach any of them.
  if (event.detail < 2 && (address().project || shown.subject)) undo(address().project);
});
addEventListener("hashchange", () => (subject() === shown.subject ? draw() : load()));
// The person may have been at the terminal meanwhile.
document.addEventListener("visibilitychange", () => document.hidden || isStale() || load());
listenForKeys();
afterEachSave(load);
load().then(() => watchRun(load));
