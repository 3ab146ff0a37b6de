// The state of a search. With `prefix`, the query's last word is unfinished. With `typing`, the last
// change was a keystroke. An empty `sort` is the owner's default.
const EMPTY_STATE = { q: "", page: 1, filters: [], sort: "", prefix: false, typing: false };
const MAX_DEPTH = 10000;

// Keeps the state in the page's URL, under the owner's `parameter`. An empty one turns that off.
class UrlState {
  #options;
  #isDraft = false; // typing made the current entry of the history

  constructor(options) {
    this.#options = options;
  }

  // `dialog` is the number of the dialog that showed the search, on a page that has several.
  read() {
    const { parameter: name, limit } = this.#options;
    const parameters = new URLSearchParams(name && location.search);
    const page = parseInt(parameters.get(`${name}-page`)) || 1;
    const state = {
      ...EMPTY_STATE,
      q: (parameters.get(name) ?? "").slice(0, MAX_QUERY),
      page: Math.max(1, Math.min(page, Math.floor(MAX_DEPTH / limit))),
      filters: [...new Set(parameters.getAll(`${name}-filter`))].filter((filter) => /^[^:]+:/.test(filter)),
      sort: normalSort(parameters.get(`${name}-sort`) ?? ""),
      prefix: parameters.has(`${name}-prefix`),
    };
    this.#isDraft = false;
    return { state, dialog: parseInt(parameters.get(`${name}-dialog`)) || 0 };
  }

  // A query adds one entry to the history, whether it is typed or submitted. So does each change of
  // filter, sort or page. Closing and clearing add none.
  write({ q, page, filters, sort, prefix, typing }, dialog) {
    const name = this.#options.parameter;
    const url = new URL(location.href);
    if (!name || (!q && !url.searchParams.has(name))) return;
    const values = {
      "": q,
      "-prefix": prefix && 1,
      "-filter": filters,
      "-sort": sort,
      "-page": page > 1 && page,
      "-dialog": dialog,
    };
    for (const [suffix, list] of Object.entries(values)) {
      url.searchParams.delete(name + suffix);
      if (q) for (const value of [list || []].flat()) url.searchParams.append(name + suffix, value);
    }
    if (url.href === location.href) return;
    const replaces = !q || (this.#isDraft && (typing || !prefix));
    history[replaces ? "replaceState" : "pushState"](history.state, "", url);
    this.#isDraft = typing;
  }
}

// Equal for two states that show the same list, on any of its pages.
function listKey({ q, filters, sort, prefix }) {
  return JSON.stringify([q, filters, sort, prefix]);
}

function isSameSearch(one, other) {
  return listKey(one) === listKey(other) && one.page === other.page;
}
