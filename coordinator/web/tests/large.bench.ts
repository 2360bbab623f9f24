// Times the editor's requests on a book of 100,000 entries.
import { expect } from '@playwright/test';

import { largeSession, TABLE_HEADER } from './samples';
import { test } from './sandbox';

async function timed<T>(what: string, work: () => Promise<T>): Promise<T> {
  const began = performance.now();
  const outcome = await work();
  console.log(`${what}: ${((performance.now() - began) / 1000).toFixed(2)} s`);
  return outcome;
}

test('100,000 entries', async ({ request, sandbox }) => {
  sandbox.write('a.json', JSON.stringify(largeSession(100_000)));
  sandbox.write('zobrist_table.h', TABLE_HEADER);
  const { book, headers } = await timed('start', () => sandbox.edit('a.json', '--workers', '0'));

  const add = { lines: [{ moves: 'e4 a6 Ke2 e5' }], side: 'black' };
  const requests: [string, string, object?][] = [
    ['load', ''],
    ['search', '/entries?search=12AB'],
    ['add a line', '/edits', { change: { add } }],
    ['find stranded entries', '/edits', { change: { remove_entry: 3 }, revision: 1 }],
    ['undo', '/undo', {}],
    ['verify', '/verify'],
    ['gaps', '/gaps'],
    ['export', '/files/debut_book.c'],
    ['save', '/save', {}],
  ];
  for (const [what, path, data] of requests) {
    const options = { method: data ? 'POST' : 'GET', data, headers, timeout: 0 };
    await expect(await timed(what, () => request.fetch(book + path, options))).toBeOK();
  }
});
