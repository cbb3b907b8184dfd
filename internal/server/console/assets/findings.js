// A decision's merged findings, each over the judges' own words.

import { act, may } from './api.js';
import { h } from './dom.js';
import { count, number, percent, phrase, when } from './format.js';
import { ask, nameField, reasonField } from './forms.js';
import { card, place, reviewLink, some, tag } from './parts.js';

const levelTone = (level) => ({ critical: 'bad', high: 'bad', medium: 'warning' })[level];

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
      p.restored && tag('Restored', 'busy'), h('span.muted', p.judges?.join(', ')), h('span.muted', place(p)),
      p.standing && h('span.muted', `${percent(p.confidence ?? 0)} confidence`)),
    p.standing === 'reported' && fix(p), note || (p.why && h('p.muted.small.words', p.why)), originals(p, open));
}

// dismissButton names the finding as it is shown. An undo sends it as it was dismissed, perhaps in an earlier attempt's words.
function dismissButton(review, shown, dismissal) {
  const undo = Boolean(dismissal);
  const action = undo ? 'Restore' : 'Dismiss';
  const { restored, ...finding } = dismissal?.finding ?? shown;
  const same = (p) => p?.id === shown.id && p?.title === shown.title;
  function describe({ listed, dismissed }) {
    if (dismissed.some((d) => same(d.raised ?? d.dismissal.finding))) return undo ? 'The finding is still dismissed.' : 'The finding is dismissed.';
    if (listed.some(same)) return undo ? 'The finding is listed again.' : 'The finding is still listed.';
    return 'The dismissal is taken back. No judge raised the finding in this attempt.';
  }
  const onclick = () => ask({
    title: `${action} this finding`, action,
    lead: `Later attempts will ${undo ? 'list it as a finding again' : 'list it apart, even if it is slightly reworded'}. No decision changes.`,
    fields: [h('blockquote', h('b.words', shown.title), h('.muted.small', place(shown))), reasonField(), nameField()],
    send: (fields) => act(review, 'dismissals', { ...fields, finding, undo }, describe, '/findings'),
  });
  return may('override') && !review.superseded_by && h('button.quiet.dismiss', { type: 'button', onclick }, action);
}

function section(title, list, draw) {
  const [listed, more] = some(title, list, 50);
  return list.length > 0 && card(title, listed.map(draw), more);
}

// A code review reports only some findings. The others are folded away, by standing.
const isReported = (p) => !p.standing || p.standing === 'reported';

const meanings = new Map([
  ['unconfirmed', 'too few judges raised it'], ['out_of_scope', 'it is outside the change'],
  ['refuted', 'the verifier found it false'], ['ignored', 'an ignore rule covers it'],
]);

function notReported(list, draw) {
  const folds = [...Map.groupBy(list, (p) => p.standing)].map(([standing, points]) => {
    const [listed, more] = some(standing, points, 50);
    const title = [`${number(points.length)} ${phrase(standing).toLowerCase()}`, h('span.muted.small', ' · ', meanings.get(standing))];
    return h('details.fold', { key: standing }, h('summary', title), listed.map(draw), more);
  });
  return folds.length > 0 && card('Not reported', folds);
}

// byFile keeps the ranking between files, so the file with the worst finding comes first, and orders each file by line.
function byFile(list, draw, dismissed) {
  const [listed, more] = some('reported', list, 50);
  const files = [...Map.groupBy(listed, (p) => p.path ?? '')].map(([path, points]) =>
    h('section.card.file', { key: `file ${path}` },
      h('h2', path ? h('code', path) : 'No file named', h('span.muted.small', ' · ', count(points.length, 'finding'))),
      points.toSorted((a, b) => (a.line ?? 0) - (b.line ?? 0)).map(draw)));
  if (list.length > 0) return [files, more];
  return card(dismissed.some(({ raised }) => raised?.standing === 'reported') ? 'Every reported finding has since been dismissed' : 'No finding is reported');
}

function dismissedPoint(review, { dismissal, raised }) {
  const shown = raised ?? dismissal.finding;
  const then = dismissal.finding;
  const reworded = then.title !== shown.title || (then.path && (then.path !== shown.path || then.line !== shown.line));
  const note = [
    h('p.muted', h('b', dismissal.by), ' dismissed it ', when(dismissal.at), dismissal.review !== review.review && [' in ', reviewLink(review.pipeline, dismissal.review)], ': ', h('span.words', dismissal.reason)),
    reworded && h('p.muted.small', 'It was dismissed as “', then.title, '” ', place(then)),
    raised?.standing === 'reported' && raised.must_fix && h('p.muted.small', 'It still counts in this decision. The next attempt leaves it out.'),
    !raised && review.decision && h('p.muted.small', 'No judge raised it in this attempt.'),
  ];
  return point({ ...shown, must_fix: false, standing: '' }, { action: dismissButton(review, shown, dismissal), note });
}

export function findings(review, { listed, dismissed }) {
  const { decision } = review;
  const draw = (p, i) => point(p, { action: dismissButton(review, p), open: !p.standing && i < 3 && p.sources.length > 1 });
  return [
    review.findings_by_file && decision ? byFile(listed.filter(isReported), draw, dismissed) : section('Findings', listed.filter(isReported), draw),
    notReported(listed.filter((p) => !isReported(p)), draw),
    section('Dismissed', dismissed, (d) => dismissedPoint(review, d)),
    section('Gone since the earlier attempt', (decision?.resolved ?? []).filter(isReported), (p) => point({ ...p, must_fix: false, change: '', standing: '', why: '' })),
    section('Suggestions', decision?.suggestions ?? [], (p) => point({ ...p, priority: '' })),
  ];
}
