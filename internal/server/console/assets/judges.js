// The judges' scorecard. Each plot has its figures beside it, so none depends on sight or colour.

import { get, under } from './api.js';
import { costTable } from './costs.js';
import { h } from './dom.js';
import { count, number, percent, span } from './format.js';
import { card, empty, heading, legend, measure, notice, some, table, tabs, tile } from './parts.js';
import { link } from './route.js';

// plot draws rows of {name, low, at, high, tone, figure} on one axis, whose scale maps a value to 0..1.
function plot(rows, { scale, ticks, label, rule }) {
  const grid = () => [ticks.map((t) => h('i.grid', { vars: { at: scale(t) } })), rule !== undefined && h('i.rule', { vars: { at: scale(rule) } })];
  return h('.plot',
    rows.map(({ name, low, at, high, tone, figure }) =>
      h('.measure', h('.name', name),
        h('.track', { class: tone, 'aria-hidden': 'true' }, grid(), h('i.range', { vars: { at: scale(low), to: scale(high) } }), h('i.dot', { vars: { at: scale(at) } })),
        h('.value', figure))),
    h('.measure.axis', { 'aria-hidden': 'true' }, h(''), h('.track', ticks.map((t) => h('span', { vars: { at: scale(t) } }, label(t)))), h('')));
}

const interval = (rate) => h('span.muted.small', ` ${Math.round(100 * rate.low)}–${percent(rate.high)}`);

function accuracy(judges, panel) {
  const beside = (rate) => (rate.low > panel.high ? 'good' : rate.high < panel.low ? 'bad' : 'accent');
  const row = (name, rate, tone) => ({ name, tone, low: rate.low, at: rate.rate, high: rate.high, figure: [percent(rate.rate, 1), interval(rate)] });
  const rows = [row(h('b', 'The panel'), panel, 'ink'), ...judges.filter((j) => j.accuracy).map((j) => row(j.judge, j.accuracy, beside(j.accuracy)))];
  const step = Math.min(...rows.map((r) => r.low)) < 0.6 ? 0.25 : 0.1;
  const steps = Math.max(1, Math.ceil((1 - Math.min(...rows.map((r) => r.low))) / step));
  const ticks = Array.from({ length: steps + 1 }, (_, i) => 1 - (steps - i) * step);
  return card('Accuracy', h('p.muted.small', 'On labelled reviews, with 95% intervals. The dashed line is the panel.'),
    plot(rows, { ticks, scale: (share) => (share - ticks[0]) / (1 - ticks[0]), label: (t) => percent(t), rule: panel.rate }));
}

function speed(judges) {
  const rows = judges.filter((j) => j.response).map(({ judge, response: { median_seconds: at, p95_seconds: high } }) =>
    ({ name: judge, tone: 'accent', low: at, at, high, figure: [span(at), h('span.muted.small', ` to ${span(high)}`)] }));
  const top = Math.max(0.001, ...rows.map((r) => r.high));
  const half = [0.001, 0.005, 0.025, 0.1, 0.25, 0.5, 1, 2, 3, 5, 15, 30, 60, 300, 900, 1800, 7200, 43200, 172800].find((s) => 2 * s >= top) ?? top / 2;
  return rows.length > 0 && card('Response time', h('p.muted.small', 'From a review’s opening to the vote: the median, to the 95th percentile.'),
    plot(rows, { ticks: [0, half, 2 * half], scale: (s) => s / (2 * half), label: (t) => (t ? span(t) : '0') }));
}

function record(judges) {
  const kinds = [['accent', 'votes', 'voted'], ['bad', 'failed', 'failed'], ['warning', 'timed_out', 'timed out'], ['muted', 'abstained', 'abstained']];
  return card('Turnout', h('p.muted.small', 'What each judge did with its seats.'),
    judges.map((j) => measure(j.judge, j.seats, kinds.map(([tone, key, name]) => [tone, j[key], name]), number(j.votes), h('span.muted.small', ` of ${number(j.seats)}`))),
    legend(kinds.map(([tone, , name]) => [tone, name])));
}

const agreement = (judges) =>
  card('Agreement', h('p.muted.small', 'How often the others vote with it, and the results that it alone changed.'),
    judges.map((j) => measure(j.judge, 100, [['accent', Math.round(100 * j.agreement), 'per cent']],
      j.agreement === null ? '–' : percent(j.agreement), h('span.muted.small', ` ${number(j.decisive)} decisive`))));

const together = (pairs) => pairs.length > 0 &&
  card('Judges that err together', h('p.muted.small', 'Their agreeing is worth less than it seems.'),
    table(['Judges', 'Both wrong', 'By chance', 'Correlation'], pairs.map((p) => [p.judges.join(' and '), `${number(p.both_wrong)} of ${number(p.reviews)}`, p.expected.toFixed(0), p.correlation.toFixed(2)])));

const rateOf = (judge, { rate, count: counted, of }, tone, name) => measure(judge, of, [[tone, counted, name]], percent(rate, 1), h('span.muted.small', ` of ${number(of)}`));

const contradictions = (judges) => judges.length > 0 &&
  card('Contradictions', h('p.muted.small', 'How often its vote changed when a pair was shown in the other order.'),
    judges.map((j) => rateOf(j.judge, j.contradictions, 'warning', 'contradictions')));

const precision = (judges) => judges.length > 0 &&
  card('Precision', h('p.muted.small', 'The share of its checked findings that were real.'), judges.map((j) => rateOf(j.judge, j.precision, 'accent', 'real')));

function versions(judges) {
  const share = (rate) => (rate ? percent(rate.rate, 1) : '–');
  const right = (rate) => [share(rate), rate && interval(rate)];
  const row = (judge, v) => [judge, v.model || '–', v.prompt_version || '–', number(v.votes), share(v.approves), share(v.with_panel), right(v.accuracy)];
  const [rows, more] = some('versions', judges.filter((j) => j.versions?.length > 1).flatMap((j) => j.versions.map((v) => row(j.judge, v))), 30);
  return rows.length > 0 && card('Versions', h('p.muted.small', 'Judges whose model or prompt changed. The other figures add up each judge’s versions.'),
    table(['Judge', 'Model', 'Prompt', 'Votes', 'Approves', 'With panel', 'Right'], rows), more);
}

const labelled = ({ labelled: used, unusable_labels: unusable }) =>
  (unusable > 0 ? `${count(used, 'label')} used, ${number(unusable)} left out` : `${number(used)} labelled`);

function scorecard({ panel, finding, judges: all, ...scores }) {
  const [judges, more] = some('judges', all, 30);
  const best = panel.best_judge;
  return [
    finding && notice(best.panel_worse ? 'warning' : 'good', finding, best.panel_worse && [' ', h('code', 'gavel calibrate'), ' learns whom to trust.']),
    scores.warnings.map((warning) => notice('warning', warning)),
    h('.tiles',
      tile('Reviews', number(scores.reviews), scores.partial && 'the most recent; ', labelled(scores)),
      tile('Panel accuracy', panel.accuracy ? percent(panel.accuracy.rate, 1) : '–', panel.accuracy ? `on ${count(panel.accuracy.of, 'label')}` : ['needs ', scores.unusable_labels > 0 ? 'usable labels' : h('code', 'gavel label')]),
      tile('Best judge', best ? h('span.name', best.judge) : '–', best ? `right ${percent(best.accuracy.rate, 1)} of the time` : 'needs labels'),
      tile('Krippendorff’s alpha', panel.alpha?.toFixed(2) ?? '–', '1 is full agreement, 0 is chance')),
    h('.pair', panel.accuracy && accuracy(judges, panel.accuracy), precision(judges.filter((j) => j.precision)), speed(judges), record(judges), agreement(judges),
      contradictions(judges.filter((j) => j.contradictions)), scores.costs && costTable(scores.costs)),
    more, versions(judges), together(panel.err_together),
  ];
}

const periods = [['', 'Latest'], ['7d', 'Past week'], ['24h', 'Past day']];

export const judges = {
  async load({ pipeline, query: { batch, since } }, signal) {
    if (pipeline) return get(under(pipeline, 'judges'), { batch, since }, signal);
    // Judges of different pipelines cannot be compared, so start with the busiest.
    const [busiest] = (await get('pipelines', {}, signal)).pipelines.sort((a, b) => b.events - a.events);
    if (busiest && !signal.aborted) location.replace(link('judges', busiest.name));
    return { judges: [], leaving: Boolean(busiest) };
  },

  pause: () => 15,

  loading: (route) => [heading('Judges', route.pipeline), empty('Scoring the judges…', 'This reads the most recent reviews, and can take a few seconds.')],

  draw: (scores, route) => (scores.leaving ? judges.loading(route) : [
    heading('Judges', [route.pipeline, route.query.batch && [', in the batch ', h('a', { href: link('batches', route.pipeline, route.query.batch) }, route.query.batch)]]),
    route.pipeline && !route.query.batch && tabs('Period', periods.map(([since, text]) => [text, route.with({ since }), since === (route.query.since ?? '')])),
    scores.judges.length > 0 ? scorecard(scores) : empty('No scorecard yet', 'It is made from a pipeline’s decided reviews.'),
  ]),
};
