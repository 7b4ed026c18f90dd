// A list of hits, and the lines that show each document's movement between two lists.

import { figure, h, marked, movement, svg } from "./dom.js";

const STUB = 0.42; // the share of the gap that the line of a document on another page crosses

function hitItem(hit, side, state, actions) {
  const { id, rank, heading, name, location, snippet } = hit;
  const key = `${side}:${id}`;
  const isOpen = state.why === key;
  const button = (name, label, attributes) => h("button", { type: "button", "data-key": `${name} ${key}`, ...attributes }, label);
  const showsSnippet = snippet.field.toLowerCase() !== "title";
  const place = Object.entries(location).filter(([unit]) => unit !== "column").flat().join(" ");
  const style = snippet.is_code ? { class: "snippet code" } : { class: "snippet", dir: "auto" };
  return h(
    "li",
    { class: "hit", "data-id": id },
    h("span", { class: "rank" }, String(rank)),
    h(
      "div",
      {},
      h("h2", {}, button("open", marked(heading), { class: "title", dir: "auto", onclick: () => actions.open(id) })),
      showsSnippet && h("p", style, snippet.cut_before && "…", marked(snippet), snippet.cut_after && "…"),
      h(
        "div",
        { class: "facts" },
        heading.text !== name && h("span", { class: "id", title: id }, h("bdi", {}, name)),
        place && h("span", { class: "place" }, place),
        h("span", { class: "score" }, figure(hit.score)),
        movement(hit.original_rank - rank),
        button("why", "Why?", { class: "why", "aria-expanded": String(isOpen), onclick: () => actions.why(isOpen ? null : key) }),
        button("pick", "Pick", {
          class: "pick",
          title: "Pick two hits to see which axioms prefer which",
          "aria-pressed": String(state.picked.includes(id)),
          onclick: () => actions.pick(id),
        }),
      ),
      isOpen && h("div", { class: "explanation" }),
    ),
  );
}

export const hitList = (results, side, state, actions) =>
  h("ol", { class: "hits" }, results.hits.map((hit) => hitItem(hit, side, state, actions)));

function anchors(list, top) {
  const middle = (item) => {
    const box = item.querySelector(".rank").getBoundingClientRect();
    return box.top + box.height / 2 - top;
  };
  return new Map([...list.children].map((item) => [item.dataset.id, middle(item)]));
}

const direction = (from, to) => (to < from ? "up" : to > from ? "down" : "level");

export function drawMovement(canvas, lists, results) {
  const { top, width } = canvas.getBoundingClientRect();
  const [left, right] = lists.map((list) => anchors(list, top));
  const rankIn = (side, id) => results[side].ids.indexOf(id) + 1 || Infinity;
  const dot = (x, y) => svg("circle", { cx: x, cy: y, r: 3 });
  const line = (id, ...parts) => svg("g", { class: direction(rankIn(0, id), rankIn(1, id)), "data-id": id }, parts);

  // A document that the other page lacks gets a short line, with its rank over there.
  function stub(id, y, side) {
    const [x, sign, other] = [side ? width - 4 : 4, side ? -1 : 1, rankIn(1 - side, id)];
    const [endX, endY] = [x + sign * width * STUB * 0.6, y + (other > rankIn(side, id) ? 14 : -14)];
    const label = other === Infinity ? `>${results[1 - side].ids.length}` : `#${other}`;
    const text = svg("text", { x: endX, y: endY + (endY > y ? 12 : -4), "text-anchor": "middle" }, label);
    return line(id, svg("path", { class: "stub", d: `M${x},${y} Q${endX},${y} ${endX},${endY}` }), dot(x, y), text);
  }

  const curve = (id, from, to) =>
    line(id, svg("path", { d: `M4,${from} C${width / 2},${from} ${width / 2},${to} ${width - 4},${to}` }), dot(4, from), dot(width - 4, to));
  canvas.replaceChildren(
    ...[...left].map(([id, y]) => (right.has(id) ? curve(id, y, right.get(id)) : stub(id, y, 0))),
    ...[...right].filter(([id]) => !left.has(id)).map(([id, y]) => stub(id, y, 1)),
  );
}

export function spotlight(root, id) {
  for (const element of root.querySelectorAll("[data-id]")) element.classList.toggle("lit", element.dataset.id === id);
}
