require('../dist/loader.cjs').launch('worker').workAlone();
