// What the boxes on one page share.
const BOXES = new Set(); // those that are in the page now

function openBox() {
  return [...BOXES].find((box) => box.frame.dialog?.open);
}

// The dialogs that keep their search under the same parameter of the URL as this one, itself included.
function dialogsLike({ options }) {
  return [...BOXES].filter((box) => box.frame.dialog && box.options.parameter === options.parameter);
}

// Of those, one shows the search in the URL: the one that made it, unless this screen hides that one.
function dialogToRestore(box, number) {
  const dialogs = dialogsLike(box);
  return [dialogs[number], ...dialogs].find((each) => each && isRendered(each));
}

// The script may run before the rest of the page has arrived, with its other boxes and this one's
// children.
function whenParsed(callback, signal) {
  const call = () => signal.aborted || callback();
  if (document.readyState === "loading") document.addEventListener("readystatechange", call, { once: true });
  else queueMicrotask(call);
}
