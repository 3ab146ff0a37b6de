// The short list under the dialog's field. Focus stays in the field, as in any combobox.
const SUGGESTIONS = 6;

async function suggestionsView(box, { q }, signal) {
  const { i18n } = box;
  const parameters = { q, limit: SUGGESTIONS, track: box.analyticsEnabled };
  const answer = await box.client.get("suggest", parameters, signal);
  const count = answer.total;
  if (!count) return { content: noResultsNotice(i18n, q), status: i18n.text("noResults", { query: q }) };
  const option = (number) => ({
    id: `option-${number}`,
    role: "option",
    tabindex: -1,
    "aria-selected": "false",
  });
  const hits = answer.hits.map((hit, number) =>
    hitLink(
      box,
      hit,
      q,
      true,
      { class: "option", ...option(number) },
      element("span", { class: "badge" }, icon(hit.section ? "section" : "page")),
      element("span", { class: "text" }, hitTitle(hit), hitSnippet(hit)),
    ),
  );
  const all = element(
    "div",
    { class: "option all", ...option(hits.length), onclick: () => box.submit(true) },
    i18n.text("seeAll", { count }),
    icon("arrow"),
  );
  const list = { id: "options", role: "listbox", "aria-label": i18n.text("suggestions") };
  return {
    content: [queryNotes(i18n, answer), element("div", list, hits, all)],
    status: i18n.text("results", { count }),
  };
}

// While the field is empty, the box shows the words that characterise the whole site.
async function topicsView(box, _, signal) {
  const { terms } = await box.fetchCloud({ limit: 24 }, signal);
  return { content: cloudGroup(box.i18n.text("topics"), terms, (term) => box.search(term)), status: "" };
}
