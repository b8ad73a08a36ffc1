"use strict";

// Decisions. Under `pipeline review` a button takes one. On static pages it shows the command that does.
// A decision is { verb, findings } or { verb: "accept", trace } or { verb: "accept" | "promote" }, for the whole run.

// Outlives the reload that follows a decision. A static page has none, and may be framed where storage is refused.
const memory = session ? sessionStorage : {};

const quoted = (word) => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);

function command({ verb, findings, trace }) {
  const whole = { accept: ["--all"], promote: ["--to", run.promote_to ?? `${run.out}/baseline`] }[verb] ?? [];
  const what = findings ?? (isSet(trace) ? [`--trace=${trace}`] : whole);
  const night = ["revoke", "review"].includes(verb) ? [] : ["--run", run.id];
  return ["pipeline", verb, ...what, ...night, "--out", run.out].map(quoted).join(" ");
}

function commandLine(decision) {
  const code = element("code", { title: command(decision) }, command(decision));
  const onclick = async () => {
    getSelection().selectAllChildren(code);
    // A page on plain HTTP has no clipboard. The selection is then left for the reader to copy.
    await navigator.clipboard?.writeText(code.textContent).then(() => { copy.textContent = "Copied"; }, () => {});
  };
  const copy = element("button", { onclick }, "Copy");
  return element("div", { className: "command" }, code, copy);
}

function toast(text, ...more) {
  fill(byId("toast"), element("span", {}, text), ...more,
    element("button", { className: "plain", ariaLabel: "Dismiss", onclick: () => fill(byId("toast")) }, "✕"));
}

// Resolves to the note, or to null if the reader backs out.
function confirmed(question, verb) {
  const dialog = byId("confirm");
  byId("question").textContent = question;
  byId("yes").textContent = capital(verb);
  byId("why").hidden = verb === "promote";
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((done) => { dialog.onclose = () => done(dialog.returnValue === "yes" ? byId("why").value : null); });
}

async function send({ verb, findings, trace }, note) {
  const body = JSON.stringify({ run: run.id, findings, trace, note: note || undefined });
  const reply = await fetch(`${session.base}${verb}`, { method: "POST", headers: { "content-type": "application/json" }, body })
    .catch(() => { throw new Error("pipeline review does not answer. Start it again, and open the address that it prints."); });
  if (!reply.ok) throw new Error(await reply.text());
  return reply.json();
}

// The pages are rebuilt by the time the answer comes. `then` tells the reloaded page where to go on.
async function decide(decision, { question, note, then } = {}) {
  if (document.body.ariaBusy) return;
  const words = question ? await confirmed(question, decision.verb) : note;
  if (words === null) return;
  document.body.ariaBusy = "true";
  toast("Saving…");
  try {
    const { message, details, taken } = await send(decision, words);
    const undo = taken.length > 0 && { verb: "revoke", findings: taken, trace: decision.trace };
    memory.decided = JSON.stringify({ message, details, undo, then, from: location.href });
    location.reload();
  } catch (error) {
    document.body.ariaBusy = null;
    toast(error.message);
  }
}

// `slot` is where a static page shows the command.
function decisionButton(text, key, decision, slot, options = () => ({})) {
  const button = element("button", { className: "decision" }, text, key && session && element("kbd", {}, key));
  if (key) button.dataset.key = key;
  button.onclick = () => {
    if (session) return decide(decision, options());
    for (const each of button.parentNode.querySelectorAll(".decision")) each.ariaPressed = String(each === button);
    fill(slot, commandLine(decision));
  };
  return button;
}

const MEANINGS = {
  accept: "This change is intended. Any later change to it still counts.",
  vary: "This place varies from night to night. An error in it still counts.",
};

function findingButtons({ key, can_vary: canVary }, slot, { keys, options } = {}) {
  return [["accept", "Accept", "a"], canVary && ["vary", "It varies", "v"]].filter(Boolean).map(([verb, text, letter]) => (
    Object.assign(decisionButton(text, keys && letter, { verb, findings: key.split(" ") }, slot, options), { title: MEANINGS[verb] })
  ));
}

// Keys that hold on every page. They have buttons on the overview.
function runButtons(slot) {
  const { open, promote_to: known } = run;
  const to = session ? session.promoteTo ?? known : known;
  const promoting = () => ({
    question: `Add this night's passed and accepted traces to the baseline in ${to}?${open ? " Traces with open findings are left out." : ""}`,
  });
  const promote = decisionButton("Promote", "P", { verb: "promote" }, slot, to ? promoting : undefined);
  promote.classList.toggle("primary", Boolean(session && to && !open));
  promote.title = "Add this night's good traces to the baseline";
  return [
    open > 0 && decisionButton("Accept all", "R", { verb: "accept" }, slot, () => ({ question: `Accept all ${plural(open, "open finding")} of this night?` })),
    promote,
  ];
}

// What the last decision left for this page. Its message stays for the page that `leave` goes on to.
const decided = JSON.parse(memory.decided ?? "null");
delete memory.decided;

function leave(href) {
  memory.decided = JSON.stringify({ ...decided, then: null });
  location.replace(href);
}

if (decided) {
  const undo = decided.undo && decisionButton("Undo", "u", decided.undo, null, () => ({ then: { back: decided.from } }));
  toast(decided.message, undo, decided.details.length > 0 && element("ul", {}, ...decided.details.map((line) => element("li", {}, line))));
  if (decided.then?.back && decided.then.back.split("#")[0] !== location.href.split("#")[0]) leave(decided.then.back);
  else if (decided.then?.back) history.replaceState(null, "", decided.then.back);
}
