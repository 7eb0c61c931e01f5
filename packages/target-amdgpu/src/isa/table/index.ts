// The instruction sets in `tables/`, which `pnpm instruction-table` generates.
import { chips, type Chip } from '../chips.js';
import type { Table } from './packed.js';
import { UnpackedTable } from './unpack.js';

export type * from './types.js';

const tables = new Map<string, UnpackedTable>();
let tableNames: Readonly<Record<string, string | undefined>> | undefined;

function readTableFile(name: string): Buffer {
  const path = process.getBuiltinModule('node:path');
  const folder = path.dirname(import.meta.filename);
  // The builds are single files in `dist`; tests run this file where it stands.
  const root = path.basename(folder) === 'table' ? '../../..' : '..';
  return process.getBuiltinModule('node:fs').readFileSync(path.join(folder, root, 'tables', name));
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
    const zlib = process.getBuiltinModule('node:zlib');
    const json = zlib.brotliDecompressSync(readTableFile(`${name}.json.br`), {
      chunkSize: 2 ** 19,
    });
    table = new UnpackedTable(name, JSON.parse(json.toString('latin1')) as Table, chip.generation);
    tables.set(name, table);
  }
  return table;
}
