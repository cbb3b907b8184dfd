// What several pages draw.

import { h, icon } from './dom.js';
import { number, phrase } from './format.js';
import { link, redraw } from './route.js';

export const badge = (tone, text) => h('span.badge', { class: tone }, icon(tone), h('span', text));

export const tag = (text, tone) => h('span.tag', { class: tone }, text);

// standing is where the service says that a review stands.
export const standing = ({ state, flags }) => [badge(state.tone, state.text), flags.map(({ text, tone }) => tag(text, tone))];

export const reviewLink = (pipeline, review, text = h('code', review)) => h('a', { href: link('reviews', pipeline, review) }, text);

export const place = ({ path, line }) => path && h('code', line ? `${path}:${line}` : path);

export const heading = (title, lead, ...rest) => h('.heading', h('', h('h1', title), lead && h('p.muted', lead)), rest);

export const card = (title, ...body) => h('section.card', { key: title }, title && h('h2', title), body);

export const empty = (title, ...advice) => h('.card.empty', h('h2', title), h('p.muted', advice));

export const notice = (tone, ...text) => h('.notice', { class: tone }, icon(tone), h('', text));

export const tile = (name, value, ...note) => h('.card.tile', h('.muted', name), h('.figure', value), h('.muted.small', note));

// facts takes [name, value] pairs, and leaves out those with no value.
export const facts = (pairs) => h('dl.facts', pairs.map(([name, value]) => (value || value === 0) && [h('dt', name), h('dd', value)]));

// tabs takes [text, href, selected] triples.
export const tabs = (label, choices) =>
  h('nav.tabs', { 'aria-label': label }, choices.map(([text, href, selected]) => h('a', { href, 'aria-current': selected && 'page' }, text)));

// bar shows shares of a total, as [tone, amount, name] triples.
export function bar(total, parts) {
  const present = parts.filter(([, amount]) => amount > 0);
  const label = present.map(([, amount, name]) => `${number(amount)} ${name}`).join(', ') || 'none';
  return h('.bar', { role: 'img', 'aria-label': label, title: label }, present.map(([tone, amount]) => h('span', { class: tone, vars: { share: amount / total } })));
}

// measure is a named bar, with its figures beside it.
export const measure = (name, total, parts, ...figures) => h('.measure', h('.name', name), bar(total, parts), h('.value', figures));

export const legend = (parts) => h('.legend', parts.map(([tone, text]) => h('span', h('i', { class: tone }), text)));

// table scrolls by itself where it must, so it takes the focus.
export const table = (head, rows) =>
  h('.scroll', { tabindex: 0 }, h('table', h('thead', h('tr', head.map((name) => h('th', { scope: 'col' }, name)))),
    h('tbody', rows.map((row) => h('tr', row.map((cell) => h('td', cell)))))));

export const pager = (route, next, older = 'Older', first = 'Newest') =>
  (route.query.cursor || next) && h('.pager',
    route.query.cursor && h('a.button', { href: route.with({}) }, first),
    next && h('a.button', { href: route.with({ cursor: next }) }, older));

const shown = new Map();

export const forgetShown = () => shown.clear();

// some gives the start of a list that may have 100,000 entries, and a button for more.
export function some(name, list, step = 100) {
  const limit = shown.get(name) ?? step;
  const onclick = () => {
    shown.set(name, limit + 5 * step);
    redraw();
  };
  return [list.slice(0, limit), list.length > limit && h('button.more', { type: 'button', onclick }, `Show more (${number(list.length - limit)} left)`)];
}

// value shows any JSON. Only a web address becomes a link, and its text is where it leads.
export function value(data) {
  if (typeof data === 'string') {
    const url = /^https?:\/\/\S+$/.test(data) && URL.parse(data);
    return url && !url.username && !url.password ? h('a', { href: url.href, rel: 'noreferrer' }, url.href) : h('span.words', data);
  }
  if (Array.isArray(data) && data.every((part) => typeof part === 'string')) return data.join(', ');
  return data !== null && typeof data === 'object' ? h('pre', JSON.stringify(data, null, 2)) : String(data);
}

export const members = (data) => facts(Object.entries(data).slice(0, 100).map(([name, part]) => [phrase(name), value(part)]));
