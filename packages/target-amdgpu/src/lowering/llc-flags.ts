import { GpucError } from '@gpuc/ir';

export const VERSION_FLAG = 'amdhsa-code-object-version';

/** The flags that the user may not give llc, with the reason. */
const REFUSED: readonly (readonly [RegExp, string])[] = [
  [
    /^(?:st(?:art|op)-(?:before|after)|run-pass|passes|p|enable-new-pm|print-pipeline-passes)$/,
    'gpuc decides where llc starts and stops',
  ],
  [/^opt-(?:bisect(?:-limit)?|disable)$/, 'after a pause, llc would leave out other passes'],
  [/^(?:simplify-mir|discard-value-names)$/, 'llc could not resume from the MIR that it prints'],
  [/^(?:o|x|filetype)$/, "gpuc chooses llc's input and output; use -o and --emit"],
  [
    /^(?:pass-remarks-output|split-dwarf-(?:file|output))$/,
    'llc runs several times, and each run would write the file anew',
  ],
  [/^(?:mtriple|march|mcpu|mattr)$/, "gpuc's passes must know the target; give it to gpuc itself"],
  [/^(?:h|help.*|version|debug-pass|compile-twice)$/, 'gpuc reads what llc prints'],
];

function nameOf(flag: string): string | undefined {
  return /^--?([^=]+)/.exec(flag)?.[1];
}

/** Throws a `GpucError` for a flag that would defeat a pause. */
export function checkLlcFlags(flags: readonly string[]): void {
  for (const flag of flags) {
    const name = nameOf(flag) ?? '';
    const reason = flag.startsWith('@')
      ? 'gpuc must see each flag, so give them one by one'
      : REFUSED.find(([pattern]) => pattern.test(name))?.[1];
    if (reason !== undefined) throw new GpucError('usage', `llc can't be given ${flag}: ${reason}`);
  }
}

/** What the flags last set that option to: `true` if it stands alone. */
export function valueOfFlag(flags: readonly string[], name: string): string | undefined {
  const flag = flags.findLast((each) => nameOf(each) === name);
  return flag && (/=(.*)/.exec(flag)?.[1] ?? 'true');
}

/** Whether LLVM takes that value of an option or attribute to turn something on. */
export function isOn(value: string | undefined): boolean {
  return value !== undefined && !/^(?:0|false)$/i.test(value);
}
