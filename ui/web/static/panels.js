// The views of one hit's score, of two hits under the axioms, and of a stored document.

import { count, figure, h, marked, movement, plural } from "./dom.js";

function bars(title, total, rows) {
  const largest = Math.max(...rows.map(({ score }) => Math.abs(score)), Number.MIN_VALUE);
  const row = ({ name, hint, score, note }) => {
    const bar = h("i", { class: score < 0 ? "negative" : null });
    bar.style.width = `${(100 * Math.abs(score)) / largest}%`;
    const cells = [h("td", { class: "bar" }, bar), h("td", { class: "number" }, score.toFixed(3)), h("td", { class: "note" }, note)];
    return h("tr", { title: hint }, h("th", { scope: "row" }, name), cells);
  };
  return h("table", { class: "bars" }, h("caption", {}, title, " ", h("b", {}, total.toFixed(3))), h("tbody", {}, rows.map(row)));
}

export function whyPanel({ scorer, score, terms, axioms, near = [], light = [] }) {
  const termRows = terms.map(({ term, score, df, fields }) => ({
    name: term,
    hint: `in ${plural(df, "document")}`,
    score,
    note: fields.map(({ field, tf }) => `${count(tf)}× in ${field}`).join(", ") || "absent",
  }));
  const axiomRows = axioms
    .filter(({ score, places }) => score || places)
    .map(({ axiom, description, score, places }) => ({ name: axiom, hint: description, score, note: movement(places) }));
  const reranked = axioms.reduce((sum, part) => sum + part.score, 0);
  return [
    bars(`By term, under ${scorer}`, score, termRows),
    axioms.length > 0 && bars("By axiom, after re-ranking", reranked, axiomRows),
    near.length > 0 && h("p", { class: "note" }, `Near words: ${near.map((pair) => pair.join(" ≈ ")).join(", ")}`),
    light.length > 0 && h("p", { class: "note" }, `Counted little: ${light.join(", ")}`),
  ];
}

function verdictRow({ axiom, description, values }) {
  const differing = Object.entries(values).filter(([, [first, second]]) => first !== second);
  const reason = ([label, [first, second]]) => h("li", {}, `${label}: `, h("b", {}, figure(first)), " to ", h("b", {}, figure(second)));
  return h("li", {}, h("b", { class: "axiom" }, axiom), " ", description, h("ul", {}, differing.slice(0, 4).map(reason)));
}

export function pairPanel({ first, second, verdicts }, titles) {
  const side = ({ id, rank }, sign) => {
    const own = verdicts.filter(({ preference }) => preference * sign > 0);
    const facts = `Rank ${count(rank)} before re-ranking · preferred by ${plural(own.length, "axiom")}`;
    const rows = own.map((verdict) => verdictRow(sign > 0 ? verdict : swapped(verdict)));
    return h("section", {}, h("h3", { dir: "auto" }, titles.get(id) || id), h("p", { class: "muted" }, facts), h("ul", { class: "verdicts" }, rows));
  };
  const silent = verdicts.filter(({ preference }) => !preference).map(({ axiom, unmet }) => (unmet ? `${axiom} (${unmet} fails)` : axiom));
  return [h("div", { class: "pair" }, side(first, 1), side(second, -1)), silent.length > 0 && h("p", { class: "muted" }, `No preference: ${silent.join(", ")}.`)];
}

function swapped(verdict) {
  const values = Object.entries(verdict.values).map(([label, pair]) => [label, pair.toReversed()]);
  return { ...verdict, values: Object.fromEntries(values) };
}

function* leaves(value, name) {
  if (value && typeof value === "object" && !Array.isArray(value)) {
    for (const [key, inner] of Object.entries(value)) yield* leaves(inner, name ? `${name}.${key}` : key);
  } else if (value !== "" && value !== null) {
    yield [name, [value].flat().map((item) => (typeof item === "object" ? JSON.stringify(item) : String(item))).join(", ")];
  }
}

// These only repeat parts of the text, or say where they are in it.
const OUTLINE = /^file\.(heading|definition)(s|_starts)$/;

export function documentPanel({ document, fields, best_match }) {
  const isFact = (name) => !Object.hasOwn(fields, name) || name.startsWith("file.") || (document.file?.path && name === "tags");
  const facts = [...leaves(document, "")].filter(([name, value]) => isFact(name) && !OUTLINE.test(name) && value !== "");
  const texts = Object.entries(fields).filter(([name]) => name.toLowerCase() !== "title" && !isFact(name));
  const style = document.file?.type === "code" ? { class: "text code" } : { class: "text", dir: "auto" };
  return [
    h("dl", {}, facts.map(([name, value]) => [h("dt", {}, name), h("dd", {}, value)])),
    ...texts.flatMap(([name, text]) => [texts.length > 1 && h("h3", {}, name), h("p", style, marked(text, name === "text" ? best_match : null))]),
  ];
}
