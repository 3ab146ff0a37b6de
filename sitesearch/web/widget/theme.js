const SYSTEM_IS_DARK = matchMedia("(prefers-color-scheme: dark)");

// By default the box follows its page, not the system: a site with no dark theme gets no dark box.
// An inline box follows the place where it stands, and a dialog the page as a whole.
function shouldUseDark(box) {
  const theme = box.options.get("theme");
  if (theme === "system") return SYSTEM_IS_DARK.matches;
  if (theme === "dark" || theme === "light") return theme === "dark";
  return looksDark(box.options.has("inline") ? box : pageAround(box));
}

// A dark theme is often set on a wrapper and not on <body>. A dark header alone makes no dark page,
// and nor does a dark frame around light content. So this is the innermost element that fills the page.
function pageAround(box) {
  const area = (node) => node.offsetWidth * node.offsetHeight;
  const fillsPage = (node) => area(node) > area(document.body) / 2;
  const innermost = (node) => {
    const content = [...node.children].find((child) => child.querySelector("p") && fillsPage(child));
    return content ? innermost(content) : node;
  };
  const main = [...document.querySelectorAll("main, [role=main]")].find(isRendered);
  return main ?? innermost(ancestorsOf(box).slice(1).find(fillsPage) ?? box);
}

// Many pages colour only the background of a wrapper, and the text of each element inside it.
function looksDark(node) {
  if (colourOf(getComputedStyle(node).color).brightness > 140) return true;
  for (const { backgroundColor, backgroundImage } of ancestorsOf(node).map((each) => getComputedStyle(each))) {
    const { brightness, alpha } = colourOf(backgroundColor);
    if (backgroundImage !== "none") break;
    if (alpha > 0.5) return brightness < 90;
  }
  return false;
}

function colourOf(colour) {
  let channels = colour.startsWith("rgb") && colour.match(/[\d.]+/g);
  if (!channels) {
    const canvas = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
    canvas.fillStyle = colour;
    canvas.fillRect(0, 0, 1, 1);
    channels = [...canvas.getImageData(0, 0, 1, 1).data];
    channels[3] /= 255;
  }
  const [red, green, blue, alpha = 1] = channels;
  return { brightness: 0.3 * red + 0.59 * green + 0.11 * blue, alpha };
}

// Calls `changed` whenever the theme or the language around the box may have changed.
function watchSurroundings(box, changed, signal) {
  const observer = new MutationObserver(changed);
  for (const node of ancestorsOf(box).slice(1)) {
    observer.observe(node, { attributes: true });
    // A page may fade from one theme into the other.
    node.addEventListener("transitionend", (event) => event.target === node && changed(), { signal });
  }
  signal.addEventListener("abort", () => observer.disconnect());
  SYSTEM_IS_DARK.addEventListener("change", changed, { signal });
  addEventListener("load", changed, { signal });
}
