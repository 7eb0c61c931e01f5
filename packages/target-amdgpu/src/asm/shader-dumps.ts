// The disassembly that Mesa's ACO and AMD's graphics driver and RGA print.
import { createSourceFile, GpucError, wholeFile, type SourceFile } from '@gpuc/ir';

const REPEAT = /^\s*\(then repeated (\d+) times\)/;
const SHADER = /^shader[ \t]+([\w.$]+)\s*$/;
/** Such as `asic(GFX11)` and `wave_size(32)`. */
const SETTING = /^\s*\w+\([^()]*\)\s*(?:\/\/.*)?$/;
const CONSTANT_DATA = /^\/\* constant data \*\//;
const LOCAL_LABEL = /\b(?:BB\d+|label_[\dA-Fa-f]+)\b/g;

export function isShaderDump(text: string): boolean {
  if (/^shader[ \t]+\S+\s+\w+\(/m.test(text.slice(0, 4000))) return true;
  const first = text.indexOf('BB0:');
  if (first < 0 || !/^BB0:[ \t\r]*\n[^\n]*; [\da-f]{8}\b/m.test(text.slice(0, first + 4000)))
    return false;
  return ['(then repeated ', '/* constant data */', '\nBB0:'].some((sign) =>
    text.includes(sign, first),
  );
}

/** The dump as plain assembly, whose positions are the dump's. */
export function asAssembly(dump: SourceFile): SourceFile {
  const lines: string[] = [];
  /** For each of those lines, where in the dump the line that it stands for starts. */
  const starts: number[] = [];
  let [start, shaders, last] = [0, 0, ''];
  let state: 'header' | 'code' | 'outside' = 'code';
  const add = (...added: string[]): void => {
    for (const line of added) starts[lines.push(line) - 1] = start;
  };
  for (const line of dump.text.split('\n')) {
    const [shader, repeats] = [SHADER.exec(line)?.[1], REPEAT.exec(line)?.[1]];
    if (shader !== undefined || line.startsWith('BB0:')) {
      // Each shader numbers its labels from the start, and control never runs on into the next.
      const name = `${shader ?? 'shader'}${shaders++ > 0 ? `.${shaders}` : ''}`;
      add(`.section .text.${shaders},"ax"`, `${name}:`);
      state = shader === undefined ? 'code' : 'header';
    }
    if (line.trimEnd() === 'end' || CONSTANT_DATA.test(line)) state = 'outside';
    if (state === 'header' && /^\s*(?:[a-z]+_\w+(?:\s|$)(?!\s*=)|\w+:)/.test(line)) state = 'code';
    if (state === 'header' && shader === undefined) {
      if (!SETTING.test(line) && !/^\s*(?:\/\/|;|$)/.test(line)) add(line);
    } else if (repeats !== undefined) {
      if (last === '')
        throw new GpucError('syntax', 'there is nothing to repeat', dump.positionAt(start));
      add(`.rept ${repeats}`, last, '.endr');
    } else if (state === 'code' || (state === 'outside' && /^\s*[sv]_\w+\s/.test(line))) {
      const own = shaders > 1 ? line.replace(LOCAL_LABEL, `$&.${shaders}`) : line;
      if (/^\s+[a-z]/.test(own)) last = own;
      add(own);
    }
    start += line.length + 1;
  }
  const assembly = createSourceFile(dump.name, `${lines.join('\n')}\n`);
  return {
    ...assembly,
    isDerived: true,
    positionAt(offset) {
      const { line, column } = assembly.positionAt(offset);
      return { ...dump.positionAt(starts.at(line - 1) ?? dump.text.length), column };
    },
  };
}

/** The feature that the dump's `wave_size` lines set, if they agree. */
export function waveFeatureOf({ name, text }: SourceFile): string | undefined {
  const sizes = new Set(
    Array.from(text.matchAll(/^\s*wave_size\((32|64)\)/gm), (match) => match[1]),
  );
  if (sizes.size <= 1) return [...sizes].map((size) => `+wavefrontsize${size}`).at(0);
  const message = 'these shaders differ in wave size; save each in a file of its own';
  throw new GpucError('input', message, wholeFile(name));
}
