// The search, kept in the page's address under the parameter `name`. With no name, it is not kept.
const EMPTY = { q: "", page: 1, filters: [], typing: false };
const MAX_DEPTH = 10000;

function readAddress(name, limit) {
  const given = new URLSearchParams(name && location.search);
  const page = parseInt(given.get(`${name}-page`)) || 1;
  return {
    ...EMPTY,
    q: (given.get(name) ?? "").slice(0, MAX_QUERY),
    page: Math.max(1, Math.min(page, Math.floor(MAX_DEPTH / limit))),
    filters: given.getAll(`${name}-filter`).filter((filter) => /^[^:]+:/.test(filter)),
  };
}

// A search that was asked for is a step in the history. Keystrokes and closing are not.
function writeAddress(name, { q, page, filters, typing }, before) {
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
