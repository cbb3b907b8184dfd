// Starts the console, and keeps the page that the address names up to date.
//
// A page has load(route, signal), which fetches, and draw(data, route), which does not.
// It may have pause(data, route): the seconds until it is loaded again.

import { get, session } from './api.js';
import { batch, batches } from './batches.js';
import { plain, show } from './dom.js';
import { tick } from './format.js';
import { toast } from './forms.js';
import { inbox } from './inbox.js';
import { judges } from './judges.js';
import { publishers, refusals } from './operations.js';
import { empty, forgetShown, heading } from './parts.js';
import { review } from './review.js';
import { reviews } from './reviews.js';
import { current } from './route.js';
import { drawSide, loadSide, signIn } from './shell.js';

const main = document.getElementById('main');
const lists = new Map(Object.entries({ reviews, inbox, batches, judges, refusals, publishers }));
const details = new Map(Object.entries({ reviews: review, batches: batch }));
const nowhere = { load: async () => ({}), draw: () => [heading('Not found'), empty('There is no such page', 'Choose one from the menu.')] };

let visit = new AbortController();
let place;
let redraw = () => {};

// poll asks less often of a slow service, and never while the tab is hidden.
async function poll(signal, step) {
  while (!signal.aborted) {
    const began = performance.now();
    const pause = await step();
    await new Promise((wake) => setTimeout(wake, Math.max(pause * 1000, 5 * (performance.now() - began))));
    if (document.hidden) await new Promise((wake) => document.addEventListener('visibilitychange', wake, { once: true }));
  }
}

function present(route, nodes) {
  const here = JSON.stringify([route.section, route.pipeline, route.id]);
  const moved = here !== place;
  const focused = document.activeElement;
  if (moved) main.replaceChildren();
  show(main, nodes);
  if (moved) window.scrollTo(0, 0);
  // The focus is lost when its element goes, as when a question has been answered.
  if ((moved && place) || !focused?.isConnected) main.focus({ preventScroll: true });
  place = here;
  main.ariaBusy = null;
  document.title = plain(`${main.querySelector('h1')?.textContent.slice(0, 80) ?? ''} · gavel`);
}

function open() {
  visit.abort();
  const { signal } = (visit = new AbortController());
  const route = current();
  const page = (route.id ? details : lists).get(route.section) ?? nowhere;
  let drawn;
  let failing = false;
  main.ariaBusy = 'true';
  drawSide();
  poll(signal, async () => {
    try {
      if (session.token === undefined) await begin(signal);
      const data = await page.load(route, signal);
      if (signal.aborted) return 0;
      if (failing) toast('');
      failing = false;
      const text = JSON.stringify(data);
      redraw = () => present(route, page.draw(data, route));
      if (text !== drawn) redraw();
      drawn = text;
      return page.pause?.(data, route) ?? 2;
    } catch (problem) {
      if (signal.aborted) return 0;
      if (problem.status === 401) {
        visit.abort();
        present({}, signIn());
        main.querySelector('[name=token]').focus();
      } else if (drawn && !(problem.status >= 400 && problem.status < 500)) {
        failing = true;
        toast(`${problem.message}. This page may be out of date; trying again.`);
      } else {
        drawn = undefined;
        present(route, [heading(problem.status === 404 ? 'Not found' : 'Cannot show this page'), empty(problem.message, 'The page tries again by itself.')]);
      }
      return 3;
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
  forgetShown();
  open();
});
window.addEventListener('refresh', () => {
  open();
  watchSide();
});
window.addEventListener('redraw', () => redraw());
document.addEventListener('keydown', shortcut);
document.getElementById('skip').onclick = () => main.focus();
setInterval(tick, 1000);
open();
