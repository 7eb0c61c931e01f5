import { cpSync, readdirSync, writeFileSync } from 'node:fs';
import { libraryBuild } from '../../tsup.base.js';
import { storedFormOf } from './src/isa/table/stored.js';

function storeTables(): void {
  cpSync('tables/index.json', 'dist/tables/index.json');
  for (const file of readdirSync('tables').filter((name) => name.endsWith('.json.br'))) {
    writeFileSync(
      `dist/tables/${file.replace('.json.br', '.txt')}`,
      storedFormOf(`tables/${file}`),
    );
  }
}

export default libraryBuild(['src/index.ts'], { afterwards: storeTables });
