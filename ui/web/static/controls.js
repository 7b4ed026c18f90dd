// The choice of a ranking, the filters and the pages.

import { count, h } from "./dom.js";

const SLIDERS = {
  k1: { label: "k₁", min: 0, max: 10, step: 0.05 },
  b: { label: "b", min: 0, max: 1, step: 0.05 },
  delta: { label: "δ", min: 0, max: 2, step: 0.05 },
  s: { label: "s", min: 0, max: 2, step: 0.05 },
  mu: { label: "μ", min: 50, max: 5000, step: 50 },
};
const FIELD_SCORERS = ["bm25f", "bm25-fields"];
const MOST_FIELD_SLIDERS = 8;
const VALUES_SHOWN = 8;

function parseSpec(spec) {
  const [name, rest = ""] = spec.split(/:(.*)/s);
  return [name, Object.fromEntries(rest.split(",").filter(Boolean).map((item) => item.split("=")))];
}

function slider(name, value, onInput) {
  const { label, max, ...range } = SLIDERS[name] ?? { label: name.replace(/^weight\./, ""), min: 0, max: 30, step: 0.5 };
  const shown = h("output", {}, String(value));
  const oninput = ({ target }) => onInput((shown.textContent = target.value));
  const input = h("input", { type: "range", name, ...range, max: Math.max(max, value), value, "aria-label": name, oninput });
  return h("label", { class: name in SLIDERS ? "slider" : "slider weight" }, h("span", {}, label), input, shown);
}

// Sliders change `side` in place and are not drawn again, so that a drag is never interrupted.
export function rankingControls(about, side, title, onChange) {
  const sliders = h("div", { class: "sliders" });
  const [chosen] = parseSpec(side.scorer || about.scorer);

  function drawSliders() {
    const [name, given] = parseSpec(side.scorer || about.scorer);
    const set = (parameter) => (value) => {
      given[parameter] = value;
      side.scorer = `${name}:${Object.entries(given).map((item) => item.join("=")).join(",")}`;
      onChange();
    };
    const known = Object.entries(about.scorers[name] ?? {}).filter(([parameter]) => parameter in SLIDERS);
    const hasWeights = FIELD_SCORERS.includes(name) && about.fields.length <= MOST_FIELD_SLIDERS;
    const weighted = hasWeights ? about.fields.filter((field) => /^[\w.-]+$/.test(field)) : [];
    known.push(...weighted.map((field) => [field in SLIDERS || /^(b|weight)\./.test(field) ? `weight.${field}` : field, 1]));
    sliders.replaceChildren(...known.map(([parameter, usual]) => slider(parameter, given[parameter] ?? usual, set(parameter))));
  }

  function choose({ target }) {
    side.scorer = target.value === parseSpec(about.scorer)[0] ? "" : target.value; // the index's own, with its parameters
    drawSliders();
    onChange();
  }

  function toggle({ target }) {
    side.rerank = target.checked;
    onChange();
  }

  drawSliders();
  const names = [...new Set([...Object.keys(about.scorers), chosen])];
  return h(
    "section",
    { class: "ranker", "aria-label": title ? `Ranking ${title}` : "Ranking" },
    title && h("b", { class: "badge" }, title),
    h("select", { "aria-label": "Scorer", onchange: choose }, names.map((name) => h("option", { selected: name === chosen }, name))),
    h("label", { class: "switch" }, h("input", { type: "checkbox", name: "rerank", checked: side.rerank, onchange: toggle }), "Re-rank"),
    sliders,
  );
}

export function facet(field, counts, chosen, onChange) {
  const known = new Map(counts);
  const values = [...new Set([...counts.slice(0, VALUES_SHOWN).map(([value]) => value), ...chosen])];
  const row = (value) => {
    const checked = chosen.includes(value);
    const onchange = () => onChange(checked ? chosen.filter((other) => other !== value) : [...chosen, value]);
    const box = h("input", { type: "checkbox", checked, "data-key": `${field}=${value}`, onchange });
    return h("label", {}, box, h("span", { title: value }, String(value)), h("small", {}, count(known.get(value) ?? 0)));
  };
  return values.length > 0 && h("fieldset", {}, h("legend", {}, field), values.map(row));
}

export function pager(page, hasMore, onChange) {
  const button = (label, target, disabled) =>
    h("button", { type: "button", disabled, "data-key": label, onclick: () => onChange(target) }, label);
  if (page === 1 && !hasMore) return [];
  return [button("Previous", page - 1, page === 1), h("span", {}, `Page ${count(page)}`), button("Next", page + 1, !hasMore)];
}
