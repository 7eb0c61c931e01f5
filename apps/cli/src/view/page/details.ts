import type { Finding, FindingStep, Key, Note } from '../data.js';
import { button, element, fill } from './dom.js';
import type { Scene } from './scene.js';

export interface Details {
  readonly nodes: readonly Node[];
  /** The instructions that the text refers to. */
  readonly related: readonly Key[];
}

const HEADINGS: Readonly<Record<string, string | undefined>> = {
  divergent: 'Why it is divergent',
  'divergent-branch': 'Why this branch is divergent',
  'divergent-loop': 'Why this loop is divergent',
  wait: 'What it waits for',
};

/** All that the passes said of one instruction or block. `reveal` scrolls to an instruction. */
export function describe(scene: Scene, key: Key, reveal: (key: Key) => void): Details {
  const sections = [
    ...scene.findingsAt(key).flatMap(sectionsOfFinding),
    ...scene.notesAt(key).map((note) => ({
      heading: HEADINGS[note.tag] ?? note.tag,
      steps: chainOf(scene, note),
    })),
  ].filter(({ steps }) => steps.length > 0);
  const nodes = sections.flatMap(({ heading, steps }) => [
    element('h2', '', heading),
    fill(
      element('ol', 'steps'),
      steps.map((step) => renderStep(scene, step, reveal)),
    ),
  ]);
  const silence = element('p', 'hint', 'No pass up to this stage says anything about this line.');
  return {
    nodes: nodes.length > 0 ? nodes : [silence],
    related: sections.flatMap(({ steps }) => steps.flatMap(({ at }) => at ?? [])),
  };
}

export function listFindings(scene: Scene, pick: (key: Key) => void): Node[] {
  const render = ({ severity, rule, message, at }: Finding): Node => {
    const line = scene.row(at)?.sourceLine;
    const label = element('span', `severity ${severity}`, severity);
    const text = ` ${line === undefined ? '' : `line ${line}: `}${message} [${rule}]`;
    if (at === undefined) return element('p', 'finding', label, text);
    return button('finding', () => pick(at), label, text);
  };
  const section = (heading: string, findings: readonly Finding[]): Node[] =>
    findings.length === 0
      ? []
      : [element('h2', '', `${heading} (${findings.length})`), ...findings.map(render)];
  const current = scene.findings.filter((finding) => !scene.earlierFindings.has(finding));
  return [
    ...section('Findings', current),
    ...section('Found before the edits', [...scene.earlierFindings]),
  ];
}

function sectionsOfFinding(finding: Finding): { heading: string; steps: readonly FindingStep[] }[] {
  return [
    { heading: `${finding.severity}: ${finding.rule}`, steps: [finding, ...finding.notes] },
    { heading: 'A path that leads here', steps: finding.path },
  ];
}

/** The note, then its causes, and so on through their notes of the same family of tags. */
function chainOf(scene: Scene, note: Note): FindingStep[] {
  const familyOf = ({ tag }: Note): string => tag.split('-')[0];
  const steps: FindingStep[] = [{ at: note.at, message: note.text }];
  const seen = new Set([note.at]);
  const pending = [...note.causes];
  for (const at of pending) {
    if (seen.has(at)) continue;
    seen.add(at);
    const next = scene.notesAt(at).find((other) => familyOf(other) === familyOf(note));
    steps.push({ at, message: next?.text ?? '' });
    pending.push(...(next?.causes ?? []));
  }
  return steps;
}

function renderStep(scene: Scene, { at, message }: FindingStep, reveal: (key: Key) => void): Node {
  const row = scene.row(at);
  const item = element('li', '');
  if (row !== undefined) {
    const line = element('span', 'muted', row.change === 'added' ? 'new  ' : `${row.sourceLine}  `);
    item.append(button('code', () => reveal(row.key), line, row.text));
  }
  if (message !== '') item.append(element('div', '', message));
  return item;
}
