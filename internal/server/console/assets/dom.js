// Elements are made only here, and strings only ever become text nodes.

// Control characters, and the marks that reorder the text around them.
const unsafe = /[\u0000-\u0008\u000b-\u001f\u007f-\u009f\u202a-\u202e\u2066-\u2069]/g;

export const plain = (text) => String(text).replace(unsafe, '');

// h('a.row.muted', {href, onclick}, ...children). Children that are false, empty or missing are left out.
export function h(selector, ...children) {
  const [tag, ...classes] = selector.split('.');
  const element = document.createElement(tag || 'div');
  const properties = children[0]?.constructor === Object ? children.shift() : {};
  const className = [...classes, properties.class].filter(Boolean).join(' ');
  for (const [name, value] of Object.entries({ ...properties, class: className || null })) {
    if (value == null || value === false) continue;
    if (name.startsWith('on')) element[name] = value;
    else if (name === 'vars') setVars(element, value);
    else element.setAttribute(name, value === true ? '' : plain(value));
  }
  append(element, children);
  return element;
}

// The content security policy forbids style attributes, but not the object model.
function setVars(element, vars) {
  for (const [name, value] of Object.entries(vars)) element.style.setProperty(`--${name}`, Number(value) || 0);
}

function append(element, children) {
  for (const child of children.flat(Infinity)) {
    if (child instanceof Node) element.append(child);
    else if (child || child === 0) element.append(plain(child));
  }
}

const paths = {
  reviews: 'M4 6h16M4 12h16M4 18h10',
  inbox: 'M3 13l3-8h12l3 8v6H3zM3 13h5l1.5 3h5l1.5-3h5',
  batches: 'M12 4l9 4.5-9 4.5-9-4.5zM3 12.5l9 4.5 9-4.5M3 16.5l9 4.5 9-4.5',
  judges: 'M5 20V12M12 20V4M19 20V9',
  refusals: 'M12 3a9 9 0 100 18 9 9 0 000-18zM5.7 5.7l12.6 12.6',
  settings: 'M4 7h9M17 7h3M4 17h3M11 17h9M15 5a2 2 0 100 4 2 2 0 000-4zM9 15a2 2 0 100 4 2 2 0 000-4z',
  publishers: 'M21 3L3 10l7 4 4 7zM21 3L10 14',
  theme: 'M12 3a9 9 0 100 18 9 9 0 000-18zM12 3v18M12 8h8M12 12h9M12 16h8',
  good: 'M5 12.5l4.5 4.5L19 7.5',
  bad: 'M6.5 6.5l11 11M17.5 6.5l-11 11',
  warning: 'M12 5v9M12 18.5v.5',
  muted: 'M6 12h12',
  voted: 'M12 9a3 3 0 100 6 3 3 0 000-6z',
  busy: 'M12 3a9 9 0 100 18 9 9 0 000-18zM12 7.5V12l3 2',
};

export function icon(name) {
  const namespace = 'http://www.w3.org/2000/svg';
  const svg = document.createElementNS(namespace, 'svg');
  svg.setAttribute('viewBox', '0 0 24 24');
  svg.setAttribute('aria-hidden', 'true');
  svg.appendChild(document.createElementNS(namespace, 'path')).setAttribute('d', paths[name] ?? '');
  return svg;
}

// show makes an element's children like the given ones, and keeps the elements that it can, so that
// new data disturbs no focus, selection, open fold, error or half-typed answer. A `key` ties an element to its data.
export function show(parent, children) {
  patchChildren(parent, h('', children));
}

const kindOf = (node) => `${node.nodeName} ${node.getAttribute?.('key') ?? ''}`;

function patchChildren(parent, fresh) {
  const spare = Map.groupBy([...parent.childNodes].reverse(), kindOf);
  const wanted = [...fresh.childNodes].map((node) => patch(spare.get(kindOf(node))?.pop(), node));
  for (const node of [...spare.values()].flat()) node.remove();
  const focused = document.activeElement;
  let place = parent.firstChild;
  for (const node of wanted) {
    if (node === place) place = place.nextSibling;
    else parent.insertBefore(node, place);
  }
  if (focused?.isConnected && focused !== document.activeElement) focused.focus({ preventScroll: true });
}

function patch(old, fresh) {
  if (!old) return fresh;
  // An alert holds a form's error, which new data must not wipe out.
  if (old.role === 'alert') return old;
  if (old.nodeType === Node.TEXT_NODE) {
    if (old.data !== fresh.data) old.data = fresh.data;
    return old;
  }
  for (const name of new Set([...old.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    if (name === 'open' || name === 'aria-busy' || value === old.getAttribute(name)) continue;
    if (name === 'style') old.style.cssText = fresh.style.cssText;
    else if (value === null) old.removeAttribute(name);
    else old.setAttribute(name, value);
  }
  for (const handler of ['onclick', 'oninput', 'onsubmit']) old[handler] = fresh[handler];
  patchChildren(old, fresh);
  return old;
}
