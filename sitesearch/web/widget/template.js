// Fills an owner's <template> with a hit. A page's text goes only where it cannot become markup,
// script or style: into text nodes, attributes that hold plain text, and checked addresses.
const PLACEHOLDER = /\{\{\s*([^{}]+?)\s*\}\}/g;
const TEXT_ATTRIBUTE = /^(alt|title|class|part|lang|dir|datetime|value|aria-.+|data-.+)$/;
const ADDRESS_ATTRIBUTES = { A: "href", IMG: "src" };

// `activate` is called with each link that leads to the hit.
function fillTemplate(template, i18n, hit, activate) {
  const content = (name) => fieldContent(i18n, hit, name);
  const copy = template.content.cloneNode(true);
  // The nodes are listed before any is filled, so that braces in a page's text are no placeholders.
  const elements = [...copy.querySelectorAll("*")];
  const texts = [copy, ...elements]
    .filter((node) => !["style", "script"].includes(node.localName))
    .flatMap((node) => [...node.childNodes].filter((child) => child.nodeType === Node.TEXT_NODE));
  for (const node of elements) {
    if (node.dataset?.if && !content(node.dataset.if)) node.remove();
    for (const { name, value } of [...node.attributes]) {
      if (value.match(PLACEHOLDER)) fillAttribute(node, name, value, (field) => plainText(content(field)));
    }
    if (node.tagName === "A" && node.getAttribute("href") === hitAddress(hit)) activate(node);
    if (node.tagName === "IMG") prepareImage(node);
  }
  for (const text of texts) {
    const filled = (name) => (name === "image" ? pictureTile(hit, content(name)) : content(name));
    text.replaceWith(...text.data.split(PLACEHOLDER).flatMap((piece, at) => (at % 2 ? filled(piece) : piece)));
  }
  return copy;
}

function fillAttribute(node, name, pattern, textOf) {
  node.removeAttribute(name);
  if (TEXT_ATTRIBUTE.test(name)) {
    node.setAttribute(name, pattern.replace(PLACEHOLDER, (_, field) => textOf(field)));
  } else if (name === ADDRESS_ATTRIBUTES[node.tagName]) {
    const address = fillAddress(pattern.trim(), textOf);
    if (address) node.setAttribute(name, address);
  } else {
    warnOwner(`a template may not put a page's text into the ${name} attribute of <${node.localName}>.`);
  }
}

// A placeholder at the start gives a whole address. Anywhere else it is one part, and is escaped.
function fillAddress(pattern, textOf) {
  const address = pattern.replace(PLACEHOLDER, (_, field, at) =>
    at ? encodeURIComponent(textOf(field)) : textOf(field),
  );
  if (pattern.startsWith("{{")) return isWebAddress(address) && address;
  const isSafe = URL.canParse(address, document.baseURI) &&
    /^(https?|mailto|tel):$/.test(new URL(address, document.baseURI).protocol);
  return isSafe && address;
}

// A picture that is missing or fails keeps its place as a plain tile, with no broken-image sign.
function prepareImage(image) {
  const blank = () => {
    image.removeAttribute("src");
    image.alt = "";
    image.classList.add("failed");
  };
  image.referrerPolicy ||= "no-referrer";
  if (image.hasAttribute("src")) image.addEventListener("error", blank, { once: true });
  else blank();
}

function plainText(content) {
  return [content].flat().map((piece) => piece.textContent ?? piece).join("");
}
