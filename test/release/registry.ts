import { once } from 'node:events';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { runServer } from 'verdaccio';

/** A registry on loopback that takes any package and asks no other registry. */
export async function startRegistry(folder) {
  mkdirSync(folder);
  const config = join(folder, 'config.yaml');
  const settings = {
    storage: './storage',
    uplinks: {},
    web: { enable: false },
    packages: { '**': { access: '$all', publish: '$all' } },
    log: { type: 'stdout', level: 'fatal' },
  };
  writeFileSync(config, JSON.stringify(settings));
  const server = (await runServer(config)).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const address = `//127.0.0.1:${server.address().port}/`;
  const url = `http:${address}`;
  return {
    url,
    /** Sends our scopes here; other packages come from the usual registry. */
    npmrc: `@gpuc:registry=${url}\n@acme:registry=${url}\n${address}:_authToken=test\n`,
    stop() {
      server.closeAllConnections();
      server.close();
    },
  };
}
