import { h } from './dom.js';

export const number = (n) => n.toLocaleString('en-US');

export const count = (n, noun) => `${number(n)} ${noun}${n === 1 ? '' : 's'}`;

// percent never rounds a share that is below 1 up to 100%.
export const percent = (share, digits = 0) => `${Math.min(100 * share, share < 1 ? 100 - 10 ** -digits : 100).toFixed(digits)}%`;

// phrase turns a word such as no_decision into "No decision".
export const phrase = (word = '') => word.charAt(0).toUpperCase() + word.slice(1).replaceAll('_', ' ');

export function span(seconds) {
  if (seconds < 0.9995) return `${Math.round(seconds * 1000)} ms`;
  if (seconds < 10) return `${seconds.toFixed(1)} s`;
  return coarse(seconds);
}

function coarse(seconds) {
  for (const [size, unit] of [[86400, 'd'], [3600, 'h'], [60, 'min']]) {
    if (seconds >= size * (unit === 'min' ? 1 : 2)) return `${Math.round(seconds / size)} ${unit}`;
  }
  return `${Math.floor(seconds)} s`;
}

export const between = (from, to) => (Date.parse(to) - Date.parse(from)) / 1000;

function relative(time) {
  const ahead = (Date.parse(time) - Date.now()) / 1000;
  if (Math.abs(ahead) < 1) return 'now';
  return ahead > 0 ? `in ${coarse(ahead)}` : `${coarse(-ahead)} ago`;
}

export const exact = (time) => new Date(time).toLocaleString(undefined, { dateStyle: 'medium', timeStyle: 'medium', hourCycle: 'h23' });

// when is a time such as "3 min ago", which tick keeps up to date.
export const when = (time) => h('time', { datetime: time, title: exact(time) }, relative(time));

export function tick() {
  for (const element of document.querySelectorAll('time[datetime]')) {
    const text = relative(element.dateTime);
    if (element.textContent !== text) element.firstChild.data = text;
  }
}
