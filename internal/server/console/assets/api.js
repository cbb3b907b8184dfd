// The HTTP API. Paths are relative, so the console also works under a proxy's prefix.

const tokenKey = 'gavel.token';

// session is what the token may do, once it is known.
export const session = { access: [] };

export const may = (access) => session.access.includes(access);

// stored reads and writes a browser's storage, which its settings may forbid.
export function stored(key, value, store = 'localStorage') {
  try {
    if (value === undefined) return sessionStorage.getItem(key) ?? localStorage.getItem(key);
    if (value === null) [sessionStorage, localStorage].forEach((s) => s.removeItem(key));
    else window[store].setItem(key, value);
  } catch {
    // It then lasts as long as the page.
  }
  return null;
}

let token = stored(tokenKey);

export function setToken(value, remember) {
  token = value;
  stored(tokenKey, null);
  if (value) stored(tokenKey, value, remember ? 'localStorage' : 'sessionStorage');
}

export const hasToken = () => Boolean(token);

// Problem is an error from the service. Its status is 0 if there was no reply.
export class Problem extends Error {
  constructor(status, detail) {
    super(detail.charAt(0).toUpperCase() + detail.slice(1));
    this.status = status;
  }
}

async function call(path, query, options) {
  const url = new URL(`v1/${path}`, document.baseURI);
  for (const [name, values] of Object.entries(query)) {
    for (const value of [values].flat()) if (value) url.searchParams.append(name, value);
  }
  const headers = { 'Content-Type': 'application/json', ...(token && { Authorization: `Bearer ${token}` }) };
  const response = await fetch(url, { ...options, headers }).catch(() => {
    throw new Problem(0, 'the service cannot be reached');
  });
  const body = await response.json().catch(() => null);
  if (!response.ok || !body) throw new Problem(response.status, body?.detail ?? `the service replied ${response.status}`);
  return body;
}

export const get = (path, query = {}, signal) => call(path, query, { signal });

export const post = (path, query, data) => call(path, query, { method: 'POST', body: JSON.stringify(data) });

// under is a list's path in one pipeline, or across all. The id of a review or
// a batch goes in the query, with - in the path, because a path cannot hold every id.
export const under = (pipeline, path) => (pipeline ? `pipelines/${encodeURIComponent(pipeline)}/${path}` : path);

export const tell = ({ pipeline, review }, what, data, query = {}) => post(under(pipeline, `reviews/-/${what}`), { id: review, ...query }, data);
