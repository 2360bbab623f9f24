// Writes the page to dist, or to the folder given as an argument. With --check it writes nothing,
// and fails if dist is not what the source gives.
import { error } from 'node:console';
import { existsSync, readFileSync } from 'node:fs';
import { argv, exit } from 'node:process';

import { build } from 'esbuild';

const check = argv[2] === '--check';
const { outputFiles = [] } = await build({
  entryPoints: { app: 'src/main.tsx', index: 'src/index.html' },
  outdir: check ? 'dist' : (argv[2] ?? 'dist'),
  write: !check,
  loader: { '.html': 'copy' },
  bundle: true,
  minify: true,
  charset: 'utf8',
  format: 'esm',
  target: ['es2022', 'chrome111', 'firefox113', 'safari16.4'],
  logLevel: 'warning',
});

for (const { path, contents } of outputFiles) {
  if (!existsSync(path) || !readFileSync(path).equals(contents)) {
    error(`${path} differs from its source; run deploy/build-page.sh and commit the result`);
    exit(1);
  }
}
