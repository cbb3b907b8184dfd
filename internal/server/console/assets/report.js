// Draws a report from its blocks, which hold plain text and no markup.

import { h } from './dom.js';
import { some, table } from './parts.js';

const span = ({ text, tone, strong, code }) => h(code ? 'code' : strong ? 'b' : 'span', { class: tone && `text-${tone}` }, text);

const line = (spans = []) => spans.filter((s) => !s.icon).map(span);

const blocks = (list = [], path, level) => list.map((b, i) => block(b, `${path}.${i}`, level));

function block(b, path, level) {
  const inner = (deeper = level) => blocks(b.blocks, path, deeper);
  if (b.closed) return h('details.fold', { key: path }, h('summary', line(b.text)), inner());
  switch (b.kind) {
    case 'section':
    case 'fold':
      return h('section', h(`h${Math.min(level, 4)}`, line(b.text)), inner(level + 1));
    case 'notice':
      return h('p.notice.warning', h('span', line(b.text)));
    case 'quote':
      return h('blockquote', inner());
    case 'listing':
      return h('pre', b.lines?.join('\n'));
    case 'entry':
      return h('li', line(b.text), inner());
    case 'bullets':
    case 'numbers': {
      const [entries, more] = some(path, b.blocks);
      return [h(b.kind === 'bullets' ? 'ul' : 'ol', blocks(entries, path, level)), more];
    }
    case 'table': {
      const [rows, more] = some(path, b.rows);
      return [table(b.head.map(line), rows.map((row) => row.map(line))), more];
    }
    default:
      return h('p', line(b.text));
  }
}

export const report = (document) => h('article.card.report', blocks(document.blocks, 'report', 2));
