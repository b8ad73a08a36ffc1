"use strict";

// The words beside the pictures: what the agent was asked and answered, and what was found in the step.

const percentOf = (share) => (share > 0 && share < 0.01 ? "under 1%" : `${Math.round(share * 100)}%`);

function facts(entries) {
  return Object.entries(entries).filter(([, value]) => isSet(value)).map(([name, value]) => (
    element("div", {}, element("dt", {}, name), element("dd", {}, String(value)))
  ));
}

// An answer, or failing that the last action, and whether the agent said that it had succeeded.
function answerOf({ answer, final_action: action, success }) {
  return [success === false && "Recorded a failure.", answer ?? action ?? (success && "Recorded a success.")].filter(Boolean).join(" ");
}

function showStory(detail) {
  const [before, after] = SIDES.map((side) => answerOf(detail[side]));
  const answers = before === after ? { "Both answers": after } : { "Baseline's answer": before || "None", "Candidate's answer": after || "None" };
  const lines = facts({ Task: detail.task, ...answers });
  fill(byId("story"), ...lines).hidden = !lines.length;
  for (const line of lines) {
    const toggle = () => line.classList.toggle("whole");
    Object.assign(line, { tabIndex: 0, onclick: toggle, onkeydown: ({ key }) => key === "Enter" && toggle() });
  }
}

function notice(title, text, place, mild) {
  byId("notices").append(element("p", { className: mild ? "warning mild" : "warning" },
    element("strong", {}, `${title} `), text, place && element("small", {}, place)));
}

function showProblems({ problems }) {
  const count = problems[0]?.total;
  for (const { code, message, path, line, incomplete } of problems) {
    notice(code, message, [path, line && `line ${line}`].filter(Boolean).join(", "), !incomplete);
  }
  if (count > problems.length) notice(plural(count - problems.length, "more problem"), "are in the problems view.");
}

function label(finding) {
  if (varies(finding)) return element("span", { className: "state varies" }, finding.variation ?? "varies");
  if (finding.ignored_by === "accepted") return element("span", { className: "state accepted" }, "accepted");
  return finding.ignored_by ? element("span", { className: "state" }, `rule: ${finding.ignored_by}`) : badge(finding.drift);
}

function findingLine(finding, choose) {
  const point = (at) => () => highlight("pointed", at);
  const members = finding.region ? finding.rows.map((row) => element("li", {}, ...differences(row.description))) : [];
  const button = element("button", { className: "finding", finding, onclick: () => choose(finding) },
    label(finding), element("span", { className: "words" }, ...differences(finding.description)),
    finding.row_count > 1 && !finding.region && element("small", {}, `in ${plural(finding.row_count, "place")}`));
  Object.assign(button, { onmouseenter: point(finding), onfocus: point(finding), onmouseleave: point(null), onblur: point(null) });
  return element("li", {}, button, members.length > 1 && element("ul", { className: "members" }, ...members));
}

function groupOf(finding) {
  if (finding.ignored_by === "accepted" || finding.decision) return "Decided";
  if (finding.ignored_by) return varies(finding) ? "Taken as variation" : "Hidden by a rule";
  return finding.drift === "minor" && finding.rows.length ? "Only moved or scrolled" : "";
}

// What counts stands open. The rest is folded by kind.
function showFindings(step, choose) {
  const groups = Map.groupBy(step.findings, groupOf);
  const unlisted = step.findings[0]?.total - step.findings.length;
  fill(byId("findings"), ...[...groups].sort(([a], [b]) => a.localeCompare(b)).map(([title, findings]) => {
    const list = element("ul", {}, ...findings.map((finding) => findingLine(finding, choose)));
    const share = title === "Taken as variation" && step.varied_share ? `${percentOf(step.varied_share)} of the screen` : "";
    return title
      ? element("details", { open: title === "Decided" }, element("summary", {}, title, element("span", { className: "muted" }, ` · ${share || number(findings.length)}`)), list)
      : list;
  }), unlisted > 0 && element("p", { className: "muted" }, `${number(unlisted)} more are in the changes view.`));
}

function pointFindings(chosen) {
  for (const button of byId("findings").querySelectorAll(".finding")) {
    button.ariaCurrent = button.finding === chosen ? "true" : null;
    if (button.finding !== chosen) continue;
    if (button.closest("details")) button.closest("details").open = true;
    if (byId("panel").scrollHeight > byId("panel").clientHeight) button.scrollIntoView({ block: "nearest" });
  }
}

function showStepWords(step, total) {
  const isEnding = step.index === null;
  fill(byId("step-title"), isEnding ? "The two endings" : `Step ${step.index + 1} of ${total}`, !isEnding && badge(step.drift));
  const repeats = step.findings.some((finding) => !finding.rows.length && finding.description.startsWith(step.reason));
  byId("reason").textContent = repeats || (step.drift === "none" && step.findings.length) ? "" : capital(step.reason ?? "");
  if (step.findings.filter(isOutlined).length > MOST_OUTLINES) byId("reason").append(`. The first ${MOST_OUTLINES} are outlined.`);
  byId("figures").hidden = isEnding;
  fill(byId("facts"), ...facts({
    "Page": step.page,
    "Baseline run": step.baseline.run,
    "Screens": step.status,
    "Severity": step.severity && `${step.severity} (${step.tier})`,
    "Hamming distance": step.hamming,
    "Cosine": step.cosine,
  }));
}
