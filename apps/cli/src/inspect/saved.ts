// Reads back what `gpuc inspect --format=json` wrote, for a comparison.
import { decodeText, GpucError, messageOf, wholeFile, type Figures } from '@gpuc/ir';
import { inputFileOf, readBytes } from '../files/inputs.js';
import { fieldsOf } from '../plugins/packages.js';
import { comparedOf, type Compared } from './compare.js';
import type { Identity, LoopReport } from './report.js';

/** The keys of a kernel and of a loop that are no figures. */
const KERNEL_KEYS = ['name', 'demangled', 'member', 'target', 'variant', 'location'];
const LISTS = ['summary', 'columns', 'loops', 'lines'];
const LOOP_KEYS = ['location', 'label', 'depth'];

export function isSavedReport(path: string): boolean {
  return path.toLowerCase().endsWith('.json');
}

export function readSavedReport(path: string): Compared[] {
  const refusal = (reason: string): GpucError =>
    new GpucError(
      'input',
      `this is not the output of 'gpuc inspect --format=json': ${reason}`,
      wholeFile(path),
    );
  const bytes = readBytes(inputFileOf(path));
  let kernels: unknown;
  try {
    ({ kernels } = fieldsOf(JSON.parse((decodeText(bytes)?.text ?? '').replace(/^\uFEFF/, ''))));
  } catch (error) {
    throw refusal(messageOf(error));
  }
  if (!Array.isArray(kernels)) throw refusal("it has no list of 'kernels'");
  return kernels.map(fieldsOf).map((kernel) => {
    const { name, location, loops } = kernel;
    if (typeof name !== 'string' || typeof fieldsOf(location).file !== 'string')
      throw refusal("a kernel lacks its 'name' or its 'location'");
    return comparedOf({
      ...(kernel as Identity),
      figures: figuresIn(kernel, [...KERNEL_KEYS, ...LISTS]),
      loops: (Array.isArray(loops) ? loops : []).map((loop: LoopReport) => ({
        ...loop,
        figures: figuresIn(loop, LOOP_KEYS),
      })),
    });
  });
}

function figuresIn(saved: unknown, otherKeys: readonly string[]): Figures {
  const entries = Object.entries(fieldsOf(saved)).filter(([key]) => !otherKeys.includes(key));
  return Object.fromEntries(entries) as Figures;
}
