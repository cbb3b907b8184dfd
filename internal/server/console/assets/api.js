// The HTTP API. Paths are relative, so the console also works under a proxy's prefix.

const tokenKey = 'gavel.token';
const signedInKey = 'gavel.signed-in';
const signedOutKey = 'gavel.signed-out';

// A little longer than the service's own limit for a call.
const callTimeout = 65_000;

// session is what the token may do, once it is known.
export const session = { access: [] };

export const may = (access) => session.access.includes(access);

// maySend also asks whether the token is bound to another sender.
export const maySend = (sender) => may('write') && (!session.sender || session.sender.trim().toLowerCase() === sender);

// stored reads and writes a browser's storage, which its settings may forbid.
export function stored(key, value, store = 'localStorage') {
  try {
    if (value === undefined) return sessionStorage.getItem(key) ?? localStorage.getItem(key);
    if (value === null) [sessionStorage, localStorage].forEach((s) => s.removeItem(key));
    else window[store].setItem(key, value);
  } catch {
    // With no storage, a value lasts only as long as the page.
  }
  return null;
}

let token = stored(tokenKey);
let signedInAt = Number(stored(signedInKey));

export function setToken(value, remember) {
  token = value;
  signedInAt = Math.max(Date.now(), Number(stored(signedOutKey)) + 1);
  for (const [key, content] of [[tokenKey, value], [signedInKey, signedInAt]]) {
    stored(key, null);
    if (value) stored(key, content, remember ? 'localStorage' : 'sessionStorage');
  }
}

// signOut leaves its time where every tab can read it, also one that is asleep now.
export function signOut() {
  stored(signedOutKey, Math.max(Date.now(), signedInAt));
  setToken(null);
  location.reload();
}

function followSignOut() {
  const signedOutAt = stored(signedOutKey);
  if (!token || !signedOutAt || Number(signedOutAt) < signedInAt) return;
  setToken(null);
  location.reload();
}

window.addEventListener('storage', followSignOut);

export const hasToken = () => Boolean(token);

// Problem is an error from the service. Its status is 0 if there was no reply. For an erased review, it has the tombstone.
export class Problem extends Error {
  constructor(status, detail, erased) {
    // A key such as limits.open_reviews keeps its spelling.
    super(detail.replace(/^[a-z](?=[a-z]*[ :,])/, (letter) => letter.toUpperCase()));
    this.status = status;
    this.erased = erased;
    this.refused = status >= 400 && status < 500;
  }
}

async function call(path, query, options) {
  followSignOut();
  const url = new URL(`v1/${path}`, document.baseURI);
  for (const [name, values] of Object.entries(query)) {
    for (const value of [values].flat()) if (value) url.searchParams.append(name, value);
  }
  const headers = { 'Content-Type': 'application/json', ...(token && { Authorization: `Bearer ${token}` }), ...options.headers };
  const signal = AbortSignal.any([AbortSignal.timeout(callTimeout), options.signal].filter(Boolean));
  const response = await fetch(url, { ...options, headers, signal }).catch(() => {
    throw new Problem(0, 'the service cannot be reached');
  });
  const body = await response.json().catch(() => null);
  if (!response.ok || !body) throw new Problem(response.status, body?.detail ?? `the service replied ${response.status}`, body?.erased);
  return body;
}

export const get = (path, query = {}, signal) => call(path, query, { signal });

// unconfirmed has the idempotency key of each write that got no clear reply. Sent again with that key, it is recorded once.
const unconfirmed = new Map();

export async function post(path, query, data) {
  const write = JSON.stringify([path, query, data]);
  const key = unconfirmed.get(write) ?? crypto.getRandomValues(new Uint32Array(4)).join('-');
  try {
    const reply = await call(path, query, { method: 'POST', body: JSON.stringify(data), headers: { 'Idempotency-Key': key } });
    unconfirmed.clear();
    return reply;
  } catch (problem) {
    if (!problem.refused) unconfirmed.set(write, key);
    throw afterWrite(problem);
  }
}

const afterWrite = (problem) => (problem.refused ? problem : new Problem(problem.status, `${problem.message}. This may have been recorded; it is safe to send it again unchanged.`));

// change replaces or deletes what has the given version. With no version, it only creates.
export const change = (method, path, version, data) =>
  call(path, {}, { method, body: JSON.stringify(data), headers: version && { 'If-Match': `"${version}"` } }).catch((problem) => {
    throw afterWrite(problem);
  });

// under is a list's path in one pipeline, or across all. The id of a review or
// a batch goes in the query, with - in the path, because a path cannot hold every id.
export const under = (pipeline, path) => (pipeline ? `pipelines/${encodeURIComponent(pipeline)}/${path}` : path);

export const tell = ({ pipeline, review }, what, data, query = {}) => post(under(pipeline, `reviews/-/${what}`), { id: review, ...query }, data);

// read fetches a review, or a part of one such as '/findings'.
export const read = ({ pipeline, review }, part = '', query = {}, signal) => get(under(pipeline, `reviews/-${part}`), { id: review, ...query }, signal);

// act sends something to a review, reads the review (or a part of it) back, and returns what describe makes of that.
export async function act(review, what, data, describe, part) {
  await tell(review, what, data);
  return read(review, part).then(describe, () => 'It is recorded, but the result cannot be read yet.');
}
