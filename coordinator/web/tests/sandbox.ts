// A folder of its own for each test, with the real binary running in it.
import { execFileSync, spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';

import { test as base, expect } from '@playwright/test';

const ROOT = resolve(import.meta.dirname, '../../..');
const { CARGO_TARGET_DIR = 'target', BINARY = `${CARGO_TARGET_DIR}/debug/tabiya` } = process.env;
/** A folder with the page, to test in place of the one in the binary. */
const { PAGE } = process.env;
/** A binary for Windows runs under Wine. */
const [TABIYA, BEFORE] = BINARY.endsWith('.exe')
  ? ['wine', [resolve(ROOT, BINARY)]]
  : [resolve(ROOT, BINARY), []];

export interface Server {
  /** The page. */
  url: string;
  /** Ends it with no chance to save anything. */
  kill: () => Promise<void>;
}

export class Sandbox {
  readonly folder = mkdtempSync(join(tmpdir(), 'tabiya страница '));
  private readonly children: ChildProcess[] = [];

  path = (name: string) => join(this.folder, name);
  read = (name: string) => readFileSync(this.path(name), 'utf8');
  write = (name: string, content: string) => writeFileSync(this.path(name), content);

  /** Runs a program to its end, and gives what it printed. */
  exec(program: string, ...args: string[]): string {
    return execFileSync(program, args, { cwd: this.folder, encoding: 'utf8', stdio: 'pipe' });
  }

  run = (...args: string[]) => this.exec(TABIYA, ...BEFORE, ...args);

  edit = (...args: string[]) => {
    const port = args.includes('--port') ? [] : ['--port', '0'];
    return this.start('edit', ...args, ...port, '--no-browser');
  };

  serve = (...args: string[]) => {
    const http = args.includes('--http') ? [] : ['--http', '127.0.0.1:0'];
    return this.start('serve', ...args, ...http, '--listen', '127.0.0.1:0');
  };

  private start(...args: string[]): Promise<Server> {
    const page = PAGE ? ['--page', resolve(PAGE)] : [];
    return this.spawn(TABIYA, [...BEFORE, ...args, ...page, '--json'], /"(?:url|http)": "(.*)"/);
  }

  /** Starts a server, which is ready once it prints what `ready` finds. Its group is the `url`. */
  async spawn(program: string, args: string[], ready: RegExp): Promise<Server> {
    const child = spawn(program, args, { cwd: this.folder });
    this.children.push(child);
    let printed = '';
    const url = await new Promise<string>((resolve, reject) => {
      child.once('error', reject);
      child.once('close', () => reject(new Error(`${program} ended: ${printed}`)));
      for (const stream of [child.stdout, child.stderr]) {
        stream.on('data', (chunk) => {
          const found = ready.exec((printed += chunk));
          if (found?.[1]) resolve(found[1]);
        });
      }
    });
    return { url, kill: () => stop(child) };
  }

  async close(): Promise<void> {
    await Promise.all(this.children.map(stop));
    rmSync(this.folder, { recursive: true });
  }
}

async function stop(child: ChildProcess): Promise<void> {
  if (child.kill('SIGKILL')) await once(child, 'exit');
}

export const test = base.extend<{ sandbox: Sandbox }>({
  // Every test also shows that the page throws nothing, breaks no policy and asks no other server.
  sandbox: async ({ context }, use) => {
    const [sandbox, faults] = [new Sandbox(), [] as string[]];
    context.on('weberror', (error) => faults.push(error.error().message));
    context.on(
      'console',
      (line) => /Content Security Policy/.test(line.text()) && faults.push(line.text()),
    );
    context.on(
      'request',
      (asked) =>
        /^(blob:)?https?:\/\/127\.0\.0\.1:|^data:/.test(asked.url()) || faults.push(asked.url()),
    );
    await use(sandbox);
    await sandbox.close();
    expect(faults).toEqual([]);
  },
});
