// A route is #/SECTION/PIPELINE/ID?QUERY, with each part percent-encoded.

export function link(section, pipeline, id, query = {}) {
  const path = [section, pipeline, id].filter(Boolean).map(encodeURIComponent).join('/');
  const search = String(new URLSearchParams(Object.entries(query).filter(([, value]) => value)));
  return `#/${path}${search && `?${search}`}`;
}

function decode(part) {
  try {
    return decodeURIComponent(part);
  } catch {
    return part;
  }
}

export function current() {
  const [path, search = ''] = location.hash.replace(/^#\/?/, '').split('?');
  const [section, pipeline, ...id] = path.split('/').map(decode);
  const route = { section: section || 'reviews', pipeline, id: id.join('/'), query: Object.fromEntries(new URLSearchParams(search)) };
  route.with = (changes) => link(route.section, pipeline, route.id, { ...route.query, cursor: '', ...changes });
  return route;
}

// refresh has the page load its data again, at once.
export const refresh = () => window.dispatchEvent(new Event('refresh'));

// redraw has the page draw the data that it has again.
export const redraw = () => window.dispatchEvent(new Event('redraw'));
