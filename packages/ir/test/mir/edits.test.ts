import { createRandom } from '@gpuc/testkit';
import { describe, expect, it } from 'vitest';
import { file, functionOf, KERNEL, read } from './support.js';

function edited(body, edit) {
  const func = functionOf(body);
  edit(
    func,
    func.blocks.flatMap((block) => block.instructions),
  );
  return func.module.print();
}

describe('edits', () => {
  it('keep comments, and put new lines next to their anchors', () => {
    const text = edited(
      'bb.0:\n  A ; one\n  ; about B\n  B ; two\n  C ; three\nbb.1:',
      (func, [a, b, c]) => {
        func.insertAfter(a, 'AFTER');
        func.insertBefore(func.insertBefore(b, 'SECOND'), 'FIRST');
        func.replace(b, 'NEW 1');
        func.erase(c);
        func.append(func.blocks[1], 'LAST');
      },
    );
    expect(text).toBe(
      file(
        'bb.0:\n  A ; one\n  AFTER\n  ; about B\n  FIRST\n  SECOND\n  NEW 1 ; two\nbb.1:\n  LAST',
      ),
    );
  });

  it('join a bundle beside its members only', () => {
    const text = edited('bb.0:\n  BUNDLE {\n    A\n  }', (func, [header, a]) => {
      func.insertBefore(header, 'OUTSIDE');
      func.insertAfter(header, 'FIRST');
      func.insertAfter(a, 'LAST');
      func.append(header.block, 'END');
    });
    expect(text).toBe(file('bb.0:\n  OUTSIDE\n  BUNDLE {\n    FIRST\n    A\n    LAST\n  }\n  END'));
  });

  it('dissolve a bundle with its header', () => {
    expect(edited('bb.0:\n  BUNDLE {\n    A\n  }', (func, [header]) => func.erase(header))).toBe(
      file('bb.0:\n    A'),
    );
  });

  it('keep CRLF, and the lack of a final newline', () => {
    const module = read('name: f\r\nbody: |\r\n  bb.0:\r\n    A');
    const [func] = module.functions;
    func.insertBefore(func.blocks[0].first, 'FIRST');
    func.append(func.blocks[0], 'LAST');
    expect(module.print()).toBe('name: f\r\nbody: |\r\n  bb.0:\r\n    FIRST\r\n    A\r\n    LAST');
  });

  it('refuse text that is not one instruction, and change nothing', () => {
    const func = functionOf('bb.0:\n  A');
    for (const text of ['', 'A\nB', 'A ; note', '$x =']) {
      expect(() => func.replace(func.blocks[0].first, text)).toThrow(/in the new instruction/);
    }
    expect(func.module.print()).toBe(file('bb.0:\n  A'));
  });

  it('follow implied successors', () => {
    const func = functionOf('bb.0:\n  A\nbb.1:\nbb.2:');
    expect(func.graph.successors[0]).toEqual([1]);
    const branch = func.insertBefore(func.blocks[0].first, 'BRANCH %bb.2');
    expect(func.graph.successors[0]).toEqual([2, 1]);
    func.erase(branch);
    expect(func.graph.successors[0]).toEqual([1]);
  });

  it('split a block, and move its edges and phis', () => {
    const module = read(KERNEL);
    const [func] = module.functions;
    const block = func.splitBlock(func.blocks[0].last);
    func.setLiveIns(block, ['vgpr7']);
    func.setLiveIns(func.blocks[0], ['vgpr2_vgpr3', 'vgpr7']);
    const again = read(module.print());
    expect(again.verify()).toEqual([]);
    expect(again.functions[0].graph.successors).toEqual([[1], [2, 3], [3], []]);
    expect(func.graph).toEqual(again.functions[0].graph);
    expect(module.print()).toContain('liveins: $vgpr2_vgpr3:0x0000000000000003, $vgpr7\n');
    expect(module.print()).toContain(
      '\n\n  bb.3:\n    successors: %bb.1(0x60000000), %bb.2(0x20000000)\n    liveins: $vgpr7\n    S_CBRANCH',
    );
    expect(module.print()).toContain('PHI %0, %bb.3, %2, %bb.1');
  });

  it.each([
    ['declared', 'registers:\n  - { id: 9, class: a }\n', '%1:a = A'],
    ['only read', '', '%1:a = A undef %9:a'],
    ['defined', '', '%9:a = A'],
  ])('number a new register past one that is %s', (_, keys, text) => {
    expect(functionOf(`bb.0:\n  ${text}`, keys).createVirtualRegister('b').ref).toBe('%10');
  });

  it('keep definitions and uses up to date', () => {
    const func = functionOf('bb.0:\n  %0:a = A\n  B %0');
    const [a, b] = func.blocks[0].instructions;
    const register = func.virtualRegister('0');
    expect(register.uses).toEqual([b]);
    const again = func.insertAfter(b, '%0:a = C %0');
    expect(func.redefinedRegister).toBe(register);
    expect(func.definitionOf(b.operands[0])).toBeUndefined();
    func.erase(a);
    func.replace(b, 'B');
    expect(func.redefinedRegister).toBeUndefined();
    expect([register.definitions, register.uses]).toEqual([[again], [again]]);
  });

  it.each([
    ['llc', KERNEL.replace('isSSA', 'x')],
    ['crowded', 'name: f\nbody: |\n  bb.0:\n    H { A\n    B\n    } C\n  bb.1:\n  D'],
  ])('print what the model holds after random edits to %s text', (_, text) => {
    const shape = (func) =>
      func.blocks.map((block) => [
        block.name,
        block.instructions.map((at) => [at.text, at.isBundled]),
      ]);
    for (let seed = 0; seed < 300; seed++) {
      const random = createRandom(seed);
      const module = read(text);
      const [func] = module.functions;
      for (let step = 0; step < 12; step++) {
        const block = random.pick(func.blocks);
        const at = random.pick(block.instructions);
        const edit =
          at === undefined
            ? 'append'
            : random.pick([
                'insertBefore',
                'insertAfter',
                'replace',
                'erase',
                'append',
                'splitBlock',
              ]);
        if (edit !== 'splitBlock' || !at.isBundled)
          func[edit](edit === 'append' ? block : at, `N ${step}`);
      }
      expect(shape(read(module.print()).functions[0]), `seed ${seed}`).toEqual(shape(func));
    }
  });
});
