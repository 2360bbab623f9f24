// Fails if the page's modules import each other in a circle, even if only for types.
import { error } from 'node:console';
import { readFileSync } from 'node:fs';
import { relative, resolve } from 'node:path';
import { exit } from 'node:process';

import ts from 'typescript';

const OPTIONS = { moduleResolution: ts.ModuleResolutionKind.Bundler };

function importsOf(file) {
  const { importedFiles } = ts.preProcessFile(readFileSync(file, 'utf8'));
  return importedFiles
    .filter(({ fileName }) => fileName.startsWith('.'))
    .map(({ fileName }) => ts.resolveModuleName(fileName, file, OPTIONS, ts.sys).resolvedModule)
    .flatMap((found) => (found ? [resolve(found.resolvedFileName)] : []));
}

const cleared = new Set();

function visit(file, way) {
  if (way.includes(file)) {
    const circle = [...way.slice(way.indexOf(file)), file].map((one) => relative('.', one));
    error(`these modules import each other in a circle: ${circle.join(' → ')}`);
    exit(1);
  }
  if (cleared.has(file)) return;
  for (const next of importsOf(file)) visit(next, [...way, file]);
  cleared.add(file);
}

for (const file of ts.sys.readDirectory('src', ['.ts', '.tsx'])) visit(resolve(file), []);
