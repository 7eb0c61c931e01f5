#!/usr/bin/env node
// From Node 22 on, this keeps the compiled code of plugins between runs.
require('node:module').enableCompileCache?.();

require('../dist/loader.cjs').launch('main').main(process.argv.slice(2));
