import { get, under } from './api.js';
import { baselineCard, comparisonQuery } from './baseline.js';
import { costTable } from './costs.js';
import { h } from './dom.js';
import { between, count, exact, number, phrase, span, when } from './format.js';
import { badge, bar, card, empty, heading, legend, measure, notice, tabs, tile } from './parts.js';
import { refusalGroups } from './refusals.js';
import { link, redraw } from './route.js';

const size = (b) => Math.max(b.expected, b.reviews);

const shares = (b) => [
  ['good', b.gates.pass, 'passed'], ['bad', b.gates.fail, 'failed'], ['muted', b.gates.none, 'no result'], ['busy', b.reviews - b.decided, 'open'],
  ['warning', b.trigger ? b.result.absent : 0, 'never came'],
];

const state = (b) => badge(b.state.tone, b.state.text);

const row = (b) =>
  h('a.row.batch', { key: `${b.pipeline} ${b.batch}`, href: link('batches', b.pipeline, b.batch) },
    h('.what', h('.title', b.title), h('.muted.small.line', b.pipeline, ' · ', h('code', b.batch))),
    h('.state', state(b)),
    h('.progress', bar(size(b), shares(b)), h('.muted.small', `${number(b.decided)} of ${number(size(b))} decided`, `, ${b.result.percent} passed`)),
    h('.muted.small.time', b.trigger ? when(b.finished_at) : ['due ', when(b.deadline)]));

export const batches = {
  load: ({ pipeline }, signal) => get(under(pipeline, 'batches'), { limit: 100 }, signal),

  draw: (list, route) => [
    heading('Batches', route.pipeline ?? 'All pipelines'),
    list.batches.length > 0
      ? h('.card.rows', list.batches.map(row))
      : empty('No batches', 'A batch groups reviews under one deadline. Start one with ', h('code', 'gavel open --batch'), '.'),
    list.more && h('p.muted', 'These are the newest 100.'),
  ],
};

function refused({ pipeline, batch, refused: { refusals, next } }) {
  const older = next && h('p.small', h('a', { href: link('refusals', pipeline, '', { batch, cursor: next }) }, 'Look further back'));
  return card('Refusals', refusals.length > 0 ? refusalGroups(refusals) : h('p.muted', next ? 'None lately.' : 'No event of this batch was refused.'), older);
}

// The costs and the comparison read every decision. So the page does not wait for them, and asks again only
// now and then, since an erasure changes both. The longer one takes, the less often it is asked for.
const slowParts = new WeakMap();

function loadSlowPart(route, name, query, signal) {
  const parts = slowParts.get(route) ?? {};
  slowParts.set(route, parts);
  const began = performance.now();
  if (began < parts[name]?.again) return;
  parts[name] = { ...parts[name], again: Infinity };
  const again = () => performance.now() + Math.max(60_000, 50 * (performance.now() - began));
  get(under(route.pipeline, `batches/-/${name}`), { id: route.id, ...query }, signal)
    .then((data) => (parts[name] = { data, again: again() }), (problem) => (parts[name] = { problem: problem.message }))
    .then(() => signal.aborted || redraw());
}

// result is the one that the address asks for. While a comparison loads, the result without a baseline is not shown in its place.
function result(b, comparison) {
  if (!comparison) return { state: b.state, text: b.result.text };
  if (comparison.problem) return { state: { tone: 'warning', text: 'Not compared' }, text: 'The batch could not be compared with the baseline.' };
  return comparison.data ?? { state: { tone: 'busy', text: 'Comparing' }, text: 'Reading the decisions of both batches…' };
}

export const batch = {
  async load(route, signal) {
    const { pipeline, id } = route;
    const [b, refused] = await Promise.all([get(under(pipeline, 'batches/-'), { id }, signal), get(under(pipeline, 'refusals'), { batch: id, limit: 200 }, signal)]);
    if (!b.trigger) return { ...b, refused };
    const { batches: all } = await get(under(pipeline, 'batches'), { limit: 100 }, signal);
    loadSlowPart(route, 'costs', {}, signal);
    if (route.query.baseline) loadSlowPart(route, 'comparison', comparisonQuery(route), signal);
    return { ...b, refused, others: all.filter((other) => other.trigger && other.batch !== b.batch) };
  },

  pause: (b) => (b.trigger ? 15 : 1),

  draw(b, route) {
    const { costs, comparison } = slowParts.get(route) ?? {};
    const shown = result(b, comparison);
    const reviews = (text, view) => [text, link('reviews', b.pipeline, '', { batch: b.batch, view })];
    const outcomes = Object.entries(b.outcomes).sort((x, y) => y[1] - x[1]).slice(0, 20);
    return [
      heading(b.title, [h('a', { href: link('batches', b.pipeline) }, b.pipeline), ' / ', h('code', b.batch), ` · ${b.policy}`], state(shown)),
      b.trigger && notice(shown.state.tone, shown.text, h('.muted.small', 'This counts decisions, as ', h('code', 'gavel wait --batch'), ' does, and no overrides.')),
      h('.tiles',
        tile('Decided', number(b.decided), `of ${count(size(b), 'review')}`),
        tile('Passed', b.result.percent, `${number(b.gates.pass)} of ${number(size(b))}`),
        tile('Degraded', number(b.degraded), 'lack a vote that mattered'),
        b.trigger ? tile('Took', span(between(b.opened_at, b.finished_at)), b.trigger === 'timeout' ? 'ended at the deadline ' : 'ended ', when(b.finished_at)) : tile('Deadline', when(b.deadline), exact(b.deadline))),
      card('Progress', h('.wide', bar(size(b), shares(b))), legend(shares(b).map(([tone, amount, name]) => [tone, `${number(amount)} ${name}`])),
        tabs('Its reviews', [reviews('All reviews'), reviews('Failed', 'fail'), reviews('No result', 'none'), reviews('Unfinished', 'open'), ['Scorecard', link('judges', b.pipeline, '', { batch: b.batch })]])),
      b.trigger && baselineCard(b, b.others, comparison, route),
      h('.pair',
        card('Judges', h('p.muted.small', 'Reviews with a verdict from each, and decisions that are missing its vote.'), b.judges.map((j) => measure(j.judge, size(b), [['accent', j.heard, 'heard']], [number(j.heard), j.missing > 0 && h('span.text-warning', ` · ${number(j.missing)} missing`)]))),
        card('Outcomes', h('p.muted.small', outcomes.length > 0 ? 'In the policy’s own words.' : 'No review is decided yet.'),
          outcomes.map(([outcome, n]) => measure(phrase(outcome), b.decided, [['accent', n, outcome]], number(n))))),
      costs?.data?.costs && costTable(costs.data.costs),
      costs?.problem && card('Cost', h('p.muted', costs.problem)),
      refused(b),
    ];
  },
};
