// The full results, with filters, sorting, paging and the cloud.
async function resultsView(box, state, signal) {
  const track = box.tracker.trackFor(state.q);
  let answer = await fetchResults(box, state, track, signal);
  // Enter must not empty a list that the visitor saw while typing, as for the start of a part number.
  if (!answer.total && !answer.unfilteredTotal && !state.prefix) {
    state = { ...state, prefix: true };
    answer = await fetchResults(box, state, track, signal);
  }
  box.tracker.markCounted(state.q);
  const { i18n, options } = box;
  const { q } = state;
  const pages = Math.min(Math.ceil(answer.total / answer.limit), Math.floor(MAX_DEPTH / answer.limit));
  if (state.page > pages && pages) return resultsView(box, { ...state, page: pages }, signal);
  const unitOf = (field) => field === "price" && onlyCurrency(answer);
  const groups = [
    ...Object.entries(answer.facets).map(([field, counts]) => facetGroup(box, state, field, counts)),
    ...options.ranges.map((field) => rangeGroup(box, state, field, answer.stats[field], unitOf(field))),
  ].filter(Boolean);
  const count = i18n.text("results", { count: answer.total });
  const { content: list, status } = answer.total
    ? { content: [...queryNotes(i18n, q, answer), resultList(box, answer.hits, q)], status: count }
    : answer.unfilteredTotal
      ? filteredOutNotice(box, q, answer.unfilteredTotal)
      : noResultsNotice(i18n, q);
  const bar = element(
    "div",
    { class: "bar" },
    element("p", { class: "count" }, count),
    groups.length && filterToggle(box),
    answer.total && sortMenu(box, state, answer.stats),
  );
  const offer = widerListOffer(box, state, answer);
  const content = element(
    "div",
    { class: groups.length ? "results filterable" : "results" },
    (answer.total || groups.length) && bar,
    groups.length && element("div", { class: "side", part: "filters" }, groups),
    element("div", { class: "main" }, filterChips(box, state), offer, list, pages > 1 && pagination(box, state, pages)),
    narrowingCloud(box, state, answer, signal),
  );
  return { content, status, answer };
}

// The API's answer, with the choices that each filtered field has. It has an `unfilteredTotal` if the
// filters are why it has no hits, or none with all the words.
async function fetchResults(box, { q, page, filters, sort, prefix }, track, signal) {
  const { options } = box;
  const common = { q, sort: sort || options.sort, limit: 1, track: false, submitted: prefix || null };
  const get = (chosen, parameters) =>
    box.client.get(prefix ? "suggest" : "search", { ...common, filter: apiFilters(box, chosen), ...parameters }, signal);
  // A query is counted without the visitor's filters, or the owner would see it as one that finds nothing.
  const counting = filters.length && track && get([], { track });
  // A choice must not hide its field's other values, so that field is counted without it.
  const recounts = [...new Set(filters.map(fieldOf))].map((field) => {
    const others = filters.filter((filter) => fieldOf(filter) !== field);
    return get(others, { [options.ranges.includes(field) ? "stats" : "facet"]: field });
  });
  const stats = [...new Set([...options.ranges, ...(options.has("sorts") ? [] : options.sorts.map(fieldOf))])];
  const listing = get(filters, { page, limit: options.limit, facet: options.facets, stats, track: !counting && track });
  const [answer, counted, ...recounted] = await Promise.all([listing, counting, ...recounts]);
  const merged = (name) => Object.assign({}, answer[name], ...recounted.map((each) => each[name]));
  const unfiltered = (!answer.total || answer.partial) && filters.length && (counted || (await get([])));
  const unfilteredTotal = !(answer.total && unfiltered.partial) && unfiltered.total;
  return { ...answer, facets: merged("facets"), stats: merged("stats"), unfilteredTotal };
}

// Prices in several currencies have no one unit. The facet counts all matches, and not only this page.
function onlyCurrency({ facets, hits }) {
  const counted = facets.currency ? Object.keys(facets.currency) : hits.map((hit) => hit.fields.currency);
  const currencies = [...new Set(counted.filter(Boolean))];
  return currencies.length === 1 && currencies[0];
}

function pagination(box, state, pages) {
  const { i18n } = box;
  const pageButton = (page, label, content, attributes) =>
    button({ "aria-label": label, onclick: () => box.refine({ page }), ...attributes }, content);
  const step = (name, page) => pageButton(page, i18n.text(name), icon(name), { disabled: page < 1 || page > pages });
  const first = Math.max(1, Math.min(state.page - 2, pages - 4));
  const numbers = Array.from({ length: Math.min(5, pages) }, (_, offset) => first + offset).map((page) =>
    pageButton(page, i18n.text("page", { count: page }), i18n.number(page), {
      "aria-current": page === state.page && "page",
    }),
  );
  const attributes = { class: "pages", "aria-label": i18n.text("pages") };
  return element("nav", attributes, step("previous", state.page - 1), numbers, step("next", state.page + 1));
}
