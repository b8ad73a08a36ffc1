"use strict";

// Every trace of the run, worst first. `file` numbers the script that holds its steps, if any does.
let traces = [];

function receiveTraces(rows) {
  traces = rows.map(([name, verdict, drift, summary, pairs, drifted, tags, fingerprints, file]) => (
    { name, verdict, drift, summary: summary ?? "", pairs, drifted, tags, fingerprints: fingerprints ?? "", file }
  ));
}

const byId = (id) => document.getElementById(id);
const number = (value) => value.toLocaleString("en");
const address = () => new URLSearchParams(location.hash.slice(1));

// The only way that data enters a page. A string among the children becomes text, never markup.
function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter((child) => child));
  return made;
}

function badge(level) {
  const name = level === "none" ? "clean" : level;
  return element("span", { className: `badge ${name}` }, name);
}

// A trace that was only partly checked may have drifted as well.
function verdictBadges(trace) {
  const alsoDrifted = trace.verdict === "incomplete" && trace.drift && trace.drift !== "none";
  return [badge(trace.verdict), ...(alsoDrifted ? [badge(trace.drift)] : [])];
}

function traceLink(name, pair) {
  return `trace.html#${new URLSearchParams(pair === undefined ? { trace: name } : { trace: name, pair })}`;
}
