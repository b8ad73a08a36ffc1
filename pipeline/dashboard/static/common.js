"use strict";

// What every page needs. These are plain scripts, since a page on disk may load neither modules nor JSON.

const SIDES = ["baseline", "candidate"];

const byId = (id) => document.getElementById(id);
const number = (value) => value.toLocaleString("en");
const plural = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);
const address = () => new URLSearchParams(location.hash.slice(1));
const isSet = (value) => value !== null && value !== undefined && value !== "";
const fragment = (parts) => `#${new URLSearchParams(Object.entries(parts).filter(([, value]) => isSet(value)))}`;

// The way from this page to its run's folder: the top page stands outside it.
const root = document.body.dataset.root;
const traceLink = (trace, pair, finding) => `${root}trace.html${fragment({ trace, pair, finding })}`;

// The only way that data enters a page. A string among the children becomes text, never markup.
function element(tag, properties, ...children) {
  return fill(Object.assign(document.createElement(tag), properties), ...children);
}

function fill(parent, ...children) {
  parent.replaceChildren(...children.filter((child) => child));
  return parent;
}

// In `"A" → "B"`, picks out the words that differ: one digit in a long line is easy to read past.
function differences(description) {
  const [, start, before, after, end] = description.match(/^(.*?: ")(.*)" → "(.*)("[^"]*)$/s) ?? [];
  if (!start) return [description];
  const [a, b] = [before, after].map((text) => text.match(/\p{Ideographic}|\s+|[^\s\p{Ideographic}]+/gu) ?? []);
  const most = Math.min(a.length, b.length);
  let [head, tail] = [0, 0];
  while (head < most && a[head] === b[head]) head += 1;
  while (head + tail < most && a.at(-1 - tail) === b.at(-1 - tail)) tail += 1;
  const marked = (words, tag) => [
    words.slice(0, head).join(""), element(tag, {}, words.slice(head, words.length - tail).join("")), words.slice(words.length - tail).join(""),
  ];
  return [start, ...marked(a, "del"), '" → "', ...marked(b, "ins"), end];
}

function badge(level) {
  const name = level === "none" ? "clean" : level;
  return element("span", { className: `badge ${name}` }, name);
}

// A trace that drifted may also have been only partly checked.
function verdictBadges({ verdict, partly }) {
  return [badge(verdict), partly && badge("incomplete")];
}

const sentence = ({ outcome, summary }) => capital(outcome ?? summary ?? "no drift");

// The order of a row is set in lists.py. `file` numbers the script that holds the trace's steps, if any does.
function readTrace([name, verdict, partly, outcome, summary, pairs, drifted, cause, status, tags, problems, file], rank) {
  return { name, verdict, partly, outcome, summary, pairs, drifted, cause, status, tags, problems, file, rank };
}

function loadScript(src) {
  return new Promise((onload, onerror) => document.head.append(element("script", { src, onload, onerror })));
}

// A key presses the control that names it in `data-key`, so no key does what no control can.
addEventListener("keydown", (event) => {
  const { key, target } = event;
  const typing = target.matches("select, input:not([type=range])") || (target.type === "range" && key.startsWith("Arrow"));
  if (event.ctrlKey || event.metaKey || event.altKey || typing || document.querySelector("dialog[open]")) return;
  const control = [...document.querySelectorAll("[data-key]")].find((each) => each.dataset.key.split(" ").includes(key));
  // A held key must not decide one finding after another.
  if (!control || control.closest("[inert]") || (event.repeat && control.matches(".decision"))) return;
  event.preventDefault();
  control.click();
});
