// The form that changes a pipeline's settings.
//
// A draft is the version that the edit began from, and the texts that differ from it. The service refuses
// it once another version is in force, until its author has seen that one and moved the draft onto it.

import { change, get, under } from './api.js';
import { h } from './dom.js';
import { form } from './forms.js';
import { notice } from './parts.js';
import { redraw } from './route.js';
import { fields, groups, textOf, withTexts } from './settings-fields.js';
import { version, versionName } from './settings-history.js';

// drafts are by pipeline, and outlast a visit to another page.
const drafts = new Map();

export const isEditing = (pipeline) => drafts.has(pipeline);

// edit starts a draft from the version in force, with the values of an earlier version if one is given.
export function edit(base, earlier = base) {
  const differing = fields.filter((field) => textOf(field, earlier.settings) !== textOf(field, base.settings));
  drafts.set(base.name, { base, texts: new Map(differing.map((field) => [field.key, textOf(field, earlier.settings)])) });
  redraw();
  document.querySelector('.settings-form :is(input, textarea)').focus();
}

function endDraft(pipeline) {
  drafts.delete(pipeline);
  window.scrollTo(0, 0);
}

function control(field, text) {
  const name = field.key;
  if (field.flag) return h('input', { name, type: 'checkbox', checked: Boolean(text) });
  if (field.lines) return h('textarea', { name, rows: 3, spellcheck: 'false', autocapitalize: 'off', class: field.code && 'code' }, text);
  if (!field.choices) return h('input', { name, value: text, autocomplete: 'off', inputmode: field.numeric && 'numeric' });
  return h('select', { name }, [...new Set(['', ...field.choices(), text])].map((word) => h('option', { value: word, selected: word === text }, word || 'The default')));
}

function input(field, { base, texts }) {
  const element = control(field, texts.get(field.key) ?? textOf(field, base.settings));
  const hint = h('small.muted', field.hint);
  if (field.flag) return h('label.check', element, h('', h('b', field.label), hint));
  return h('label.field', { class: field.code && 'whole-row' }, h('span', field.label), element, hint);
}

function noteTyping({ base, texts }, { name, type, checked, value }) {
  const field = fields.find(({ key }) => key === name);
  if (!field) return;
  const text = type === 'checkbox' ? field.format(checked) : value;
  if (text === textOf(field, base.settings)) texts.delete(name);
  else texts.set(name, text);
  if (name === 'retention') redraw();
}

// A retention is the one setting that acts on stored reviews, and what it deletes is gone. So a change must be confirmed.
function retentionCheck({ texts }) {
  const retention = texts.get('retention')?.trim();
  const effect = retention ? `Finished reviews older than ${retention} are deleted at once, for good` : 'The service’s own retention, if it has one, deletes older reviews at once, for good';
  return retention !== undefined && h('label.check', { key: `retention ${retention}` }, h('input', { name: 'confirmed', type: 'checkbox', required: true }), h('b.text-warning', effect));
}

async function save({ base, texts }) {
  const path = under(base.name, 'settings');
  const saved = await change('PUT', path, base.version, withTexts(base.settings, texts));
  const now = await get(path).catch(() => null);
  endDraft(base.name);
  if (!now) return 'It is saved, but the result cannot be read yet.';
  if (now.version !== saved.version) return `Version ${saved.version} was saved, and has since been replaced.`;
  return now.version === base.version ? 'Nothing changed.' : `Version ${now.version} is in force.`;
}

// conflict is drawn below the buttons, so that it moves nothing under the pointer when it comes.
function conflict(draft, { current, history }) {
  const since = history.filter((entry) => entry.sequence > draft.base.seen);
  function moveOn() {
    draft.base = current;
    redraw();
  }
  return notice('warning', h('b', 'The settings changed while you were editing.'), ' Check these changes before you save yours.', since.slice(-10).map((entry) => version(entry)),
    current.source !== 'file' && h('button.move-on', { type: 'button', onclick: moveOn }, 'Put my changes on top'));
}

export function settingsForm(data) {
  const { name, version: inForce, source } = data.current;
  const draft = drafts.get(name);
  function cancel() {
    endDraft(name);
    redraw();
  }
  const { base } = draft;
  return form({ key: `draft ${base.version}`, class: 'card settings-form', oninput: ({ target }) => noteTyping(draft, target) }, () => save(draft),
    groups.map((group) => h('section', h('h2', group.title), h('.fields', group.fields.map((field) => input(field, draft))))),
    retentionCheck(draft),
    h('.actions', h('button.primary', 'Save'), h('button.cancel', { type: 'button', onclick: cancel }, 'Cancel'),
      h('span.muted.small', base.version && `Based on ${versionName(base).toLowerCase()}. `, 'Open reviews keep the settings that they have.')),
    (inForce !== base.version || source !== base.source) && conflict(draft, data));
}
