// Starts the console, and keeps the page that the address names up to date.
//
// A page has load(route, signal), which fetches, and draw(data, route), which does not.
// It may have pause(data, route): the seconds until it is loaded again.
// It may have loading(route): what to show until its data first comes.

import { get, may, session } from './api.js';
import { batch, batches } from './batches.js';
import { plain, show } from './dom.js';
import { tick } from './format.js';
import { toast } from './forms.js';
import { inbox } from './inbox.js';
import { judges } from './judges.js';
import { empty, forgetShown, heading } from './parts.js';
import { arrive, returnToPlace } from './places.js';
import { publishers } from './publishers.js';
import { forgetQuestions } from './question.js';
import { refusals } from './refusals.js';
import { review } from './review.js';
import { reviews } from './reviews.js';
import { current, link } from './route.js';
import { settings } from './settings.js';
import { drawSide, loadSide, signIn } from './shell.js';

const main = document.getElementById('main');
const lists = new Map(Object.entries({ reviews, inbox, batches, judges, refusals, settings, publishers }));
const details = new Map(Object.entries({ reviews: review, batches: batch }));
const notFound = { load: async () => ({}), draw: () => [heading('Not found'), empty('There is no such page', 'Choose one from the menu.')] };

// slowReply is how long a page waits for its data, in milliseconds, before it says so.
const slowReply = 5000;

let visit = new AbortController();
let place;
let cursor;
let redraw = () => {};

// poll asks less often of a slow service, and never while the tab is hidden.
async function poll(signal, step) {
  while (!signal.aborted) {
    const began = performance.now();
    const pause = await step();
    const backOff = Math.min(5 * (performance.now() - began), 10_000);
    await new Promise((wake) => setTimeout(wake, Math.max(pause * 1000, backOff)));
    if (document.hidden) await new Promise((wake) => document.addEventListener('visibilitychange', wake, { once: true }));
  }
}

const placeOf = (route) => JSON.stringify([route.section, route.pipeline, route.id]);

// outage shows a banner until it is called with no text. The banner belongs to no page, so any page's data ends it.
function outage(text) {
  const banner = document.getElementById('outage');
  const words = text ? `${text}. This page may be out of date; trying again.` : '';
  if (banner.textContent !== words) banner.textContent = plain(words);
}

function present(route, nodes) {
  const here = placeOf(route);
  const moved = here !== place;
  const focused = document.activeElement;
  if (moved) main.replaceChildren();
  show(main, nodes);
  // The focus is lost when its element goes, as when a question has been answered.
  if ((moved && place) || !focused?.isConnected) main.focus({ preventScroll: true });
  if (!returnToPlace() && (moved || route.query?.cursor !== cursor)) window.scrollTo(0, 0);
  place = here;
  cursor = route.query?.cursor;
  main.ariaBusy = null;
  document.title = plain(`${main.querySelector('h1')?.textContent.slice(0, 80) ?? ''} · gavel`);
}

// With keep, the page on show stays during an outage, and so does what has been typed into it.
function open(keep) {
  visit.abort();
  visit = new AbortController();
  const { signal } = visit;
  const route = current();
  const page = (route.id ? details : lists).get(route.section) ?? notFound;
  let drawn;
  if (page.loading && placeOf(route) !== place) present(route, page.loading(route));
  main.ariaBusy = 'true';
  drawSide();
  poll(signal, async () => {
    const hanging = setTimeout(() => signal.aborted || outage('The service is not answering'), slowReply);
    try {
      if (session.token === undefined) await begin(signal);
      if (!may('read') && may('admin') && route.section !== 'settings') {
        location.replace(link('settings'));
        return 3;
      }
      const data = await page.load(route, signal);
      if (signal.aborted) return 0;
      outage();
      const text = JSON.stringify(data);
      redraw = () => present(route, page.draw(data, route));
      if (text !== drawn) redraw();
      drawn = text;
      return page.pause?.(data, route) ?? 2;
    } catch (problem) {
      if (signal.aborted) return 0;
      outage(!problem.refused && problem.message);
      if (problem.status === 401) {
        visit.abort();
        present({}, signIn());
        main.querySelector('[name=token]').focus();
      } else if (problem.refused || (!drawn && !keep)) {
        drawn = undefined;
        present(route, [heading(problem.status === 404 ? 'Not found' : 'Cannot show this page'), empty(problem.message, 'The page tries again by itself.')]);
      }
      main.ariaBusy = null;
      return 3;
    } finally {
      clearTimeout(hanging);
    }
  });
}

let side = new AbortController();

// begin learns what the token may do, and starts the menu's own polling.
async function begin(signal) {
  Object.assign(session, await get('session', {}, signal));
  watchSide();
}

function watchSide() {
  side.abort();
  side = new AbortController();
  poll(side.signal, () => loadSide().then(() => 10));
}

// Besides Tab: / goes to the search box, and j and k go down and up a list.
function shortcut(event) {
  if (event.target.closest('input, textarea, select, dialog') || event.ctrlKey || event.metaKey || event.altKey) return;
  const rows = [...main.querySelectorAll('a.row')];
  const at = rows.indexOf(document.activeElement);
  const target = { '/': main.querySelector('[type=search]'), j: rows[at + 1], k: rows[at - 1] }[event.key];
  if (target) event.preventDefault();
  target?.focus();
}

window.addEventListener('hashchange', () => {
  // A form left open would act on a review that is no longer in view.
  document.querySelector('dialog')?.close();
  toast('');
  forgetShown();
  if (placeOf(current()) !== place) forgetQuestions();
  arrive();
  open();
});
window.addEventListener('refresh', () => {
  open(true);
  watchSide();
});
window.addEventListener('redraw', () => redraw());
document.addEventListener('keydown', shortcut);
document.getElementById('skip').onclick = () => main.focus();
setInterval(tick, 1000);
arrive();
open();
