// Events change the state; `show` makes the page match it.

import { facet, pager, rankingControls } from "./controls.js";
import { byId, h, marked, plural, redraw, svg } from "./dom.js";
import { documentPanel, pairPanel, whyPanel } from "./panels.js";
import { drawMovement, hitList, spotlight } from "./rankings.js";
import { PAGE_SIZE, ask, rankingOf, readState, writeState } from "./state.js";

const TYPING_PAUSE_MS = 60;
const RANKS_KNOWN = 100; // beyond the page, for the lines between two rankings

const [query, rankings, dialog] = ["query", "rankings", "dialog"].map(byId);
let state = readState();
let about, timer;
let shown = { key: null, results: [] };
let pending = new AbortController();

function change(changes, isNewEntry = true) {
  Object.assign(state, changes);
  writeState(state, isNewEntry);
  show();
}

// Typing and dragging refine one search, so they wait for a pause and add nothing to the history.
function refine(changes = {}) {
  Object.assign(state, { page: 1 }, changes);
  clearTimeout(timer);
  timer = setTimeout(() => change({}, false), TYPING_PAUSE_MS);
}

const actions = {
  open: (doc) => change({ doc }),
  why: (why) => change({ why }, false),
  pick: (id) => change({ picked: state.picked.includes(id) ? [] : [...state.picked.slice(0, 1), id] }, false),
};

function showStatus(kind, ...content) {
  byId("status").className = kind;
  redraw(byId("status"), ...content);
}

const showError = ({ message }) => showStatus("error", `${message[0].toUpperCase()}${message.slice(1)}.`);

function showControls() {
  const isComparing = state.sides.length > 1;
  query.value = state.q;
  byId("syntax").checked = state.syntax;
  byId("compare").checked = isComparing;
  document.body.classList.toggle("comparing", isComparing);
  const panels = state.sides.map((side, number) => rankingControls(about, side, isComparing ? "AB"[number] : null, refine));
  byId("controls").replaceChildren(...panels);
}

async function search(signal) {
  const offset = (state.page - 1) * PAGE_SIZE;
  const requests = state.sides.map((_, number) => ({
    ...rankingOf(state, number),
    offset,
    ids: state.sides.length > 1 ? offset + RANKS_KNOWN : 0,
    ...(number === 0 && { total: true, counts: [...new Set([...about.facets, ...Object.keys(state.where)])] }),
  }));
  const key = JSON.stringify(requests);
  if (key !== shown.key) {
    const asked = state.q.trim() ? requests : [];
    shown = { key, results: await Promise.all(asked.map((request) => ask("search", request, signal))) };
  }
  return shown.results;
}

function showSummary([first, second]) {
  if (!first) return showStatus("empty", `Search ${plural(about.documents, "document")}. Press / for the query, and ↓ ↑ to move through hits.`);
  if (first.reason) {
    const retry = () => change({ q: (query.value = first.suggestion), page: 1 });
    const advice = first.suggestion ? [" Did you mean ", h("button", { class: "link", onclick: retry }, first.suggestion), "?"] : [];
    return showStatus("empty", first.reason, ...advice);
  }
  const shared = second && first.hits.filter(({ id }) => second.hits.some((hit) => hit.id === id)).length;
  const overlap = second ? ` · ${shared} of these ${first.hits.length} in both` : "";
  return showStatus("", `${plural(first.total, "match", "matches")} in ${first.milliseconds.toFixed(1)} ms${overlap}`);
}

function showCorrections(corrections) {
  const change = ({ typed, words }, number) => [number ? ", and " : "", h("b", {}, words.join(" or ")), " instead of ", h("i", {}, typed)];
  redraw(byId("corrections"), "Searched for ", corrections.flatMap(change), ".");
  byId("corrections").hidden = !corrections.length;
}

function showFilters(counts) {
  const choose = (field) => (values) => {
    const where = Object.entries({ ...state.where, [field]: values }).filter(([, chosen]) => chosen.length);
    change({ where: Object.fromEntries(where), page: 1 });
  };
  const facets = Object.entries(counts).map(([field, own]) => facet(field, own, state.where[field] ?? [], choose(field)));
  redraw(byId("facets"), facets);
  byId("filters").hidden = !about.facets.length && !facets.some(Boolean);
}

function drawLines() {
  const canvas = rankings.querySelector("svg");
  if (canvas) drawMovement(canvas, [...rankings.querySelectorAll(".hits")], shown.results);
}

function showResults(results) {
  const [first, second] = results.map((own, side) => hitList(own, side, state, actions));
  redraw(rankings, first, second && svg("svg", { "aria-hidden": "true" }), second);
  drawLines();
  showSummary(results);
  showCorrections(results[0]?.corrections ?? []);
  showFilters(results[0]?.counts ?? {});
  const turn = (page) => (change({ page }), scrollTo(0, 0));
  redraw(byId("pages"), results.length ? pager(state.page, results[0].more, turn) : []);
  byId("hint").hidden = !state.picked.length;
  byId("hint").textContent = state.picked.length > 1 ? "Asking the axioms…" : "Pick a second hit to see which axioms prefer which.";
}

async function showWhy(signal) {
  const place = rankings.querySelector(".explanation");
  if (!place) return;
  const [side, id] = state.why.split(/:(.*)/s);
  redraw(place, whyPanel(await ask("explain", { ...rankingOf(state, side), id }, signal)));
  drawLines();
}

async function dialogContent(signal) {
  if (state.doc) {
    const stored = await ask("document", { id: state.doc, q: state.q, syntax: state.syntax, fuzzy: !state.syntax }, signal);
    const title = Object.entries(stored.fields).find(([name]) => name.toLowerCase() === "title");
    return [title ? marked(title[1]) : stored.id, documentPanel(stored)];
  }
  if (state.picked.length < 2) return null;
  const [first, second] = state.picked;
  const titles = new Map(shown.results.flatMap(({ hits }) => hits.map(({ id, heading }) => [id, heading.text])));
  return ["Which do the axioms prefer?", pairPanel(await ask("pair", { ...rankingOf(state, 0), first, second }, signal), titles)];
}

async function showDialog(signal) {
  const content = await dialogContent(signal);
  if (!content) return dialog.close();
  const close = h("button", { "aria-label": "Close", onclick: () => dialog.close() }, "✕");
  const body = h("div", { class: "body", tabindex: 0, autofocus: true }, content[1]);
  dialog.replaceChildren(h("div", { class: "head" }, h("h2", { id: "dialog-title", dir: "auto" }, content[0]), close), body);
  byId("hint").hidden = true;
  dialog.showModal();
  const best = body.querySelector("mark.best");
  (best ?? body.querySelector("mark"))?.scrollIntoView({ block: best ? "center" : "nearest" });
}

async function show() {
  pending.abort();
  const { signal } = (pending = new AbortController());
  document.title = [state.q, about.name, "axiomsearch"].filter(Boolean).join(" · ");
  try {
    showResults(await search(signal));
    await Promise.all([showWhy(signal), showDialog(signal)]);
  } catch (error) {
    if (signal.aborted) return;
    byId("hint").hidden = true;
    showError(error);
  }
}

function moveFocus(event) {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  const item = event.target.closest(".hit");
  if (dialog.open || event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.key === "/" && event.target !== query) query.select();
  else if (step && item) ((step > 0 ? item.nextSibling ?? item : item.previousSibling)?.querySelector(".title") ?? query).focus();
  else if (step > 0 && event.target === query) rankings.querySelector(".title")?.focus();
  else return;
  event.preventDefault();
}

function listen() {
  const fresh = { why: null, picked: [] };
  query.addEventListener("input", () => refine({ q: query.value, ...fresh }));
  byId("search").addEventListener("submit", (event) => {
    event.preventDefault();
    shown.key = null; // the index may have changed
    change({ q: query.value, page: 1 });
  });
  byId("syntax").addEventListener("change", ({ target }) => change({ syntax: target.checked, page: 1, ...fresh }));
  byId("compare").addEventListener("change", ({ target }) => {
    const [first] = state.sides;
    change({ sides: target.checked ? [first, { ...first, rerank: !first.rerank }] : [first] });
    showControls();
  });
  dialog.addEventListener("click", ({ target }) => target === dialog && dialog.close());
  dialog.addEventListener("close", () => {
    if (state.doc || state.picked.length > 1) change(state.doc ? { doc: null } : { picked: [] }, false);
  });
  for (const name of ["pointerover", "focusin"]) {
    rankings.addEventListener(name, ({ target }) => spotlight(rankings, target.closest("[data-id]")?.dataset.id));
  }
  rankings.addEventListener("pointerleave", () => spotlight(rankings, null));
  addEventListener("keydown", moveFocus);
  addEventListener("resize", drawLines);
  addEventListener("popstate", () => {
    state = readState();
    showControls();
    show();
  });
}

async function start() {
  writeState(state, false); // takes the token out of the address
  about = await ask("index");
  state.q = query.value || state.q; // typed while the page was loading
  query.placeholder = `Search ${about.name}`;
  byId("filters").open = matchMedia("(min-width: 60rem)").matches;
  listen();
  showControls();
  await show();
}

start().catch(showError);
