/** Measures what a function takes of the chip: registers, LDS and scratch, and so its occupancy. */
import { definePass, firstRegister, instructionsCapability, occupancyCapability } from '@gpuc/ir';
import { registerRange } from '@gpuc/ir';
import type { Column, Figures, FileUsage, Instruction, Location, Measurements } from '@gpuc/ir';
import type { OccupancyFacts, SummaryRow, Usage } from '@gpuc/ir';
import { liveness } from '@gpuc/ir/machine';
import { judgeOccupancy } from './occupancy.js';

/** A part of the measurements. */
interface Part {
  readonly figures: Figures;
  readonly summary: readonly SummaryRow[];
  readonly column?: Column;
}

export const measureRegisters = definePass({
  name: 'measure-registers',
  summary: 'Measures live registers, LDS, scratch and occupancy',
  levels: ['machine'],
  measures: true,
  analyses: [liveness],

  run(func, context) {
    const usage = context
      .optionalCapability(occupancyCapability)
      ?.usageOf(func, context.targetSpec.workGroupSize);
    if (usage === undefined) return;
    context.count('functions');
    const instructions = context.capability(instructionsCapability);
    const code = func.blocks
      .flatMap((block) => block.instructions)
      .filter((at) => !instructions.describe(at).meta);
    // Unknown code, and in assembly a return, reads every register; only those in use can hold a value.
    const ranges = usage.files.map(({ registers, used }) =>
      registerRange(firstRegister(registers), used),
    );
    const counts = context.analysis(liveness).countsIn(ranges);
    const { chip, occupancy } = usage;
    const parts: Part[] = [
      { figures: { chip, isKernel: occupancy !== undefined }, summary: [] },
      ...(occupancy ? [occupancyPart(occupancy, usage)] : []),
      ...usage.files.map((file, at) =>
        filePart(file, code, counts[at], occupancy !== undefined, func.location),
      ),
      memoryPart(usage),
      { figures: { waveSize: instructions.waveSize, instructions: code.length }, summary: [] },
    ];
    const measurements: Measurements = {
      rank: 1,
      figures: Object.fromEntries(parts.flatMap(({ figures }) => Object.entries(figures))),
      summary: parts.flatMap(({ summary }) => summary),
      columns: parts.flatMap(({ column }) => column ?? []),
    };
    context.result({ measurements });
  },
});

function occupancyPart(facts: OccupancyFacts, { ldsBytes = 0 }: Usage): Part {
  const { waves, limitedBy, limits, nextStep, text } = judgeOccupancy(facts);
  const { size, isAssumed } = facts.workGroup;
  const isLimiting = limits.lds < facts.mostWaves || limits['work-group'] < facts.mostWaves;
  // Smaller groups than those assumed would take more LDS for each wave.
  const dependsOnSize = isLimiting || (isAssumed && ldsBytes > 0);
  const group = `, ${isAssumed ? 'assuming' : 'in'} work-groups of ${size}`;
  return {
    figures: {
      occupancy: waves,
      limitedBy,
      maxOccupancy: facts.mostWaves,
      limits,
      nextStep,
      workGroup: facts.workGroup,
    },
    summary: [
      { label: 'occupancy', text: dependsOnSize ? text + group : text },
      ...(nextStep ? [{ label: 'next step', text: nextStep.text }] : []),
    ],
  };
}

function filePart(
  file: FileUsage,
  code: readonly Instruction[],
  counts: Int32Array,
  isKernel: boolean,
  start: Location,
): Part {
  const { name, noun, used, declared } = file;
  let highest = code.at(0);
  for (const at of code) if (highest && counts[at.id] > counts[highest.id]) highest = at;
  const peak = highest === undefined ? 0 : counts[highest.id];
  const location = peak > 0 ? highest?.location : undefined;
  const peakLocation = location && placeOf(location);
  const figures = { [name]: { declared, used, peak, peakLocation } };
  // A chip's second vector file is worth no row and no column until it is used.
  if (used === 0 && name === 'agprs') return { figures, summary: [] };
  const counted = [
    ...(declared === undefined ? [] : [`${declared} declared`]),
    `${used} used`,
    // What a caller keeps in registers is not known.
    `${isKernel ? '' : 'at most '}${peak} live at the peak${location ? `, ${inWords(location, start)}` : ''}`,
  ];
  return {
    figures,
    summary: [{ label: `${noun}s`, text: counted.join(', ') }],
    column: {
      name: `live${name[0].toUpperCase()}${name.slice(1)}`,
      title: `${noun}s`,
      description: `live ${noun}s`,
      combine: 'max',
      cells: code.map(({ id }) => ({ at: id, value: counts[id] })),
    },
  };
}

/** Machine code has no line of its own. */
function placeOf({ file, line, column, binary }: Location): Figures {
  if (binary === undefined) return { file, line, column };
  return { file, line: 0, column: 0, binary: { offset: binary.offset, address: binary.address } };
}

function inWords({ file, line, binary }: Location, start: Location): string {
  if (binary) return `at +0x${binary.offset.toString(16)}`;
  return file === start.file ? `on line ${line}` : `at ${file}:${line}`;
}

function memoryPart({ ldsBytes, hasDynamicLds, scratchBytes, spills, files }: Usage): Part {
  const spilled = files.flatMap(({ name, noun }) => {
    const count = spills?.[name] ?? 0;
    return count === 0 ? [] : `${count} ${noun}${count === 1 ? '' : 's'}`;
  });
  const texts = [
    ldsBytes !== undefined &&
      `${ldsBytes} bytes of LDS${hasDynamicLds ? ' and what a launch adds' : ''}`,
    scratchBytes !== undefined && `${scratchBytes} bytes of scratch a lane`,
    spills !== undefined && (spilled.length > 0 ? `${spilled.join(' and ')} spilled` : 'no spills'),
  ].filter(Boolean);
  return {
    figures: { ldsBytes, hasDynamicLds, scratchBytes, spills },
    summary: texts.length > 0 ? [{ label: 'memory', text: texts.join(', ') }] : [],
  };
}
