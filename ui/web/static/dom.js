// Building elements. Strings only ever become text nodes, so markup in a document stays text.

export const byId = (id) => document.getElementById(id);

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : value);
  }
  element.append(...children.flat(Infinity).filter((child) => child !== false && child != null));
  return element;
}

export const h = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);

export const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

// Highlights count code points, where JavaScript's strings count UTF-16 units.
export function marked({ text, highlights }, best = null) {
  const points = Array.from(text);
  const pieces = document.createDocumentFragment();
  let done = 0;
  for (const [start, end] of highlights) {
    pieces.append(points.slice(done, start).join(""), h("mark", { class: start <= best && best < end && best !== null && "best" }, points.slice(start, end).join("")));
    done = end;
  }
  pieces.append(points.slice(done).join(""));
  return pieces;
}

// Replaces an element's content, and keeps the keyboard on the control with the same key.
export function redraw(element, ...children) {
  const key = element.contains(document.activeElement) && document.activeElement.dataset.key;
  element.replaceChildren(...children.flat().filter(Boolean));
  if (key) [...element.querySelectorAll("[data-key]")].find((other) => other.dataset.key === key)?.focus();
}

export const count = (number) => number.toLocaleString("en");

export const plural = (number, one, many = `${one}s`) => `${count(number)} ${number === 1 ? one : many}`;

export function figure(value) {
  if (typeof value !== "number") return value == null ? "–" : String(value);
  return Number.isInteger(value) ? count(value) : value.toFixed(Math.abs(value) < 100 ? 3 : 1);
}

export function movement(places) {
  const [kind, arrow, word] = places > 0 ? ["up", "▲", "up"] : ["down", "▼", "down"];
  const label = `${word} ${plural(Math.abs(places), "place")}`;
  return places !== 0 && h("span", { class: `move ${kind}`, role: "img", "aria-label": label, title: label }, `${arrow} ${Math.abs(places)}`);
}
