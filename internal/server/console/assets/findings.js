// A decision's merged findings, each over the judges' own words.

import { may, tell } from './api.js';
import { h } from './dom.js';
import { count, number, percent, phrase, when } from './format.js';
import { ask, nameField, reasonField } from './forms.js';
import { card, reviewLink, some, tag } from './parts.js';

const levelTone = (level) => ({ critical: 'bad', high: 'bad', medium: 'warning' })[level];

const place = ({ path, line }) => path && h('code', line ? `${path}:${line}` : path);

const original = (source) =>
  h('li', h('.state', h('b', source.judge), source.severity && h('span.muted.small', source.severity), source.rule && h('code.muted.small', source.rule), h('span.muted.small', place(source))),
    h('p.words', source.text),
    source.detail && source.detail !== source.text && h('p.words.muted', source.detail),
    source.suggestion && h('p.words.muted', `Suggests: ${source.suggestion}`),
    source.replacement && h('pre', source.replacement));

function originals({ id, sources = [] }, open) {
  const [listed, more] = some(`sources ${id}`, sources, 20);
  const title = sources.length > 1 ? `Merged from ${count(sources.length, 'original')}` : 'The original';
  return sources.length > 0 && h('details', { open }, h('summary', title), h('ul.originals', listed.map(original)), more);
}

function fix({ sources = [] }) {
  const { suggestion } = sources.find((source) => source.suggestion) ?? {};
  const { replacement } = sources.find((source) => source.replacement) ?? {};
  return [suggestion && h('p.words', h('b', 'Fix: '), suggestion), replacement && h('pre', replacement)];
}

function point(p, { action, open, note } = {}) {
  return h('.entry.point', { key: p.id },
    h('.top', h('h3.words', p.title), action),
    h('.state.small', p.priority && tag(phrase(p.priority), levelTone(p.priority)), p.must_fix && tag('Must fix', 'bad'), p.change && tag(phrase(p.change), 'busy'),
      p.standing && tag(phrase(p.standing)), h('span.muted', p.judges?.join(', ')), h('span.muted', place(p)),
      p.standing && h('span.muted', `${percent(p.confidence ?? 0)} confidence`)),
    p.standing === 'reported' && fix(p), note || (p.why && h('p.muted.small.words', p.why)), originals(p, open));
}

function dismissButton(review, finding, undo) {
  const action = undo ? 'Restore' : 'Dismiss';
  const onclick = () => ask({
    title: `${action} this finding`, action, fields: [reasonField(), nameField()],
    lead: `Later attempts will ${undo ? 'list it as a finding again' : 'list it apart, even if it is reworded'}. No decision changes.`,
    send: (fields) => tell(review, 'dismissals', { ...fields, finding, undo }).then(() => `The finding is ${undo ? 'restored' : 'dismissed'}.`),
  });
  return may('override') && !review.superseded_by && h('button.quiet.dismiss', { type: 'button', onclick }, action);
}

function section(title, list, draw) {
  const [listed, more] = some(title, list, 50);
  return list.length > 0 && card(title, listed.map(draw), more);
}

// A code review reports only some findings. The others are folded away, by standing.
const isReported = (p) => !p.standing || p.standing === 'reported';

function notReported(list, draw) {
  const folds = [...Map.groupBy(list, (p) => p.standing)].map(([standing, points]) => {
    const [listed, more] = some(standing, points, 50);
    return h('details.fold', { key: standing }, h('summary', `${number(points.length)} ${phrase(standing).toLowerCase()}`), listed.map(draw), more);
  });
  return folds.length > 0 && card('Not reported', folds);
}

export function findings(review) {
  const { decision, dismissed = [] } = review;
  const gone = new Set(dismissed.map((d) => d.finding.id || d.finding.title));
  const current = (decision?.findings ?? []).filter((p) => !gone.has(p.id) && !gone.has(p.title));
  const note = (d) => h('p.muted', h('b', d.by), ' dismissed it ', when(d.at), d.review !== review.review && [' in ', reviewLink(review.pipeline, d.review)], ': ', h('span.words', d.reason));
  return [
    section('Findings', current.filter(isReported), (p, i) => point(p, { action: dismissButton(review, p, false), open: !p.standing && i < 3 && p.sources.length > 1 })),
    notReported(current.filter((p) => !isReported(p)), (p) => point(p, { action: dismissButton(review, p, false) })),
    section('Dismissed', dismissed, (d) => point({ ...d.finding, must_fix: false, standing: '' }, { action: dismissButton(review, d.finding, true), note: note(d) })),
    section('Gone since the earlier attempt', (decision?.resolved ?? []).filter(isReported), (p) => point({ ...p, must_fix: false, change: '', standing: '', why: '' })),
    section('Suggestions', decision?.suggestions ?? [], (p) => point({ ...p, priority: '' })),
  ];
}
