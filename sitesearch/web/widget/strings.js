// The box's texts. STRINGS holds those of strings/en.json, and other languages are fetched.
const ENGLISH = { language: "en", direction: "ltr", strings: STRINGS };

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

// Looks up the box's texts, and formats numbers, prices and dates in the page's language.
class Translator {
  // `replacements` are the owner's strings, which come before those of the `translation`.
  constructor(language, replacements, translation = ENGLISH) {
    this.replacements = { ...replacements };
    this.translation = translation;
    this.strings = { ...STRINGS, ...translation.strings, ...replacements };
    try {
      this.locale = Intl.getCanonicalLocales(language);
    } catch {
      this.locale = [];
    }
  }

  // The language that the texts are written in.
  get language() {
    return (Object.keys(this.replacements).length && this.locale[0]) || this.translation.language;
  }

  text(key, { count = 0, ...values } = {}) {
    const forms = this.strings[key];
    const rules = new Intl.PluralRules(key in this.replacements ? this.locale : this.translation.language);
    const form = forms[rules.select(count)] ?? forms.other ?? forms;
    values.count = this.number(count);
    return form.replace(/\{(\w+)\}/g, (placeholder, name) => values[name] ?? placeholder);
  }

  number(number) {
    return number.toLocaleString(this.locale);
  }

  // A number as a visitor would type it, with all of its digits and no separators of thousands.
  plainNumber(number) {
    return number.toLocaleString(this.locale, { useGrouping: false, maximumFractionDigits: 20, numberingSystem: "latn" });
  }

  // Reads a number as people type it, such as "49,90", "1,000" or "€ 1.299,50". Returns it as the API
  // reads it, or "". A browser's own number field would drop the comma, and take the first for 4990.
  readNumber(typed) {
    const latin = typed.normalize("NFKC").replace(/[٠-٩۰-۹]/g, (digit) => digit.charCodeAt(0) % 16).replace("٫", ".");
    const [digits] = latin.replace(/[\s'’٬]/g, "").match(/(?:(?<!\p{L})[.,])?\d(?:[\d.,]*\d)?/u) ?? [];
    if (!digits) return "";
    const [, whole, mark, fraction] = digits.match(/^(.*)([.,])(\d+)$/) ?? [];
    // One mark before three digits is ambiguous, so the page's language decides.
    const isOfThousands = /^[1-9]\d{0,2}$/.test(whole) && fraction.length === 3 && !this.plainNumber(0.5).includes(mark);
    const isDecimal = mark && !whole.includes(mark) && !isOfThousands;
    const number = Number(digits.replace(/[.,]/g, "")) / 10 ** (isDecimal ? fraction.length : 0);
    return String(/^\D*[-−]/.test(latin) ? -number : number);
  }

  // An owner's own field may hold a price as text, or have a symbol for its currency.
  price(amount, currency, highest) {
    if (typeof amount !== "number") return [amount].flat().join(", ");
    if (highest > amount) return `${this.price(amount, currency)} – ${this.price(highest, currency)}`;
    const isCode = /^[a-z]{3}$/i.test(currency ?? "");
    const format = isCode ? { style: "currency", currency } : { minimumFractionDigits: 2 };
    const text = amount.toLocaleString(this.locale, { ...format, trailingZeroDisplay: "stripIfInteger" });
    return isCode || !currency ? text : `${text} ${currency}`;
  }

  date(iso) {
    return new Date(iso.slice(0, 10)).toLocaleDateString(this.locale, { dateStyle: "medium", timeZone: "UTC" });
  }

  facet(field) {
    return this.#named((name) => `facet.${name}`, field) ?? labelFromSlug(field.replace(/^fields\./, ""));
  }

  value(field, value) {
    const replacement = this.#named((name) => `${name}.${value}`, field);
    if (replacement) return replacement;
    if (field === "content_type") {
      const type = Object.keys(FILE_TYPES).find((word) => value.includes(word));
      return this.strings[`content_type.${type}`] ?? FILE_TYPES[type] ?? value;
    }
    if (field === "language" && /^[a-z]{2,3}(-[a-z]{4})?(-[a-z]{2}|-\d{3})?$/i.test(value)) {
      return new Intl.DisplayNames(this.locale, { type: "language" }).of(value);
    }
    return /^(dir\d|site_section)$/.test(field) ? labelFromSlug(value) : value;
  }

  // A section is mostly the first folder, so the strings for `dir1` serve it too.
  #named(keyFor, field) {
    const otherName = field === "site_section" ? "dir1" : field.replace(/^fields\./, "");
    return this.strings[keyFor(field)] ?? this.strings[keyFor(otherName)];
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
