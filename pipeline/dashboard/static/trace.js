"use strict";

// One trace. The address says what is on show: #trace=NAME&pair=INDEX&finding=KEY, where the pair may be "endings".

const traces = traceRows.map(readTrace);
const details = new Map();
const shown = { trace: undefined, detail: null, step: null, chosen: null, close: false };

// Called by each data/steps-N.js. A record belongs to the last one of the kind above it.
function receiveSteps(records) {
  let trace, step, finding;
  const take = {
    trace: (own) => details.set(own.trace, trace = { ...own, problems: [], steps: [] }),
    problem: (own) => trace.problems.push(own),
    step: (own) => trace.steps.push(step = { ...own, findings: [] }),
    finding: (own) => step.findings.push(finding = { ...own, rows: [] }),
    row: (own) => finding.rows.push(own),
  };
  for (const [kind, own] of records) take[kind](own);
}

// The last screen of each side, as one step.
function endings({ steps, ends }) {
  const [before, after] = ends.map((index) => steps[index]);
  if (!before || !after) return null;
  return before === after ? after : { index: null, baseline: before.baseline, candidate: after.candidate, findings: [] };
}

// A page that was never reached is shown beside the one that was, unless a change on the step's own is chosen.
function screensOf(step, chosen, { steps }) {
  const { side, other } = step.stand_in ?? {};
  if (!side || (step[side].index !== null && chosen?.rows.length !== 0)) return step;
  return step.screens ??= { ...step, findings: [], [side]: { ...steps[other][side], remark: side === "baseline" ? "its ending" : "here instead" } };
}

function show(step, chosen, close) {
  const { trace, detail } = shown;
  if (step !== shown.step) {
    showStepWords(step, detail.steps.length);
    showFindings(step, choose);
    pointStrip(step);
  }
  Object.assign(shown, { step, chosen, close });
  pointFindings(chosen);
  showQueue(chosen);
  showDecision(trace, chosen, detail.steps.some(({ findings }) => findings.some((each) => isOpen(each) && each.traces)));
  showScreens(screensOf(step, chosen, detail), chosen, close);
  byId("endings").ariaPressed = String(step === detail.endings);
  byId("previous").disabled = step.index === 0;
  byId("next").disabled = (step.index ?? Infinity) >= detail.steps.length - 1;
  // Replaced, so that Back leaves the trace instead of walking through its steps.
  history.replaceState(null, "", traceLink(trace.name, step.index ?? "endings", close ? chosen?.key : null));
}

const counting = (step) => step.findings.filter((finding) => isOpen(finding) && groupOf(finding) === "");
const openStep = (step) => step && show(step, counting(step)[0] ?? null, false);

function choose(finding) {
  show(shown.step, finding, true);
  stage.scrollIntoView({ block: "nearest" });
}

// Through the step's list as far as it is unfolded, and on to the next step that has a change.
function walk(direction) {
  const listed = [...byId("findings").querySelectorAll(".finding:not(details:not([open]) *)")].map((button) => button.finding);
  const near = shown.chosen && !shown.close ? shown.chosen : listed[listed.indexOf(shown.chosen) + direction];
  if (near && (shown.close || placeOf(near, view.layers))) return choose(near);
  const ahead = shown.detail.steps.filter((step) => counting(step).length && (step.index - (shown.step.index ?? Infinity)) * direction > 0);
  const step = ahead.at(direction > 0 ? 0 : -1);
  if (step) show(step, counting(step).at(direction > 0 ? 0 : -1), true);
}

function showTrace(trace, detail) {
  Object.assign(shown, { trace, detail, step: null });
  const name = trace?.name ?? address().get("trace");
  document.title = `${name} · Visual drift`;
  byId("name").textContent = name;
  byId("outcome").title = byId("outcome").textContent = trace ? sentence(trace) : "This night has no trace of that name.";
  fill(byId("badges"), ...(trace ? verdictBadges(trace) : []));
  for (const [id, offset] of [["previous-trace", -1], ["next-trace", 1]]) {
    const other = traces[trace?.rank + offset];
    pointLink(id, other && traceLink(other.name));
  }
  byId("work").classList.toggle("stepless", !detail?.steps.length);
  for (const id of ["tools", "film"]) byId(id).inert = !detail?.steps.length;
  for (const id of ["notices", "story", "decision"]) fill(byId(id));
  showQueue(null);
  if (trace?.file === null) notice("Its steps are left out.", "To stay small, the dashboard holds the steps of the worst traces only. The pairs and changes views hold them all.");
  else if (trace && !detail) notice("A file is missing.", `Copy the whole dashboard folder, with data/steps-${trace.file}.js.`);
  if (!detail) return;
  detail.endings = endings(detail);
  byId("endings").disabled = !detail.endings;
  showProblems(detail);
  showStory(detail);
  showStrip(detail.steps, openStep);
}

async function route() {
  const wanted = address();
  const trace = wanted.has("trace") ? traces.find(({ name }) => name === wanted.get("trace")) : traces[0];
  if (trace && trace.file !== null && !details.has(trace.name)) await loadScript(`data/steps-${trace.file}.js`).catch(() => {});
  if (String(wanted) !== String(address())) return;
  const detail = details.get(trace?.name);
  if (!trace || trace !== shown.trace) showTrace(trace, detail);
  if (!detail?.steps.length) return;
  const pair = wanted.get("pair");
  const step = (pair === "endings" ? detail.endings : detail.steps[Number.parseInt(pair, 10)]) ?? detail.steps[detail.start] ?? detail.steps.at(-1);
  show(step, step.findings.find(({ key }) => key === wanted.get("finding")) ?? counting(step)[0] ?? null, true);
}

byId("previous").onclick = () => openStep(shown.detail.steps[(shown.step.index ?? shown.detail.steps.length) - 1]);
byId("next").onclick = () => openStep(shown.detail.steps[shown.step.index + 1]);
byId("endings").onclick = () => openStep(shown.detail.endings);
byId("previous-change").onclick = () => shown.step && walk(-1);
byId("next-change").onclick = () => shown.step && walk(1);
byId("close-up").onclick = () => show(shown.step, shown.chosen, !shown.close);
byId("scale").onclick = () => show(shown.step, shown.chosen, false);
byId("help").onclick = () => byId("keys").showModal();
stage.addEventListener("click", ({ target }) => !shown.close && !camera.dragged && target.finding && choose(target.finding));
addEventListener("hashchange", route);
if (decided?.then?.after) goOn(decided.then);
route();
