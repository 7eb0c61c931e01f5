import { existsSync, mkdirSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { ExitStatus, GpucError, wholeFile } from '@gpuc/ir';
import { GpucCommand, helpExamples } from '../command/command.js';
import { operand, textFlag } from '../command/flags.js';
import { fileError, usageError } from '../failure.js';
import { writeOutput } from '../files/write.js';
import { cliRoot } from '../installation.js';
import { stdout } from '../output/streams.js';
import { commandLine } from '../output/text.js';
import { linkTo } from '../plugins/lend.js';
import { fieldsOf, installedPackage, readPackage } from '../plugins/packages.js';

const PASS_NAME = /^[a-z][a-z\d]*(-[a-z\d]+)*$/;
const PACKAGE_NAME = /^(@[a-z\d][a-z\d._-]*\/)?[a-z\d][a-z\d._-]*$/;

export class NewPass extends GpucCommand {
  static override summary =
    'Scaffold a package with one pass and a file test, ready to build and publish.';
  static override usage = 'new pass [FLAGS] NAME';
  static override examples = helpExamples['new:pass'];
  static override args = {
    NAME: operand({ description: "The pass's name in pipelines, in kebab case.", required: true }),
  };
  static override flags = {
    package: textFlag({ helpValue: 'NAME', summary: 'By default, gpuc-pass-NAME.' }),
    dir: textFlag({ helpValue: 'DIR', summary: "By default, the package's name." }),
  };

  protected async execute(): Promise<ExitStatus> {
    const { args, flags } = await this.parse(NewPass);
    const name = args.NAME;
    if (!PASS_NAME.test(name) || name === 'print') {
      throw usageError(`'${name}' can't name a pass; use lower-case words joined by '-'`);
    }
    const { package: packageName = `gpuc-pass-${name}`, dir = basename(packageName) } = flags;
    if (!PACKAGE_NAME.test(packageName)) throw usageError(`'${packageName}' can't name a package`);
    const taken = (await this.project({}).registry()).provider('passes', name);
    if (taken?.origin === 'built in') {
      throw usageError(`'${taken.name}' already has a pass named '${name}'`);
    }
    copyTemplate(join(cliRoot, 'templates/pass'), dir, {
      NAME: name,
      PACKAGE: packageName,
      YEAR: String(new Date().getFullYear()),
      IR_RANGE: rangeOf('@gpuc/ir'),
      IR_SOURCE: sourceOf('@gpuc/ir'),
      TESTKIT_SOURCE: sourceOf('@gpuc/testkit'),
    });
    const steps = [
      ...declarationSteps(),
      commandLine(['cd', dir]),
      'npm install && npm test\n',
      `gpuc run --plugin . --passes=${name} test/cases/long-block.ll\n`,
    ];
    stdout.write(`Created ${packageName} in ${dir}. Next:\n\n  ${steps.join('  ')}`);
    return ExitStatus.clean;
  }
}

/** Fills in each `__KEY__`. A leading `_` hides a template's name from npm and other tools. */
function copyTemplate(template: string, folder: string, values: Record<string, string>): void {
  try {
    if (existsSync(folder) && readdirSync(folder).length > 0) {
      throw new GpucError('output', 'this folder is not empty', wholeFile(folder));
    }
    for (const name of readdirSync(template, { recursive: true, encoding: 'utf8' })) {
      if (!statSync(join(template, name)).isFile()) continue;
      const path = join(folder, name.replace(/^_/, ''));
      const text = readFileSync(join(template, name), 'utf8');
      mkdirSync(dirname(path), { recursive: true });
      writeOutput(
        path,
        text.replace(/__([A-Z_]+?)__/g, (_, key: string) => values[key]),
      );
    }
  } catch (error) {
    throw fileError('write', folder, error);
  }
}

/** A checkout builds the declarations that the new package compiles against only on request. */
function declarationSteps(): string[] {
  const folder = /^file:(.*)/.exec(sourceOf('@gpuc/ir'))?.[1];
  if (folder === undefined || existsSync(join(folder, 'dist/index.d.ts'))) return [];
  return [commandLine(['npx', '-y', 'pnpm', '--dir', join(cliRoot, '../..'), 'build:types'])];
}

/** The versions of a gpuc package that go with this CLI. */
function rangeOf(name: string): string {
  const version = installedPackage(cliRoot, name)?.json.version;
  if (typeof version === 'string') return `^${version}`;
  return /^[\^~]?\d.*/.exec(statedRange(name))?.[0] ?? '*';
}

/**
 * A CLI from a clone, tarballs or a git URL has the test kit beside it, and lends its own packages,
 * which may be on no registry.
 */
function sourceOf(name: string): string {
  const found = installedPackage(cliRoot, name);
  const lends = found !== undefined && installedPackage(cliRoot, '@gpuc/testkit') !== undefined;
  return lends ? linkTo(found) : rangeOf(name);
}

function statedRange(name: string): string {
  const { dependencies, devDependencies } = readPackage(cliRoot)?.json ?? {};
  return String({ ...fieldsOf(devDependencies), ...fieldsOf(dependencies) }[name]);
}
