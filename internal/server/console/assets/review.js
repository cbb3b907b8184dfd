// One review.

import { get, may, tell, under } from './api.js';
import { h, icon } from './dom.js';
import { findings } from './findings.js';
import { between, exact, number, phrase, span, when } from './format.js';
import { ask, field, nameField, reasonField } from './forms.js';
import { humanRoles, question } from './inbox.js';
import { card, facts, flags, gateTone, heading, members, notice, reviewLink, some, standing, table, tabs, tag, value, wordTone } from './parts.js';
import { report } from './report.js';
import { link } from './route.js';
import { timeline } from './timeline.js';

function seat(judge, open) {
  const [tone, word] = {
    counted: [wordTone(judge.verdict), judge.verdict || judge.score?.toString() || 'voted'],
    missing: open ? ['busy', 'awaited'] : ['warning', 'no vote'],
    failed: ['warning', 'failed to vote'],
    abstained: ['muted', 'abstained'],
  }[judge.status];
  const mark = judge.status === 'counted' && tone === 'muted' ? 'good' : tone;
  return h('li.seat', { class: tone, title: judge.summary.slice(0, 500) || null }, h('span.mark', icon(mark)),
    h('', h('.line.name', judge.judge), h('.line.small.muted', phrase(word), judge.inherited_from && ' · inherited')));
}

function override(review) {
  const gate = (review.override ?? review.gate) === 'pass' ? 'fail' : 'pass';
  ask({
    title: 'Override the gate', action: 'Override', lead: 'The decision stands. Your override is recorded beside it, and announced.',
    fields: [field('New gate', h('select', { name: 'gate' }, ['pass', 'fail'].map((word) => h('option', { selected: word === gate }, word)))), reasonField(), nameField()],
    send: (fields) => tell(review, 'overrides', fields).then(() => `The gate is now ${fields.gate}.`),
  });
}

// A vote's label must be one of its own words. Anywhere else it is compared with the gate.
const labelWords = ({ decision: { detail } }) => detail?.labels?.slice(0, 3).map(({ label }) => label).join(', ') || 'pass or fail';

const label = (review) => ask({
  title: 'Record what was right', action: 'Record', lead: 'A label changes no decision. Scorecards measure the judges against it.',
  fields: field('The right verdict', h('input', { name: 'label', required: true, maxlength: 200, value: review.label, placeholder: labelWords(review) })),
  send: (fields) => tell(review, 'labels', fields).then(() => 'The label is recorded.'),
});

function progress(review) {
  if (review.decision) return review.decision.reason;
  const deadline = review.due && [' The deadline is ', when(review.due), '.'];
  if (review.phase !== 'open') return [`The judges have been heard, and the ${review.waiting} has been asked.`, deadline];
  const awaited = review.awaited.length > 0 ? ` Waiting for ${review.awaited.join(', ')}.` : '';
  return [`${review.heard} of ${review.seats} seats heard.${awaited}`, deadline];
}

function summary(review) {
  const open = review.phase === 'open';
  const free = review.seats - review.judges.length;
  return h('section.card.summary',
    h('.state', standing(review), flags(review), review.decision && h('.actions',
      may('write') && h('button', { type: 'button', onclick: () => label(review) }, 'Label'),
      may('override') && !review.superseded_by && h('button', { id: 'override', type: 'button', onclick: () => override(review) }, 'Override'))),
    h('p.reason', progress(review)),
    h('ul.bench', { 'aria-label': 'Seats' }, review.judges.map((judge) => seat(judge, open)),
      free > 0 && h('li.seat.muted', h('span.mark', icon('muted')), `${number(free)} ${open ? 'free' : 'not taken'}`)));
}

const notices = (review) => [
  review.superseded_by && notice('warning', 'A later attempt has taken this one’s place: ', reviewLink(review.pipeline, review.superseded_by), '.'),
  (review.overrides ?? []).slice(-20).reverse().map((o, i) =>
    notice(i > 0 ? 'muted' : gateTone(o.gate), h('b', o.by), i > 0 ? ' had earlier set the gate to ' : ' overrode the gate to ', h('b', o.gate), ' ', when(o.at), ': ', h('span.words', o.reason))),
];

function about(review) {
  const { settings, pipeline, decision } = review;
  return card('About', facts([
    ['Policy', review.policy],
    ['Quorum', settings.quorum && `${settings.quorum} of ${review.seats}`],
    ['Required', settings.require?.join(', ')],
    ['Opened', exact(review.opened_at)],
    ['Deadline', review.due && exact(review.due)],
    ['Decided in', decision && span(between(review.opened_at, decision.decided_at))],
    ['Revision', review.revision && h('code', review.revision)],
    ['Earlier attempt', review.supersedes && reviewLink(pipeline, review.supersedes)],
    ['Later attempt', review.superseded_by && reviewLink(pipeline, review.superseded_by)],
    ['Batch', review.batch && h('a', { href: link('batches', pipeline, review.batch) }, review.batch)],
    ['Label', review.label],
    ['Evidence', decision && h('code', { title: decision.evidence_digest }, decision.evidence_digest.slice(0, 12))],
  ]));
}

const origin = (judge) => [judge.model, judge.prompt_version && `prompt ${judge.prompt_version}`].filter(Boolean).join(' · ');

function verdicts(review) {
  const heard = review.judges.filter((judge) => judge.status !== 'missing' || judge.refusal);
  return h('.card', heard.length === 0 && h('p.muted', 'No judge has been heard.'), heard.map((judge) =>
    h('.entry', h('.state', h('b', judge.judge), tag(phrase(judge.verdict || judge.status), wordTone(judge.verdict)), h('span.muted.small', origin(judge))),
      h('p.words', judge.summary), judge.refusal && h('p.muted', `Refused: ${judge.refusal}`))));
}

function followUps({ follow_ups: { items } }) {
  const [rows, more] = some('follow-ups', items);
  return h('.card', table(['Item', 'Status', 'By', 'Why'], rows.map((item) => [h('code', item.id), phrase(item.status), item.by, item.reasoning])), more);
}

function material({ context, items = [], settings }) {
  const [listed, more] = some('items', items);
  return [
    context && card('Context', typeof context === 'object' && !Array.isArray(context) ? members(context) : value(context)),
    items.length > 0 && card('Items', listed.map((item) => h('.entry', members({ id: item.id, ...item }))), more),
    card('Settings', members(settings)),
  ];
}

// views are the tabs that this review has something for. The first is the default.
function views({ review, document }) {
  const found = review.decision?.findings.length;
  return [
    (found > 0 || review.dismissed) && ['findings', 'Findings', () => findings(review)],
    document && ['report', 'Report', () => report(document)],
    ['verdicts', 'Verdicts', () => verdicts(review)],
    review.follow_ups?.items.length > 0 && ['follow-ups', 'Follow-ups', () => followUps(review)],
    ['material', 'Details', () => material(review)],
  ].filter(Boolean);
}

// A decision never changes, so its report is fetched once.
let known = {};

export const review = {
  async load({ pipeline, id }, signal) {
    const review = await get(under(pipeline, 'reviews/-'), { id }, signal);
    const digest = review.decision?.evidence_digest;
    if (digest !== known.digest) known = { digest, document: digest && (await get(under(pipeline, 'reviews/-/report'), { id }, signal)) };
    const { document } = known;
    const asked = humanRoles.includes(review.waiting) && (await get(under(pipeline, 'requests'), { review: id }, signal));
    return { review, document, request: asked.requests?.[0] };
  },

  pause: ({ review }) => (review.phase === 'finished' ? 10 : 1),

  draw(data, route) {
    const { review, request } = data;
    const all = views(data);
    const [selected, , body] = all.find(([name]) => name === route.query.tab) ?? all[0];
    return [
      heading(review.title, [h('a', { href: link('reviews', review.pipeline) }, review.pipeline), ' / ', h('code', review.review)]),
      h('.columns',
        h('.stack', h('.stack.notices', notices(review)), summary(review), request && question(request, false),
          tabs('Parts of the review', all.map(([name, text]) => [text, route.with({ tab: name }), name === selected])),
          h('.stack', { key: selected }, body())),
        h('aside.stack', timeline(review), about(review))),
    ];
  },
};
