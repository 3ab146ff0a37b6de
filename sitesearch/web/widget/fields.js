// What the box can show of a hit, for its own layout and for an owner's template.
const FIELD_CONTENT = {
  title: (hit) => (hit.title ? highlightedNodes(hit.highlighted_title) : decodeSafely(hit.url)),
  heading: (hit) => hit.heading,
  snippet: (hit) => hit.snippet && highlightedNodes(hit.snippet),
  url: (hit) => hitAddress(hit),
  image: (hit) => hit.thumbnail,
  path: (hit) => breadcrumb(hit.url),
  date: (hit, i18n) => hit.date && i18n.date(hit.date),
  type: (hit, i18n) => !hit.content_type.includes("html") && i18n.value("content_type", hit.content_type),
  price: ({ fields }, i18n) => fields.price != null && i18n.price(fields.price, fields.currency, fields.price_max),
  availability: (hit, i18n) => hit.fields.availability && i18n.value("availability", availabilityOf(hit)),
};
// schema.org has several names for what is the same to a buyer.
const AVAILABILITY_ALIASES = { SoldOut: "OutOfStock", Discontinued: "OutOfStock", PreSale: "PreOrder" };

function availabilityOf({ fields: { availability } }) {
  return Object.hasOwn(AVAILABILITY_ALIASES, availability) ? AVAILABILITY_ALIASES[availability] : String(availability);
}

// Returns text or nodes, or "" if the page has nothing for that name.
function fieldContent(i18n, hit, name) {
  if (Object.hasOwn(FIELD_CONTENT, name)) return FIELD_CONTENT[name](hit, i18n) || "";
  const values = [storedValue(hit, name)].flat().filter((value) => value != null && typeof value !== "object");
  const format = (value) => (isIsoDate(value) ? i18n.date(value) : i18n.value(name, String(value)));
  return values.map(name.startsWith("fields.") ? String : format).join(", ");
}

// As in the API, a custom field is named "fields.NAME", or just NAME if no standard field has that name.
function storedValue(hit, name) {
  const [source, key] = Object.hasOwn(hit, name) ? [hit, name] : [hit.fields, name.replace(/^fields\./, "")];
  return Object.hasOwn(source, key) ? source[key] : null;
}

function isIsoDate(value) {
  return /^\d{4}-\d\d-\d\d(T|$)/.test(value) && !isNaN(Date.parse(value));
}

function isWebAddress(url) {
  return /^https?:/i.test(url);
}

// A browser that knows no text fragments would take one as part of the anchor, and miss both.
function hitAddress({ link }) {
  return isWebAddress(link) && (document.fragmentDirective ? link : link.split(":~:")[0]);
}

function breadcrumb(url) {
  const { host, pathname } = new URL(url);
  const segments = pathname.replace(/(\/index)?\.html?$/, "").split("/").filter(Boolean).map(decodeSafely);
  const showsHost = host !== location.host || !segments.length;
  return [showsHost ? [host] : [], segments].flat().join(" › ");
}

// The tile has its size before the picture loads, and keeps its icon if the picture never does.
function pictureTile(hit, url) {
  const image = isWebAddress(url) && element("img", { alt: "", loading: "lazy", referrerpolicy: "no-referrer" });
  const tile = element("span", { class: "picture", part: "picture" }, icon(hit.heading ? "section" : "page"), image);
  if (image) {
    image.onload = () => tile.classList.add("loaded");
    image.onerror = () => image.remove();
    image.src = url;
  }
  return tile;
}
