import { h } from './dom.js';
import { between, exact, phrase, span, when } from './format.js';
import { card, gateTone, some, wordTone } from './parts.js';

const deeds = new Map([
  ['gavel.review.opened.v1', 'opened it'], ['gavel.verdict.v1', 'gave a verdict'], ['gavel.answer.v1', 'answered'],
  ['gavel.review.cancelled.v1', 'cancelled it'], ['gavel.label.v1', 'labelled it'],
  ['gavel.override.v1', 'overrode the gate'], ['gavel.dismissal.v1', 'ruled on a finding'],
]);

const lapses = new Map([['failed', 'failed to vote'], ['abstain', 'abstained']]);

function moment({ sequence, time, type, sender, effect, note }, review) {
  const verdict = type === 'gavel.verdict.v1';
  const seat = verdict && review.judges.find(({ judge }) => judge.toLowerCase() === sender.toLowerCase());
  const who = seat?.judge ?? (sender === 'pipeline' ? 'The pipeline' : sender.replace(/^authority\./, ''));
  const later = type === 'gavel.review.opened.v1' && review.superseded_by && effect === 'accepted' && time !== review.opened_at;
  const lapse = verdict && effect === 'accepted' && lapses.get(note);
  if (lapse) return { key: sequence, time, tone: 'warning', text: [h('b', who), ' ', lapse] };
  return {
    key: sequence, time, note: effect === 'accepted' ? note : `${phrase(effect)}${note && `: ${note}`}`,
    tone: { accepted: verdict ? wordTone(note) : 'busy', refused: 'warning' }[effect] ?? 'muted',
    text: [h('b', who), ' ', later ? 'opened a later attempt' : deeds.get(type) ?? 'sent an event'],
  };
}

export function timeline(review) {
  const { decision, opened_at: opened } = review;
  const steps = review.history.filter(({ type }) => type !== 'tick').map((m) => moment(m, review));
  if (decision) {
    const after = steps.findLastIndex(({ key, time }) => key <= decision.evidence.at(-1) || between(time, decision.decided_at) > 0);
    const text = h('b', decision.trigger === 'timeout' ? 'Decided at the deadline' : 'Decided');
    steps.splice(after + 1, 0, { key: 'decided', time: decision.decided_at, tone: gateTone(decision.gate), text, note: phrase(decision.outcome === 'decided' ? decision.gate : decision.outcome) });
  }
  const [listed, more] = some('timeline', steps, 50);
  const offset = (time) => (between(opened, time) < 0 ? 'earlier' : `+${span(between(opened, time))}`);
  return card('Timeline', h('ol.timeline',
    listed.map(({ key, time, tone, text, note }) =>
      h('li', { key, class: tone }, h('', text, h('.muted.small.note', note)), h('span.muted.small', { title: exact(time) }, time === opened ? when(time) : offset(time)))),
    review.due && h('li.ahead', { key: 'due' }, h('.muted', 'Deadline'), h('span.muted.small', when(review.due)))), more);
}
