// The short list under the dialog's field. Focus stays in the field, as in any combobox.
const SUGGESTIONS = 6;

async function suggestionsView(box, { q }, signal) {
  // A sort leaves the weak matches out, so without the owner's the count would be another list's.
  const parameters = { q, limit: SUGGESTIONS, sort: box.options.sort, track: box.tracker.trackFor(q) };
  const answer = await box.client.get("suggest", parameters, signal);
  const { i18n } = box;
  const { hits, total: count } = answer;
  if (!count) return noResultsNotice(i18n, q);
  const template = box.options.template("suggestion");
  const rows = template ? hits.map((hit) => fillTemplate(template, i18n, hit, () => {})) : suggestionRows(box, hits);
  const option = (number) => ({ id: `option-${number}`, role: "option", tabindex: -1, "aria-selected": "false" });
  const links = hits.map((hit, number) => {
    const attributes = { href: hitAddress(hit), class: "option", part: "suggestion", ...option(number) };
    return watchChoice(element("a", attributes, rows[number]), box, hit, q, true);
  });
  // The last word stays unfinished, so that the list that opens is the one that was counted.
  const seeAll = () => {
    box.view.node.focus();
    box.refine({});
  };
  const all = element(
    "div",
    { class: "option all", ...option(hits.length), onclick: seeAll },
    i18n.text("seeAll", { count }),
    icon("arrow"),
  );
  const list = { id: "options", class: "list", role: "listbox", "aria-label": i18n.text("suggestions") };
  return {
    content: [queryNotes(i18n, q, answer), element("div", list, links, all)],
    status: i18n.text("results", { count }),
    answer,
  };
}

// Suggestions that would look alike also show their paths.
function suggestionRows(box, hits) {
  const parts = hits.map((hit) => hitParts(box, hit));
  const looks = parts.map(({ title, price, date, type, others }) =>
    plainText([title, price, date, type, ...others].filter(Boolean)),
  );
  return parts.map(({ title, snippet, price, availability, date, type, path, others }, number) => {
    const hit = hits[number];
    const hasTwin = looks.indexOf(looks[number]) !== looks.lastIndexOf(looks[number]);
    const facts = [...others, hasTwin && path].filter(Boolean);
    return [
      pictureTile(hit, box.options.fields.includes("image") ? hit.thumbnail : ""),
      element("span", { class: "text" }, title, facts.length && element("span", { class: "facts" }, facts), snippet),
      element("span", { class: "aside" }, price, availability, type, !price && date),
    ];
  });
}
