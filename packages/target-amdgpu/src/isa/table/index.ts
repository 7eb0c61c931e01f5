// The instruction sets in `tables/`, which `pnpm instruction-table` generates.
import { chips, type Chip } from '../chips.js';
import { StoredTable, storedFormOf } from './stored.js';
import { UnpackedTable } from './unpack.js';

export type * from './types.js';

const tables = new Map<string, UnpackedTable>();
let tableNames: Readonly<Record<string, string | undefined>> | undefined;

/** The builds are single files beside their stored tables; tests run this file where it stands. */
const isBuilt = (): boolean => !import.meta.filename.endsWith('.ts');

function tablePath(file: string): string {
  const path = process.getBuiltinModule('node:path');
  return path.join(path.dirname(import.meta.filename), isBuilt() ? '' : '../../..', 'tables', file);
}

function readTableFile(file: string): Buffer {
  return process.getBuiltinModule('node:fs').readFileSync(tablePath(file));
}

/** A chip that LLVM 22 does not know has the instructions of the first of its family. */
function tableNameOf({ name, family }: Chip): string | undefined {
  const names = (tableNames ??= JSON.parse(readTableFile('index.json').toString()) as Record<
    string,
    string
  >);
  const sibling = (): Chip | undefined =>
    chips.find((chip) => chip.family === family && chip.name in names);
  return names[name] ?? names[sibling()?.name ?? ''];
}

/** Undefined for gfx6 and gfx7, which LLVM can't disassemble. */
export function instructionTable(chip: Chip): UnpackedTable | undefined {
  const name = tableNameOf(chip);
  if (name === undefined) return undefined;
  let table = tables.get(name);
  if (table === undefined) {
    const bytes = isBuilt()
      ? readTableFile(`${name}.txt`)
      : storedFormOf(tablePath(`${name}.json.br`));
    table = new UnpackedTable(name, new StoredTable(bytes), chip.generation);
    tables.set(name, table);
  }
  return table;
}
