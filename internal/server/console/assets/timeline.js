import { h } from './dom.js';
import { between, exact, span, when } from './format.js';
import { card, some } from './parts.js';

export function timeline({ timeline: steps, opened_at: opened, due }) {
  const [listed, more] = some('timeline', steps, 50);
  const offset = (time) => (between(opened, time) < 0 ? 'earlier' : `+${span(between(opened, time))}`);
  return card('Timeline', h('ol.timeline',
    listed.map(({ sequence, time, tone, who, text, note }) =>
      h('li', { key: sequence, class: tone }, h('', h('b', who), ' ', text, h('.muted.small.note', note)),
        h('span.muted.small', { title: exact(time) }, time === opened ? when(time) : offset(time)))),
    due && h('li.ahead', { key: 'due' }, h('.muted', 'Deadline'), h('span.muted.small', when(due)))), more);
}
