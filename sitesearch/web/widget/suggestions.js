// The short list under the dialog's field. Focus stays in the field, as in any combobox.
const SUGGESTIONS = 6;

async function suggestionsView(box, { q }, signal) {
  const { words } = box;
  const answer = await box.client.get("suggest", { q, limit: SUGGESTIONS, track: box.tracks }, signal);
  const count = answer.total;
  if (!count) return { content: nothingFound(words, q), status: words.say("noResults", { query: q }) };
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
    words.say("seeAll", { count }),
    icon("arrow"),
  );
  const list = { id: "options", role: "listbox", "aria-label": words.say("suggestions") };
  return {
    content: [remark(words, answer), element("div", list, hits, all)],
    status: words.say("results", { count }),
  };
}

// What an empty box offers: the words that characterise the whole site.
async function topicsView(box, _, signal) {
  const { terms } = await box.topics({ limit: 24 }, signal);
  return { content: cloud(box.words.say("topics"), terms, (term) => box.search(term)), status: "" };
}
