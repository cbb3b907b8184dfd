// The keys of a pipeline's settings, and how each is written as text. The service checks the values.

import { session } from './api.js';

// A kind's parse gives undefined for a text that leaves its key out.
const word = { format: String, parse: (text) => text.trim() || undefined };
const whole = { ...word, numeric: true, parse: (text) => (/^\s*\d{1,15}\s*$/.test(text) ? Number(text) : word.parse(text)) };
const flag = { flag: true, format: (on) => (on ? 'yes' : ''), parse: (text) => Boolean(text) || undefined };
const choice = (choices) => ({ ...word, choices });
const code = { ...word, lines: true, code: true };

const names = {
  lines: true,
  format: (list) => list.join('\n'),
  parse: (text) => (text.trim() ? text.split('\n').map((name) => name.trim()).filter(Boolean) : undefined),
};

// pretty keeps on one line whatever fits there.
function pretty(data, indent = '') {
  if (data === null || typeof data !== 'object') return JSON.stringify(data);
  const [open, close] = Array.isArray(data) ? '[]' : '{}';
  const parts = Object.entries(data).map(([name, part]) => (open === '{' ? `${JSON.stringify(name)}: ` : '') + pretty(part, `${indent}  `));
  const line = open + parts.join(', ') + close;
  return line.length <= 64 ? line : `${open}\n${parts.map((part) => `${indent}  ${part}`).join(',\n')}\n${indent}${close}`;
}

const json = {
  ...code,
  format: pretty,
  parse(text) {
    try {
      return text.trim() ? JSON.parse(text) : undefined;
    } catch (problem) {
      throw new Error(`The params are not JSON: ${problem.message}`);
    }
  },
};

// A field's key is as in the configuration file. A group's `none` is the text to show when none of its keys is set.
export const groups = [
  {
    title: 'Judging', none: 'Every setting has its default.',
    fields: [
      { key: 'judges', label: 'Judges', hint: 'One name a line', ...names },
      { key: 'require', label: 'Required judges', hint: 'One name a line, or all', ...names },
      { key: 'policy', label: 'Policy', ...choice(() => session.policies) },
      { key: 'close', label: 'Close on', ...choice(() => ['all', 'certain', 'quorum']) },
      { key: 'size', label: 'Size', hint: 'Seats for any judges, in place of names', ...whole },
      { key: 'quorum', label: 'Quorum', hint: 'The fewest votes that can decide', ...whole },
      { key: 'timeout', label: 'Timeout', hint: 'Such as 15m', ...word },
      { key: 'open', label: 'Opening', hint: 'Explicit refuses verdicts until a review is opened', ...choice(() => ['implicit', 'explicit']) },
      { key: 'ask_judges', label: 'Ask judges', hint: 'Agents start when a review opens', ...flag },
      { key: 'locked', label: 'Locked', hint: 'No sender can change a setting', ...flag },
      { key: 'params', label: 'Params', hint: 'The policy’s own settings, as JSON', ...json },
    ],
  },
  {
    title: 'Rule', none: 'There is none, so the policy alone decides the gate.',
    fields: [{ key: 'rule', label: 'Must hold', hint: 'A CEL expression, such as "security" in approved', ...code }],
  },
  {
    title: 'Limits', none: 'There are none.',
    fields: [
      { key: 'limits.open_reviews', label: 'Open reviews', hint: 'The most that may be undecided at once', ...whole },
      { key: 'limits.reviews_per_minute', label: 'Reviews a minute', hint: 'The most that may open in one minute', ...whole },
      { key: 'retention', label: 'Retention', hint: 'Older finished reviews are removed; such as 90d', ...word },
    ],
  },
];

export const fields = groups.flatMap((group) => group.fields);

export function textOf(field, settings = {}) {
  const value = field.key.split('.').reduce((within, name) => within?.[name], settings);
  return value === undefined ? '' : field.format(value);
}

// withTexts returns the settings with these texts, by key. Every other key keeps its value exactly.
export function withTexts(settings, texts) {
  const changed = structuredClone(settings ?? {});
  for (const field of fields.filter(({ key }) => texts.has(key))) {
    const path = field.key.split('.');
    const name = path.pop();
    path.reduce((within, part) => (within[part] ??= {}), changed)[name] = field.parse(texts.get(field.key));
  }
  return changed;
}
