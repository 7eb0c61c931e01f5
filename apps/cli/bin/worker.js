require('../dist/loader.cjs').launch('worker').work();
