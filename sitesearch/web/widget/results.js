// The full results, with facets, the cloud and paging.
const FACET_VALUES = 12;

async function resultsView(box, state, signal) {
  const { words, client } = box;
  const { q, page, filters, typing } = state;
  const route = typing ? "suggest" : "search";
  const filter = filters.map(asFilter);
  const track = box.tracks && !filters.length; // ticking a facet is not a new search
  const asked = { q, page, filter, track, limit: box.limit, facet: box.facets };
  // A chosen value must not hide its field's other values, so that field is counted without it.
  const recounts = [...new Set(filters.map(fieldOf))].map((facet) => {
    const others = filters.filter((chosen) => fieldOf(chosen) !== facet).map(asFilter);
    return client.get(route, { q, facet, filter: others, limit: 1, track: false }, signal);
  });
  const [answer, ...recounted] = await Promise.all([client.get(route, asked, signal), ...recounts]);
  const counts = Object.assign(answer.facets, ...recounted.map(({ facets }) => facets));
  const pages = Math.min(Math.ceil(answer.total / answer.limit), Math.floor(MAX_DEPTH / answer.limit));
  if (page > pages && pages) return resultsView(box, { ...state, page: pages }, signal);
  const status = answer.total
    ? words.say("results", { count: answer.total })
    : words.say("noResults", { query: q });
  const facets = Object.entries(counts).map(([field, values]) => facetGroup(box, state, field, values));
  const side = element("div", { class: "side" }, facets);
  if (answer.total > 1) addCloud(box, side, answer.corrected ?? q, state, signal);
  const main = answer.total
    ? [
        element("p", { class: "count" }, status),
        remark(words, answer),
        element("ol", {}, answer.hits.map((hit) => result(box, hit, state))),
        pages > 1 && paging(box, state, pages),
      ]
    : nothingFound(words, q);
  const content = element("div", { class: "results" }, side, element("div", { class: "main" }, main));
  return { content, status };
}

// It comes after the results, which it must not delay, and only once the typing pauses.
async function addCloud(box, side, q, state, signal) {
  await new Promise((resume) => setTimeout(resume, state.typing ? 250 : 0));
  const { terms } = await box.topics({ q, filter: state.filters.map(asFilter), limit: 14 }, signal);
  const narrow = (term) => box.show({ ...state, q: `${q.trim()} ${term}`, page: 1, typing: false });
  if (terms.length) side.append(cloud(box.words.say("narrow"), terms, narrow));
}

function fieldOf(filter) {
  return filter.split(":")[0];
}

// Quoted, or a value such as "1..5" would be read as a range.
function asFilter(filter) {
  return `${fieldOf(filter)}:"${filter.slice(fieldOf(filter).length + 1)}"`;
}

function facetGroup(box, state, field, counts) {
  const chosen = state.filters.filter((filter) => fieldOf(filter) === field);
  const values = new Set([
    ...Object.keys(counts).sort((a, b) => counts[b] - counts[a]).slice(0, FACET_VALUES),
    ...chosen.map((filter) => filter.slice(field.length + 1)),
  ]);
  if (values.size < 2 && !chosen.length) return null;
  const choices = [...values].map((value) => {
    const filter = `${field}:${value}`;
    const checked = chosen.includes(filter);
    const filters = checked ? state.filters.filter((f) => f !== filter) : [...state.filters, filter];
    const onchange = () => box.show({ ...state, filters, page: 1 });
    return element(
      "label",
      {},
      element("input", { type: "checkbox", checked, onchange, "data-name": filter }),
      element("span", { class: "value" }, box.words.value(field, value)),
      element("span", { class: "amount" }, box.words.number(counts[value] ?? 0)),
    );
  });
  return group("facet", box.words.facet(field), choices);
}

function result(box, hit, { q, typing }) {
  const { host, pathname } = new URL(hit.url);
  const steps = pathname.replace(/(\/index)?\.html?$/, "").split("/").filter(Boolean).map(decoded);
  const trail = [host !== location.host || !steps.length ? [host] : [], steps].flat().join(" › ");
  const isFile = !hit.content_type.includes("html");
  return element(
    "li",
    {},
    hitLink(box, hit, q, typing, { class: "hit" }, hitTitle(hit)),
    hitSnippet(hit),
    element(
      "span",
      { class: "about" },
      isFile && element("span", { class: "type" }, box.words.value("content_type", hit.content_type)),
      element("span", { class: "trail" }, trail),
      hit.published_at && element("time", {}, box.words.date(hit.published_at)),
    ),
  );
}

function paging(box, state, pages) {
  const { words } = box;
  const to = (page, text, attributes) =>
    button({ onclick: () => box.show({ ...state, page }), ...attributes }, text);
  const first = Math.max(1, Math.min(state.page - 2, pages - 4));
  const numbers = Array.from({ length: Math.min(5, pages) }, (_, offset) => first + offset);
  return element(
    "nav",
    { "aria-label": words.say("pages") },
    to(state.page - 1, words.say("previous"), { disabled: state.page === 1 }),
    numbers.map((page) =>
      to(page, words.number(page), {
        "aria-label": words.say("page", { count: page }),
        "aria-current": page === state.page && "page",
      }),
    ),
    to(state.page + 1, words.say("next"), { disabled: state.page === pages }),
  );
}
