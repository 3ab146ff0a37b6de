// The keys inside a box, and the shortcut that opens one.
function listenToKeys(box, signal) {
  const { dialog, node } = box.frame;
  (dialog ?? node).addEventListener("keydown", (event) => onKey(box, event));
  // A page's own shortcuts see only <site-search>, and cannot tell that a field has the focus.
  for (const type of ["keydown", "keyup", "keypress"]) {
    node.addEventListener(type, (event) => {
      if (event.target.matches("input, select") && !isShortcut(event)) event.stopPropagation();
    });
  }
  addEventListener("keydown", (event) => onShortcut(box, event), { signal });
}

function onKey(box, event) {
  // While a word is being composed, as in Japanese, these keys belong to the input method.
  if (event.isComposing || event.keyCode === 229) return;
  const { view, frame } = box;
  const inField = event.target === frame.input;
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (step && (inField || event.target.matches(".view, .hit"))) {
    view.move(step);
  } else if (event.key === "Enter" && inField) {
    // On a touch screen, submitting moves the focus, which hides the keyboard.
    if (view.selected) view.selected.click();
    else box.submit(matchMedia("(pointer: coarse)").matches);
  } else if (event.key === "Escape" && frame.dialog) {
    box.close();
  } else {
    return;
  }
  event.preventDefault();
}

function onShortcut(box, event) {
  if (box.options.has("no-shortcut") || event.defaultPrevented || !isShortcut(event)) return;
  // An editor has its own use for the shortcut. Of several boxes, the open one responds, or else the
  // first that is visible.
  const opened = openBox();
  if (event.composedPath()[0].isContentEditable || (opened ? opened !== box : !isRendered(box))) return;
  event.preventDefault();
  if (opened) box.close();
  else box.open();
}

function isShortcut(event) {
  return (event.ctrlKey || event.metaKey) && !event.altKey && !event.shiftKey && /^k$/i.test(event.key);
}
