// One review.

import { act, get, may, maySend, read, under } from './api.js';
import { costCard } from './costs.js';
import { h } from './dom.js';
import { findings } from './findings.js';
import { between, exact, phrase, span, when } from './format.js';
import { ask, field, nameField, reasonField } from './forms.js';
import { badge, card, facts, heading, members, notice, reviewLink, some, standing, table, tabs, tag, value } from './parts.js';
import { follow, forgetQuestions, humanRoles, questions } from './question.js';
import { report } from './report.js';
import { link } from './route.js';
import { seats } from './seats.js';
import { timeline } from './timeline.js';
import { verdicts } from './verdicts.js';

function override(review) {
  const gate = review.standing_gate === 'pass' ? 'fail' : 'pass';
  ask({
    title: 'Override the gate', action: 'Override', lead: 'The decision stands. Your override is recorded beside it, and announced.',
    fields: [field('New gate', h('select', { name: 'gate' }, ['pass', 'fail'].map((word) => h('option', { selected: word === gate }, word)))), reasonField(), nameField()],
    send: (fields) => act(review, 'overrides', fields, (now) => `The gate is now ${now.standing_gate}.`),
  });
}

function label(review) {
  const input = h('input', { name: 'label', required: true, maxlength: 200, value: review.label });
  const offer = (word) => h('button', { type: 'button', onclick: () => (input.value = word) }, word);
  ask({
    title: 'Record what was right', action: 'Record', lead: 'A label changes no decision. Scorecards measure the judges against it.',
    fields: [field('The right answer', input), h('.choices.labels', review.labels.slice(0, 30).map(offer))],
    send: (fields) => act(review, 'labels', fields, (now) => `The label is now ${now.label}.`),
  });
}

function progress(review) {
  if (review.decision) return review.decision.reason;
  const deadline = review.due && [' The deadline is ', when(review.due), '.'];
  if (review.stages && review.waiting) return ['The judges left it open, so a person decides.', deadline];
  if (review.phase !== 'open') return [`The judges have been heard, and the ${review.waiting} has been asked.`, deadline];
  const awaited = review.awaited.length > 0 ? ` Waiting for ${review.awaited.join(', ')}.` : '';
  return [`${review.heard} of ${review.seats} seats heard.${awaited}`, deadline];
}

function summary(review) {
  return h('section.card.summary',
    h('.state', standing(review), review.confidence && tag(`${review.confidence} confidence`, 'busy'), review.decision && h('.actions',
      maySend('pipeline') && h('button', { type: 'button', onclick: () => label(review) }, 'Label'),
      may('override') && !review.superseded_by && h('button', { id: 'override', type: 'button', onclick: () => override(review) }, 'Override'))),
    h('p.reason', review.decision && review.standing_gate !== review.gate && h('span.muted', 'The decision was: '), progress(review)),
    seats(review));
}

const ruleCard = ({ expression, state, unmet = [], note }) =>
  h('section.card.rule-result', { key: 'rule' }, h('.state', h('h2', 'Rule'), badge(state.tone, state.text)), h('pre', expression),
    unmet.length > 0 && h('ul.unmet', unmet.map((condition) => h('li', tag('False', 'bad'), h('code', condition)))), h('p.muted', note));

const notices = (review) => [
  review.superseded_by && notice('warning', 'A later attempt has taken this one’s place: ', reviewLink(review.pipeline, review.superseded_by), '.'),
  (review.overrides ?? []).slice(-20).reverse().map((o, i) =>
    notice(i > 0 || review.superseded_by ? 'muted' : review.state.tone, h('b', o.by), i > 0 ? ' had earlier set the gate to ' : ' overrode the gate to ', h('b', o.gate), ' ', when(o.at), ': ', h('span.words', o.reason))),
];

function about(review) {
  const { settings, pipeline, decision } = review;
  return card('About', facts([
    ['Policy', review.policy],
    ['Quorum', !review.hide_quorum && settings.quorum && (review.stages ? settings.quorum : `${settings.quorum} of ${review.seats}`)],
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
function views({ review, document, raised }) {
  const found = raised.listed.length + raised.dismissed.length + (review.decision?.resolved?.length ?? 0);
  return [
    found > 0 && ['findings', 'Findings', () => findings(review, raised)],
    document && ['report', 'Report', () => report(document)],
    ['verdicts', 'Verdicts', () => verdicts(review)],
    review.follow_ups?.items.length > 0 && ['follow-ups', 'Follow-ups', () => followUps(review)],
    ['material', 'Details', () => material(review)],
  ].filter(Boolean);
}

// The report and the findings can be long, so they are fetched again only when the review has changed.
let known = {};

async function parts(review, signal) {
  const version = JSON.stringify([review.pipeline, review.review, review.decision?.evidence_digest, review.history.at(-1).sequence]);
  if (version !== known.version) {
    const [document, raised] = await Promise.all([review.decision && read(review, '/report', {}, signal), read(review, '/findings', {}, signal)]);
    known = { version, document, raised };
  }
  return known;
}

async function whole({ pipeline, id }, signal) {
  const review = await read({ pipeline, review: id }, '', {}, signal);
  const asked = humanRoles.includes(review.waiting) && (await get(under(pipeline, 'requests'), { review: id }, signal));
  return { review, ...(await parts(review, signal)), asked: await follow('', asked.requests ?? [], signal) };
}

// An erased review leaves nothing behind in the page either, not even in an open form.
function onlyTombstone(problem) {
  if (!problem.erased) throw problem;
  known = {};
  forgetQuestions();
  document.querySelector('dialog')?.close();
  return { erased: problem.erased };
}

const whereItIs = ({ pipeline, review }) => [h('a', { href: link('reviews', pipeline) }, pipeline), ' / ', h('code', review)];

const tombstone = (erased) => [
  heading('Erased review', whereItIs(erased)),
  h('section.card.summary.tombstone', h('.state', badge('muted', 'Erased')),
    h('p.reason', 'Its verdicts and its decision are gone for good. It has no gate, and takes no more events.'),
    facts([['By', erased.by], ['When', exact(erased.at)], ['Reason', h('span.words', erased.reason)], ['Erased with', erased.with && reviewLink(erased.pipeline, erased.with)]])),
];

export const review = {
  load: (route, signal) => whole(route, signal).catch(onlyTombstone),

  pause: ({ review, erased }) => (erased || review.phase === 'finished' ? 10 : 1),

  draw(data, route) {
    const { review, erased } = data;
    if (erased) return tombstone(erased);
    const all = views(data);
    const [selected, , body] = all.find(([name]) => name === route.query.tab) ?? all[0];
    return [
      heading(review.title, whereItIs(review)),
      h('.columns',
        h('.stack', h('.stack.notices', notices(review)), summary(review), questions(false), review.rule && ruleCard(review.rule),
          tabs('Parts of the review', all.map(([name, text]) => [text, route.with({ tab: name }), name === selected])),
          h('.stack', { key: selected }, body())),
        h('aside.stack', timeline(review), review.costs && costCard(review.costs, review.phase === 'finished'), about(review))),
    ];
  },
};
