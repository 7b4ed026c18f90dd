// The page's state lives in its address. The token does not: it is kept apart, so addresses can be shared.

export const PAGE_SIZE = 10;

const linked = new URLSearchParams(location.search).get("token");
if (linked) localStorage.setItem("token", linked);

function filters(text) {
  try {
    return Object.fromEntries(Object.entries(JSON.parse(text)).filter(([, values]) => Array.isArray(values)));
  } catch {
    return {};
  }
}

// The default scorer's hits are re-ranked unless the address says otherwise.
function isReranked(address, name) {
  const given = address.get(`${name}.rerank`);
  return given === null ? !address.get(name) : given !== "0";
}

export function readState() {
  const address = new URLSearchParams(location.search);
  const side = (name) => ({ scorer: address.get(name) ?? "", rerank: isReranked(address, name) });
  return {
    q: address.get("q") ?? "",
    syntax: address.has("syntax"),
    where: filters(address.get("where")),
    page: Math.max(1, parseInt(address.get("page"), 10) || 1),
    sides: address.has("b") ? [side("a"), side("b")] : [side("a")],
    doc: address.get("doc"),
    why: address.get("why"), // the side's number, a colon, and the id
    picked: address.getAll("pick").slice(0, 2),
  };
}

export function writeState(state, isNewEntry) {
  const address = new URLSearchParams();
  const put = (name, value) => value && address.append(name, value === true ? "1" : value);
  put("q", state.q);
  put("syntax", state.syntax);
  put("where", Object.keys(state.where).length && JSON.stringify(state.where));
  put("page", state.page > 1 && state.page);
  state.sides.forEach(({ scorer, rerank }, number) => {
    if (scorer || number) address.append("ab"[number], scorer);
    if (rerank === Boolean(scorer)) address.append(`${"ab"[number]}.rerank`, rerank ? "1" : "0");
  });
  put("doc", state.doc);
  put("why", state.why);
  state.picked.forEach((id) => put("pick", id));
  history[isNewEntry ? "pushState" : "replaceState"](null, "", address.size ? `?${address}` : location.pathname);
}

export const rankingOf = ({ q, syntax, where, sides }, number) => ({
  q,
  syntax,
  fuzzy: !syntax,
  where: JSON.stringify(where),
  ...sides[number],
});

export async function ask(path, parameters = {}, signal = undefined) {
  const pairs = Object.entries(parameters).flatMap(([name, value]) => [value].flat().map((one) => [name, one]));
  const headers = { Authorization: `Bearer ${localStorage.getItem("token")}` };
  const response = await fetch(`api/${path}?${new URLSearchParams(pairs)}`, { headers, signal }).catch((error) => {
    throw error.name === "AbortError" ? error : new Error("the server does not answer");
  });
  const answer = await response.json().catch(() => ({ detail: response.statusText }));
  if (!response.ok) throw new Error(answer.detail);
  return answer;
}
