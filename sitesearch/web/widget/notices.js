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

// Enter finishes the last word, and so can shorten the list that the visitor has just seen or been
// promised: "camp" no longer finds "campaign". This button says so, and leads back to that list.
function longerWordsOffer(box, state, answer) {
  const seen = box.view.unfinished;
  if (state.prefix || !seen || !isSameSearch(seen.state, { ...state, prefix: true })) return null;
  if (seen.total <= answer.total && (seen.partial || !answer.partial)) return null;
  const text = box.i18n.text("longerWords", { word: state.q.split(/\s/).at(-1), count: seen.total });
  return element("p", { class: "remark" }, button({ onclick: () => box.refine({ prefix: true }) }, text));
}

// Like every view, a notice is its `content` and the `status` that a screen reader announces.
function notice(iconName, status, detail) {
  return { content: element("div", { class: "notice" }, icon(iconName), element("strong", {}, status), detail), status };
}

function noResultsNotice(i18n, query) {
  return notice("search", i18n.text("noResults", { query }), i18n.text("noResultsHint"));
}

function filteredOutNotice(box, query, count) {
  return notice("filter", box.i18n.text("noFilteredResults", { query }), withoutFiltersButton(box, count));
}

function withoutFiltersButton(box, count) {
  return button({ onclick: () => box.refine({ filters: [] }) }, box.i18n.text("withoutFilters", { count }));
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
