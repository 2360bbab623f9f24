// nginx in front of a coordinator, as its manual sets it up and with no more.
import { once } from 'node:events';
import { createServer, type AddressInfo } from 'node:net';

import type { Sandbox } from './sandbox';

async function freePort(): Promise<number> {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}

/** Gives the HTTPS address, under a path, at which `origin` answers. */
export async function behindProxy(sandbox: Sandbox, origin: string): Promise<string> {
  const port = await freePort();
  const certificate = '-x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=tabiya';
  sandbox.exec(
    'openssl',
    'req',
    ...certificate.split(' '),
    '-keyout',
    'key.pem',
    '-out',
    'cert.pem',
  );
  const folders = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'].map(
    (use) => `${use}_temp_path ${use};`,
  );
  sandbox.write(
    'nginx.conf',
    `daemon off; master_process off; pid nginx.pid; error_log stderr notice; events {}
    http {
      access_log off; ${folders.join(' ')}
      server {
        listen 127.0.0.1:${port} ssl; ssl_certificate cert.pem; ssl_certificate_key key.pem;
        location /tabiya/ { proxy_pass ${origin}/; }
      }
    }`,
  );
  await sandbox.spawn(
    '/usr/sbin/nginx',
    ['-e', 'stderr', '-p', sandbox.folder, '-c', 'nginx.conf'],
    /(getrlimit)/,
  );
  return `https://127.0.0.1:${port}/tabiya/`;
}
