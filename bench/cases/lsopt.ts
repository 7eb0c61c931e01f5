import type { BenchCase, SpeedCase, Workspace } from '../case.js';

/** Copies each function of a MIR file, in the embedded IR and as a document, under new names. */
function renamedCopies(mir: string, count: number): string {
  const split = mir.indexOf('\n---\n') + 1;
  const copies = (text: string, name: RegExp): string =>
    Array.from({ length: count }, (_, copy) =>
      copy === 0 ? text : text.replace(name, `$&_${copy}`),
    ).join('');
  const ir = mir
    .slice(0, split)
    .replace(/^ {2}define [^]*?^ {2}\}\n/gm, (definition) => copies(definition, /@\w+/));
  return ir + copies(mir.slice(split), /^name: +\w+/gm);
}

function besideLlc(
  title: string,
  limit: number,
  input: (workspace: Workspace) => string,
): SpeedCase {
  return {
    kind: 'speed',
    title,
    peerTitle: '`llc-22 -run-pass=si-load-store-opt`',
    limit,
    prepare(workspace) {
      const files = [input(workspace), '-o', workspace.scratch('lsopt.out.mir')];
      return {
        ours: ['gpuc', 'run', '--passes=lsopt', ...files],
        peer: ['llc-22', '-mcpu=gfx942', '-run-pass=si-load-store-opt', ...files],
      };
    },
  };
}

function oneBlock(title: string, access: (index: number) => string): BenchCase {
  return {
    kind: 'scale',
    title,
    size: 10_000,
    prepare(workspace, size) {
      const lines = [
        '%0:vgpr_32 = COPY $vgpr0',
        '%1:vreg_64_align2 = COPY $vgpr2_vgpr3',
        ...Array.from({ length: size }, (_, index) => access(index)),
        'S_ENDPGM 0',
      ];
      const mir = `---\nname: f\nbody: |\n  bb.0:\n    ${lines.join('\n    ')}\n...\n`;
      const files = [
        workspace.write(`block${size}.mir`, mir),
        '-o',
        workspace.scratch('block.mir'),
      ];
      return ['gpuc', 'run', '--passes=lsopt', '--mcpu=gfx942', ...files];
    },
  };
}

const read = (index: number, offset: number): string =>
  `%${index + 2}:vgpr_32 = DS_READ_B32_gfx9 %0, ${offset}, 0, implicit $exec :: (load (s32), addrspace 3)`;
const store = (offset: number): string =>
  `GLOBAL_STORE_DWORD %1, %0, ${offset}, 0, implicit $exec :: (store (s32), addrspace 1)`;

const cases: BenchCase[] = [
  besideLlc('`lsopt`, MIR', 0.25, (workspace) => workspace.corpusPath('gfx942/basic.ssa.mir')),
  besideLlc('`lsopt`, 100 copies of `tiles`', 0.5, (workspace) =>
    workspace.write(
      'tiles100.mir',
      renamedCopies(workspace.corpusText('gfx942/tiles.ssa.mir'), 100),
    ),
  ),
  oneBlock('`lsopt`, accesses in a block', (index) =>
    index % 2 === 0 ? read(index, (2 * index) % 65536) : store((2 * index - 2) % 4096),
  ),
  oneBlock('`lsopt`, accesses in a block at scattered, repeated addresses', (index) => {
    const offset = 4 * ((index * 7919) % 1021);
    return index % 3 === 0 ? store(offset) : read(index, offset);
  }),
];

export default cases;
