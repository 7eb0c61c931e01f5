#!/usr/bin/env node
// From Node 22 on, this keeps the compiled code of plugins between runs.
if (parseInt(process.versions.node, 10) >= 22) require('node:module').enableCompileCache?.();

require('../dist/loader.cjs').launch('main').main(process.argv.slice(2));
