// The places worth going to: findings, changes, costly lines and loops.
import type { Finding, RowId } from '../../data.js';
import { fateOf } from './explain.js';
import type { ListName } from './state.js';
import type { View } from './view.js';
import { loopCosts } from './wording.js';

export interface ListItem {
  readonly at: RowId | undefined;
  /** The stage to go to, if this one lacks the row. */
  readonly stage?: number;
  readonly line: string;
  readonly tone: string;
  readonly label: string;
  readonly text: string;
}

export function listItems(view: View): Record<ListName, ListItem[]> {
  return {
    findings: findings(view),
    changes: changes(view),
    costs: costs(view),
    loops: loops(view),
  };
}

function findings({ scene, index }: View): ListItem[] {
  const itemOf = ({ at, severity, rule, message }: Finding): ListItem => ({
    at,
    line: scene.lineOf(at),
    tone: severity,
    label: `${severity}: ${rule}`,
    text: scene.asPrinted(message),
  });
  const past = scene.listing.pastFindings.map((each) => ({
    ...itemOf(each.finding),
    stage: Math.max(each.finding.stage, each.until - 1),
    tone: 'mended',
    label: `${each.finding.rule}: ${fateOf(scene, each)}`,
  }));
  const ofFile = index.findings.filter(({ stage }) => stage <= scene.stage);
  return [...[...scene.findings, ...ofFile].map(itemOf), ...past];
}

/** All edits up to this stage. */
function changes({ scene }: View): ListItem[] {
  return scene.rows.flatMap(({ id, kind, text, edit, block }, index) => {
    if (edit === undefined || kind !== 'instruction') return [];
    return {
      at: id,
      stage: scene.exists(index) ? undefined : edit.stage,
      line: scene.lineOf(id) || scene.lineFrom(index),
      tone: edit.kind,
      label: `${edit.kind} by ${scene.stages[edit.stage].name} in ${scene.listing.blocks[block].name}`,
      text: text.trim(),
    };
  });
}

function costs({ scene, columns }: View): ListItem[] {
  return columns
    .filter(({ isCost }) => isCost)
    .flatMap(({ description, values }) =>
      scene.rows.flatMap((row, index) => {
        const value = values[index];
        return value && row.kind === 'instruction' ? { row, description, value } : [];
      }),
    )
    .sort((a, b) => b.value - a.value)
    .map(({ row: { id, text }, description, value }) => ({
      at: id,
      line: scene.lineOf(id),
      tone: 'cost',
      label: `${description}: ${value}`,
      text: text.trim(),
    }));
}

function loops({ scene, loops: { all } }: View): ListItem[] {
  return all
    .toSorted((a, b) => (b.figures?.share ?? 0) - (a.figures?.share ?? 0) || a.header - b.header)
    .map((loop) => {
      const { id, name } = scene.listing.blocks[loop.header];
      const text = loopCosts(loop) || `at depth ${loop.depth}`;
      return {
        at: id,
        line: scene.lineOf(id),
        tone: 'loop',
        label: `${name}: ${loop.label}`,
        text,
      };
    });
}
