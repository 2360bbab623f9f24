// Writes the page and the report's template to dist, or to the folder given as an argument. With
// --check it writes nothing, and fails if dist is not what the source gives.
import { Buffer } from 'node:buffer';
import { error } from 'node:console';
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { argv, exit } from 'node:process';

import { build } from 'esbuild';

const check = argv[2] === '--check';
const outdir = check ? 'dist' : (argv[2] ?? 'dist');

async function bundle(entryPoints) {
  const { outputFiles } = await build({
    entryPoints,
    outdir,
    write: false,
    loader: { '.html': 'copy' },
    bundle: true,
    minify: true,
    charset: 'utf8',
    format: 'esm',
    target: ['es2022', 'chrome111', 'firefox113', 'safari16.4'],
    logLevel: 'warning',
  });
  return outputFiles;
}

/** One file with its styles and its script. It may run no other script, and reach no server. */
async function report() {
  const files = await bundle(['src/report/main.tsx']);
  const [script, style] = ['.js', '.css'].map(
    (ending) => files.find(({ path }) => path.endsWith(ending)).text,
  );
  if (/<!--|<\/script|<\/style|REPORT_DATA/i.test(script + style)) {
    throw new Error('the report’s program has text that would break its file');
  }
  const hash = createHash('sha256').update(script).digest('base64');
  const policy = `default-src 'none'; script-src 'sha256-${hash}'; style-src 'unsafe-inline'; img-src data:; base-uri 'none'; form-action 'none'`;
  const program = `<meta http-equiv="Content-Security-Policy" content="${policy}" />
<style>${style}</style>
<script type="module">${script}</script>`;
  const template = readFileSync('src/report/template.html', 'utf8');
  const contents = Buffer.from(template.replace('<!-- PROGRAM -->', () => program));
  return { path: join(outdir, 'report.html'), contents };
}

const page = await bundle({ app: 'src/main.tsx', index: 'src/index.html' });

for (const { path, contents } of [...page, await report()]) {
  // A file that is written again, though unchanged, makes Cargo compile the program again.
  if (existsSync(path) && readFileSync(path).equals(contents)) continue;
  if (check) {
    error(`${path} differs from its source; run deploy/build-page.sh and commit the result`);
    exit(1);
  }
  mkdirSync(outdir, { recursive: true });
  writeFileSync(path, contents);
}
