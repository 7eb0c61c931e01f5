import { definePass, runPipeline } from '@gpuc/ir';
import { describe, expect, it } from 'vitest';
import { plugins } from './support.js';

const LOAD = 'global_load_dword v1, v[2:3], off';

/** Runs a plugin's pass alone. `edit` gets the function and a finder of its instructions. */
function runEdit(content, edit, { cpu = 'gfx90a', others = [], ...rest } = {}) {
  const mine = definePass({
    name: 'mine',
    summary: 'Edits',
    levels: ['machine'],
    run(func) {
      const all = func.blocks.flatMap(({ instructions }) => instructions);
      edit(func, (start) => all.find(({ text }) => text.startsWith(start)));
    },
  });
  return runPipeline({
    plugins: [...plugins, { apiVersion: 1, passes: [mine, ...others] }],
    passes: 'mine',
    input: { name: 'k.s', content },
    target: { cpu },
    ...rest,
  });
}

async function refusal(...edit) {
  const { status, output, diagnostics } = await runEdit(...edit);
  expect([status, output]).toEqual([2, undefined]);
  const { rule, message, location, notes } = diagnostics.at(-1);
  expect(rule).toBe('unsafe-edit');
  expect(notes.at(-1).message).toBe('nothing is written for this file');
  return `${location.line}: ${message}`;
}

const printing = (change) => (func) => {
  const print = func.module.print.bind(func.module);
  func.module.print = () => change(print());
};

describe('the text must be the program that the passes made', () => {
  it('stops an instruction that the file defines as a macro', async () => {
    const text = '.macro s_sleep n\nv_mov_b32 v0, \\n\n.endm\nk:\nv_nop\ns_endpgm\n';
    expect(await refusal(text, (f, find) => f.insertBefore(find('v_nop'), 's_sleep 1'))).toMatch(
      /^5: .* it has 'v_mov_b32 v0, 1' where the passes left 's_sleep 1'/,
    );
  });

  it("stops a symbol that a macro's parameter captures", async () => {
    const text = 'n = 1\n.altmacro\n.macro m n\nv_nop\ns_barrier\n.endm\nk:\nm 7\ns_endpgm\n';
    expect(
      await refusal(text, (f, find) => f.insertBefore(find('s_barrier'), 's_sleep n')),
    ).toMatch(/it has 's_sleep 7' where the passes left 's_sleep n'/);
  });

  it('stops an insertion that changes which register a later line names', async () => {
    const text = 'k:\nv_mov_b32 v0, 0\nv_mov_b32 v[.amdgcn.next_free_vgpr], 1\ns_endpgm\n';
    expect(
      await refusal(text, (f, find) => f.insertAfter(find('v_mov'), 'v_mov_b32 v9, 0')),
    ).toMatch(/^3: the edited text does not say/);
  });

  it.each([
    ['v_nop\n', '', /it has 's_endpgm' where the passes left 'v_nop'/],
    ['v_nop\n', 'v_nop\nv_nop\n', /it has 'v_nop' where the passes left 's_endpgm'/],
    ['v1, 2', 'v1, 3', /it has 'v_mov_b32 v1, 3'/],
    ['.long 5', '.long 6', /it has '.long 6'/],
    ['v_nop', '.endif', /can't be read again/],
  ])('stops a print that turns %j into %j', async (from, to, message) => {
    const text = 'k:\nv_mov_b32 v1, 2\nv_nop\ns_endpgm\n.long 5\n';
    const edit = printing((printed) => printed.replace(from, to));
    expect(await refusal(text, edit)).toMatch(message);
  });

  it('lets a print add a comment', async () => {
    const { status, output } = await runEdit(
      'k:\ns_endpgm\n',
      printing((text) => `; mine\n${text}`),
    );
    expect([status, output]).toEqual([0, '; mine\nk:\ns_endpgm\n']);
  });

  it('holds for a caller that prints the module itself', async () => {
    const text = '.macro s_sleep n\n.endm\nk:\nv_nop\ns_endpgm\n';
    const edit = (f, find) => f.insertBefore(find('v_nop'), 's_sleep 1');
    const { module } = await runEdit(text, edit, { emit: 'none' });
    expect(() => module.print()).toThrow(/does not say what the passes made/);
  });
});

describe('addresses must lead where they led', () => {
  const jump = (distance) => `k:
    s_getpc_b64 s[4:5]
    .Lpc:
    s_add_u32 s4, s4, ${distance}
    s_addc_u32 s5, s5, 0
    s_setpc_b64 s[4:5]
    s_barrier
    .Lfar:
    v_nop
    s_endpgm\n`;

  it.each([
    [16, 12],
    [16, 20],
    ['.Lfar-.Lpc', '.Lfar-.Lpc+4'],
  ])('stops a jump by %s that becomes one by %s', async (old, now) => {
    const edit = (f, find) => f.replace(find('s_add_u32'), `s_add_u32 s4, s4, ${now}`);
    expect(await refusal(jump(old), edit)).toMatch(/^6: after the edits, 's_setpc_b64 s\[4:5\]'/);
  });

  it("stops an instruction that overwrites a jump's address", async () => {
    const edit = (f, find) => f.insertBefore(find('s_setpc'), 's_mov_b32 s4, s9');
    expect(await refusal(jump(16), edit)).toMatch(/would no longer reach what it reached/);
  });

  it.each([
    ['s_cbranch_scc1 1', 's_cbranch_scc1 2'],
    ['s_cbranch_scc1 one', 's_cbranch_scc1 two'],
  ])('stops %s that is printed as %s', async (old, now) => {
    const text = `k:\n${old}\ns_barrier\none: v_nop\ntwo: s_endpgm\n`;
    const edit = printing((printed) => printed.replace(old, now));
    expect(await refusal(text, edit)).toMatch(/^2: .* would go to another place/);
  });

  it('stops a branch that would pass over a new instruction at its target', async () => {
    const edit = (f, find) => {
      f.insertBefore(find('v_nop'), 's_sleep 1');
      printing((printed) => printed.replace('scc1 1', 'scc1 2'))(f);
    };
    const text = 'k:\ns_cbranch_scc1 1\ns_barrier\nv_nop\ns_endpgm\n';
    expect(await refusal(text, edit)).toMatch(/would go to another place/);
  });

  it('lets a jump to a label pass over what is put ahead of the label', async () => {
    const text = `k:
      s_barrier
      top: s_getpc_b64 s[4:5]
      s_add_u32 s4, s4, top@rel32@lo+4
      s_addc_u32 s5, s5, top@rel32@hi+12
      s_setpc_b64 s[4:5]\n`;
    const { status } = await runEdit(text, (f, find) => f.insertAfter(find('s_barrier'), 'v_nop'));
    expect(status).toBe(0);
  });

  it("stops a change of the distance in a load's offset", async () => {
    const text = 'k:\ns_getpc_b64 s[4:5]\ns_load_dword s6, s[4:5], 12\ns_endpgm\n.long 1, 2\n';
    const edit = (f, find) => f.replace(find('s_load'), 's_load_dword s6, s[4:5], 16');
    expect(await refusal(text, edit)).toMatch(/^3: .* would no longer address the same bytes/);
  });

  it('stops a longer instruction between a label and a place counted from it', async () => {
    const text = 'k:\ns_mov_b32 s0, 1\ns_endpgm\n.long 7\n.data\n.quad k+8\n';
    const edit = (f, find) => f.replace(find('s_mov'), 's_mov_b32 s0, 1000');
    expect(await refusal(text, edit)).toMatch(/'k\+8' would name another place/);
  });

  it("stops a change of a relocation's addend", async () => {
    const text = `k:
      s_getpc_b64 s[4:5]
      s_add_u32 s4, s4, t@rel32@lo+4
      s_addc_u32 s5, s5, t@rel32@hi+12
      s_endpgm\n`;
    const edit = (f, find) => f.replace(find('s_addc'), 's_addc_u32 s5, s5, t@rel32@hi+16');
    expect(await refusal(text, edit)).toMatch(/^4: .* would no longer give the address/);
  });
});

describe('edits may make no hazard', () => {
  const eraseWait = (f, find) => f.erase(find('s_waitcnt'));

  it('stops the loss of a wait, though the pipeline names no check', async () => {
    const text = `k:\n${LOAD}\ns_waitcnt vmcnt(0)\nv_mov_b32 v4, v1\ns_endpgm\n`;
    expect(await refusal(text, eraseWait)).toMatch(/^4: the edits would make a hazard .*v1/);
    const { notes } = (await runEdit(text, eraseWait)).diagnostics.at(-1);
    expect(notes.map(({ message, location }) => [message, location?.line])).toEqual([
      ['because of this', 2],
      ["pass 'mine' from 'mine' made edits", undefined],
      ['nothing is written for this file', undefined],
    ]);
  });

  it('stops the loss of a wait ahead of a barrier', async () => {
    const text = 'k:\nds_write_b32 v0, v1\ns_waitcnt lgkmcnt(0)\ns_barrier\ns_endpgm\n';
    expect(await refusal(text, eraseWait)).toMatch(/^4: .*\(barrier-/);
  });

  it('stops a new instruction that comes too early', async () => {
    const edit = (f, find) => f.insertAfter(find('global'), 'v_mov_b32 v5, v1');
    expect(await refusal(`k:\n${LOAD}\ns_endpgm\n`, edit)).toMatch(/would make a hazard/);
  });

  it('sees a new hazard behind one that the input had', async () => {
    const text = `k:\n${LOAD}\nv_mov_b32 v4, v1\ns_waitcnt vmcnt(0)\nv_mov_b32 v5, v1\ns_endpgm\n`;
    expect(await refusal(text, eraseWait)).toMatch(/^5: /);
  });

  it('takes no notice of facts about paths', async () => {
    const guard = (label) => `s_cmp_eq_u32 s6, 0\ns_cbranch_scc${label === 'a' ? 1 : 0} ${label}`;
    const text = `k:\n${guard('a')}\n${LOAD}\na:\n${guard('b')}\ns_waitcnt vmcnt(0)\nv_mov_b32 v4, v1\nb: s_endpgm\n`;
    expect(await refusal(text, eraseWait)).toMatch(/would make a hazard/);
  });

  it('tells the calls of a subroutine apart', async () => {
    const call = `${LOAD}\ns_call_b64 s[4:5], sub`;
    const text = `k:\n${call}\ns_barrier\n${call.replace('\n', '\ns_waitcnt vmcnt(0)\n')}\ns_endpgm
      sub: v_mov_b32 v4, v1\ns_setpc_b64 s[4:5]\n`;
    expect(await refusal(text, eraseWait)).toMatch(/^9: /);
  });

  it("leaves the input's own hazards alone", async () => {
    const text = `k:\n${LOAD}\nv_mov_b32 v4, v1\ns_endpgm\n`;
    const { status, output } = await runEdit(text, (f, find) =>
      f.insertAfter(find('global'), 'v_nop'),
    );
    expect([status, output]).toEqual([0, text.replace('v_mov', 'v_nop\nv_mov')]);
  });

  it('takes no excuse from a suppression', async () => {
    const text = `k:\n${LOAD}\ns_waitcnt vmcnt(0)\nv_mov_b32 v4, v1 ; gpuc-ignore: missing-wait\ns_endpgm\n`;
    expect(await refusal(text, eraseWait)).toMatch(/^4: the edits would make a hazard/);
  });

  describe('where the input has one on a path that no run takes', () => {
    const [WAIT, USE] = ['s_waitcnt vmcnt(0)', 'v_mov_b32 v4, v1'];
    const unlessS6 = (label) => `s_cmp_eq_u32 s6, 0\ns_cbranch_scc1 ${label}`;
    const guarded = `k:\n${LOAD}\n${unlessS6('a')}\n${WAIT}\na:\n${unlessS6('b')}\n${USE}\nb: s_endpgm\n`;

    it.each([
      ['under the same test', guarded],
      ['beside other code', guarded.replace(WAIT, `v_nop\n${WAIT}\nv_nop`)],
      [
        'for another load of the register',
        `k:\n${unlessS6('a')}\n${LOAD}\n${WAIT}\ns_branch b\na: ${LOAD}\nb: ${unlessS6('c')}\n${USE}\nc: s_endpgm\n`,
      ],
    ])('stops the loss of a wait %s', async (_, text) => {
      expect(await refusal(text, eraseWait)).toMatch(/would open a new path to a hazard: v1/);
    });

    it('stops the loss of a load that a count relies on', async () => {
      const younger = 'global_load_dword v9, v[2:3], off';
      const text = guarded.replace(WAIT, younger).replace(USE, `s_waitcnt vmcnt(1)\n${USE}`);
      const edit = (f, find) => f.erase(find(younger));
      expect(await refusal(text, edit)).toMatch(/would open a new path/);
    });

    it.each([
      ['adds code', (f, find) => f.insertAfter(find('global'), 'v_nop')],
      [
        'writes the wait anew',
        (f, find) => {
          f.insertBefore(find(WAIT), 's_waitcnt 0');
          f.erase(find(WAIT));
        },
      ],
    ])('allows an edit that %s', async (_, edit) => {
      expect((await runEdit(guarded, edit)).status).toBe(0);
    });
  });

  it("asks a plugin's guard too, about changed functions alone", async () => {
    const seen = [];
    const noSleep = definePass({
      name: 'no-sleep',
      summary: 'Dislikes sleep',
      levels: ['machine'],
      check: true,
      run() {},
      guard(func) {
        seen.push(func.name);
        return func.blocks
          .flatMap(({ instructions }) => instructions)
          .filter(({ opcode }) => opcode === 's_sleep')
          .map((at) => ({
            at,
            cause: '',
            rule: 'sleep',
            severity: 'error',
            describe: () => 'it sleeps',
          }));
      },
    });
    const edit = (f, find) => f.name === 'b' && f.insertBefore(find('s_endpgm'), 's_sleep 1');
    const text = 'a: s_endpgm\nb: s_endpgm\n';
    expect(await refusal(text, edit, { others: [noSleep] })).toMatch(/^2: .*it sleeps \(sleep\)/);
    expect(seen).toEqual(['b']);
  });

  it('says so if it has no chip to check for', async () => {
    const edit = (f, find) => f.insertBefore(find('s_endpgm'), 's_nop 0');
    const { status, output, diagnostics } = await runEdit('k:\ns_endpgm\n', edit, { target: {} });
    expect([status, output]).toEqual([3, 'k:\ns_nop 0\ns_endpgm\n']);
    expect(diagnostics.map(({ rule }) => rule)).toEqual(['unchecked-edit']);
  });
});
