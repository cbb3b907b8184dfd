// Where the reader was on each page of the tab's history, so that Back returns there.

const places = new Map();
let entry;
let pending;

history.scrollRestoration = 'manual';

// arrive notes the place on the page that is being left, and looks up that of the page to come.
export function arrive() {
  places.set(entry, { top: window.scrollY, row: document.activeElement?.closest('a.row')?.getAttribute('key') });
  entry = history.state ?? Math.random();
  history.replaceState(entry, '');
  pending = places.get(entry);
}

// returnToPlace is called once the page is drawn. It reports whether the reader has been there before.
export function returnToPlace() {
  if (!pending) return false;
  const { top, row } = pending;
  pending = undefined;
  window.scrollTo(0, top);
  [...document.querySelectorAll('a.row')].find((link) => link.getAttribute('key') === row)?.focus({ preventScroll: true });
  return true;
}
