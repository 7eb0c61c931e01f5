import type { Rule } from '../plugin/rule.js';

function fatal(name: string, summary: string, help: string): Rule {
  return { name, level: 'error', summary, help, fatal: true };
}

/** What the host, the readers and the verifiers report, whatever the passes are. */
export const hostRules: readonly Rule[] = [
  {
    name: 'unknown-rule',
    level: 'warning',
    summary: 'A `gpuc-ignore` comment names a rule that does not exist',
    help: 'Such a comment silences nothing. `gpuc rules` lists the names.',
  },
  {
    name: 'unused-suppression',
    level: 'off',
    summary: 'A `gpuc-ignore` comment silences nothing',
    help: 'It would hide a later fault on its line, so remove it. Under several chips or sets of symbols, a comment is unused only if none of them needs it.',
  },
  {
    name: 'target',
    level: 'warning',
    summary: 'The target, the chip or a feature is unknown, missing, or not the one asked for',
    help: 'What a file says of its target wins over the flags. A missing or unknown chip stops the run: give `--mcpu`, or `mcpu` in the configuration. `gpuc targets` lists the chips.',
  },
  {
    name: 'level',
    level: 'warning',
    summary: 'The code is at a stage that the passes do not run on',
    help: 'Check what the file compiles to. `gpuc passes` gives the levels of each pass. A pipeline whose pass does not fit stops the run.',
    incomplete: true,
  },
  {
    name: 'unchecked-code',
    level: 'warning',
    summary: "A file holds device code that can't be checked",
    help: 'It is bitcode, code for a chip that has no decoder or for another architecture, or it has been moved to another file. The message says which, and what to check in its place.',
    incomplete: true,
  },
  {
    name: 'regression',
    level: 'error',
    summary: 'A figure of a kernel is worse than in the build that it is compared with',
    help: '`gpuc inspect --compare OLD --fail-on FIGURE` reports it. Where the figure is known in only one build, or the builds share no kernel, the run is incomplete.',
  },
  {
    name: 'llvm',
    level: 'warning',
    summary: "One of LLVM's programs gave a warning, or failed",
    help: '`--verbose` prints each command. A failure stops the run.',
  },
  {
    name: 'plugin',
    level: 'warning',
    summary: 'A plugin is broken, or does not offer what is asked of it',
    help: '`gpuc passes` lists each plugin with its problem, and `GPUC_DEBUG=1` shows where it failed. A broken plugin stops the runs that use it.',
  },
  {
    name: 'unchecked-edit',
    level: 'warning',
    incomplete: true,
    summary: 'The edited program could not be checked against the input',
    help: 'Each edit of assembly is checked for new hazards before it is written. The message says why that was not possible here; review the edits yourself.',
  },
  fatal('usage', 'The command line is wrong', 'See `gpuc COMMAND --help`.'),
  fatal('config', 'The configuration is wrong', 'The message gives the key and what it takes.'),
  fatal('baseline', 'The baseline is missing or damaged', '`--update-baseline` writes a new one.'),
  fatal('pipeline', 'The pipeline is misspelt', '`gpuc passes` lists the options of each pass.'),
  fatal('unknown-pass', 'No plugin offers the pass', '`gpuc passes` lists what is installed.'),
  fatal('unknown-function', 'The file has no such function', 'Give its name as the file does.'),
  fatal('unknown-value', 'The function has no such value', 'Give its name as the file does.'),
  fatal('input', "The file can't be read", 'It is missing, too large, or in no known format.'),
  fatal('output', "The result can't be written", 'The input is left as it was.'),
  fatal('syntax', 'The text is malformed', 'The message gives the place and what was expected.'),
  fatal('undefined', 'A name is used but never defined', 'Define it, or correct its spelling.'),
  fatal('duplicate', 'A name is defined twice', 'Rename or remove one of the definitions.'),
  fatal('architecture', 'The file is for another processor', 'In a folder it is skipped.'),
  fatal('verify', 'The program breaks an invariant of its format', 'See `--verify-each`.'),
  fatal('capability', 'The target lacks facts that a pass needs', 'Leave the pass out.'),
  fatal('placement', "The passes can't run in this order among LLVM's", 'Reorder the pipeline.'),
  fatal('edit', "An edit can't be written in the source", 'Nothing is written for the file.'),
  fatal('unsafe-edit', 'The edits would harm the program', 'Nothing is written for the file.'),
  fatal(
    'llvm-missing',
    "One of LLVM's programs was not found",
    'Install it, or give `--llvm-path`.',
  ),
  fatal('internal', 'gpuc or a plugin has a fault', '`GPUC_DEBUG=1` shows where.'),
];
