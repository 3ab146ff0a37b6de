// Keeps the state of the search in the page's URL, under the parameter `name`. An empty name turns
// that off.
const EMPTY_STATE = { q: "", page: 1, filters: [], typing: false };
const MAX_DEPTH = 10000;

function readUrlState(name, limit) {
  const parameters = new URLSearchParams(name && location.search);
  const page = parseInt(parameters.get(`${name}-page`)) || 1;
  return {
    ...EMPTY_STATE,
    q: (parameters.get(name) ?? "").slice(0, MAX_QUERY),
    page: Math.max(1, Math.min(page, Math.floor(MAX_DEPTH / limit))),
    filters: parameters.getAll(`${name}-filter`).filter((filter) => /^[^:]+:/.test(filter)),
  };
}

// A submitted search adds an entry to the browser's history. Keystrokes and closing do not.
function writeUrlState(name, { q, page, filters, typing }, before) {
  const url = new URL(location.href);
  if (!name || (!q && !url.searchParams.has(name))) return;
  const values = { "": [q], "-page": page > 1 ? [page] : [], "-filter": filters };
  for (const [suffix, list] of Object.entries(values)) {
    url.searchParams.delete(name + suffix);
    if (q) for (const value of list) url.searchParams.append(name + suffix, value);
  }
  if (url.href === location.href) return;
  const replaces = typing && q !== before.q ? before.typing : !q;
  history[replaces ? "replaceState" : "pushState"](history.state, "", url);
}
