// The places worth going to: findings, changes, costly lines and loops.
import { costliestFirst, type Ranked } from '../../../inspect/ranking.js';
import type { Finding, Row, RowId } from '../../data.js';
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

/** Like copies of a line, as in a repetition or a subroutine, are listed once. */
function costs({ scene, columns, loops }: View): ListItem[] {
  const found = new Map<string, Ranked & { row: Row; description: string; copies: number }>();
  for (const { name, description, isCost, values, weights } of columns) {
    if (!isCost) continue;
    scene.rows.forEach((row, index) => {
      const value = values[index];
      if (!value || row.kind !== 'instruction') return;
      const [depth, weight] = [loops.around(row.block)?.depth ?? 0, weights[row.id] ?? value];
      const key = [
        name,
        row.file,
        row.line ?? `+${row.id}`,
        row.text.trim(),
        depth,
        value,
        weight,
      ].join();
      const cost = found.get(key) ?? { row, description, value, weight, depth, copies: 0 };
      cost.copies++;
      found.set(key, cost);
    });
  }
  return [...found.values()]
    .sort(costliestFirst)
    .map(({ row: { id, text }, description, value, depth, copies }) => ({
      at: id,
      line: scene.lineOf(id),
      tone: 'cost',
      label: [
        `${description}: ${value}`,
        depth > 0 && 'in a loop',
        copies > 1 && `in each of ${copies} copies`,
      ]
        .filter(Boolean)
        .join(', '),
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
