// The publishers, with the deliveries that are stuck or parked.

import { get, may, post } from './api.js';
import { h } from './dom.js';
import { number, when } from './format.js';
import { ask, form } from './forms.js';
import { badge, empty, facts, heading, notice, some, tag } from './parts.js';
import { link } from './route.js';

const path = (name, what) => `publishers/${encodeURIComponent(name)}/${what}`;

const command = (name, what, event) => post(path(name, what), { event }).then(({ text }) => text);

const button = (text, send) => may('override') && form({ key: text }, send, h('button', text));

const about = (p) => [`The ${p.event} of `, h('a', { href: link(p.event === 'batch' ? 'batches' : 'reviews', p.pipeline, p.review) }, h('code', p.review))];

const discard = (p) => ask({
  title: 'Discard this delivery', action: 'Discard', lead: `${p.publisher} will never get it. The review does not change.`,
  fields: h('blockquote', h('', about(p))),
  send: () => command(p.publisher, 'discard', p.id),
});

const parkedEvent = (p) =>
  h('.entry.parked', { key: p.id },
    h('.top', h('', about(p), ' ', p.retrying && tag('Retrying', 'busy')),
      may('override') && h('.actions', button('Retry', () => command(p.publisher, 'retry', p.id)), h('button', { type: 'button', onclick: () => discard(p) }, 'Discard'))),
    h('p.muted.small', 'Parked ', when(p.parked_at), ': ', p.reason));

function parked({ name, list, parked: total }) {
  const [rows, more] = some(name, list, 10);
  return h('', h('.top.parked-head', h('h3', `${number(total)} parked`), button('Retry all', () => command(name, 'retry'))), rows.map(parkedEvent), more,
    total > list.length && h('p.muted.small', `Only the oldest ${number(list.length)} are listed.`));
}

const stuck = ({ name, stuck: event }) => [
  h('p', about(event), ' is stuck', event.events > 1 && `, with ${number(event.events - 1)} more`, '. Event ', h('code', event.id), '. Next try: ', when(event.next_try), '.'),
  may('override') && h('.actions', button('Retry now', () => command(name, 'retry')), button('Park it and go on', () => command(name, 'skip'))),
];

function publisher(p) {
  const failing = p.state === 'failing';
  return h('section.card.publisher', { key: p.name },
    h('.top', h('h2', p.name, ' ', tag(p.kind)), h('.state', badge(p.condition.tone, p.condition.text))),
    failing && [notice('bad', 'It began to fail ', when(p.failing_since), ': ', p.last_error), p.stuck && stuck(p)],
    facts([
      ['Waiting', number(p.lag)],
      ['Last delivery', p.delivered_at ? when(p.delivered_at) : 'none yet'],
      ['Last error', !failing && p.last_error && [when(p.last_error_at), ': ', p.last_error]],
    ]),
    p.list.length > 0 && parked(p));
}

export const publishers = {
  async load(_, signal) {
    const { publishers: all } = await get('publishers', {}, signal);
    return Promise.all(all.map(async (p) => ({ ...p, list: p.parked > 0 ? (await get(path(p.name, 'parked'), {}, signal)).parked : [] })));
  },

  draw: (all) => [
    heading('Publishers', 'Where decisions are delivered'),
    all.length > 0 ? h('.stack', all.map(publisher)) : empty('No publishers', 'Add Slack, a webhook or storage under ', h('code', 'publishers'), ' in the config file.'),
  ],
};
