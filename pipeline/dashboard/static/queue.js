"use strict";

// The open findings of the run, in the overview's order, and the decision on the one that is chosen.

const queue = run.queue.map(([key, trace, pair]) => ({ key, link: traceLink(trace, pair, key) }));
const queuePlace = (finding) => queue.findIndex(({ key }) => key === finding?.key);

function pointLink(id, href) {
  if (href) byId(id).href = href;
  else byId(id).removeAttribute("href");
}

function showQueue(chosen) {
  const at = queuePlace(chosen);
  byId("queue").hidden = !queue.length;
  byId("queue-place").textContent = at < 0 ? plural(run.open, "open finding") : `Finding ${number(at + 1)} of ${number(run.open)}`;
  pointLink("previous-finding", queue[at - 1]?.link);
  pointLink("next-finding", queue[at + 1]?.link);
}

// Goes to the first finding after the decided one that is still open, and to the overview when none is.
function goOn({ after }) {
  const links = new Map(queue.map(({ key, link }) => [key, link]));
  const next = links.get(after.find((key) => links.has(key))) ?? queue[0]?.link;
  if (next) history.replaceState(null, "", next);
  else leave("index.html");
}

function decisionWords({ kind, who, day, note }) {
  return [`${kind === "varies" ? "Marked as varying" : "Accepted"}${who ? ` by ${who}` : ""}${day ? `, ${day}` : ""}`, note].filter(Boolean).join(": ");
}

function showDecision(trace, finding, traceIsOpen) {
  const slot = element("div", {});
  const note = session && element("input", { type: "text", placeholder: "Note (optional)", ariaLabel: "Note" });
  const options = () => ({ note: note.value, then: { after: queue.slice(queuePlace(finding) + 1).map(({ key }) => key) } });
  const isDecided = finding && (finding.decision || finding.ignored_by === "accepted");
  const decidable = finding?.key && isOpen(finding) && finding.traces;
  const buttons = [
    ...(decidable ? findingButtons(finding, slot, { keys: true, options }) : []),
    isDecided && decisionButton("Revoke", "r", { verb: "revoke", findings: [finding.decision?.entry ?? finding.key] }, slot),
    traceIsOpen && decisionButton("Accept trace", "A", { verb: "accept", trace: trace.name }, slot, options),
  ].filter(Boolean);
  const reach = decidable && finding.traces > 1 && element("p", {}, "Seen in ",
    element("a", { href: `traces.html${fragment({ search: finding.key })}` }, plural(finding.traces, "trace")), ". A decision covers them all.");
  fill(byId("decision"),
    finding && element("p", { className: "subject" }, finding.description),
    finding?.decision && element("p", {}, decisionWords(finding.decision)), reach,
    !isDecided && note, element("div", { className: "buttons" }, ...buttons), slot).hidden = !buttons.length;
  if (note) note.onkeydown = ({ key }) => ["Enter", "Escape"].includes(key) && note.blur();
  if (!session) buttons[0]?.click();
}

if (session) fill(byId("run-decisions"), ...runButtons(null));
