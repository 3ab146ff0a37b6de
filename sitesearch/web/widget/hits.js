// A hit as an item of the full results, and the parts that it shares with a suggestion.
const MAX_ALTERNATES = 12;
const PLACED_FIELDS = ["title", "heading", "url", ...DEFAULT_FIELDS.split(",")];

function resultList(box, hits, q) {
  const template = box.options.template("result");
  // Where most hits have a picture, all get a tile in front, so that their texts line up.
  const isGallery = hits.filter((hit) => hit.thumbnail).length * 2 > hits.length;
  const items = hits.map((hit) => {
    const activate = (link) => {
      link.classList.add("hit");
      link.dataset.name = hit.id;
      return watchChoice(link, box, hit, q, false);
    };
    const content = template ? fillTemplate(template, box.i18n, hit, activate) : result(box, hit, activate, isGallery);
    return element("li", { class: !template && "result", part: "result" }, content);
  });
  return element("ol", { class: isGallery ? "list gallery" : "list", part: "list" }, items);
}

function result(box, hit, activate, isGallery) {
  const parts = hitParts(box, hit);
  const link = activate(element("a", { href: hitAddress(hit) }, parts.title));
  const facts = [parts.price, parts.availability, ...parts.others].filter(Boolean);
  const text = element(
    "div",
    { class: "text" },
    link,
    facts.length && element("span", { class: "facts" }, facts),
    parts.snippet,
    element("span", { class: "about" }, parts.type, parts.date, parts.path),
    alternateLinks(box.i18n, hit),
  );
  if (!box.options.fields.includes("image") || !(isGallery || hit.thumbnail)) return text;
  // The picture opens the page too. The keyboard and screen readers have the title for that.
  const attributes = { href: hitAddress(hit), tabindex: -1, "aria-hidden": "true", class: "thumbnail" };
  const picture = element("a", attributes, pictureTile(hit, hit.thumbnail));
  for (const type of ["click", "auxclick"]) picture.addEventListener(type, link.onclick);
  return [picture, text];
}

// An element for each of the owner's `fields` that this hit has.
function hitParts({ i18n, options: { fields } }, hit) {
  const ownWords = { dir: "auto", lang: hit.language || null };
  const part = (name, tag = "span", attributes = { dir: "auto" }) => {
    const content = fields.includes(name) && fieldContent(i18n, hit, name);
    return content && element(tag, { class: name, part: name, ...attributes }, content);
  };
  const other = (name) => {
    const content = fieldContent(i18n, hit, name);
    return content && element("span", { class: "fact", part: "fact" }, `${i18n.facet(name)}: `, element("bdi", {}, content));
  };
  const heading = hit.heading && element("span", { class: "section" }, ` › ${hit.heading}`);
  const isScarce = ["OutOfStock", "PreOrder"].includes(availabilityOf(hit));
  const isBareNumber = typeof hit.fields.price === "number" && !hit.fields.currency; // it needs its label
  return {
    title: element("span", { class: "title", part: "title", ...ownWords }, fieldContent(i18n, hit, "title"), heading),
    snippet: part("snippet", "span", ownWords),
    price: isBareNumber ? fields.includes("price") && other("price") : part("price"),
    availability: isScarce && part("availability"),
    type: part("type"),
    path: part("path"),
    date: part("date", "time", { datetime: hit.date?.slice(0, 10) }),
    others: fields.filter((name) => !PLACED_FIELDS.includes(name)).map(other).filter(Boolean),
  };
}

// Makes a link to a hit count its clicks, and tell the page of them.
function watchChoice(link, box, hit, q, suggested) {
  link.onclick = link.onauxclick = (event) => {
    if (event.button > 1) return;
    box.tracker.click(hit, q, suggested);
    const options = { detail: { hit, query: q }, bubbles: true, composed: true, cancelable: true };
    if (!box.dispatchEvent(new CustomEvent("sitesearch:select", options))) event.preventDefault();
    // A link into the current page loads nothing, so an open dialog would go on covering the page.
    if (!(event.button || event.ctrlKey || event.metaKey || event.shiftKey)) box.hideDialog();
  };
  return link;
}

// Links to the hit's page in its other languages and versions.
function alternateLinks(i18n, hit) {
  const links = hit.alternates.slice(0, MAX_ALTERNATES).map(({ url, language, version }) => {
    const isVersion = language === hit.language && version !== hit.version;
    const name = isVersion ? version || i18n.text("current") : i18n.value("language", language);
    return isWebAddress(url) && element("a", { href: url, hreflang: language }, name);
  });
  return links.length > 0 && element("span", { class: "alternates" }, i18n.text("alsoIn"), links);
}
