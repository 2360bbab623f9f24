// Writes the page to dist, or to the folder given as an argument.
import { argv } from 'node:process';

import { build } from 'esbuild';

await build({
  entryPoints: { app: 'src/main.tsx', index: 'src/index.html' },
  outdir: argv[2] ?? 'dist',
  loader: { '.html': 'copy' },
  bundle: true,
  minify: true,
  format: 'esm',
  target: ['es2022', 'chrome111', 'firefox113', 'safari16.4'],
  logLevel: 'warning',
});
