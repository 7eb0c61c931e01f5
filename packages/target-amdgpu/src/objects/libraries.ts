// Most runs read no container, so each of these libraries is loaded when it is first called for.
import type * as MessagePack from '@msgpack/msgpack';
import type * as Yaml from 'js-yaml';
import type * as Zip from 'yauzl';
import type * as Zstd from 'zstddec';

interface Libraries {
  '@msgpack/msgpack': typeof MessagePack;
  'js-yaml': typeof Yaml;
  yauzl: typeof Zip;
  zstddec: typeof Zstd;
}

export function ownRequire(): NodeJS.Require {
  return process.getBuiltinModule('node:module').createRequire(import.meta.filename);
}

export function library<Name extends keyof Libraries>(name: Name): Libraries[Name] {
  return ownRequire()(name) as Libraries[Name];
}
