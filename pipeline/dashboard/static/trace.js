"use strict";

// One trace as two film strips. The address says which trace and which pair: #trace=NAME&pair=INDEX.

const details = new Map();
const requested = new Set();
let shown = null;
let current = 0;

// The order of a step's array is set in steps.py.
function readStep([index, drift, reason, severity, tier, hamming, cosine, status, mime, fingerprint, scroll, changes, changeCount, ...sides]) {
  const side = ([index, action, file]) => ({ index, action, file });
  return {
    index, drift, reason, severity, tier, hamming, cosine, status, mime, fingerprint, scroll,
    changes: changes ?? [], changeCount: changeCount ?? 0, baseline: side(sides), candidate: side(sides.slice(3)),
  };
}

function receiveSteps(rows) {
  for (const row of rows) {
    details.set(row.trace, { ...row, steps: (row.steps ?? []).map(readStep).sort((a, b) => a.index - b.index) });
  }
  route();
}

function notice(title, text) {
  byId("notices").append(element("p", { className: "warning" }, element("strong", {}, `${title} `), text));
}

function pointLink(id, href) {
  if (href) byId(id).href = href;
  else byId(id).removeAttribute("href");
}

function frame(trace, step) {
  return element("a", { className: `frame ${step.drift}`, href: traceLink(trace.name, step.index) },
    element("span", { className: "frame-head" }, String(step.index + 1), step.drift !== "none" && badge(step.drift)),
    ...SIDES.map((side) => {
      const action = (step[side].index !== null && step[side].action) || "";
      return element("figure", {}, picture(step, side, { loading: "lazy" }), element("figcaption", { title: action }, action));
    }));
}

function showProblems({ problems, problem_count: count }) {
  for (const problem of problems ?? []) {
    const place = [problem.path, problem.line && `line ${problem.line}`].filter(Boolean).join(", ");
    byId("notices").append(element("p", { className: problem.incomplete ? "warning" : "warning mild" },
      element("strong", {}, `${problem.code} `), problem.message, " ", element("span", { className: "muted" }, place)));
  }
  if (count > problems?.length) notice(`${number(count - problems.length)} more problems`, "are in the problems view.");
}

function showTrace(trace, detail) {
  const rank = traces.indexOf(trace);
  document.title = `${trace.name} · Visual drift`;
  byId("name").textContent = trace.name;
  byId("summary").textContent = trace.summary;
  byId("badges").replaceChildren(...verdictBadges(trace));
  pointLink("previous-trace", traces[rank - 1] && traceLink(traces[rank - 1].name));
  pointLink("next-trace", traces[rank + 1] && traceLink(traces[rank + 1].name));
  if (!detail) {
    notice("Its steps are left out.", "To stay small, the dashboard holds the steps of the worst traces only. The pairs and changes views hold them all.");
    return;
  }
  showProblems(detail);
  byId("strip").replaceChildren(...detail.steps.map((step) => frame(trace, step)));
}

function showStep(trace, { steps, first_drift_index: firstDrift }) {
  const wanted = Number.parseInt(address().get("pair"), 10);
  current = steps[wanted] ? wanted : firstDrift ?? 0;
  const strip = byId("strip");
  [...strip.children].forEach((frame, index) => { frame.ariaCurrent = index === current ? "step" : null; });
  const chosen = strip.children[current];
  strip.scrollLeft = chosen.offsetLeft - (strip.clientWidth - chosen.offsetWidth) / 2;
  pointLink("previous", steps[current - 1] && traceLink(trace.name, current - 1));
  pointLink("next", steps[current + 1] && traceLink(trace.name, current + 1));
  // So that the address bar always holds a link to the very pair on show.
  history.replaceState(null, "", traceLink(trace.name, current));
  showPair(steps[current], steps.length);
}

function load(file) {
  if (requested.has(file)) return;
  requested.add(file);
  const onerror = () => notice("A file is missing.", `Copy the whole dashboard folder, with data/steps-${file}.js.`);
  document.head.append(element("script", { src: `data/steps-${file}.js`, onerror }));
}

function route() {
  const name = address().get("trace");
  const trace = name === null ? traces[0] : traces.find((trace) => trace.name === name);
  const detail = details.get(trace?.name);
  if (trace && trace.file !== null && !detail) return load(trace.file);
  byId("film").hidden = byId("pair").hidden = !detail?.steps.length;
  if (trace !== shown) {
    for (const id of ["notices", "summary", "badges"]) byId(id).replaceChildren();
    if (trace) showTrace(trace, detail);
    shown = trace;
  }
  if (!trace) byId("name").textContent = `This run has no trace named ${name}`;
  else if (detail?.steps.length) showStep(trace, detail);
}

function jumpToDrift(direction) {
  const ahead = (details.get(shown?.name)?.steps ?? []).filter((step) => step.drift !== "none" && (step.index - current) * direction > 0);
  if (ahead.length) location.href = traceLink(shown.name, ahead.at(direction > 0 ? 0 : -1).index);
}

for (const button of [byId("slider-mode"), byId("show-boxes")]) {
  button.addEventListener("click", () => {
    button.ariaPressed = String(button.ariaPressed !== "true");
    route();
  });
}

const KEYS = { ArrowLeft: "previous", ArrowRight: "next", k: "previous-trace", j: "next-trace", s: "slider-mode", b: "show-boxes" };

addEventListener("keydown", (event) => {
  const movesSlider = event.target.type === "range" && event.key.startsWith("Arrow");
  if (event.ctrlKey || event.metaKey || event.altKey || movesSlider) return;
  if (event.key === "n" || event.key === "p") jumpToDrift(event.key === "n" ? 1 : -1);
  else if (event.key in KEYS) byId(KEYS[event.key]).click();
  else return;
  event.preventDefault();
});
addEventListener("hashchange", route);
route();
