// Every text that the box shows. The `strings` attribute or property replaces any of them.
const STRINGS = {
  search: "Search",
  placeholder: "Search this site",
  close: "Close",
  clear: "Clear the search",
  suggestions: "Suggestions",
  results: { one: "{count} result", other: "{count} results" },
  seeAll: { one: "See {count} result", other: "See all {count} results" },
  noResults: "No results for “{query}”",
  noResultsHint: "Try fewer or more general words.",
  corrected: "Showing results for “{query}”",
  partial: "No page has all the words. These are the closest.",
  unavailable: "Search is unavailable just now.",
  retry: "Try again",
  topics: "Topics",
  narrow: "Narrow your search",
  alsoIn: "Also in",
  current: "Current",
  pages: "Pages of results",
  page: "Page {count}",
  previous: "Previous",
  next: "Next",
  move: "to move",
  choose: "to choose",
  dismiss: "to close",
  "facet.dir1": "Section",
  "facet.dir2": "Subsection",
  "facet.site": "Site",
  "facet.language": "Language",
  "facet.content_type": "Type",
  "content_type.html": "Web page",
};

const FILE_TYPES = {
  html: "HTML",
  pdf: "PDF",
  "opendocument.text": "ODT",
  "opendocument.presentation": "ODP",
  "opendocument.spreadsheet": "ODS",
  wordprocessing: "Word",
  presentation: "PowerPoint",
  spreadsheet: "Excel",
  msword: "DOC",
  "ms-powerpoint": "PPT",
  "ms-excel": "XLS",
  rtf: "RTF",
  epub: "EPUB",
  markdown: "Markdown",
  plain: "TXT",
};

// Looks up the box's texts, and formats numbers and dates in the page's language.
class Translator {
  constructor(language, replacements) {
    this.strings = { ...STRINGS, ...replacements };
    try {
      this.locale = Intl.getCanonicalLocales(language.replace("_", "-"));
    } catch {
      this.locale = [];
    }
  }

  text(name, { count = 0, query = "" } = {}) {
    const forms = this.strings[name];
    const form = forms[new Intl.PluralRules(this.locale).select(count)] ?? forms.other ?? forms;
    return form.replace("{count}", this.number(count)).replace("{query}", () => query);
  }

  number(count) {
    return count.toLocaleString(this.locale);
  }

  date(iso) {
    return new Date(iso.slice(0, 10)).toLocaleDateString(this.locale, { dateStyle: "medium", timeZone: "UTC" });
  }

  facet(field) {
    return this.strings[`facet.${field}`] ?? labelFromSlug(field.replace(/^fields\./, ""));
  }

  value(field, value) {
    const replacement = this.strings[`${field}.${value}`];
    if (replacement) return replacement;
    if (field === "content_type") {
      const type = Object.keys(FILE_TYPES).find((word) => value.includes(word));
      return this.strings[`content_type.${type}`] ?? FILE_TYPES[type] ?? value;
    }
    if (field === "language" && /^[a-z]{2,3}(-[a-z]{4})?(-[a-z]{2}|-\d{3})?$/i.test(value)) {
      return new Intl.DisplayNames(this.locale, { type: "language" }).of(value);
    }
    return /^dir\d$/.test(field) ? labelFromSlug(value) : value;
  }
}

function labelFromSlug(slug) {
  return decodeSafely(slug).replace(/[-_]+/g, " ").replace(/^./u, (first) => first.toUpperCase());
}

function decodeSafely(text) {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}
