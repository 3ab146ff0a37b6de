// The parts of the box that outlast a search: the field, and the button and dialog around it.
const IS_APPLE = /Mac|iPhone|iPad/.test(navigator.platform);
const KEY_HINTS = { move: "↑↓", choose: "↵", dismiss: "Esc" };

class Frame {
  node;
  input;
  dialog;
  #box;
  #labels = []; // functions that each put a text in its place

  constructor(box) {
    this.#box = box;
    const inline = box.options.has("inline");
    const parts = [this.#buildField(inline), box.view.node, box.view.status];
    this.dialog = inline ? null : this.#buildDialog(parts);
    const children = inline ? parts : [this.#buildLauncher(), this.dialog];
    this.node = element("div", { class: inline ? "frame inline" : "frame" }, children);
  }

  // The texts are put in place, so that a translation can arrive while a visitor is typing.
  translate() {
    const { i18n, options } = this.#box;
    for (const label of this.#labels) label(i18n);
    this.node.lang = i18n.language;
    this.node.dir = i18n.translation.direction === "rtl" && !options.has("dir") ? "rtl" : "";
  }

  showWaiting(isWaiting) {
    this.node.classList.toggle("waiting", isWaiting);
  }

  fitTo(isFullResults, hasOptions) {
    if (!this.dialog) return;
    this.dialog.classList.toggle("wide", isFullResults);
    this.input.setAttribute("aria-expanded", hasOptions);
    if (hasOptions) this.input.setAttribute("aria-controls", "options");
    else this.input.removeAttribute("aria-controls");
  }

  #labelled(node, property, key, ownText) {
    this.#labels.push((i18n) => (node[property] = ownText ?? i18n.text(key)));
    return node;
  }

  #text(key, attributes = {}, ownText = null) {
    return this.#labelled(element("span", attributes), "textContent", key, ownText);
  }

  #buildField(inline) {
    const box = this.#box;
    this.input = element("input", {
      type: "search",
      part: "input",
      maxlength: MAX_QUERY,
      autocomplete: "off",
      autocapitalize: "off",
      spellcheck: "false",
      enterkeyhint: "search",
      ...(inline ? {} : { role: "combobox", "aria-autocomplete": "list", "aria-expanded": "false" }),
      oninput: () => box.readInput(),
    });
    this.#labelled(this.input, "ariaLabel", "search");
    this.#labelled(this.input, "placeholder", "placeholder", box.options.get("placeholder"));
    const clear = () => {
      this.input.value = "";
      this.input.focus();
      box.readInput();
    };
    return element(
      "div",
      { class: "field", part: "field", role: "search" },
      icon("search"),
      this.input,
      this.#text("searching", { class: "progress", "aria-hidden": "true" }),
      this.#labelled(button({ class: "clear", onclick: clear }, icon("cross")), "ariaLabel", "clear"),
      !inline && button({ class: "close", onclick: () => box.close() }, this.#text("close")),
    );
  }

  #buildLauncher() {
    const { options } = this.#box;
    const hasShortcut = !options.has("no-shortcut");
    return button(
      {
        class: "launcher",
        part: "button",
        "aria-haspopup": "dialog",
        "aria-keyshortcuts": hasShortcut && "Control+K Meta+K",
        onclick: () => this.#box.open(),
      },
      icon("search"),
      this.#text("search", { class: "label" }, options.get("placeholder")),
      hasShortcut && element("kbd", { "aria-hidden": "true" }, IS_APPLE ? "⌘ K" : "Ctrl K"),
    );
  }

  #buildDialog(parts) {
    const hints = Object.entries(KEY_HINTS).map(([name, keys]) =>
      element("span", {}, element("kbd", {}, keys), this.#text(name)),
    );
    const attributes = {
      part: "dialog",
      oncancel: () => this.#box.close(),
      onmousedown: (event) => event.target === this.dialog && this.#box.close(),
    };
    const footer = element("div", { class: "hints", "aria-hidden": "true" }, hints);
    return this.#labelled(element("dialog", attributes, parts, footer), "ariaLabel", "search");
  }
}
