import { execFileSync } from 'node:child_process';
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/** Compiles OpenCL C (`.cl`) or bitcode (`.bc`) with IGC, and gives its dumps of IR and vISA by name. */
export function compileWithIgc(name, content) {
  const folder = mkdtempSync(join(tmpdir(), 'gpuc-igc-'));
  try {
    writeFileSync(join(folder, name), content);
    const kind = name.endsWith('.bc') ? ['-llvm_input'] : ['-options', '-cl-std=CL2.0'];
    const env = { ...process.env, IGC_ShaderDumpEnable: '1', IGC_DumpToCustomDir: folder };
    execFileSync('ocloc', ['compile', '-file', name, '-device', 'dg2', ...kind], {
      cwd: folder,
      env,
    });
    return readdirSync(folder)
      .filter((file) => /\.(ll|visaasm)$/.test(file))
      .map((file) => ({ name: file, text: readFileSync(join(folder, file), 'utf8') }));
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
