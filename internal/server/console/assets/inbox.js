// The requests that wait for a person, and the form that answers one.

import { get, may, tell, under } from './api.js';
import { h } from './dom.js';
import { count, phrase, when } from './format.js';
import { form, nameField } from './forms.js';
import { card, empty, heading, members, reviewLink, some, table, tag, wordTone } from './parts.js';

export const humanRoles = ['user', 'owner', 'verifier'];

const text = (value) => (typeof value === 'string' ? value : '');

function item({ id, title, description, votes, code, ...rest }, choices) {
  const choice = (word) => h('label.choice', h('input', { type: 'radio', name: `choice ${encodeURIComponent(id)}`, value: word }), h('span', phrase(word)));
  return h('fieldset.entry', { key: id },
    h('legend', h('h3', h('code.muted', id), ' ', text(title))),
    h('p.words', text(description)),
    text(code) && h('pre', text(code)),
    h('ul.votes', (votes ?? []).map((vote) => h('li', tag(vote.verdict, wordTone(vote.verdict)), h('', h('b', vote.judge), ' ', h('span.muted', vote.reasoning))))),
    Object.keys(rest).length > 0 && h('details', h('summary', 'More about it'), members(rest)),
    may('write') && h('.answer', h('.choices', choices.map(choice)),
      h('input', { name: `reasoning ${encodeURIComponent(id)}`, placeholder: 'Why (optional)', 'aria-label': `Why, for ${id}` })));
}

export function question(request, linked) {
  async function send(fields) {
    const of = (name, id) => fields[`${name} ${encodeURIComponent(id)}`];
    const answers = request.items.map(({ id }) => [id, { choice: of('choice', id), reasoning: of('reasoning', id) }]).filter(([, { choice }]) => choice);
    if (answers.length === 0) throw new Error('Choose an answer for at least one item.');
    await tell(request, 'answers', { request: request.request, by: fields.by, items: Object.fromEntries(answers) }, { sender: request.role });
    return `Answered ${count(answers.length, 'item')}.`;
  }
  const [items, more] = some(request.request, request.items, 20);
  return form({ key: request.request, class: 'card question' }, send,
    h('.top', h('h2', linked ? reviewLink(request.pipeline, request.review, request.title) : 'Waiting for an answer'),
      h('.state.small.muted', linked && request.pipeline, tag(`For the ${request.role}`, 'busy'), request.due && h('span', 'due ', when(request.due)))),
    h('', items.map((one) => item(one, request.choices)), more),
    may('write') ? h('.actions.end', nameField(), h('button.primary', 'Send answers')) : h('p.muted', 'Your token may not answer.'));
}

export const inbox = {
  async load({ pipeline }, signal) {
    const list = (role) => get(under(pipeline, 'requests'), { role, limit: 20 }, signal);
    const [people, agents] = await Promise.all([list(humanRoles), list(['implementer', 'synthesizer'])]);
    return { people, agents };
  },

  draw: ({ people, agents }, route) => [
    heading('Inbox', `What waits for a person in ${route.pipeline ?? 'all pipelines'}`),
    h('.stack',
      people.requests.map((request) => question(request, true)),
      people.requests.length === 0 && empty('Nothing is waiting for you', 'When the judges split on a suggestion, it is asked here.'),
      people.more && h('p.muted', 'These are the oldest. More appear as you answer them.'),
      agents.requests.length > 0 && card('Waiting for agents', table(['Review', 'Role', 'Due'], agents.requests.map((request) =>
        [reviewLink(request.pipeline, request.review, request.title), request.role, request.due && when(request.due)])))),
  ],
};
