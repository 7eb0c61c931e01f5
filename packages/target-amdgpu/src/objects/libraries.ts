// Most runs read no container, so each of these libraries is loaded when it is first called for.
import type * as MessagePack from '@msgpack/msgpack';
import type * as Yaml from 'js-yaml';

interface Libraries {
  '@msgpack/msgpack': typeof MessagePack;
  'js-yaml': typeof Yaml;
}

export function ownRequire(): NodeJS.Require {
  return process.getBuiltinModule('node:module').createRequire(import.meta.filename);
}

export function library<Name extends keyof Libraries>(name: Name): Libraries[Name] {
  return ownRequire()(name) as Libraries[Name];
}
