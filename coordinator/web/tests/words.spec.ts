// The page speaks the user's words, in both languages.
import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';

import { expect, test } from '@playwright/test';

import { en } from '../src/text/en';
import { ru } from '../src/text/ru';
import { FIELDS } from '../src/text/settings';

type Table = Record<string, string>;

const read = (path: string) =>
  JSON.parse(readFileSync(resolve(import.meta.dirname, path), 'utf8')) as Table;

const russian = read('../src/text/messages/ru.json');
const english = {
  ...read('../../../shared/src/message/en.json'),
  ...read('../src/text/messages/en.json'),
};
/** A message is translated if it can reach the page. */
const shown = Object.fromEntries(Object.keys(russian).map((code) => [code, english[code] ?? '']));

const JARGON =
  /(?<![\p{L}-])--\p{L}|coordinator|daemon|ingest|centipawn|координатор|демон|сантипеш|(?<!\p{L})(cp|сп)(?!\p{L})/iu;

test('no text has a flag or a word of the trade', () => {
  const texts = [en, ru, shown, russian].flatMap((table) => Object.entries<string>(table));
  expect(texts.filter(([, text]) => JARGON.test(text.replace(/\{.*?\}/g, '')))).toEqual([]);
  for (const text of ['12 cp', 'raise --nodes', 'потеря 5 сп', 'Координатор молчит'])
    expect(text).toMatch(JARGON);
});

test('each setting that a message names has a label, and each text the same gaps', () => {
  const named = [...JSON.stringify([shown, russian]).matchAll(/\{@([\w-]+)\}/g)];
  const unlabelled = named
    .map(([, setting = '']) => setting)
    .filter((setting) => !FIELDS.has(setting) && !(`setting_${setting}` in en));
  expect(unlabelled).toEqual([]);

  const gaps = (table: Table) =>
    Object.fromEntries(
      Object.entries(table).map(([word, text]) => [word, new Set(text.match(/\{\w+\}/g))]),
    );
  expect(gaps(ru)).toEqual(gaps(en));
});
