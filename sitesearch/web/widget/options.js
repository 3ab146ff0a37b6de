// The owner's settings. They are read from the element each time, so a page can change them.
const DEFAULT_FACETS = "site_section,content_type,language,currency";
const DEFAULT_RANGES = "price,published_at";
const DEFAULT_SORTS = "price,price:desc,published_at:desc,published_at";
const DEFAULT_FIELDS = "image,price,availability,snippet,type,path,date";

class Options {
  #element;

  constructor(element) {
    this.#element = element;
  }

  has(name) {
    return this.#element.hasAttribute(name);
  }

  get(name) {
    return this.#element.getAttribute(name);
  }

  get limit() {
    return Math.max(1, Math.min(parseInt(this.get("limit")) || 10, 100));
  }

  get facets() {
    return this.#list("facets", DEFAULT_FACETS);
  }

  // An owner who asks for no facets wants no column of filters, and so no ranges either.
  get ranges() {
    const { facets } = this;
    return this.#list("ranges", facets.length ? DEFAULT_RANGES : "").filter((field) => !facets.includes(field));
  }

  get sorts() {
    return this.#list("sorts", DEFAULT_SORTS).map(normalSort);
  }

  get sort() {
    return normalSort(this.get("sort") || "relevance");
  }

  get fields() {
    return this.#list("fields", DEFAULT_FIELDS);
  }

  get fixedFilters() {
    return this.get("filter")?.split(";") ?? [];
  }

  get parameter() {
    return this.get("parameter") ?? (this.has("inline") ? "q" : "site-search");
  }

  // The page's own language and version choose among a hit's translations and versions.
  get language() {
    const declaring = ancestorsOf(this.#element).find((node) => node.hasAttribute("lang"));
    return declaring?.getAttribute("lang").trim().replaceAll("_", "-") ?? "";
  }

  get version() {
    const declared = document.querySelector("meta[name='docsearch:version']")?.content.split(",")[0];
    return this.get("version") ?? declared;
  }

  get strings() {
    try {
      return JSON.parse(this.get("strings") ?? "{}");
    } catch (error) {
      warnOwner(`the strings attribute is not JSON. ${error.message}`);
      return {};
    }
  }

  // The owner's <template> for a "result" or a "suggestion", if there is one.
  template(kind) {
    const templates = [...this.#element.querySelectorAll(":scope > template")];
    return templates.find((template) => (template.dataset.for ?? "result") === kind);
  }

  #list(name, fallback) {
    return (this.get(name) ?? fallback).split(/[,;]/).map((item) => item.trim()).filter(Boolean);
  }
}

// The API reads "-price" as "price:desc", and "price:asc" as "price".
function normalSort(sort) {
  return sort.trim().replace(/^-(.*)/, "$1:desc").replace(/:asc$/, "");
}

function warnOwner(message) {
  console.error(`<site-search>: ${message}`);
}
