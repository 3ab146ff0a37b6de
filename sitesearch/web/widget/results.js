// The full results, with facets, the cloud and paging.
const FACET_VALUES = 12;
const MAX_ALTERNATES = 12;

async function resultsView(box, state, signal) {
  const { i18n, client } = box;
  const { q, page, filters, typing } = state;
  const route = typing ? "suggest" : "search";
  const filter = filters.map(quotedFilter);
  const track = box.analyticsEnabled && !filters.length; // ticking a facet is not a new search
  const parameters = { q, page, filter, track, limit: box.limit, facet: box.facets };
  // A chosen value must not hide its field's other values, so that field is counted without it.
  const recounts = [...new Set(filters.map(fieldOf))].map((facet) => {
    const others = filters.filter((chosen) => fieldOf(chosen) !== facet).map(quotedFilter);
    return client.get(route, { q, facet, filter: others, limit: 1, track: false }, signal);
  });
  const [answer, ...recounted] = await Promise.all([client.get(route, parameters, signal), ...recounts]);
  const counts = Object.assign(answer.facets, ...recounted.map(({ facets }) => facets));
  const pages = Math.min(Math.ceil(answer.total / answer.limit), Math.floor(MAX_DEPTH / answer.limit));
  if (page > pages && pages) return resultsView(box, { ...state, page: pages }, signal);
  const status = answer.total
    ? i18n.text("results", { count: answer.total })
    : i18n.text("noResults", { query: q });
  const facets = Object.entries(counts).map(([field, values]) => facetGroup(box, state, field, values));
  const side = element("div", { class: "side" }, facets);
  if (answer.total > 1) addCloud(box, side, answer.corrected ?? q, state, signal);
  const main = answer.total
    ? [
        element("p", { class: "count" }, status),
        queryNotes(i18n, answer),
        element("ol", {}, answer.hits.map((hit) => resultItem(box, hit, state))),
        pages > 1 && pagination(box, state, pages),
      ]
    : noResultsNotice(i18n, q);
  const content = element("div", { class: "results" }, side, element("div", { class: "main" }, main));
  return { content, status };
}

// The cloud is fetched after the results, which it must not delay, and only once the typing pauses.
async function addCloud(box, side, q, state, signal) {
  await new Promise((resume) => setTimeout(resume, state.typing ? 250 : 0));
  const filter = state.filters.map(quotedFilter);
  const { terms } = await box.fetchCloud({ q, filter, limit: 14 }, signal);
  const narrow = (term) => box.show({ ...state, q: `${q.trim()} ${term}`, page: 1, typing: false });
  if (terms.length) side.append(cloudGroup(box.i18n.text("narrow"), terms, narrow));
}

function fieldOf(filter) {
  return filter.split(":")[0];
}

// The value is quoted, because one such as "1..5" would be read as a range.
function quotedFilter(filter) {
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
      element("span", { class: "value" }, box.i18n.value(field, value)),
      element("span", { class: "amount" }, box.i18n.number(counts[value] ?? 0)),
    );
  });
  return labelledGroup("facet", box.i18n.facet(field), choices);
}

function resultItem(box, hit, { q, typing }) {
  const { host, pathname } = new URL(hit.url);
  const segments = pathname.replace(/(\/index)?\.html?$/, "").split("/").filter(Boolean).map(decodeSafely);
  const showsHost = host !== location.host || !segments.length;
  const breadcrumb = [showsHost ? [host] : [], segments].flat().join(" › ");
  const isFile = !hit.content_type.includes("html");
  return element(
    "li",
    {},
    hitLink(box, hit, q, typing, { class: "hit" }, hitTitle(hit)),
    hitSnippet(hit),
    element(
      "span",
      { class: "about" },
      isFile && element("span", { class: "type" }, box.i18n.value("content_type", hit.content_type)),
      element("span", { class: "trail" }, breadcrumb),
      hit.published_at && element("time", {}, box.i18n.date(hit.published_at)),
    ),
    alternateLinks(box.i18n, hit),
  );
}

// Links to the hit's page in its other languages and versions.
function alternateLinks(i18n, hit) {
  const links = hit.alternates.slice(0, MAX_ALTERNATES).map(({ url, language, version }) => {
    const name = language === hit.language && version !== hit.version ? version || i18n.text("current") : i18n.value("language", language);
    return /^https?:/i.test(url) && element("a", { href: url, hreflang: language }, name);
  });
  return links.length > 0 && element("span", { class: "alternates" }, i18n.text("alsoIn"), links);
}

function pagination(box, state, pages) {
  const { i18n } = box;
  const pageButton = (page, text, attributes) =>
    button({ onclick: () => box.show({ ...state, page }), ...attributes }, text);
  const first = Math.max(1, Math.min(state.page - 2, pages - 4));
  const numbers = Array.from({ length: Math.min(5, pages) }, (_, offset) => first + offset);
  return element(
    "nav",
    { "aria-label": i18n.text("pages") },
    pageButton(state.page - 1, i18n.text("previous"), { disabled: state.page === 1 }),
    numbers.map((page) =>
      pageButton(page, i18n.number(page), {
        "aria-label": i18n.text("page", { count: page }),
        "aria-current": page === state.page && "page",
      }),
    ),
    pageButton(state.page + 1, i18n.text("next"), { disabled: state.page === pages }),
  );
}
