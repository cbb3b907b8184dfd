// What an operator looks at: refused events, and the publishers.

import { get, under } from './api.js';
import { h } from './dom.js';
import { number, when } from './format.js';
import { badge, empty, facts, heading, notice, pager, reviewLink, some, table, tag } from './parts.js';
import { link } from './route.js';

const refusal = (r) =>
  h('.row.refusal', { key: r.sequence },
    h('.state', tag(r.code, r.code === 'late' ? 'warning' : 'bad')),
    h('.what', h('.words', r.message), h('.muted.small', r.pipeline, ' · ', h('b', r.sender), r.review && [' · ', reviewLink(r.pipeline, r.review)], ` · sequence\u00a0${r.sequence}`)),
    h('.muted.small.time', when(r.time)));

export const refusals = {
  load: ({ pipeline, query: { cursor } }, signal) => get(under(pipeline, 'refusals'), { cursor }, signal),

  draw: (page, route) => [
    heading('Refusals', `Events that were stored but not counted, in ${route.pipeline ?? 'all pipelines'}`),
    page.refusals.length > 0
      ? h('.card.rows', page.refusals.map(refusal))
      : empty(page.next ? 'None in this part of the history' : 'Nothing has been refused', 'A refused event is listed here with its mend.'),
    pager(route, page.next),
  ],
};

const about = (p) => h('a', { href: link(p.event === 'batch' ? 'batches' : 'reviews', p.pipeline, p.review) }, h('code', p.review));

function parked({ name, list }) {
  const [rows, more] = some(name, list, 10);
  return [
    table(['Parked', 'About', 'Why', 'When'], rows.map((p) => [p.event, about(p), [p.reason, p.retrying && [' ', tag('Retrying', 'busy')]], when(p.parked_at)])),
    more, h('p.muted.small', 'Once the cause is mended: ', h('code', `gavel publishers retry ${name}`)),
  ];
}

function publisher(p) {
  const state = { ok: badge('good', 'Running'), failing: badge('bad', 'Failing'), stopped: badge('warning', 'Not running') }[p.state];
  const failing = p.state === 'failing';
  return h('section.card.publisher', { key: p.name },
    h('.top', h('h2', p.name, ' ', tag(p.kind)), h('.state', p.parked > 0 && tag(`${number(p.parked)} parked`, 'warning'), state)),
    failing && notice('bad', 'It began to fail ', when(p.failing_since), ': ', p.last_error),
    facts([
      ['Waiting', number(p.lag)],
      ['Last delivery', p.delivered_at ? when(p.delivered_at) : 'none yet'],
      ['Last error', !failing && p.last_error && [when(p.last_error_at), ': ', p.last_error]],
    ]),
    p.list?.length > 0 && parked(p));
}

export const publishers = {
  async load(_, signal) {
    const { publishers: all } = await get('publishers', {}, signal);
    return Promise.all(all.map(async (p) => ({ ...p, list: p.parked > 0 ? (await get(`publishers/${encodeURIComponent(p.name)}/parked`, {}, signal)).parked : [] })));
  },

  draw: (all) => [
    heading('Publishers', 'Where decisions are delivered'),
    all.length > 0 ? h('.stack', all.map(publisher)) : empty('No publishers', 'Add Slack, a webhook or storage under ', h('code', 'publishers'), ' in the config file.'),
  ],
};
