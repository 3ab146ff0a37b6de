// <site-search key="…">: a button that opens a dialog, or with `inline`, a field and its results.
const DEBOUNCE_MS = 60;
const TRANSLATION_MS = 1500; // after this long, the box starts in English

// A constructed style sheet needs no 'unsafe-inline' in the page's Content-Security-Policy.
const STYLE_SHEET = new CSSStyleSheet();
STYLE_SHEET.replaceSync(STYLE);

class SiteSearch extends HTMLElement {
  static observedAttributes = ["theme", "strings", "lang", "placeholder", "key", "inline"];

  options = new Options(this);
  client = new ApiClient(this.options);
  tracker = new Tracker(this.options, this.client);
  state = EMPTY_STATE; // the newest, which the view may still be fetching
  i18n;
  translated; // resolves when `i18n` has the page's language
  frame;
  view;
  #url = new UrlState(this.options);
  #strings;
  #listeners;
  #timer;

  constructor() {
    super();
    this.attachShadow({ mode: "open" }).adoptedStyleSheets = [STYLE_SHEET];
    // The page may have set the property before this script arrived.
    if (Object.hasOwn(this, "strings")) {
      this.#strings = this.strings;
      delete this.strings;
    }
  }

  connectedCallback() {
    this.#listeners = new AbortController();
    const { signal } = this.#listeners;
    const { language } = this.options;
    BOXES.add(this);
    this.state = EMPTY_STATE;
    this.view = new View(this);
    this.frame = new Frame(this);
    this.translated = this.#translate(language, signal);
    setChildren(this.shadowRoot, this.frame.node);
    listenToKeys(this, signal);
    watchSurroundings(this, () => (this.options.language === language ? this.#applyTheme() : this.#rebuild()), signal);
    addEventListener("popstate", () => this.#returnTo(false), { signal });
    addEventListener("pageshow", (event) => event.persisted && this.#returnTo(true), { signal });
    this.#applyTheme();
    whenParsed(() => this.#start(), signal);
  }

  disconnectedCallback() {
    BOXES.delete(this);
    this.#listeners?.abort();
    this.#listeners = null;
    clearTimeout(this.#timer);
    this.view?.cancel();
  }

  attributeChangedCallback(name, before, after) {
    if (!this.#listeners || before === after) return;
    if (name === "theme") this.#applyTheme();
    else this.#rebuild();
  }

  get strings() {
    return this.#strings ?? this.options.strings;
  }

  set strings(strings) {
    this.#strings = strings;
    if (this.#listeners) this.#rebuild();
  }

  open() {
    if (this.#showDialog()) this.view.show(this.state);
    this.frame.input.focus();
    this.frame.input.select();
  }

  close() {
    if (!this.frame.dialog?.open) return;
    this.hideDialog();
    this.#url.write(EMPTY_STATE);
    this.state = { ...EMPTY_STATE, q: this.frame.input.value, prefix: true, typing: true };
  }

  // Close the dialog, but keep the query in the URL, so that Back returns to these results.
  hideDialog() {
    if (!this.frame.dialog?.open) return;
    clearTimeout(this.#timer);
    this.view.cancel();
    this.frame.dialog.close();
  }

  search(q) {
    this.#showDialog();
    this.frame.input.focus();
    this.refine({ ...EMPTY_STATE, q });
  }

  submit(moveFocus) {
    if (moveFocus) this.view.node.focus();
    this.refine({ q: this.frame.input.value, prefix: false });
  }

  // Show the full results of the current search with these changes.
  refine(changes) {
    const state = { ...this.state, page: 1, typing: false, ...changes };
    this.#url.write(state, Math.max(dialogsLike(this).indexOf(this), 0));
    this.#show(state);
  }

  // Inline, the filters and the sort stay for the next query. A dialog goes back to its suggestions.
  readInput() {
    const { dialog, input } = this.frame;
    const kept = dialog || !input.value ? EMPTY_STATE : this.state;
    this.state = { ...kept, q: input.value, page: 1, prefix: true, typing: true };
    this.view.expire();
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => {
      this.#url.write(dialog ? EMPTY_STATE : this.state);
      this.view.show(this.state);
    }, DEBOUNCE_MS);
  }

  #show(state) {
    clearTimeout(this.#timer);
    this.state = state;
    this.frame.input.value = state.q;
    this.view.cancel();
    this.view.show(state);
  }

  // Returns whether it opened the dialog.
  #showDialog() {
    if (!this.frame.dialog || this.frame.dialog.open) return false;
    openBox()?.hideDialog();
    this.frame.dialog.showModal();
    this.#applyTheme();
    return true;
  }

  #start() {
    const { input, dialog } = this.frame;
    if (!dialog && this.options.has("autofocus")) input.focus();
    // The visitor, or a script, may have begun a search while the page was loading.
    if (input.value || dialog?.open) return;
    const restored = this.#url.read();
    this.tracker.markLoaded(restored.state.q);
    this.#restore(restored);
  }

  // A page that comes back from the browser's cache searches again, since its visitor may have
  // signed out. A link to an anchor fires popstate too, and changes nothing.
  #returnTo(isFromCache) {
    const restored = this.#url.read();
    const isShown = isSameSearch(restored.state, this.state) && (this.frame.dialog?.open ?? true);
    if (!this.options.parameter && !this.frame.dialog) restored.state = this.state;
    this.tracker.markCounted(restored.state.q);
    if (isFromCache || !isShown) this.#restore(restored);
  }

  #restore({ state, dialog }) {
    if (this.frame.dialog && !(state.q && dialogToRestore(this, dialog) === this)) return this.hideDialog();
    this.#showDialog();
    this.#show(state);
  }

  #rebuild() {
    this.#listeners.abort();
    clearTimeout(this.#timer);
    this.view.cancel();
    this.connectedCallback();
  }

  async #translate(language, signal) {
    const { frame, strings } = this;
    const use = (translation) => {
      if (signal.aborted) return;
      this.i18n = new Translator(language, strings, translation);
      frame.translate();
    };
    use(ENGLISH);
    if (/^(en\b|$)/i.test(language)) return;
    frame.node.classList.add("untranslated");
    await Promise.race([this.client.translation(language, signal).then(use), pause(TRANSLATION_MS)]);
    frame.node.classList.remove("untranslated");
  }

  #applyTheme() {
    const { dialog, node } = this.frame;
    if (!dialog || dialog.open) node.classList.toggle("dark", shouldUseDark(this));
  }
}

if (!customElements.get("site-search")) customElements.define("site-search", SiteSearch);
