// The list of reviews.

import { get, under } from './api.js';
import { h } from './dom.js';
import { when } from './format.js';
import { empty, heading, pager, standing, tabs } from './parts.js';
import { link } from './route.js';

const views = new Map([
  ['', ['All', {}]],
  ['open', ['Unfinished', { phase: 'unfinished' }]],
  ['pass', ['Passed', { standing: 'pass' }]],
  ['fail', ['Failed', { standing: 'fail' }]],
  ['none', ['No result', { standing: 'none' }]],
  ['degraded', ['Degraded', { degraded: 'true' }]],
]);

// A call reads only so far back. A whole id needs no search, so it is found at any depth.
async function byID(pipeline, id, signal) {
  const names = pipeline ? [pipeline] : (await get('pipelines', {}, signal)).pipelines.slice(0, 20).map(({ name }) => name);
  const found = await Promise.all(names.map((name) => get(under(name, 'reviews/-'), { id }, signal).catch(() => null)));
  return found.filter(Boolean);
}

function seats({ seats, heard }) {
  const dots = seats <= 9 && h('span.dots', { 'aria-hidden': 'true' }, Array.from({ length: seats }, (_, i) => h('i', { class: i < heard && 'heard' })));
  return h('span.seats', { title: `${heard} of ${seats} seats heard` }, dots, `${heard}/${seats}`);
}

const row = (review, route) =>
  h('a.row.review', { key: `${review.pipeline} ${review.review}`, href: link('reviews', review.pipeline, review.review) },
    h('.what', h('.title', review.title),
      h('.muted.small.line', !route.pipeline && `${review.pipeline} · `, review.review !== review.title && [h('code', review.review), ' · '], review.policy)),
    h('.state', standing(review)),
    seats(review),
    h('.muted.small.time', review.phase === 'open' ? ['due ', when(review.due)] : when(review.decided_at ?? review.opened_at)));

let typing;

function searchBox(route) {
  function oninput({ target }) {
    const { hash } = location;
    clearTimeout(typing);
    typing = setTimeout(() => hash === location.hash && location.replace(route.with({ search: target.value.trim() })), 200);
  }
  const box = document.querySelector('[type=search]');
  if (box && box !== document.activeElement) box.value = route.query.search ?? '';
  return h('input', { type: 'search', oninput, value: route.query.search, placeholder: 'Search titles and ids', 'aria-label': 'Search titles and ids', 'aria-keyshortcuts': '/' });
}

function nothing(page, { query }) {
  if (page.next) return empty('Nothing matches so far', 'Only part of the history has been searched.');
  if (query.search || query.view || query.cursor) return empty('Nothing matches', 'Try other words, or another view.');
  return empty('No reviews yet', 'Send a verdict with ', h('code', 'gavel submit'), ', and its review appears here.');
}

export const reviews = {
  async load({ pipeline, query: { search, view, batch, cursor } }, signal) {
    const page = await get(under(pipeline, 'reviews'), { search, batch, cursor, ...views.get(view)?.[1] }, signal);
    if (search && page.next && page.reviews.length === 0 && !cursor && !view && !batch) page.reviews = await byID(pipeline, search, signal);
    return page;
  },

  pause: (_, route) => (route.query.cursor ? 60 : 2),

  draw(page, route) {
    const { batch, view = '', search } = route.query;
    const lead = batch ? ['In the batch ', h('a', { href: link('batches', route.pipeline, batch) }, batch)] : route.pipeline ?? 'All pipelines';
    return [
      heading('Reviews', lead, searchBox(route)),
      tabs('Views', [...views].map(([name, [text]]) => [text, route.with({ view: name }), name === view])),
      page.reviews.length > 0 ? h('.card.rows', page.reviews.map((review) => row(review, route))) : nothing(page, route),
      pager(route, page.next, search || view ? 'Look further back' : 'Older'),
    ];
  },
};
