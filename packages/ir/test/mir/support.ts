import { createSourceFile, readMir } from '@gpuc/ir';

export const read = (text) => readMir(createSourceFile('test.mir', text));

/** A one-function file; `body` is indented for it. Its first line is line 4 plus those of `keys`. */
export function file(body, keys = '') {
  return `---\nname: f\n${keys}body: |\n${body.replace(/^(?=.)/gm, '  ')}\n...\n`;
}

export const functionOf = (body, keys = '') => read(file(body, keys)).functions[0];
export const instructionOf = (text) => functionOf(`bb.0:\n  ${text}`).blocks[0].first;

export const KERNEL = `# A comment
--- |
  ; ModuleID = 'kernel.ll'
  target triple = "amdgcn-amd-amdhsa"

  define amdgpu_kernel void @sum(ptr addrspace(1) %in, i32 %n) local_unnamed_addr #0 !x !0 {
    ret void
  }

  attributes #0 = { noinline optnone memory(argmem: read) "no-value" "target-cpu"="gfx942" "target-features"="+xnack" }
  !0 = !{}
...
---
name:            sum
tracksRegLiveness: true
isSSA:           true
registers:
  - { id: 9, class: vgpr_32, preferred-register: '', flags: [  ] }
liveins:
  - { reg: '$vgpr0', virtual-reg: '%0' }
machineFunctionInfo:
  isEntryFunction: true
  scratchRSrcReg:  '$private_rsrc_reg'
  mode:
    ieee:            false
body:             |
  bb.0 (%ir-block.0):
    successors: %bb.1(0x60000000), %bb.2(0x20000000)
    liveins: $vgpr0, $vgpr2_vgpr3:0x0000000000000003

    %0:vgpr_32 = COPY $vgpr0 ; the lane
    %1:vreg_64 = COPY $vgpr2_vgpr3
    S_CBRANCH_EXECZ %bb.2, implicit $exec

  bb.1.body:
    successors: %bb.2

    %2:vgpr_32 = GLOBAL_LOAD_DWORD killed %1, 0, 0, implicit $exec :: (load (s32) from %ir.in, addrspace 1)
    BUNDLE implicit-def $sgpr0 {
      $sgpr0 = S_MOV_B32 1
      S_NOP 0
    }

  bb.2:
    %3:vgpr_32 = PHI %0, %bb.0, %2, %bb.1
    S_ENDPGM 0, implicit %3
...
`;
