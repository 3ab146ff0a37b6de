// What the box says beside a list, or in place of one.

// The notes that say that the spelling was corrected, or that no page has every word.
function queryNotes(i18n, q, answer) {
  const words = [...new Intl.Segmenter([], { granularity: "word" }).segment(q)].filter((word) => word.isWordLike);
  const notes = [
    answer.corrected && i18n.text("corrected", { query: answer.corrected }),
    answer.partial && i18n.text(words.length > 1 ? "partial" : "related"),
  ];
  return notes.filter(Boolean).map((text) => element("p", { class: "remark" }, text));
}

// A button that leads to a fuller list for the same query, where a visitor would miss one. Enter
// finishes the last word, so "camp" no longer finds "campaign". A sort leaves the weak matches out.
function widerListOffer(box, state, answer) {
  const { i18n, options, view } = box;
  const offer = (text, changes) => element("p", { class: "remark" }, button({ onclick: () => box.refine(changes) }, text));
  if (answer.unfilteredTotal) {
    return answer.total && offer(i18n.text("withoutFilters", { count: answer.unfilteredTotal }), { filters: [] });
  }
  const typed = view.seen({ ...state, prefix: true });
  if (!state.prefix && typed && (typed.total > answer.total || (answer.partial && !typed.partial))) {
    return offer(i18n.text("longerWords", { word: state.q.split(/\s/).at(-1), count: typed.total }), { prefix: true });
  }
  const sort = options.sort === "relevance" ? "" : "relevance";
  const count = view.seen({ ...state, sort })?.total;
  const text = state.sort !== sort && count > answer.total && i18n.text("seeAll", { count });
  return text && offer(`${text} (${i18n.text("sort.relevance")})`, { sort });
}

// Like every view, a notice is its `content` and the `status` that a screen reader announces.
function notice(iconName, status, detail) {
  return { content: element("div", { class: "notice" }, icon(iconName), element("strong", {}, status), detail), status };
}

function noResultsNotice(i18n, query) {
  return notice("search", i18n.text("noResults", { query }), i18n.text("noResultsHint"));
}

function filteredOutNotice(box, query, count) {
  const clear = button({ onclick: () => box.refine({ filters: [] }) }, box.i18n.text("withoutFilters", { count }));
  return notice("filter", box.i18n.text("noFilteredResults", { query }), clear);
}

// A visitor is offered only what can help. The service's own words go to the browser's console.
function failureNotice(box, state, { status }) {
  const { i18n } = box;
  if (status === 400 && (state.filters.length || state.sort)) {
    const clear = button({ onclick: () => box.refine({ filters: [], sort: "" }) }, i18n.text("clearFilters"));
    return notice("filter", i18n.text("noFilteredResults", { query: state.q }), clear);
  }
  if ([400, 401, 403].includes(status)) {
    return notice("warning", i18n.text("misconfigured"), i18n.text("misconfiguredHint"));
  }
  const retry = button({ onclick: () => box.view.show(box.state) }, i18n.text("retry"));
  return notice("warning", i18n.text("unavailable"), retry);
}
