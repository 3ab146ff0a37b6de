// The menu of orders. A sort is "relevance", "FIELD" or "FIELD:desc".
function sortMenu(box, state, stats) {
  const { i18n, options } = box;
  const current = state.sort || options.sort;
  // An owner's own orders are always offered, and the default ones only where the matches differ.
  const isUseful = (sort) => options.has("sorts") || stats[fieldOf(sort)]?.min < stats[fieldOf(sort)]?.max;
  const offered = options.sorts.filter(isUseful);
  if (!offered.length && current === options.sort) return null;
  const choices = [...new Set(["relevance", options.sort, ...offered, current])].map((sort) =>
    element("option", { value: sort, selected: sort === current }, sortLabel(i18n, sort)),
  );
  const onchange = ({ target }) => box.refine({ sort: target.value === options.sort ? "" : target.value });
  const attributes = { class: "control", "aria-label": i18n.text("sort"), "data-name": "sort", onchange };
  return element("span", { class: "sort" }, element("select", attributes, choices), icon("down"));
}

function sortLabel(i18n, sort) {
  if (i18n.strings[`sort.${sort}`]) return i18n.text(`sort.${sort}`);
  const isDescending = filterValue(sort) === "desc";
  if (fieldOf(sort) === "published_at") return i18n.text(isDescending ? "sort.newest" : "sort.oldest");
  return i18n.text(isDescending ? "sort.descending" : "sort.ascending", { name: i18n.facet(fieldOf(sort)) });
}
