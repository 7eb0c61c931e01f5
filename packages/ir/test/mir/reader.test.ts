import {
  createSourceFile,
  isGpucError,
  mirFormat,
  printMemoryOperand,
  printMirInstruction,
} from '@gpuc/ir';
import amdgpu from '@gpuc/target-amdgpu';
import { createRandom } from '@gpuc/testkit';
import { describe, expect, it } from 'vitest';
import { file, functionOf, instructionOf, KERNEL, read } from './support.js';

describe.each([
  ['as llc prints it', KERNEL],
  ['with CRLF', KERNEL.replaceAll('\n', '\r\n')],
  ['with hand-written IR', KERNEL.replace(/ *; ModuleID.*\n/, '')],
  ['with no final marker or newline', KERNEL.slice(0, -'\n...\n'.length)],
])('a kernel %s', (_, text) => {
  const module = read(text);
  const [func] = module.functions;

  it('verifies and prints back', () => {
    expect(mirFormat.recognises(text)).toBe(true);
    expect(module.verify()).toEqual([]);
    expect(module.print()).toBe(text);
  });

  it('has its target and attributes', () => {
    expect(module.targetSpec).toEqual({ triple: 'amdgcn-amd-amdhsa', cpu: 'gfx942' });
    expect(func.targetSpec).toEqual({ ...module.targetSpec, features: '+xnack' });
    expect(func.callingConvention).toBe('amdgpu_kernel');
    const names = ['optnone', 'memory', 'no-value', 'inline'];
    expect(names.map((name) => func.attribute(name))).toEqual(['', 'argmem: read', '', undefined]);
    expect(func.irFunction.value('in').type.addressSpace).toBe(1);
  });

  it('has its YAML', () => {
    expect(func.property('machineFunctionInfo', 'isEntryFunction')).toBe('true');
    expect(func.property('machineFunctionInfo', 'scratchRSrcReg')).toBe('$private_rsrc_reg');
    expect(func.property('machineFunctionInfo', 'mode', 'ieee')).toBe('false');
    expect(func.property('machineFunctionInfo', 'ieee')).toBeUndefined();
    expect(func.property('liveins')).toEqual([{ reg: '$vgpr0', 'virtual-reg': '%0' }]);
  });

  it('has its blocks and bundles', () => {
    const [entry, body, exit] = func.blocks;
    expect(func.graph.successors).toEqual([[1, 2], [2], []]);
    expect([entry.probabilityOf(body), body.probabilityOf(exit)]).toEqual([0.75, 1]);
    expect(entry.liveIns).toEqual(['vgpr0', 'vgpr2_vgpr3']);
    expect(func.blocks.map((block) => block.irName)).toEqual(['0', 'body', undefined]);
    expect(body.instructions.map((at) => at.isBundled)).toEqual([false, false, true, true]);
    expect(body.instructions[1].text).toBe('BUNDLE implicit-def $sgpr0');
    expect([entry.first.text, entry.first.comment]).toEqual([
      '%0:vgpr_32 = COPY $vgpr0',
      'the lane',
    ]);
  });

  it('has its virtual registers', () => {
    expect(module.level).toBe('machine-ssa');
    const register = func.virtualRegister('2');
    expect(register.registerClass).toBe('vgpr_32');
    expect(register.definitions.map((at) => at.opcode)).toEqual(['GLOBAL_LOAD_DWORD']);
    expect(register.uses.map((at) => at.opcode)).toEqual(['PHI']);
  });
});

describe('operands', () => {
  it.each([
    [
      'implicit-def dead $scc',
      { kind: 'physical', name: 'scc', isDef: true, isImplicit: true, isDead: true },
    ],
    [
      'killed %5.sub0_sub1',
      { kind: 'virtual', value: 5, subregister: 'sub0_sub1', isKilled: true, isDef: false },
    ],
    ['%sum:_(<2 x s16>)', { kind: 'virtual', name: 'sum', registerClass: '_', type: '<2 x s16>' }],
    ['undef %1(tied-def 0)', { isUndef: true, tiedTo: 0 }],
    ['-7', { kind: 'immediate', value: -7 }],
    ['i64 9007199254740993', { kind: 'immediate', name: '9007199254740993', type: 'i64' }],
    ['float 1.000000e+00', { kind: 'float', type: 'float' }],
    [
      'target-flags(amdgpu-rel32-lo) @g.x + 4',
      { kind: 'global', name: 'g.x', value: 4, targetFlags: 'amdgpu-rel32-lo' },
    ],
    ['&"a, b; {c} :: \\0a"', { kind: 'symbol', name: 'a, b; {c} :: \n' }],
    ['%subreg.sub1', { kind: 'subregister-index', name: 'sub1' }],
    ['%stack.2', { kind: 'frame-index' }],
    ['CustomRegMask($sgpr0,$sgpr1)', { kind: 'register-mask' }],
    ['intrinsic(@llvm.trap)', { kind: 'intrinsic', name: 'llvm.trap' }],
    ['intpred(eq)', { kind: 'predicate', name: 'eq' }],
    ['!DIExpression(DW_OP_constu, 1)', { kind: 'metadata' }],
    ['.id0_VALU_DEP_2', { kind: 'other' }],
  ])('%s', (text, fields) => {
    const instruction = instructionOf(`OP 1, ${text}, 2`);
    expect(instruction.operands).toHaveLength(3);
    expect(instruction.operands[1]).toMatchObject(fields);
    expect(printMirInstruction(instruction)).toBe(instruction.text);
  });

  it('tells results, flags, attachments and memory operands apart', () => {
    const text =
      '$vgpr0, dead $vcc = nuw nsw OP $vgpr0, debug-location !3 :: (load (s8)), (store (s8))';
    const instruction = instructionOf(text);
    expect(instruction).toMatchObject({
      opcode: 'OP',
      resultCount: 2,
      flags: ['nuw', 'nsw'],
      attachments: ['debug-location !3'],
    });
    expect(instruction.operands.map((operand) => operand.isDef)).toEqual([true, true, false]);
    expect(printMirInstruction(instruction)).toBe(text);
  });

  it('shares those that are spelled alike', () => {
    const [first, second] = functionOf('bb.0:\n  A implicit $exec\n  B 0, implicit $exec').blocks[0]
      .instructions;
    expect(second.operands[1]).toBe(first.operands[0]);
  });

  it.each([
    [
      '(volatile load (<4 x s32>) from %ir.p + 4, align 4, basealign 16, addrspace 3)',
      { isVolatile: true, size: 16, offset: 4, alignment: 4, baseAlignment: 16, addressSpace: 3 },
    ],
    [
      '(load store syncscope("agent") seq_cst monotonic (s32) on @g)',
      {
        loads: true,
        stores: true,
        syncScope: 'agent',
        ordering: 'seq_cst',
        failureOrdering: 'monotonic',
      },
    ],
    [
      '("x" store unknown-size into `ptr addrspace(1) getelementptr (i8, ptr addrspace(1) @g, i32 1)`, align 1, addrspace 1)',
      { size: undefined, pointer: { kind: 'constant' } },
    ],
    [
      '(invariant load (p1), !alias.scope !1, !noalias !2)',
      {
        isInvariant: true,
        alignment: undefined,
        metadata: new Map([
          ['alias.scope', '!1'],
          ['noalias', '!2'],
        ]),
      },
    ],
  ])('%s', (text, fields) => {
    const [operand] = instructionOf(`OP :: ${text}`).memoryOperands;
    expect(operand).toMatchObject(fields);
    expect(printMemoryOperand(operand)).toBe(text);
  });
});

describe('structure', () => {
  it('is allocated code if only comments, strings and types look like virtual registers', () => {
    const body = 'bb.0:\n  ; %1\n  INLINEASM &"%2", 1 ; %3\n  OP :: (load (s8) from `%T* null`)';
    expect(read(file(body)).level).toBe('machine');
  });

  it('takes a class from the list of registers', () => {
    const func = functionOf(
      'bb.0:\n  INLINEASM &"", 0, def %4',
      'registers:\n- id: 4\n  class: agpr_32\n',
    );
    expect(func.virtualRegister('4')).toMatchObject({
      registerClass: 'agpr_32',
      definitions: [func.blocks[0].first],
    });
  });

  it('implies successors from branches and from what the target says falls through', () => {
    const module = read(
      file(
        'bb.0:\n  S_CBRANCH_SCC0 %bb.2, implicit $scc\nbb.1:\n  S_ENDPGM 0\n  DBG_VALUE\nbb.2:\n  S_BRANCH %bb.0\nbb.3:',
      ),
    );
    expect(module.functions[0].graph.successors).toEqual([[2, 1], [2], [0, 3], []]);
    module.bind(amdgpu.targets[0]);
    expect(module.functions[0].graph.successors).toEqual([[2, 1], [], [0], []]);
  });

  it('reads 100,000 blocks', () => {
    const body = Array.from({ length: 100_000 }, (_, index) => `bb.${index}:\n  S_NOP 0`).join(
      '\n',
    );
    expect(functionOf(body).graph.predecessors[99_999]).toEqual([99_998]);
  });
});

function firstError(text) {
  try {
    return read(text).verify()[0];
  } catch (error) {
    if (!isGpucError(error)) throw error;
    return error.diagnostic;
  }
}

describe('bad input', () => {
  const ssa = (body) => file(body, 'isSSA: true\n');
  const printedKeys = 'hasWinCFI: false\nframeInfo: {}\ncallSites: []\nconstants: []\n';

  it.each([
    [file('S_NOP 0'), "4:3 expected a block's label, such as 'bb.0:'"],
    [
      KERNEL.replaceAll('\n', '\r'),
      '1:12 this line ends in a carriage return alone; save the file with LF or CRLF',
    ],
    [file('bb.0:\nbb.0:'), "5:3 'bb.0' is defined twice"],
    [file('bb.0:\n  S_BRANCH %bb.7'), "5:14 block '%bb.7' is not defined in 'f'"],
    [file('bb.0:\n  successors: %bb.0, %bb.7'), "5:24 block '%bb.7' is not defined in 'f'"],
    [file('bb.0:\n  $vgpr0 ='), '5:5 expected an instruction'],
    [file('bb.0:\n  OP 1,, 2'), '5:10 expected an operand'],
    [file('bb.0:\n  OP 1 2'), "5:8 expected an operand, but found '1 2'"],
    [file('bb.0:\n  OP :: (load (s32)'), "5:11 this '(' is never closed"],
    [file('bb.0:\n  OP :: (load (s32), align 3)'), '5:22 an alignment must be a power of two'],
    [file('bb.0:\n  BUNDLE {\n  S_NOP 0'), '5:12 this bundle is never closed'],
    [file('bb.0:\n  OP %4'), "5:5 virtual register '%4' is not defined in 'f'"],
    [file('bb.0:', 'stack: [ { id: 0 ]\n'), "3:18 expected ',' or '}'"],
    [file('bb.0:', `stack: ${'['.repeat(200)}\n`), '3:109 YAML may nest at most 100 deep'],
    [file('bb.0:') + file('bb.0:'), "7:1 function 'f' is defined twice"],
    [
      KERNEL.slice(0, KERNEL.indexOf('ret void')),
      '6:93 the file ends inside its LLVM IR; is it truncated?',
    ],
    [
      file('bb.0:\n  S_NOP 0', printedKeys).slice(0, -4),
      "9:12 the file ends inside a function, with no closing '...'; is it truncated?",
    ],
    [
      file('bb.0:\n  successors:\n  S_BRANCH %bb.0'),
      "6:5 '%bb.0' is not among the successors of 'bb.0'",
    ],
    [
      file('bb.0:\n  OP :: (load (s8) from %ir.p)'),
      "5:5 '%ir.p' is not defined in the embedded IR",
    ],
    [file('bb.0:\n  %0:a = OP\n  OP %0:b'), "6:5 '%0' has the class 'a' elsewhere"],
    [
      file('bb.0:\n  OP $a, $b(tied-def 0)'),
      "5:5 '$b(tied-def 0)' is tied to an operand that defines nothing",
    ],
    [ssa('bb.0:\n  %0:a = OP\n  %0:a = OP'), "7:5 '%0' is defined more than once"],
    [ssa('bb.0:\n  OP %0\n  %0:a = OP'), "6:5 '%0' may be read before it is defined"],
    [
      KERNEL.replace('PHI %0, %bb.0', 'PHI %2, %bb.0'),
      "45:5 '%2' may be read before it is defined",
    ],
    [
      KERNEL.replace('PHI %0, %bb.0,', 'PHI'),
      "45:5 this phi has no value for the predecessor '%bb.0'",
    ],
  ])('%#: $1', (text, expected) => {
    const { location, message } = firstError(text);
    expect(`${location.line}:${location.column} ${message}`).toBe(expected);
  });

  const load = (text) => mirFormat.read(createSourceFile('test.mir', text), {});
  const tracked = (body) => file(`bb.0:\n  ${body}`, 'tracksRegLiveness: true\n');

  it.each([
    ['with no class', file('bb.0:\n  %0:a = OP\n  OP %0, %4'), '%4'],
    ['with a class', tracked('OP %4:a'), '%4'],
    ['with a name', tracked('%sum:a = OP killed %summ:a'), '%summ'],
    ['with a huge number', tracked('%99999998:a = OP %99999999:a'), '%99999999'],
    ['of another function', tracked('%4:a = OP').replace(': f', ': g') + tracked('OP %4'), '%4'],
  ])('refuses, on reading, an undefined register %s', (_, text, ref) => {
    expect(() => load(text)).toThrow(`virtual register '${ref}' is not defined in 'f'`);
  });

  it.each([
    tracked('OP undef %4:a'),
    tracked('DBG_VALUE %4:a, $noreg'),
    tracked('OP %5000, %late\n  %5000:a, dead %late:a = OP'),
    tracked('OP %4\n  INLINEASM &"v_mov %7", 0, 10, def %4:a'),
    file('bb.0:\n  OP %4:a'),
  ])('reads a register that needs no definition, or gets it later: %#', (text) => {
    expect(load(text).print()).toBe(text);
  });

  it('gives a module that prints back, or a placed error, for any mutation', () => {
    const pieces = [
      ...'{}()[],:;"\'`%$=#|-\n\r\t 0',
      '%bb.',
      '::',
      '/*',
      '---\n',
      '...\n',
      'bb.1:',
    ];
    let accepted = 0;
    for (let seed = 0; seed < 2000; seed++) {
      const random = createRandom(seed);
      let text = KERNEL;
      for (let edits = random.integer(1, 3); edits > 0; edits--) {
        const at = random.integer(0, text.length);
        const end = random.chance(0.05) ? text.length : at + random.pick([0, 1, 1, 5, 40]);
        text =
          text.slice(0, at) + (random.chance(0.7) ? random.pick(pieces) : '') + text.slice(end);
      }
      const error = firstError(text);
      if (error !== undefined) expect(error.location.line, `seed ${seed}`).toBeGreaterThan(0);
      else expect(read(text).print(), `seed ${seed}`).toBe(text);
      if (error === undefined) accepted++;
    }
    expect(accepted).toBeGreaterThan(50);
  });
});

describe('names that llc prints without quotes', () => {
  it.each([
    ['bb.0.entry point:', 'entry point'],
    ['bb.0.entry point (align 16):', 'entry point'],
    ['bb.0.a: (b), c:', 'a: (b), c'],
    ['bb.0.é;x"y:', 'é;x"y'],
    ['bb.0.Foo::bar<int>.exit:', 'Foo::bar<int>.exit'],
    ['bb.0.entry: ; its results:', 'entry'],
  ])('reads the label %s', (label, name) => {
    for (const newline of ['\n', '\r\n']) {
      const text = file(`${label}\n  S_ENDPGM 0`).replaceAll('\n', newline);
      const module = read(text);
      const [block] = module.functions[0].blocks;
      expect([block.irName, ...block.instructions.map((at) => at.text)]).toEqual([
        name,
        'S_ENDPGM 0',
      ]);
      expect(module.print()).toBe(text);
    }
  });

  it("reads a stack object's, but takes no register for part of it", () => {
    const [slot] = instructionOf('OP %stack.0.mon été, 0').operands;
    expect(slot).toMatchObject({ kind: 'frame-index', name: 'stack.0' });
    expect(() => instructionOf('OP %stack.0.a $vgpr0').operands).toThrow('expected an operand');
  });

  it("takes no instruction on a label's line for part of its name", () => {
    expect(functionOf('bb.0.entry: S_NOP 0 ; then:').blocks[0].first.text).toBe('S_NOP 0');
  });
});
