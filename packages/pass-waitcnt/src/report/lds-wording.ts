import type { DiagnosticNote, JsonValue } from '@gpuc/ir';
import { describeBytes, type LaneAccess } from '@gpuc/ir/machine';
import type { LdsRule } from '../analysis/lds-needs.js';

const VERBS = { read: 'reads', write: 'writes', atomic: 'updates' } as const;

/** What is wrong, in one clause. */
export function describeLdsConflict({ conflict, assumption, message }: LdsRule): string {
  const { kind, witness, operation } = conflict;
  if (witness === undefined) return `${message}: ${conflict.uncertainty().reason}`;
  const { earlier, later } = witness;
  const bytes = describeBytes(witness);
  const name = operation.access.isDma ? 'LDS DMA' : `LDS ${earlier.kind}`;
  const text =
    kind === 'dma'
      ? `this ${VERBS[later.kind]} ${bytes} of LDS that an unfinished DMA ${VERBS[earlier.kind]}`
      : `an ${name} by wave ${earlier.wave} is unfinished at this barrier, and wave ${later.wave} then ${VERBS[later.kind]} ${bytes} that it ${VERBS[earlier.kind]}`;
  return assumption === undefined ? text : `${text}, ${assumption}`;
}

export function notesOnLdsConflict({ conflict }: LdsRule): DiagnosticNote[] {
  const { kind, witness } = conflict;
  if (witness === undefined) {
    const location = conflict.uncertainty().instruction?.location;
    return location ? [{ message: 'what is not known comes from here', location }] : [];
  }
  if (kind === 'dma') return [];
  const { lane, wave, instruction, kind: access } = witness.later;
  return [
    {
      message: `lane ${lane} of wave ${wave} ${VERBS[access]} them here`,
      location: instruction.location,
    },
  ];
}

export function dataOnLdsConflict({ conflict: { witness } }: LdsRule): Record<string, JsonValue> {
  if (witness === undefined) return {};
  const side = ({ wave, lane }: LaneAccess): JsonValue => ({ wave, lane });
  const byte = witness.isRelative ? null : witness.byte;
  return { byte, earlier: side(witness.earlier), later: side(witness.later) };
}
