import type { DeclaredRule, Rule, RuleExample } from '@gpuc/ir';
import { printable, table, type Paint } from './text.js';

const GROUPS = {
  finding: 'Findings',
  incomplete: 'Code that could not be analysed (exit status 3)',
  remark: 'Remarks (shown by --remarks)',
  fatal: 'Failures (exit status 2)',
};

function groupOf({ fatal, incomplete, level }: Rule): keyof typeof GROUPS {
  if (fatal) return 'fatal';
  if (incomplete) return 'incomplete';
  return level === 'note' ? 'remark' : 'finding';
}

function grouped(rules: readonly DeclaredRule[]): { heading: string; members: DeclaredRule[] }[] {
  return Object.entries(GROUPS)
    .map(([group, heading]) => ({
      heading,
      members: rules.filter((rule) => groupOf(rule) === group),
    }))
    .filter(({ members }) => members.length > 0);
}

export function ruleList(rules: readonly DeclaredRule[], paint: Paint): string {
  const groups = grouped(rules).map(({ heading, members }) => {
    const rows = members.map(({ name, level, summary }) => [name, level, summary]);
    return `${paint('bold', heading)}\n${printable(table(rows, '  '))}`;
  });
  return groups.join('\n');
}

export function ruleText(rule: DeclaredRule, paint: Paint): string {
  const { name, level, summary, help, example } = rule;
  const origin = paint('dim', printable(`(${level}; ${rule.package ?? 'gpuc'})`));
  const programs = example
    ? programsOf(example).map(([title, text]) => `${title}\n\n${text.replace(/^(?=.)/gm, '    ')}`)
    : [];
  const body = [`${summary}.`, help, ...advice(rule), ...programs].join('\n\n');
  return `${paint('bold', printable(name))}  ${origin}\n\n${printable(body)}\n`;
}

/** The help, how to mend it and the example, for SARIF and the manual. */
export function ruleMarkdown(rule: Rule): string {
  const { help, example } = rule;
  const language = example?.extension === '.s' ? 'asm' : 'llvm';
  const programs = example
    ? programsOf(example).map(([title, text]) => `${title}\n\n\`\`\`${language}\n${text}\n\`\`\``)
    : [];
  return [help, ...advice(rule), ...programs].join('\n\n');
}

export function ruleReference(rules: readonly DeclaredRule[]): string {
  const sections = grouped(rules).flatMap(({ heading, members }) => {
    // A remark or a failure takes a line; the others get a section each.
    if (['remark', 'fatal'].includes(groupOf(members[0]))) {
      const items = members.map(({ name, summary, help }) => `- \`${name}\`: ${summary}. ${help}`);
      return [`## ${heading}`, items.join('\n')];
    }
    const index = members.map(
      ({ name, level, summary }) => `- [\`${name}\`](#${name}) (${level}): ${summary}.`,
    );
    const parts = members.map(
      (rule) => `### ${rule.name}\n\n${rule.summary}. ${ruleMarkdown(rule)}`,
    );
    return [`## ${heading}`, index.join('\n'), ...parts];
  });
  const intro =
    'This page is the output of `gpuc rules --format=markdown`. Each rule has its default level in brackets; `--rule NAME=off|warning|error` or the configuration sets another.';
  return `${['# Rules', intro, ...sections].join('\n\n')}\n`;
}

function advice({ mendedBy }: Rule): string[] {
  return mendedBy === undefined ? [] : [`\`gpuc run --passes='${mendedBy}'\` mends it.`];
}

function programsOf({ cpu, faulty, mended }: RuleExample): [string, string][] {
  return [
    [cpu === undefined ? 'Faulty:' : `Faulty, on ${cpu}:`, faulty.trimEnd()],
    ['Mended:', mended.trimEnd()],
  ];
}
