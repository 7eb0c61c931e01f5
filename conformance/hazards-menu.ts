// One instruction of each class that a hazard row names, in MIR. They share their registers.
const tuple =
  (file) =>
  (first, count = 1) =>
    `$${Array.from({ length: count }, (_, step) => `${file}gpr${first + step}`).join('_')}`;
const [v, s, a] = ['v', 's', 'a'].map(tuple);
const E = 'implicit $exec';
const M = `implicit $mode, ${E}`;

/** Each chip's plainest form, and the width of its factors. */
const WMMA = {
  gfx1100: ['V_WMMA_F32_16X16X16_F16_twoaddr_w32', 8],
  gfx1200: ['V_WMMA_F32_16X16X16_F16_w32_twoaddr', 4],
  gfx1250: ['V_WMMA_F32_16X16X32_F16_w32_twoaddr', 8],
};

export function menuOf(cpu) {
  const generation = parseInt(cpu.slice(3, -2));
  const isWave64 = generation < 10;
  const mask = isWave64 ? s(0, 2) : s(0);
  const mfma = (opcode, width, inputs, sum = 0) =>
    `${v(0, width)} = V_MFMA_${opcode}_vgprcd_e64 ${v(0, inputs)}, ${v(40, inputs)}, ${v(sum, width)}, 0, 0, 0, ${M}`;
  const wmma = (result, sum, factor = result === 0 ? 80 : 0) => {
    const [opcode, width] = WMMA[cpu] ?? [];
    const form = result === sum ? opcode : opcode?.replace('twoaddr', 'threeaddr');
    const rest = cpu === 'gfx1250' ? '0, 0, 0, 0' : '0, 0';
    return `${v(result, 8)} = ${form} 8, ${v(factor, width)}, 8, ${v(40, width)}, 8, ${v(sum, 8)}, ${rest}, ${E}`;
  };
  const swmmac =
    cpu === 'gfx1250'
      ? `${v(64, 8)} = V_SWMMAC_F32_16X16X64_F16_w32_twoaddr 0, ${v(72, 8)}, 0, ${v(80, 16)}, ${v(64, 8)}, ${v(0)}, 0, 0, 0, 0, 0, ${E}`
      : `${v(64, 8)} = V_SWMMAC_F32_16X16X32_F16_w32_twoaddr 8, ${v(72, 4)}, 8, ${v(80, 8)}, ${v(64, 8)}, ${v(0)}, 0, 0, 0, ${E}`;
  const when = (has, entries) => (has ? entries : {});
  return {
    move: `${v(0)} = V_MOV_B32_e32 ${v(0)}, ${E}`,
    overwrite: `${v(2)} = V_MOV_B32_e32 0, ${E}`,
    operand: `${v(50)} = V_MOV_B32_e32 ${s(0)}, ${E}`,
    trans: `${v(0)} = V_EXP_F32_e32 ${v(0)}, ${M}`,
    compare: `${mask} = V_CMP_EQ_U32_e64 ${v(0)}, ${v(1)}, ${E}`,
    compareVcc: `V_CMP_EQ_U32_e32 ${v(0)}, ${v(1)}, implicit-def $vcc, ${E}`,
    cmpx: isWave64
      ? `V_CMPX_EQ_U32_e32 ${v(0)}, ${v(1)}, implicit-def $vcc, implicit-def $exec, ${E}`
      : `V_CMPX_EQ_U32_nosdst_e32 ${v(0)}, ${v(1)}, implicit-def $exec, ${E}`,
    select: `${v(0)} = V_CNDMASK_B32_e64 0, ${v(0)}, 0, ${v(1)}, ${mask}, ${E}`,
    fmas: `${v(0)} = V_DIV_FMAS_F32_e64 0, ${v(0)}, 0, ${v(1)}, 0, ${v(2)}, 0, 0, implicit $mode, implicit $vcc, ${E}`,
    firstLane: `${s(0)} = V_READFIRSTLANE_B32 ${v(0)}, ${E}`,
    readLane: `${s(1)} = V_READLANE_B32 ${v(0)}, ${s(0)}`,
    writeLane: `${v(0)} = V_WRITELANE_B32 0, ${s(0)}, ${v(0)}`,
    scalar: `${s(0)} = S_MOV_B32 ${s(0)}`,
    m0: '$m0 = S_MOV_B32 0',
    message: `S_SENDMSG 1, ${E}, implicit $m0`,
    setreg: `S_SETREG_B32 ${s(8)}, 1, implicit-def $mode, implicit $mode`,
    getreg: `${s(9)} = S_GETREG_B32 1, implicit $mode`,
    scalarLoad: `${s(0)} = S_LOAD_DWORD_IMM ${s(0, 2)}, 0, 0`,
    load: `${v(0)} = FLAT_LOAD_DWORD ${v(0, 2)}, 0, 0, ${E}, implicit $flat_scr`,
    store: `FLAT_STORE_DWORDX4 ${v(60, 2)}, ${v(0, 4)}, 0, 0, ${E}, implicit $flat_scr`,
    bufferLoad: `${v(52)} = BUFFER_LOAD_DWORD_OFFSET ${s(0, 4)}, ${s(8)}, 0, 0, 0, ${E}`,
    lds: `DS_WRITE_B32 ${v(0)}, ${v(1)}, 0, 0, implicit $m0, ${E}`,
    ...when(generation >= 8, {
      dpp: `${v(1)} = V_MOV_B32_dpp ${v(1)}, ${v(0)}, 1, 15, 15, 0, ${E}`,
    }),
    ...when(generation === 9, {
      sdwa: `${v(0)} = V_MOV_B32_sdwa 0, ${v(1)}, 0, 5, 0, 5, ${E}`,
      packed: `${v(0)} = V_PK_ADD_U16 8, ${v(0)}, 8, ${v(1)}, 0, 0, 0, 0, 0, ${E}`,
      movrel: `${s(0)} = S_MOVRELS_B32 ${s(4)}, implicit $m0`,
    }),
    ...when(cpu === 'gfx908', {
      mfma: `${a(0, 4)} = V_MFMA_F32_16X16X16F16_e64 ${v(0, 2)}, ${v(40, 2)}, ${a(0, 4)}, 0, 0, 0, ${M}`,
      mfmaLong: `${a(0, 16)} = V_MFMA_F32_32X32X2F32_e64 ${a(0)}, ${v(40)}, ${a(0, 16)}, 0, 0, 0, ${M}`,
      accRead: `${v(0)} = V_ACCVGPR_READ_B32_e64 ${a(0)}, ${E}`,
      accWrite: `${a(0)} = V_ACCVGPR_WRITE_B32_e64 ${v(0)}, ${E}`,
    }),
    ...when(/gfx9(0a|42|50)/.test(cpu), {
      dot: `${v(0)} = V_DOT4C_I32_I8_e32 ${v(1)}, ${v(2)}, ${v(0)}, ${E}`,
      fma64: `${v(20, 2)} = V_FMAC_F64_e32 ${v(22, 2)}, ${v(22, 2)}, ${v(20, 2)}, ${M}`,
      xdl2: mfma('F32_4X4X4F16', 4, 2),
      xdl: mfma('F32_16X16X16F16', 4, 2, 2),
      sgemm: mfma('F32_16X16X4F32', 4, 1),
      dgemm4: mfma('F64_4X4X4F64', 2, 2),
      dgemm16: mfma('F64_16X16X4F64', 8, 2),
    }),
    ...when(cpu === 'gfx950', {
      swap: `${v(0)}, ${v(1)} = V_PERMLANE32_SWAP_B32_e32 ${v(0)}, ${v(1)}, ${E}`,
    }),
    ...when(generation >= 11, {
      wmma: wmma(0, 0),
      wmmaInputs: wmma(64, 64),
      wmmaSum: wmma(64, 0, 72),
    }),
    ...when(generation >= 12, { swmmac }),
    ...when(cpu === 'gfx1250', {
      wmmaBytes: `${v(0, 8)} = V_WMMA_I32_16X16X64_IU8_w32_twoaddr 0, ${v(80, 8)}, 0, ${v(40, 8)}, ${v(0, 8)}, 0, 0, 0, 0, ${E}`,
    }),
    ...when(generation >= 10, {
      permute: `${v(0)} = V_PERMLANE16_B32_e64 0, ${v(0)}, 0, ${s(4)}, 0, ${s(5)}, ${v(0)}, 0, ${E}`,
    }),
  };
}

/** gfx12's rules for SGPRs apply once the vector unit has read them. */
export function prologueOf(cpu) {
  return cpu === 'gfx1200'
    ? [`${v(51)} = V_CNDMASK_B32_e32 ${s(0)}, ${v(51)}, implicit $vcc, ${E}`]
    : [];
}
