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

/** The admin token of every server that is not given its own. */
export const TOKEN = 'the+sandbox/admin=token';

export interface Server {
  /** The page, signed in as the admin unless the test has set tokens of its own. */
  url: string;
  origin: string;
  /** Any address of the page, such as `#/watch`, signed in in the same way. */
  at: (address: string) => string;
  /** For a request of the API. */
  headers: Record<string, string>;
  /** The route of the book that `tabiya edit` opened. */
  book: string;
  /** Ends it with no chance to save anything. */
  kill: () => Promise<void>;
}

export class Sandbox {
  readonly folder = mkdtempSync(join(tmpdir(), 'tabiya страница '));
  /** Added to the environment of the servers. */
  readonly variables: Record<string, string> = {};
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

  private async start(...args: string[]): Promise<Server> {
    const page = PAGE ? ['--page', resolve(PAGE)] : [];
    const hasOwnTokens = args.includes('--admin-token');
    const { found, kill } = await this.spawn(
      TABIYA,
      [...BEFORE, ...args, ...page, '--json'],
      /"(?:url|http)": "(.*)"/,
      { ...this.variables, ...(!hasOwnTokens && { TABIYA_ADMIN_TOKEN: TOKEN }) },
    );
    const printed = (name: string) => new RegExp(`[#?&]${name}=([^&]*)`).exec(found)?.[1];
    const [{ origin }, token] = [new URL(found), decodeURIComponent(printed('token') ?? TOKEN)];
    const at = (address: string) => {
      const url = new URL(address, origin);
      const joint = url.hash.includes('?') ? '&' : url.hash ? '?' : '';
      if (!hasOwnTokens && !url.hash.includes('token=')) url.hash += `${joint}token=${token}`;
      return url.href;
    };
    const headers = { authorization: `Bearer ${token}` };
    return {
      url: at(found),
      origin,
      at,
      headers,
      book: `${origin}/api/books/${printed('book')}`,
      kill,
    };
  }

  /** Starts a server, which is ready once it prints what `ready` finds. Its group is `found`. */
  async spawn(program: string, args: string[], ready: RegExp, variables = {}) {
    const child = spawn(program, args, { cwd: this.folder, env: { ...process.env, ...variables } });
    this.children.push(child);
    let printed = '';
    const found = await new Promise<string>((resolve, reject) => {
      child.once('error', reject);
      child.once('close', () => reject(new Error(`${program} ended: ${printed}`)));
      for (const stream of [child.stdout, child.stderr]) {
        stream.on('data', (chunk) => {
          const group = ready.exec((printed += chunk))?.[1];
          if (group) resolve(group);
        });
      }
    });
    return { found, kill: () => stop(child) };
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
