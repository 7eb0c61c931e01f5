// The document of `--format=json`. It is written as it grows, since a library's lines outgrow a string.
import { versioned } from '../output/json.js';
import { stdout } from '../output/streams.js';
import { escapeControls } from '../output/text.js';
import { isKernel, type FunctionReport, type LineReport } from './report.js';

const LINES_AT_ONCE = 4096;

export class JsonWriter {
  /** They follow the kernels. */
  private readonly others: FunctionReport[] = [];
  private isStarted = false;
  private isEmpty = true;

  add(report: FunctionReport): void {
    if (isKernel(report)) this.write(report);
    else this.others.push(report);
  }

  /** `rest` has the keys that follow the kernels and the functions. */
  finish(rest: Readonly<Record<string, unknown>>): void {
    this.start();
    stdout.write('\n  ],\n  "functions": [');
    this.isEmpty = true;
    for (const report of this.others) this.write(report);
    stdout.write(`\n  ],\n${membersOf(rest, '  ')}\n}\n`);
  }

  private start(): void {
    if (!this.isStarted) stdout.write(`{\n${membersOf(versioned({}), '  ')},\n  "kernels": [`);
    this.isStarted = true;
  }

  private write({ figures, summary, columns, loops, lines, ...identity }: FunctionReport): void {
    this.start();
    const head = {
      name: identity.name,
      ...figures,
      ...(identity as object),
      summary,
      columns,
      loops: loops.map(({ figures: own, ...loop }) => ({ ...own, ...loop })),
    };
    stdout.write(
      `${this.isEmpty ? '' : ','}\n    {\n${membersOf(head, '      ')},\n      "lines": [`,
    );
    this.isEmpty = false;
    for (let at = 0; at < lines.length; at += LINES_AT_ONCE) {
      const texts = lines
        .slice(at, at + LINES_AT_ONCE)
        .map((line) => `\n        ${lineText(line)}`);
      stdout.write(escapeControls((at > 0 ? ',' : '') + texts.join(',')));
    }
    stdout.write('\n      ]\n    }');
  }
}

function lineText({ location, text, values, loopDepth, details }: LineReport): string {
  // A column can't take the place of a line's own keys.
  return JSON.stringify(
    Object.assign({ location, text }, values, { location, text, loopDepth, details }),
  );
}

/** One line for each key. */
function membersOf(object: object, indent: string): string {
  const members = Object.entries(object)
    .filter(([, value]) => value !== undefined)
    .map(([key, value]) => `${indent}${JSON.stringify(key)}: ${JSON.stringify(value)}`);
  return escapeControls(members.join(',\n'));
}
