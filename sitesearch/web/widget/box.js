// <site-search key="…">: a button that opens a dialog, or with `inline`, a field and its results.
const DEBOUNCE_MS = 60;
const IS_APPLE = /Mac|iPhone|iPad/.test(navigator.platform);

// A constructed style sheet needs no 'unsafe-inline' in the page's Content-Security-Policy.
const STYLE_SHEET = new CSSStyleSheet();
STYLE_SHEET.replaceSync(STYLE);

class SiteSearch extends HTMLElement {
  static observedAttributes = ["theme", "strings", "lang", "placeholder", "key", "inline"];

  client = new ApiClient(this);
  #state = EMPTY_STATE;
  #strings;
  #listeners;
  #timer;
  #frame;
  #dialog;
  #input;
  #view;
  #status;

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
    this.#listeners?.abort();
    this.#listeners = new AbortController();
    const { signal } = this.#listeners;
    this.#build();
    watchTheme(() => this.#applyTheme(), signal);
    addEventListener("keydown", (event) => this.#onShortcut(event), { signal });
    addEventListener("popstate", () => this.#restoreFromUrl(), { signal });
    addEventListener("pageshow", (event) => event.persisted && this.#restoreFromUrl(), { signal });
    this.#restoreFromUrl();
    if (this.hasAttribute("autofocus") && !this.#dialog) this.#input.focus();
  }

  disconnectedCallback() {
    this.#listeners.abort();
    this.#listeners = null;
    this.#cancel();
  }

  attributeChangedCallback(name, before, after) {
    if (!this.#listeners || before === after) return;
    if (name === "theme") this.#applyTheme();
    else this.connectedCallback();
  }

  get strings() {
    try {
      return this.#strings ?? JSON.parse(this.getAttribute("strings") ?? "{}");
    } catch (error) {
      console.error(`<site-search>: the strings attribute is not JSON. ${error.message}`);
      return {};
    }
  }

  set strings(strings) {
    this.#strings = strings;
    if (this.#listeners) this.connectedCallback();
  }

  get analyticsEnabled() {
    return !this.hasAttribute("no-analytics");
  }

  get limit() {
    return Math.max(1, Math.min(parseInt(this.getAttribute("limit")) || 10, 100));
  }

  get facets() {
    return this.getAttribute("facets") ?? "dir1,content_type,language";
  }

  get fixedFilters() {
    return this.getAttribute("filter")?.split(";") ?? [];
  }

  // The page's own language and version choose among a hit's translations and versions.
  get language() {
    return this.closest("[lang]")?.lang || null;
  }

  get version() {
    const declared = document.querySelector("meta[name='docsearch:version']")?.content.split(",")[0];
    const inPath = location.pathname.match(/\/(v?\d+(?:\.(?:\d+|x))*|stable|latest|next|dev)\//)?.[1];
    return this.getAttribute("version") ?? declared ?? inPath;
  }

  open() {
    if (this.#dialog && !this.#dialog.open) {
      this.#applyTheme();
      this.#dialog.showModal();
      this.#render(this.#state);
    }
    this.#input.focus();
    this.#input.select();
  }

  close() {
    if (!this.#dialog?.open) return;
    this.hideDialog();
    writeUrlState(this.#parameter, EMPTY_STATE, this.#state);
    this.#state = { ...EMPTY_STATE, q: this.#input.value, typing: true };
  }

  // Close the dialog, but keep the query in the URL, so that Back returns to these results.
  hideDialog() {
    if (!this.#dialog?.open) return;
    this.#cancel();
    this.#dialog.close();
  }

  search(q) {
    this.open();
    this.show({ ...EMPTY_STATE, q });
  }

  submit(moveFocus) {
    if (moveFocus) this.#view.focus();
    this.show({ ...this.#state, q: this.#input.value, page: 1, typing: false });
  }

  show(state) {
    writeUrlState(this.#parameter, state, this.#state);
    this.#input.value = state.q;
    this.#render(state);
  }

  // A failure gives an empty cloud, because the search works without one.
  async fetchCloud(parameters, signal) {
    const none = { terms: [] };
    if (this.hasAttribute("no-cloud")) return none;
    return this.client.get("cloud", parameters, signal).catch(() => none);
  }

  #build() {
    const i18n = (this.i18n = new Translator(this.language ?? "", this.strings));
    const inline = this.hasAttribute("inline");
    const placeholder = this.getAttribute("placeholder") ?? i18n.text("placeholder");
    this.#state = EMPTY_STATE;
    this.#input = element("input", {
      type: "search",
      part: "input",
      placeholder,
      maxlength: MAX_QUERY,
      autocomplete: "off",
      autocapitalize: "off",
      spellcheck: "false",
      enterkeyhint: "search",
      "aria-label": i18n.text("search"),
      ...(inline ? {} : { role: "combobox", "aria-autocomplete": "list", "aria-expanded": "false" }),
      oninput: () => this.#onInput(),
    });
    const clear = () => {
      this.#input.value = "";
      this.#input.focus();
      this.#onInput();
    };
    const field = element(
      "div",
      { class: "field", part: "field", role: "search" },
      icon("search"),
      this.#input,
      button({ class: "clear", "aria-label": i18n.text("clear"), onclick: clear }, icon("cross")),
      !inline && button({ class: "close", onclick: () => this.close() }, i18n.text("close")),
    );
    this.#view = element("div", { class: "view", part: "results", tabindex: -1 });
    this.#status = element("div", { class: "unseen", role: "status" });
    const parts = [field, this.#view, this.#status];
    this.#dialog = inline ? null : this.#buildDialog(parts);
    this.#frame = element(
      "div",
      { class: inline ? "frame inline" : "frame" },
      inline ? parts : [this.#buildLauncher(), this.#dialog],
    );
    (this.#dialog ?? this.#frame).addEventListener("keydown", (event) => this.#onKey(event));
    // A page's own shortcuts see only <site-search>, and cannot tell that a field has the focus.
    for (const type of ["keyup", "keypress"]) {
      this.#input.addEventListener(type, (event) => event.stopPropagation());
    }
    setChildren(this.shadowRoot, this.#frame);
  }

  #buildLauncher() {
    const hasShortcut = !this.hasAttribute("no-shortcut");
    return button(
      {
        class: "launcher",
        part: "button",
        "aria-haspopup": "dialog",
        "aria-keyshortcuts": hasShortcut && "Control+K Meta+K",
        onclick: () => this.open(),
      },
      icon("search"),
      element("span", { class: "label" }, this.getAttribute("placeholder") ?? this.i18n.text("search")),
      hasShortcut && element("kbd", { "aria-hidden": "true" }, IS_APPLE ? "⌘ K" : "Ctrl K"),
    );
  }

  #buildDialog(parts) {
    const keyHints = Object.entries({ move: "↑↓", choose: "↵", dismiss: "Esc" }).map(([name, keys]) =>
      element("span", {}, element("kbd", {}, keys), this.i18n.text(name)),
    );
    const attributes = {
      part: "dialog",
      "aria-label": this.i18n.text("search"),
      oncancel: () => this.close(),
      onmousedown: (event) => event.target === this.#dialog && this.close(),
    };
    const footer = element("div", { class: "hints", "aria-hidden": "true" }, keyHints);
    return element("dialog", attributes, parts, footer);
  }

  #applyTheme() {
    const isDark = shouldUseDark(this.getAttribute("theme"), this.#dialog ? document.body : this);
    this.#frame.classList.toggle("dark", isDark);
  }

  #onInput() {
    const q = this.#input.value;
    const filters = this.#dialog || !q ? [] : this.#state.filters;
    const state = { q, page: 1, filters, typing: true };
    this.#cancel();
    this.#select(null);
    this.#timer = setTimeout(() => {
      writeUrlState(this.#parameter, this.#dialog ? EMPTY_STATE : state, this.#state);
      this.#render(state);
    }, DEBOUNCE_MS);
  }

  #onShortcut(event) {
    if (this.hasAttribute("no-shortcut") || event.defaultPrevented || !isShortcut(event)) return;
    // An editor has its own use for the shortcut. Of several boxes, only a visible one may respond.
    if (event.composedPath()[0].isContentEditable || !this.getClientRects().length) return;
    event.preventDefault();
    if (this.#dialog?.open) this.close();
    else this.open();
  }

  #onKey(event) {
    const focused = this.shadowRoot.activeElement;
    const inField = focused === this.#input;
    if (inField && !isShortcut(event)) event.stopPropagation();
    // While a word is being composed, as in Japanese, these keys belong to the input method.
    if (event.isComposing || event.keyCode === 229) return;
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    const selected = this.#view.querySelector("[aria-selected=true]");
    if (step && (inField || focused === this.#view || focused?.matches(".hit"))) {
      const options = [...this.#view.querySelectorAll(".option")];
      const focusOrder = [this.#input, ...options, ...this.#view.querySelectorAll(".hit")];
      const position = Math.max(focusOrder.indexOf(selected ?? focused), 0);
      const next = focusOrder.at((position + step) % focusOrder.length);
      if (options.length) this.#select(next === this.#input ? null : next);
      (options.length ? this.#input : next).focus();
    } else if (event.key === "Enter" && inField) {
      // On a touch screen, submitting moves the focus, which hides the keyboard.
      if (selected) selected.click();
      else this.submit(matchMedia("(pointer: coarse)").matches);
    } else if (event.key === "Escape" && this.#dialog) {
      this.close();
    } else {
      return;
    }
    event.preventDefault();
  }

  #select(option) {
    for (const each of this.#view.querySelectorAll(".option")) {
      each.setAttribute("aria-selected", each === option);
    }
    option?.scrollIntoView({ block: "nearest" });
    if (option) this.#input.setAttribute("aria-activedescendant", option.id);
    else this.#input.removeAttribute("aria-activedescendant");
  }

  #cancel() {
    clearTimeout(this.#timer);
    return this.client.abortRequests();
  }

  async #render(state) {
    const signal = this.#cancel();
    const pageChanged = state.page !== this.#state.page;
    this.#state = state;
    const showsSuggestions = this.#dialog && state.typing;
    const view = !state.q.trim() ? topicsView : showsSuggestions ? suggestionsView : resultsView;
    const { content, status } = await view(this, state, signal).catch((error) => {
      if (!signal.aborted) console.error(`<site-search>: ${error.message}`);
      const status = this.i18n.text("unavailable");
      const retry = button({ onclick: () => this.#render(state) }, this.i18n.text("retry"));
      return { content: notice(status, retry), status };
    });
    if (signal.aborted) return;
    const focused = this.shadowRoot.activeElement;
    const losesFocus = this.#view.contains(focused);
    setChildren(this.#view, content).scrollTop = 0;
    this.#status.textContent = status;
    this.#select(null);
    if (this.#dialog) {
      const hasOptions = Boolean(this.#view.querySelector("#options"));
      this.#dialog.classList.toggle("wide", view === resultsView);
      this.#input.setAttribute("aria-expanded", hasOptions);
      if (hasOptions) this.#input.setAttribute("aria-controls", "options");
      else this.#input.removeAttribute("aria-controls");
    }
    if (losesFocus) {
      const sameControl = [...this.#view.querySelectorAll("[data-name]")].find(
        (control) => control.dataset.name === focused.dataset.name,
      );
      (sameControl ?? this.#view).focus({ preventScroll: true });
      if (pageChanged && !this.#dialog) this.#input.scrollIntoView({ block: "nearest" });
    }
  }

  get #parameter() {
    return this.getAttribute("parameter") ?? (this.#dialog ? "site-search" : "q");
  }

  #restoreFromUrl() {
    const state = readUrlState(this.#parameter, this.limit);
    if (this.#dialog && !(state.q && this.getClientRects().length)) return this.hideDialog();
    this.#input.value = state.q;
    if (this.#dialog && !this.#dialog.open) this.#dialog.showModal();
    this.#render(state);
  }
}

function isShortcut(event) {
  return (event.ctrlKey || event.metaKey) && !event.altKey && !event.shiftKey && /^k$/i.test(event.key);
}

if (!customElements.get("site-search")) customElements.define("site-search", SiteSearch);
